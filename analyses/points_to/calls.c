/* Linking calls to their callees. Resolution is that of phial/resolution.h. */
#include "engine.h"
#include <phial/objects.h>
#include <phial/resolution.h>

site *ph_cg_new_site(engine *e, ph_call call)
{
    e->site_count++;
    return ph_copy(e->arena, &(site){call}, sizeof(site));
}

site *ph_cg_site_beside(engine *e, const ph_call *like, ph_call_kind kind)
{
    if (like->kind == PH_CALLS_ASSUMED)
        return (site *)like;
    site *s = ph_cg_new_site(e, (ph_call){like->caller, like->bci, like->line, kind});
    if (!like->caller)
        s->call.reason = like->reason ? like->reason : "an object of the heap needs it";
    reached *caller = !like->caller                                      ? NULL
                      : e->current && e->current->method == like->caller ? e->current->plain
                                                                         : ph_cg_plain(e, like->caller);
    ph_calls *calls = caller ? &caller->calls : &e->roots;
    if (caller && calls->count && ph_last(calls)->bci > like->bci)
        caller->has_calls_out_of_order = true;
    s->serial = (int32_t)calls->count;
    ph_push(e->arena, calls, &s->call);
    return s;
}

/* Unseen code may keep the arguments, and return any object of the declared type. */
void ph_cg_give_reason(engine *e, site *s, const char *reason)
{
    if (s->call.reason)
        return;
    s->call.reason = reason;
    for (uint32_t i = 0; i < s->arg_count; i++)
        ph_cg_leak(e, s->args[i]);
    ph_cg_open(e, s->result);
}

bool ph_cg_is_new_link(engine *e, const void *from, const void *to)
{
    return ph_map_add(e->arena, &e->links, (uintptr_t)from, (uintptr_t)to);
}

static node *arg_of(const site *s, uint32_t index)
{
    return index < s->arg_count ? s->args[index] : NULL;
}

static void pass_result(engine *e, node *result, const site *s)
{
    if (s->args)
        ph_cg_connect(e, result, s->result);
    else
        ph_cg_leak(e, result);
}

/* Without a context, the native method gives any array that has escaped. */
static object *array_made_by(engine *e, const site *s, const reached *callee)
{
    return callee->shortcut == PH_MAKES_ARRAY && s->context ? ph_cg_allocate_any_array(e, s) : NULL;
}

/* An object stands for its clones too. But an array of the heap may be known never to change, while its clone
 * does. */
static void on_cloned(engine *e, watcher *w, const node *originals, object *arrived)
{
    const site *s = w->subject;
    if (arrived && arrived->shadowed && arrived->allocation.type->sort == PH_TYPE_ARRAY) {
        object *copy = ph_cg_allocate(e, arrived->allocation.type, &s->call, s->context);
        if (copy->elements)
            ph_cg_load_from_shadow(e, arrived, NULL, copy->elements);
        arrived = copy;
    }
    if (arrived)
        ph_cg_add_object(e, s->result, arrived);
    else if (originals->is_saturated)
        ph_cg_open(e, s->result);
    else
        ph_cg_add_number(e, s->result, ANY_NUMBER, 0);
}

static void take_shortcut(engine *e, site *s, const reached *callee, node *first)
{
    if (callee->shortcut == PH_CLONES && first) {
        ph_cg_watch(e, first, (watcher){on_cloned, s});
    } else if (callee->shortcut == PH_RETURNS_FIRST || callee->shortcut == PH_CLONES) {
        ph_cg_connect(e, first, s->result);
    } else if (callee->shortcut == PH_COPIES_ELEMENTS && s->args) {
        node *element = ph_cg_new_node(e, e->common->object);
        ph_cg_load_from(e, first, NULL, element);
        ph_cg_store_in(e, arg_of(s, 2), NULL, element);
    }
}

/* All but the receiver. */
static void pass_arguments(engine *e, const site *s, const reached *callee)
{
    for (uint32_t i = callee->has_this && !callee->shortcut; i < callee->parameter_count; i++) {
        if (callee->shortcut &&
            (i == 0 || callee->shortcut == PH_KEEPS_NOTHING || callee->shortcut == PH_COPIES_ELEMENTS))
            ph_cg_add_number(e, callee->parameters[i], ANY_NUMBER, 0);
        else
            ph_cg_connect(e, arg_of(s, i), callee->parameters[i]);
    }
    object *array = array_made_by(e, s, callee);
    if (array)
        ph_cg_add_object(e, s->result, array);
    else if (callee->shortcut != PH_RETURNS_FIRST && callee->shortcut != PH_CLONES &&
             callee->method->signature->result->kind != PH_KIND_VOID)
        pass_result(e, callee->result, s);
}

void ph_cg_link(engine *e, site *s, reached *callee, node *receivers)
{
    bool is_new = ph_cg_insert(&e->sets, &s->callees, callee);
    if (e->algorithm != PH_POINTS_TO)
        return;
    node *first = receivers ? receivers : arg_of(s, 0);
    if (callee->shortcut)
        take_shortcut(e, s, callee, first);
    else if (callee->has_this && callee->parameters)
        ph_cg_connect(e, first, callee->parameters[0]);
    else if (callee->has_this)
        ph_cg_insert(&e->sets, &callee->early_receivers, first ? first : e->anything);

    if (is_new && callee->parameters)
        pass_arguments(e, s, callee);
    else if (is_new)
        ph_cg_append(&e->sets, &callee->early_calls, s);
}

void ph_cg_link_to(engine *e, site *s, const ph_method *callee, node *receivers)
{
    ph_cg_link(e, s, ph_cg_reach(e, callee), receivers);
}

void ph_cg_link_in_context(engine *e, site *s, reached *plain, const object *receiver)
{
    ph_cg_link(e, s, ph_cg_callee_in_context(e, s, plain, receiver), receiver ? receiver->alone : NULL);
}

static void on_receiver(engine *e, watcher *w, const node *receivers, object *arrived)
{
    site *s = w->subject;
    if (arrived)
        ph_cg_link_in_context(e, s, ph_cg_plain(e, w->callee), arrived);
    else
        ph_cg_link_to(e, s, w->callee, receivers->is_saturated ? NULL : e->unseen);
}

/* Each receiver may want another context. The JDK's code that has none deals only in merged objects, but for
 * those that it has just made. */
static void call_directly(engine *e, site *s, const ph_method *callee)
{
    node *receivers = callee->flags & PH_ACC_STATIC ? NULL : arg_of(s, 0);

    if (!e->contexts || !receivers || !receivers->filter || !s->call.caller)
        ph_cg_link_in_context(e, s, ph_cg_plain(e, callee), NULL);
    else if (s->context || ph_cg_is_application(s->call.caller->owner) ||
             (receivers->is_fixed && receivers->count))
        ph_cg_watch(e, receivers, (watcher){on_receiver, s, .callee = callee});
    else
        ph_cg_link_to(e, s, callee, NULL);
}

void ph_cg_pass_early_arguments(engine *e, reached *callee)
{
    ph_cg_each(i, callee->early_receivers)
        ph_cg_connect(e, ph_cg_member(callee->early_receivers, i), callee->parameters[0]);
    ph_cg_each(i, callee->early_calls)
        pass_arguments(e, ph_cg_member(callee->early_calls, i), callee);
    ph_cg_clear(&e->sets, &callee->early_receivers);
    ph_cg_clear(&e->sets, &callee->early_calls);
}

void ph_cg_delegate(engine *e, site *from, uint32_t first_from, site *to, uint32_t first_to)
{
    if (!ph_cg_insert(&e->sets, &from->delegates, to) || e->algorithm != PH_POINTS_TO)
        return;
    for (uint32_t i = first_to; i < to->arg_count; i++)
        ph_cg_connect(e, arg_of(from, i - first_to + first_from), to->args[i]);
    pass_result(e, to->result, from);
}

static void call_polymorphic(engine *e, site *s, const ph_method_ref *ref, const ph_method *resolved)
{
    bool is_handle = resolved->owner->type == e->common->method_handle;
    ph_cg_give_reason(e, s, "the target of a method handle is not followed");
    s->call.reason = is_handle ? s->call.reason : NULL;
    ph_cg_instantiate_arrays(e, ref->signature->result);
    ph_cg_insert(&e->sets, &s->callees, ph_cg_reach(e, resolved));
}

/* A call that can only throw a LinkageError has no target. */
const ph_method *ph_cg_invoke(engine *e, site *s, ph_opcode op, const ph_method_ref *ref,
                              const ph_class *from)
{
    ph_method_link link = ph_resolve_method(e->program, ref, e->scratch);
    if (link.linkage == PH_LINKAGE_UNKNOWN)
        ph_cg_blame_missing(e, s, link.missing);
    return link.method ? ph_cg_invoke_resolved(e, s, op, ref, link.method, from) : NULL;
}

const ph_method *ph_cg_invoke_resolved(engine *e, site *s, ph_opcode op, const ph_method_ref *ref,
                                       const ph_method *resolved, const ph_class *from)
{
    ph_method_link link = {PH_LINKED, resolved};
    if (op == PH_INVOKESPECIAL && from && resolved->name[0] != '<')
        link = ph_select_special(e->program, ref, resolved, from, e->scratch);
    if (link.linkage == PH_LINKAGE_UNKNOWN)
        ph_cg_blame_missing(e, s, link.missing);
    if (!link.method || !(link.method->flags & PH_ACC_STATIC) != (op != PH_INVOKESTATIC))
        return link.method;

    if (op == PH_INVOKESTATIC)
        ph_cg_initialize(e, &s->call, link.method->owner);
    ph_cg_note_class_source(e, s, link.method);
    if (link.method->flags & PH_ACC_NATIVE && ph_is_signature_polymorphic(link.method))
        call_polymorphic(e, s, ref, link.method);
    else if (op == PH_INVOKESTATIC || op == PH_INVOKESPECIAL || link.method->flags & PH_ACC_PRIVATE)
        call_directly(e, s, link.method);
    else
        ph_cg_call_virtually(e, s, ref, link.method);
    return link.method;
}

static void instantiate_arguments(engine *e, const ph_method *method)
{
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        ph_cg_instantiate_arrays(e, method->signature->parameters[i]);
}

void ph_cg_link_with_any(engine *e, site *s, const ph_method *method)
{
    instantiate_arguments(e, method);
    ph_cg_link_to(e, s, method, NULL);
}

void ph_cg_invoke_with_any(engine *e, site *s, const ph_method *method)
{
    const ph_class *owner = method->owner;
    bool is_constructor = strcmp(method->name, "<init>") == 0;
    if (is_constructor && !(owner->flags & PH_ACC_ABSTRACT)) {
        object *made = ph_cg_instantiate(e, owner->type);
        ph_cg_escape(e, made);
        ph_cg_model_allocation(e, made, &s->call);
    }
    if (is_constructor)
        ph_cg_initialize(e, &s->call, owner);
    instantiate_arguments(e, method);
    ph_method_ref ref = {owner->type, method->name, method->signature, owner->flags & PH_ACC_INTERFACE};
    ph_cg_invoke(e, s,
                 method->flags & PH_ACC_STATIC ? PH_INVOKESTATIC
                 : is_constructor              ? PH_INVOKESPECIAL
                                               : PH_INVOKEVIRTUAL,
                 &ref, NULL);
}

/* JVMS 5.5. */
static void find_initializers(engine *e, cone *c, const ph_class *class_)
{
    ph_mark mark = ph_arena_mark(e->scratch);
    ph_classes supertypes =
        class_->flags & PH_ACC_INTERFACE ? (ph_classes){&class_, 1} : ph_supertypes(class_, e->scratch);
    ph_each(super, &supertypes) {
        if (*super != class_ && (*super)->flags & PH_ACC_INTERFACE &&
            !ph_has_default_method(e->program, *super))
            continue;
        const ph_method *initializer = ph_declared_method(e->program, *super, "<clinit>", "()V");
        if (initializer)
            ph_push(e->arena, &c->initializers, initializer);
    }
    ph_arena_rewind(e->scratch, mark);
    c->has_initializers = true;
}

static cone *with_initializers(engine *e, const ph_class *class_)
{
    cone *c = ph_cg_cone_of(e, class_->type);
    if (!c->has_initializers)
        find_initializers(e, c, class_);
    return c;
}

void ph_cg_link_initializers(engine *e, site *s, const ph_class *class_)
{
    const cone *c = with_initializers(e, class_);
    ph_each(initializer, &c->initializers)
        ph_cg_insert(&e->sets, &s->callees, ph_cg_reach(e, *initializer));
}

/* Code of a class runs only once its initialisation, and that of its superclasses, has begun. */
void ph_cg_initialize(engine *e, const ph_call *where, const ph_class *class_)
{
    bool has_begun = where->kind != PH_CALLS_ASSUMED && where->caller && where->caller->owner == class_;
    cone *c = has_begun ? NULL : with_initializers(e, class_);
    if (!c || !c->initializers.count)
        return;
    if (!c->initialization)
        ph_cg_link_initializers(e, c->initialization = ph_cg_new_site(e, (ph_call){0}), class_);
    ph_cg_insert(&e->sets, &ph_cg_site_beside(e, where, PH_CALLS_INITIALIZER)->delegates, c->initialization);
}

void ph_cg_initialize_implementation(engine *e, const ph_call *where, const cone *shape)
{
    ph_each(super, &shape->supertypes) {
        const ph_class *class_ = (*super)->type->loaded;
        if (class_->flags & PH_ACC_INTERFACE && ph_has_default_method(e->program, class_))
            ph_cg_initialize(e, where, class_);
    }
}
