#include "inference.h"
#include <phial/parallel.h>
#include <phial/runner.h>
#include <phial/survey.h>
#include <stdlib.h>

const registrar *ph_because(inference *in, const char *reason)
{
    in->registrar.reason = reason;
    in->registrar.rank++;
    return &in->registrar;
}

const ph_class *ph_inferred_class(inference *in, const ph_type *type)
{
    bool is_present = type && type->sort == PH_TYPE_CLASS && ph_load_if_present(in->program, type);
    return is_present ? ph_load(in->program, type, PH_SIGNATURES) : NULL;
}

ph_class_file *ph_file_of(inference *in, const ph_class *class_)
{
    return class_ ? ph_open_class(in->registrar.finder.workspace, class_->type, NULL) : NULL;
}

/* ---- The calls in libraries ---- */

typedef struct library_run {
    ph_metadata *metadata;
    const ph_pass *level;
    ph_methods methods;
    ph_visitor **visitors; /* by worker */
    ph_error *errors;      /* by method */
} library_run;

static void add_calls(ph_context *cx, void *user)
{
    const library_run *run = user;
    ph_metadata_add(run->metadata, cx, ph_need(cx, run->level));
}

static bool visit_method(void *user, unsigned worker, size_t index)
{
    library_run *run = user;
    ph_visit_method(run->visitors[worker], run->methods.items[index], add_calls, run, &run->errors[index]);
    return true;
}

static void add_calls_of_libraries(inference *in, const ph_pass *level)
{
    library_run run = {in->registrar.metadata, level};
    ph_methods reachable = ph_reachable_methods(in->calls);
    ph_each(method, &reachable) {
        const ph_class *owner = (*method)->owner;
        ph_class_file *file = (*method)->code_offset && !ph_is_input(owner) && !ph_is_in_jdk(owner)
                                  ? ph_file_of(in, owner)
                                  : NULL;
        if (file && level->wants_method(in->cx, file, *method))
            ph_push(in->arena, &run.methods, *method);
    }
    unsigned threads = ph_thread_count(ph_run_options_of(in->cx)->threads);
    run.errors = ph_new(in->arena, ph_error, run.methods.count);
    run.visitors = ph_new(in->arena, ph_visitor *, threads);
    for (unsigned i = 0; i < threads; i++)
        run.visitors[i] = ph_new_visitor(in->cx);
    ph_parallel_for(threads, run.methods.count, visit_method, &run);
    for (uint32_t i = 0; i < run.methods.count; i++)
        if (run.errors[i].cause[0])
            ph_diagnose(ph_program_diagnostics(in->program), PH_ERROR, "%s: %s: %s",
                        ph_entry_location(run.methods.items[i]->owner->entry, in->arena),
                        ph_method_name(in->arena, run.methods.items[i]), run.errors[i].cause);
}

/* ---- Metadata that libraries ship ---- */

static bool may_be_reached(inference *in, const json_t *condition)
{
    const json_t *name = json_object_get(condition, "typeReached");
    name = name ? name : json_object_get(condition, "typeReachable");
    const ph_class *class_ =
        json_is_string(name) ? ph_find_class(in->program, json_string_value(name)) : NULL;
    if (class_ && in->calls)
        ph_each_method(method, class_)
            if (ph_is_reachable(in->calls, method))
                return true;
    return false;
}

/* An entry that phial wrote does not count, since the class path may hold the very file that this run
 * replaces, or a copy of it. */
static void cover_shipped(inference *in, const json_t *root)
{
    for (const char *const *name = ph_metadata_sections; *name; name++) {
        const json_t *section =
            json_is_array(root) && name == ph_metadata_sections ? root : json_object_get(root, *name);
        for (size_t i = 0; i < json_array_size(section); i++) {
            json_t *entry = json_array_get(section, i);
            const json_t *condition = json_object_get(entry, "condition");
            if (!ph_is_written_by_phial(in->arena, entry) && (!condition || may_be_reached(in, condition)))
                ph_cover_entry(&in->registrar.metadata->shipped, *name, entry, false);
        }
    }
}

static void read_shipped_metadata(inference *in)
{
    ph_resources all =
        ph_list_resources(ph_program_class_path(in->program), "META-INF/native-image/", in->arena);
    ph_each(resource, &all) {
        const char *name = basename(ph_copy_string(in->arena, resource->name));
        if (resource->role != PH_FROM_LIBRARY ||
            !ph_is_listed(name, PH_ONE_OF("reachability-metadata.json", "reflect-config.json")))
            continue;
        ph_string text;
        ph_error error;
        json_error_t fault;
        bool is_read = ph_resource_read_text(resource, in->arena, &text, &error);
        json_t *root = is_read ? json_loadb(text.chars, text.length, 0, &fault) : NULL;
        if (!root)
            ph_diagnose(ph_program_diagnostics(in->program), PH_WARNING,
                        "%s: %s, so its entries do not count", ph_resource_location(resource, in->arena),
                        is_read ? fault.text : error.cause);
        cover_shipped(in, root);
        json_decref(root);
    }
}

/* ---- Libraries among the inputs ---- */

/* In a fat jar, a library is a large vendor with unresolved reflection that is not the main class's vendor.
 */
static void find_packed_libraries(inference *in)
{
    enum { FEWEST_CLASSES = 50 };
    ph_class_path *path = ph_program_class_path(in->program);
    const char *name = ph_run_options_of(in->cx)->main_class;
    name = name ? name : ph_manifest_launch(path, in->arena).main_class;
    const ph_class *main_class = name ? ph_find_class(in->program, name) : NULL;
    ph_each(call, &in->registrar.metadata->open_calls) {
        ph_string vendor = ph_vendor_of(call->method->owner->type);
        if (main_class && vendor.length && !ph_string_equals(vendor, ph_vendor_of(main_class->type)) &&
            ph_classes_beginning(ph_class_path_inputs(path), (ph_string){vendor.chars, vendor.length + 1})
                    .count >= FEWEST_CLASSES)
            ph_dictionary_add(in->arena, &in->flow.packed_libraries, vendor);
    }
}

/* ---- Whose entries these are ---- */

static const char *add_program(inference *in, const char *name)
{
    ph_metadata *metadata = in->registrar.metadata;
    ph_dictionary_add(&metadata->arena, &metadata->programs, ph_string_of(name));
    return name;
}

/* A program goes by its main class. Without one, it goes by one of its classes, and any run that has this
 * class among its inputs is a run of the same program. */
static const char *name_program(inference *in)
{
    const char *main_class = ph_run_options_of(in->cx)->main_class;
    if (main_class) {
        ph_text name = {&in->registrar.metadata->arena};
        ph_put(&name, "--main ");
        ph_put_visible(&name, ph_string_of(main_class));
        return add_program(in, ph_text_chars(&name));
    }
    const char *first = NULL;
    const char *launchable = NULL;
    ph_each(class_, &in->inputs) {
        const char *name = add_program(in, ph_type_name(&in->registrar.metadata->arena, (*class_)->type));
        first = first ? first : name;
        if (!launchable && ph_declared_method(in->program, *class_, "main", NULL))
            launchable = name;
    }
    return launchable ? launchable : first;
}

/* ---- The fixed point ---- */

static int by_name(const void *left, const void *right)
{
    const ph_looked_up *a = left;
    const ph_looked_up *b = right;
    int order = strcmp(a->name.chars, b->name.chars);
    order = order ? order : a->is_bundle - b->is_bundle;
    return order ? order : strcmp(a->reason, b->reason);
}

static void iterate(inference *in)
{
    const ph_metadata *metadata = in->registrar.metadata;
    ph_flow_solve(&in->flow);
    ph_each(node, &in->flow.found_by_name)
        in->uses_by_name |= QUERIED | (in->flow.nodes.items[*node].uses[ANYHOW][AS_CLASS] & CLASS_USES);
    ph_each(node, &in->flow.deserialized)
        in->uses_when_read |= in->flow.nodes.items[*node].uses[ANYHOW][AS_OBJECT] & CLASS_USES;
    ph_each(source, &in->flow.sources)
        if (source->kind == SOURCE_CLASS)
            ph_map_add(in->arena, &in->literals, (uintptr_t)source->type, 0);
        else if (source->kind == SOURCE_STRING)
            ph_dictionary_add(in->arena, &in->strings, source->text);
    ph_claim_sources(in);
    ph_claim_casts(in);
    ph_claim_scanned_classes(in);
    while (in->next_claim < in->claims.count || in->next_name < metadata->looked_up.count) {
        ph_follow_resources(in);
        while (in->next_claim < in->claims.count)
            ph_grant_claim(in, in->claims.items[in->next_claim++]);
        ph_flow_solve(&in->flow);
        ph_claim_sources(in);
        ph_claim_configured_sources(in);
    }
}

/* The public API of large inputs reaches nearly all their code. Points-to analysis would then rule out few
 * calls, for most of the run's time and memory. */
static bool is_large_library(ph_context *cx, ph_class_path *path)
{
    enum { FEWEST_CLASSES = 2000 };
    return ph_class_path_inputs(path).count >= FEWEST_CLASSES && !ph_class_path_has_libraries(path) &&
           !ph_run_options_of(cx)->main_class && !ph_manifest_launch(path, ph_arena_of(cx)).main_class;
}

void ph_metadata_infer(ph_metadata *metadata, ph_context *cx, const ph_pass *level)
{
    ph_program *program = ph_program_of(cx);
    ph_arena *arena = ph_arena_of(cx);
    ph_class_path *path = ph_program_class_path(program);
    bool needs_graph = metadata->open_calls.count || ph_class_path_has_libraries(path);
    bool is_large = is_large_library(cx, path);
    inference in = {cx,
                    program,
                    arena,
                    !needs_graph ? NULL
                    : is_large   ? ph_build_call_graph(cx, PH_RTA)
                                 : ph_need_call_graph(cx),
                    {program, arena},
                    {metadata, {program, ph_workspace_new(program), arena}}};
    in.has_points_to = !is_large && ph_option_of(cx, &ph_callgraph_pass, "algorithm")->number == PH_POINTS_TO;
    in.registrar.wanted = ph_new(arena, ph_map, 1);
    in.inputs = ph_load_classes(program, ph_class_path_inputs(path), ph_run_options_of(cx)->threads, arena);
    in.input_subtypes = ph_index_subtypes(in.inputs, arena);
    in.files = ph_application_class_files(path, arena);
    if (needs_graph && !ph_run_options_of(cx)->methods.count)
        add_calls_of_libraries(&in, level);
    ph_sort_items(&metadata->looked_up, by_name);
    read_shipped_metadata(&in);
    find_packed_libraries(&in);
    ph_index_resources(&in);
    ph_flow_build(&in.flow, in.calls, &metadata->sites);
    iterate(&in);
    ph_list_left_calls(&in);
    ph_assign_modules(&in, metadata->inferred_count);

    const char *name = name_program(&in);
    while (metadata->inferred_count < metadata->wanted.count)
        metadata->wanted.items[metadata->inferred_count++].program = name;
    bool lacks_library = needs_graph ? in.flow.lacks_library : ph_need_class_index(cx)->calls_missing_class;
    if (lacks_library)
        ph_diagnose(
            ph_program_diagnostics(program), PH_WARNING,
            "the application calls classes that are missing, so the metadata lacks what they look up; "
            "put their libraries on the class path");
    metadata->keeps_entries |= lacks_library || ph_run_options_of(cx)->methods.count;
    metadata->sites = (ph_map){0};
    metadata->looked_up.count = metadata->open_calls.count = 0;
    ph_workspace_free(in.registrar.finder.workspace);
}
