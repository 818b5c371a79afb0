/* The instances that unseen targets may make. */
#include "assumptions.h"
#include <phial/parallel.h>

static class_group *group_of(engine *e, const ph_class *class_)
{
    if (ph_is_input(class_))
        return &e->assumptions->inputs;
    const char *location = ph_entry_location(class_->entry, e->arena);
    const char *end = strrchr(location, '!');
    void **group = ph_dictionary_slot(e->arena, &e->assumptions->libraries,
                                      (ph_string){location, end ? (size_t)(end - location) : 0});
    if (!*group)
        *group = ph_new(e->arena, class_group, 1);
    return *group;
}

typedef struct application {
    ph_program *program;
    ph_input_classes files;
    const ph_class **classes; /* by file; NULL if it is hidden, unreadable or the JDK's */
} application;

static bool load_one(void *user, unsigned worker, size_t index)
{
    application *app = user;
    const ph_input_class *file = &app->files.items[index];
    const ph_type *type =
        ph_entry_role(file->entry) != PH_FROM_JDK ? ph_type_of_input(app->program, file) : NULL;
    const ph_class *class_ = type ? ph_load_if_present(app->program, type) : NULL;
    if (class_ && class_->entry == file->entry && !ph_cg_is_of_jdk(class_))
        app->classes[index] = class_;
    return true;
}

void ph_cg_list_application(engine *e)
{
    assumptions *a = e->assumptions;
    if (a->has_classes)
        return;
    a->has_classes = true;
    application app = {e->program, ph_all_class_files(ph_program_class_path(e->program), e->arena)};
    app.classes = ph_new(e->arena, const ph_class *, app.files.count);
    ph_parallel_for(e->threads, app.files.count, load_one, &app);
    for (size_t i = 0; i < app.files.count; i++) {
        if (!app.classes[i])
            continue;
        class_group *group = group_of(e, app.classes[i]);
        ph_push(e->arena, &group->classes, app.classes[i]);
        ph_push(e->arena, &a->all.classes, app.classes[i]);
    }
}

const ph_uses *ph_cg_uses_in(engine *e, const ph_ir *ir)
{
    void **known = ph_map_slot(e->arena, &e->assumptions->uses, (uintptr_t)ir->method, 0);
    if (!*known) {
        ph_uses uses = ph_compute_uses(ir, e->arena);
        *known = ph_copy(e->arena, &uses, sizeof uses);
    }
    return *known;
}

/* It needs values that only the code around it has. */
static bool is_anonymous(const ph_class *class_)
{
    const char *last = strrchr(class_->type->name, '$');
    return last && last[1] && !last[1 + strspn(last + 1, "0123456789")];
}

static void construct(engine *e, site *maker, const ph_class *class_, bool with_arguments)
{
    with_arguments &= !(class_->flags & PH_ACC_ENUM) && !is_anonymous(class_);
    ph_each_method(method, ph_load(e->program, class_->type, PH_SIGNATURES))
        if (strcmp(method->name, "<init>") == 0 && (with_arguments || !method->signature->parameter_count))
            ph_cg_invoke_blindly(e, maker, method);
}

static void make_one(engine *e, site *maker, const ph_class *class_, manner how)
{
    if (how == NOT_AT_ALL) {
        ph_cg_link_initializers(e, maker, class_);
    } else if (how == AS_PROXY) {
        if (class_->flags & PH_ACC_INTERFACE)
            ph_cg_make_proxy_of(e, &maker->call, class_->type);
    } else if (class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE)) {
        return;
    } else if (how != WITHOUT_CONSTRUCTOR) {
        construct(e, maker, class_, how == BY_ANY_CONSTRUCTOR);
    } else {
        ph_cg_conjure(e, class_->type);
        ph_cg_link_initializers(e, maker, class_);
        if (class_->superclass && ph_type_is(class_->superclass->type, "java/lang/Record"))
            construct(e, maker, class_, true);
    }
}

/* Libraries are full of adapters to others that are missing, each of which might be below any type. So only
 * an input gets the benefit of that doubt. */
static void index_by_supertype(engine *e, class_group *group)
{
    ph_each(class_, &group->classes) {
        if (!(*class_)->is_complete && ph_is_input(*class_)) {
            ph_push(e->arena, &group->unsure, *class_);
            continue;
        }
        ph_mark mark = ph_arena_mark(e->scratch);
        ph_classes supertypes = ph_supertypes(*class_, e->scratch);
        ph_each(super, &supertypes) {
            void **list = ph_map_slot(e->arena, &group->below, (uintptr_t)(*super)->type, 0);
            if (!*list)
                *list = ph_new(e->arena, class_list, 1);
            ph_push(e->arena, (class_list *)*list, *class_);
        }
        ph_arena_rewind(e->scratch, mark);
    }
}

static void make_all(engine *e, site *maker, class_group *group, const ph_type *bound, manner how)
{
    if (!group->below.count && !group->unsure.count)
        index_by_supertype(e, group);
    const class_list *below = ph_map_get(&group->below, (uintptr_t)bound, 0);
    for (uint32_t i = 0; below && i < below->count; i++)
        make_one(e, maker, below->items[i], how);
    ph_each(class_, &group->unsure)
        if (ph_is_subtype(e->program, (*class_)->type, bound) != PH_NO)
            make_one(e, maker, *class_, how);
}

static void make_in(engine *e, const ph_call *where, class_group *group, const ph_type *bound, manner how)
{
    site *maker = ph_map_get(&group->makers, (uintptr_t)bound, how);
    if (!maker) {
        maker = *ph_map_slot(e->arena, &group->makers, (uintptr_t)bound, how) = shared_site(e, where);
        make_all(e, maker, group, bound, how);
    }
    if (ph_cg_size(maker->callees) || ph_cg_size(maker->delegates))
        delegate(e, where, maker);
}

/* Every library has subtypes of these, so they would make a whole class path reachable. */
static bool is_vague(const ph_type *bound)
{
    static const char *const packages[] = {"java/io/", "java/lang/", "java/util/"};
    for (size_t i = 0; i < PH_COUNT(packages); i++)
        if (strncmp(bound->name, packages[i], strlen(packages[i])) == 0)
            return true;
    return false;
}

void ph_cg_make_any_below(engine *e, const ph_call *where, const ph_type *bound, manner how)
{
    assumptions *a = e->assumptions;
    ph_cg_conjure_arrays(e, bound);
    bound = ph_element_type(bound);
    if (bound->sort != PH_TYPE_CLASS)
        return;
    if (how == AS_PROXY)
        make_one(e, own_site(e, where), ph_load(e->program, bound, PH_HIERARCHY), how);
    ph_cg_list_application(e);
    make_in(e, where, is_vague(bound) ? &a->inputs : &a->all, bound, how);
    if (is_vague(bound) && !ph_is_input(where->caller->owner))
        make_in(e, where, group_of(e, where->caller->owner), bound, how);
}

bool ph_cg_make_as_cast(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how)
{
    bool is_cast = false;
    bool is_used_bare = false;
    const ph_uses *uses = ph_cg_uses_in(e, ir);
    ph_each_use(user, uses, result) {
        if (ph_op(ir, user) == PH_CHECKCAST || ph_op(ir, user) == PH_INSTANCEOF) {
            ph_cg_make_any_below(e, where, ph_named_type(ir, user), how);
            is_cast = true;
        } else {
            is_used_bare |= ph_op(ir, user) != PH_IF;
        }
    }
    return is_cast && !is_used_bare;
}

void ph_cg_make_result(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how)
{
    if (!ir || !ph_cg_make_as_cast(e, ir, result, where, how))
        ph_cg_make_any_below(e, where, e->common->object, how);
}
