/* The entry points that the user, a manifest or a library's API gives. containers.c has those that
 * annotations give. */
#include "application.h"
#include <phial/resources.h>
#include <phial/runner.h>

static bool lies_within(const char *location, const char *input)
{
    size_t length = strlen(input);
    return strncmp(location, input, length) == 0 &&
           (input[length - 1] == '/' || strchr("/!", location[length]));
}

static bool refers_to(engine *e, ph_class_file *file, const char *input)
{
    for (uint32_t i = 1; i < ph_pool_size(file); i++) {
        const ph_class *class_ = ph_present_class(e->program, ph_pool_type(file, i));
        if (class_ && ph_is_input(class_) && lies_within(ph_entry_location(class_->entry, e->scratch), input))
            return true;
    }
    return false;
}

/* An application is named before its libraries, or else it uses the one that is named first. */
static bool is_of_application(engine *e, const ph_launchable *manifest, const char *first_input)
{
    if (lies_within(manifest->location, first_input))
        return true;
    const ph_class *main_class = ph_find_class(e->program, manifest->launch.main_class);
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(e->program));
    ph_workspace *workspace = ph_workspace_new(e->program);
    bool is_so = main_class && lies_within(ph_entry_location(main_class->entry, e->arena), first_input);
    for (size_t i = 0; main_class && !is_so && i < inputs.count; i++) {
        if (ph_entry_container(inputs.items[i].entry) != ph_entry_container(main_class->entry))
            continue;
        ph_mark mark = ph_arena_mark(e->scratch);
        ph_class_file *file = ph_open_input_class(workspace, &inputs.items[i], NULL);
        is_so = file && refers_to(e, file, first_input);
        ph_arena_rewind(e->scratch, mark);
        ph_workspace_clear(workspace);
    }
    ph_workspace_free(workspace);
    return is_so;
}

/* Nothing tells which of several is meant, so they all count. */
ph_launchables ph_cg_own_manifests(engine *e)
{
    ph_launchables all = ph_manifest_launches(ph_program_class_path(e->program), e->arena);
    ph_each(manifest, &all)
        if (is_of_application(e, manifest, all.first_input))
            return all;
    return (ph_launchables){0};
}

static void launch(engine *e, const ph_call *root, const ph_class *class_, const ph_method *main_method)
{
    ph_cg_initialize(e, root, class_);
    if (!(main_method->flags & PH_ACC_STATIC))
        ph_cg_invoke_with_any(e, ph_cg_site_beside(e, root, PH_CALLS_RUNTIME),
                              ph_declared_method(e->program, class_, "<init>", "()V"));
    ph_cg_invoke_with_any(e, ph_cg_site_beside(e, root, PH_CALLS_RUNTIME), main_method);
}

static const ph_method *start_at_main(engine *e, const char *name)
{
    ph_error error;
    const ph_method *main_method = ph_main_method(e->program, name, &error);
    if (!main_method)
        ph_give_up(e->cx, "%s", error.cause);
    ph_call root = ph_cg_root("it is the program's entry point");
    const ph_class *class_ = ph_find_class(e->program, name);
    e->main_class = e->main_class ? e->main_class : class_;
    launch(e, &root, class_, main_method);
    return main_method;
}

/* A client's subclass may inherit the method, so it is reached whether or not its class is instantiated. */
void ph_cg_start_at(engine *e, const ph_call *root, const ph_method *method)
{
    site *s = ph_cg_site_beside(e, root, PH_CALLS_RUNTIME);
    ph_cg_invoke_with_any(e, s, method);
    if (!(method->flags & PH_ACC_ABSTRACT))
        ph_cg_link_to(e, s, method, NULL);
}

static void start_at_agent(engine *e, const char *name)
{
    ph_call root = ph_cg_root("it is the agent that the manifest names");
    ph_methods methods = ph_methods_matching(e->program, ph_format(e->arena, "%s.agentmain", name), e->arena);
    ph_each(method, &methods)
        ph_cg_start_at(e, &root, *method);
    /* The JVM makes the Instrumentation that it is given. */
    const ph_method *constructor =
        ph_cg_method_called(e, "sun/instrument/InstrumentationImpl", "<init>", NULL);
    if (constructor)
        ph_cg_start_at(e, &root, constructor);
}

/* A public input among the supertypes has entry points of its own. */
void ph_cg_start_at_class(engine *e, const ph_call *root, const ph_class *class_)
{
    ph_cg_initialize(e, root, class_);
    ph_cg_escape(e, ph_cg_instantiate(e, class_->type));
    ph_classes supertypes = ph_supertypes(class_, e->arena);
    ph_each(super, &supertypes) {
        if (ph_is_input(*super) ? *super != class_ && e->is_library && (*super)->flags & PH_ACC_PUBLIC
                                : !ph_cg_is_application(*super))
            continue;
        ph_each_method(method, ph_load(e->program, (*super)->type, PH_SIGNATURES))
            if (method->flags & (PH_ACC_PUBLIC | PH_ACC_PROTECTED) &&
                (*super == class_ || method->name[0] != '<')) {
                ph_cg_start_at(e, root, method);
                ph_cg_pass_unseen_implementations(e, method);
            }
    }
}

static void start_at_api(engine *e)
{
    ph_call api = ph_cg_root("it is part of the public API");
    ph_call launcher = ph_cg_root("the launcher may start it");
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(e->program));
    ph_each(input, &inputs) {
        const ph_type *type = ph_type_of_input(e->program, input);
        const ph_class *class_ = type ? ph_load(e->program, type, PH_HIERARCHY) : NULL;
        const ph_method *main_method = class_ ? ph_main_method_of(e->program, class_, NULL) : NULL;
        if (class_ && class_->flags & PH_ACC_PUBLIC)
            ph_cg_start_at_class(e, &api, class_);
        if (main_method)
            launch(e, &launcher, class_, main_method);
    }
}

static bool is_of_framework(engine *e, const ph_type *type)
{
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load(e->program, type, PH_HIERARCHY) : NULL;
    return class_ && !ph_is_own_code(class_) && !ph_is_in_jdk(class_);
}

static bool extends_framework(engine *e, const ph_class *class_)
{
    ph_classes supertypes = ph_supertypes(class_, e->arena);
    ph_each(super, &supertypes)
        if (is_of_framework(e, (*super)->type))
            return true;
    return false;
}

/* A method that takes a request, say, is meant to be called with one. */
static void start_at_handlers(engine *e, const ph_class *class_)
{
    ph_call root = ph_cg_root("it is public, and takes an object of a framework");
    ph_each_method(method, ph_load(e->program, class_->type, PH_SIGNATURES)) {
        bool is_handler = false;
        for (uint32_t i = 0; i < method->signature->parameter_count && method->flags & PH_ACC_PUBLIC; i++)
            is_handler |= is_of_framework(e, method->signature->parameters[i]);
        e->container.method_count += is_handler;
        if (is_handler)
            ph_cg_call_from_container(e, &root, method);
    }
}

static uint32_t start_at_applications(engine *e)
{
    ph_call launcher = ph_cg_root("the launcher may start it");
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(e->program));
    uint32_t main_count = 0;
    ph_each(input, &inputs) {
        const ph_type *type = ph_type_of_input(e->program, input);
        const ph_class *class_ = type ? ph_load(e->program, type, PH_HIERARCHY) : NULL;
        if (!class_ || !ph_is_own_code(class_))
            continue;
        const ph_method *main_method = ph_main_method_of(e->program, class_, NULL);
        main_count += main_method != NULL;
        if (main_method)
            launch(e, &launcher, class_, main_method);
        if (!(class_->flags & PH_ACC_ABSTRACT) && extends_framework(e, class_))
            ph_cg_manage_class(e, class_,
                               "a framework may manage its class, which extends one of the framework's");
        else
            start_at_handlers(e, class_);
    }
    return main_count;
}

static uint32_t start_at_methods(engine *e, const char *glob)
{
    ph_call root = ph_cg_root("it was named as an entry point");
    ph_methods methods = ph_methods_matching(e->program, glob, e->arena);
    ph_each(method, &methods)
        ph_cg_call_from_container(e, &root, *method);
    if (!methods.count)
        ph_give_up(e->cx, "the entry point %s is no method of the class path", glob);
    return methods.count;
}

static uint32_t start_at_list(engine *e, const char *list)
{
    uint32_t count = 0;
    for (size_t length; *(list += strspn(list, ", ")); list += length) {
        length = strcspn(list, ", ");
        count += start_at_methods(e, ph_copy_string(e->arena, (ph_string){list, length}));
    }
    return count;
}

static void put_count(ph_text *text, uint32_t count, const char *one, const char *many, const char *which)
{
    if (count)
        ph_put_format(text, "; %u %s %s", count, count == 1 ? one : many, which);
}

/* One that cannot be launched stops the run only if there is no other. */
static void start_at_manifest(engine *e, const ph_launchable *manifest, bool is_alone)
{
    ph_text *said = &e->entry_points;
    ph_error error;
    if (!is_alone && !ph_main_method(e->program, manifest->launch.main_class, &error)) {
        ph_diagnose(ph_program_diagnostics(e->program), PH_WARNING, "%s: %s", manifest->location,
                    error.cause);
        return;
    }
    ph_put(said, said->length ? "; " : "");
    ph_put_method(said, start_at_main(e, manifest->launch.main_class));
    ph_put_format(said, ", from the manifest of %s", manifest->location);
    if (manifest->launch.agent) {
        start_at_agent(e, manifest->launch.agent);
        ph_put_format(said, ", with the agent %s", manifest->launch.agent);
    }
}

void ph_cg_start_at_entry_points(engine *e, ph_launchables manifests)
{
    const char *given = ph_run_options_of(e->cx)->main_class;
    ph_text *said = &e->entry_points;
    *said = (ph_text){e->arena};
    if (e->is_library) {
        start_at_api(e);
        ph_put(said, "the public API of the inputs, and each main method in them");
    } else if (given) {
        ph_put_method(said, start_at_main(e, given));
    } else if (!manifests.count) {
        uint32_t count = start_at_applications(e);
        ph_put_format(said, "%u main %s", count, count == 1 ? "method" : "methods");
    }
    ph_each(manifest, &manifests)
        start_at_manifest(e, manifest, !e->main_class && manifest == &ph_last(&manifests));
    put_count(said, start_at_list(e, ph_option_of(e->cx, &ph_callgraph_pass, "entries")->text), "method",
              "methods", "from callgraph.entries");
    if (!given) {
        ph_cg_expect_container(e, ANY_CONTAINER);
        ph_cg_run_container(e);
    }
}

void ph_cg_report_entry_points(engine *e)
{
    put_count(&e->entry_points, e->container.method_count, "method", "methods", "that a framework may call");
    put_count(&e->entry_points, e->container.class_count, "class", "classes", "that a framework may manage");
    ph_diagnose(&ph_run_options_of(e->cx)->notes, PH_WARNING, "entry points: %s",
                ph_text_chars(&e->entry_points));
}

static void add_matches(const ph_class *class_, const char *glob, ph_methods *matches, ph_arena *arena)
{
    ph_each_method(method, class_)
        if (ph_method_matches(method, glob, arena))
            ph_push(arena, matches, method);
}

ph_methods ph_methods_matching(ph_program *program, const char *glob, ph_arena *arena)
{
    ph_methods matches = {0};
    const char *dot = strrchr(glob, '.');
    ph_classes named = ph_find_classes(
        program, ph_copy_string(arena, (ph_string){glob, dot ? (size_t)(dot - glob) : 0}), arena);
    ph_each(class_, &named)
        add_matches(*class_, glob, &matches, arena);
    ph_input_classes inputs =
        named.count ? (ph_input_classes){0} : ph_candidate_classes(program, (ph_globs){&glob, 1}, arena);
    ph_each(input, &inputs)
        if (ph_type_of_input(program, input))
            add_matches(ph_load(program, ph_type_of_input(program, input), PH_SIGNATURES), glob, &matches,
                        arena);
    return matches;
}
