/* The instances that unseen targets may make. */
#include "assumptions.h"

/* It needs values that only the code around it has. Generated classes are numbered too, but lie in no other.
 */
static bool is_anonymous(engine *e, const ph_class *class_)
{
    const char *name = class_->type->name;
    const char *last = strrchr(name, '$');
    return last && last[1] && !last[1 + strspn(last + 1, "0123456789")] &&
           ph_class_path_find(ph_program_class_path(e->program), (ph_string){name, (size_t)(last - name)});
}

static void construct(engine *e, site *maker, const ph_class *class_, bool with_arguments)
{
    with_arguments &= !(class_->flags & PH_ACC_ENUM) && !is_anonymous(e, class_);
    ph_each_method(method, ph_load(e->program, class_->type, PH_SIGNATURES))
        if (strcmp(method->name, "<init>") == 0 && (with_arguments || !method->signature->parameter_count))
            ph_cg_invoke_with_any(e, maker, method);
}

/* An instance of an abstract class stands for those of its generated subclasses. */
static void extend(engine *e, site *maker, const ph_class *class_)
{
    if (class_->flags & (PH_ACC_FINAL | PH_ACC_ENUM | PH_ACC_ANNOTATION))
        return;
    if (class_->flags & PH_ACC_INTERFACE) {
        ph_cg_make_proxy_of(e, &maker->call, class_->type);
        return;
    }
    ph_cg_escape(e, ph_cg_instantiate(e, class_->type));
    construct(e, maker, class_, true);
}

void ph_cg_make_one(engine *e, site *maker, const ph_class *class_, manner how)
{
    if (how == NOT_AT_ALL) {
        ph_cg_link_initializers(e, maker, class_);
    } else if (how == AS_PROXY) {
        if (class_->flags & PH_ACC_INTERFACE)
            ph_cg_make_proxy_of(e, &maker->call, class_->type);
    } else if (how == AS_SUPERTYPE) {
        extend(e, maker, class_);
    } else if (class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE)) {
        return;
    } else if (how != WITHOUT_CONSTRUCTOR) {
        construct(e, maker, class_, how == BY_ANY_CONSTRUCTOR);
    } else {
        ph_cg_instantiate_unseen(e, class_->type);
        ph_cg_link_initializers(e, maker, class_);
        if (class_->superclass && ph_type_is(class_->superclass->type, "java/lang/Record"))
            construct(e, maker, class_, true);
    }
}

static void make_all(engine *e, site *maker, class_group *group, const ph_type *bound, manner how)
{
    ph_classes below = ph_cg_classes_below(e, group, bound);
    ph_each(class_, &below)
        ph_cg_make_one(e, maker, *class_, how);
    ph_each(class_, &group->unsure)
        if (ph_cg_may_be_below(e, (*class_)->type, bound))
            ph_cg_make_one(e, maker, *class_, how);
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

void ph_cg_make_evident(engine *e, const ph_call *where, const ph_type *bound, manner how)
{
    assumptions *a = e->assumptions;
    void **maker = ph_map_slot(e->arena, &a->maker_sites, (uintptr_t)bound, how);
    if (!*maker) {
        *maker = shared_site(e, where);
        ph_push(e->arena, &a->makers, (evident_maker){*maker, bound, how});
    }
    delegate(e, where, *maker);
}

/* Below a vague type, a class needs evidence, unless it is the user's own or the caller's neighbour. */
static void make_below(engine *e, const ph_call *where, const ph_type *bound, manner how, bool is_vague)
{
    ph_cg_instantiate_arrays(e, bound);
    bound = ph_element_type(bound);
    if (bound->sort != PH_TYPE_CLASS)
        return;
    if (how == AS_PROXY)
        ph_cg_make_one(e, own_site(e, where), ph_load(e->program, bound, PH_HIERARCHY), how);
    if (!e->assumptions->has_any_class) {
        where = &own_site(e, where)->call;
        ph_push(e->arena, &e->assumptions->waiting_makers, (waiting_maker){where, bound, how, is_vague});
        ph_cg_make_evident(e, where, bound, how);
        return;
    }
    if (!is_vague) {
        make_in(e, where, ph_cg_whole_application(e), bound, how);
        return;
    }
    make_in(e, where, ph_cg_inputs(e), bound, how);
    const ph_class *neighbours[] = {where->caller ? where->caller->owner : NULL, e->main_class};
    for (size_t i = 0; i < PH_COUNT(neighbours); i++)
        if (neighbours[i] && !ph_is_input(neighbours[i]) && ph_cg_is_application(neighbours[i]))
            make_in(e, where, ph_cg_group_of(e, neighbours[i]), bound, how);
    if (ph_class_path_has_libraries(ph_program_class_path(e->program)))
        ph_cg_make_evident(e, where, bound, how);
}

void ph_cg_make_any_below(engine *e, const ph_call *where, const ph_type *bound, manner how)
{
    make_below(e, where, bound, how, ph_class_has_trait(ph_element_type(bound)->name, PH_CLASS_IS_GENERAL));
}

/* What a method does with a value, also after it has met others. */
typedef struct uses_of_result {
    PH_VECTOR(const ph_type *) casts;
    bool is_used_bare, is_returned;
} uses_of_result;

static uses_of_result find_uses(engine *e, const ph_ir *ir, ph_value result)
{
    uses_of_result found = {0};
    const ph_uses *uses = ph_cached_uses(e->reader, ir);
    PH_VECTOR(ph_value) aliases = {0};
    ph_map seen = {0};
    ph_push(e->arena, &aliases, result);
    while (aliases.count) {
        ph_value alias = ph_pop(&aliases);
        ph_each_use(user, uses, alias) {
            ph_opcode op = ph_op(ir, user);
            if (op == PH_CHECKCAST || op == PH_INSTANCEOF) {
                ph_push(e->arena, &found.casts, ph_named_type(ir, user));
                continue;
            }
            found.is_used_bare |= op != PH_IF;
            found.is_returned |= op == PH_RETURN;
            bool is_alias =
                op == PH_PHI || (op == PH_INVOKEVIRTUAL &&
                                 ph_method_ref_is(ph_callee(ir, user), "java/lang/Class", "cast", NULL));
            if (is_alias && ph_map_add(e->arena, &seen, user, 0))
                ph_push(e->arena, &aliases, user);
        }
    }
    return found;
}

bool ph_cg_make_as_cast(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how)
{
    uses_of_result found = find_uses(e, ir, result);
    ph_each(type, &found.casts)
        ph_cg_make_any_below(e, where, *type, how);
    return found.casts.count && !found.is_used_bare;
}

static factory *factory_of(engine *e, const ph_method *method)
{
    return ph_map_ensure(e->arena, &e->assumptions->factories, (uintptr_t)method->name,
                         (uintptr_t)method->signature->descriptor, sizeof(factory));
}

/* A name can come from anywhere, so the cast of what reflection makes is taken at its word. */
bool ph_cg_make_casts_of(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how)
{
    uses_of_result found = find_uses(e, ir, result);
    ph_each(type, &found.casts)
        make_below(e, where, *type, how,
                   ph_element_type(*type) == e->common->object || *type == e->common->serializable);
    if (found.is_returned) {
        factory *f = factory_of(e, ir->method);
        if (!f->manners)
            ph_push(e->arena, &e->assumptions->known_factories, f);
        f->manners |= 1U << how;
    }
    return found.casts.count && !found.is_used_bare;
}

void ph_cg_make_result(engine *e, const ph_ir *ir, ph_value result, const ph_call *where, manner how)
{
    if (!ir || !ph_cg_make_casts_of(e, ir, result, where, how))
        ph_cg_make_any_below(e, where, e->common->object, how);
}

void ph_cg_note_factory_call(engine *e, const ph_call *where, ph_value result, const ph_method *callee)
{
    if (callee->signature->result == e->common->object)
        ph_push(e->arena, &factory_of(e, callee)->calls, (struct factory_call){where, result});
}

static bool follow_factory(engine *e, factory *f)
{
    bool has_news = false;
    for (manner how = WITHOUT_ARGUMENTS; how < NOT_AT_ALL; how++)
        for (; f->manners & 1U << how && f->done[how] < f->calls.count; has_news = true) {
            struct factory_call call = f->calls.items[f->done[how]++];
            ph_cg_load_body(e, e->current = ph_cg_plain(e, call.where->caller));
            ph_cg_make_casts_of(e, e->current->body->ir, call.result, call.where, how);
        }
    return has_news;
}

static bool catch_up(engine *e, evident_maker *maker, class_list evident)
{
    bool has_news = maker->done < evident.count;
    for (; maker->done < evident.count; maker->done++) {
        const ph_class *class_ = evident.items[maker->done];
        if (ph_cg_may_be_below(e, class_->type, maker->bound))
            ph_cg_make_one(e, maker->site, class_, maker->how);
    }
    return has_news;
}

bool ph_cg_make_more(engine *e)
{
    assumptions *a = e->assumptions;
    bool has_news = a->has_any_class && a->waiting_makers.count;
    while (a->has_any_class && a->waiting_makers.count) {
        waiting_maker maker = ph_pop(&a->waiting_makers);
        make_below(e, maker.where, maker.bound, maker.how, maker.is_vague);
    }
    for (uint32_t i = 0; i < a->known_factories.count; i++)
        has_news |= follow_factory(e, a->known_factories.items[i]);
    class_list evident = a->makers.count ? ph_cg_evident_classes(e) : (class_list){0};
    ph_each(maker, &a->makers)
        has_news |= catch_up(e, maker, evident);
    return has_news;
}
