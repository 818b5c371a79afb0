/* The methods that unseen targets may invoke. */
#include "assumptions.h"

void ph_cg_assume_invoked(engine *e, const ph_method *method)
{
    if (e->assumptions)
        ph_push(e->arena, &e->assumptions->looked_up, method);
}

void ph_cg_invoke_any(engine *e, const ph_call *where)
{
    assumptions *a = e->assumptions;
    if (!a->invoker)
        a->invoker = shared_site(e, where);
    delegate(e, where, a->invoker);
}

void ph_cg_widen_lookups(assumptions *a, breadth wanted)
{
    if (wanted > a->breadth) {
        a->breadth = wanted;
        a->offered_count = a->static_count = 0;
    }
}

static breadth breadth_of(const ph_reflective_api *api)
{
    return api->flags & PH_API_DECLARED || api->search == PH_SEARCH_METHOD_HANDLE ? ALL_METHODS
                                                                                  : PUBLIC_METHODS;
}

void ph_cg_assume_looked_up(engine *e, const ph_type *owner, const ph_string *name,
                            const ph_reflective_api *api)
{
    if (!e->assumptions || owner->sort != PH_TYPE_CLASS)
        return;
    ph_classes supertypes = ph_supertypes(ph_load(e->program, owner, PH_HIERARCHY), e->arena);
    ph_each(super, &supertypes) {
        ph_load(e->program, (*super)->type, PH_SIGNATURES);
        ph_each_method(method, *super)
            if (method->name[0] != '<' && (breadth_of(api) == ALL_METHODS || method->flags & PH_ACC_PUBLIC) &&
                (!name || ph_string_equals(*name, ph_atom_string(method->name))) &&
                ph_cg_is_new_link(e, &e->assumptions->looked_up, method))
                ph_cg_assume_invoked(e, method);
    }
}

void ph_cg_look_up_methods(engine *e, const ph_ir *ir, ph_value call, const ph_reflective_api *api)
{
    assumptions *a = e->assumptions;
    ph_constant owner = constant_with_role(ir, call, api, PH_OPERAND_CLASS);
    ph_constant text = constant_with_role(ir, call, api, PH_OPERAND_NAME);
    const ph_string *name = text.op == PH_STRING ? text.as.string : NULL;
    if (owner.op == PH_CLASS && owner.as.type->sort == PH_TYPE_CLASS) {
        ph_cg_assume_looked_up(e, owner.as.type, name, api);
    } else if (name && !ph_dictionary_get(&a->names, *name)) {
        ph_dictionary_add(e->arena, &a->names,
                          ph_atom_string(ph_intern(ph_program_universe(e->program), *name)));
        a->has_new_names = true;
        a->offered_count = 0;
    } else if (!name) {
        ph_cg_widen_lookups(a, breadth_of(api));
    }
}

/* Of the JDK's types, only an interface is taken for a callback's. */
static void call_methods_of(engine *e, site *caller, const ph_class *class_, bool is_native)
{
    ph_classes supertypes = ph_supertypes(class_, e->arena);
    ph_each(super, &supertypes) {
        bool is_of_jdk = !ph_cg_is_application(*super);
        if (is_of_jdk && !(class_->flags & PH_ACC_INTERFACE))
            continue;
        ph_each_method(method, ph_load(e->program, (*super)->type, PH_SIGNATURES))
            if (method->name[0] != '<' &&
                (is_of_jdk ? method->flags & PH_ACC_ABSTRACT
                           : is_native || !(method->flags & (PH_ACC_PRIVATE | PH_ACC_STATIC))))
                ph_cg_invoke_with_any(e, caller, method);
    }
}

void ph_cg_call_back(engine *e, const ph_call *where, const ph_type *type, bool is_native)
{
    type = ph_element_type(type);
    const ph_class *class_ = ph_present_class(e->program, type);
    if (!class_)
        return;
    site *caller = ph_map_get(&e->assumptions->callbacks, (uintptr_t)type, is_native);
    if (!caller) {
        caller = *ph_map_slot(e->arena, &e->assumptions->callbacks, (uintptr_t)type, is_native) =
            shared_site(e, where);
        call_methods_of(e, caller, class_, is_native);
    }
    if (ph_cg_size(caller->callees) || ph_cg_size(caller->delegates))
        delegate(e, where, caller);
}

static bool is_named(const assumptions *a, const ph_method *method)
{
    return ph_dictionary_get(&a->names, ph_atom_string(method->name));
}

static void invoke_exactly(engine *e, const ph_method *method)
{
    if (method->flags & PH_ACC_STATIC)
        ph_cg_invoke_with_any(e, e->assumptions->invoker, method);
    else
        ph_cg_link_with_any(e, e->assumptions->invoker, method);
}

/* A receiver has escaped, since it is an argument of the reflective call. */
static void offer(engine *e, const object *receiver)
{
    const assumptions *a = e->assumptions;
    if (receiver->lambda) {
        const lambda *l = receiver->lambda;
        if (l->made_at.caller && ph_cg_is_application(l->made_at.caller->owner) &&
            (a->breadth || ph_dictionary_get(&a->names, ph_atom_string(l->name))))
            ph_cg_call_lambda(e, a->invoker, receiver);
    }
    ph_each(super, &receiver->shape->supertypes) {
        const ph_class *class_ = (*super)->type->loaded;
        if (!ph_cg_is_application(class_))
            continue;
        ph_each_method(method, ph_load(e->program, class_->type, PH_SIGNATURES))
            if (method->name[0] != '<' && !(method->flags & PH_ACC_ABSTRACT) &&
                (a->breadth == ALL_METHODS || (a->breadth && method->flags & PH_ACC_PUBLIC) ||
                 is_named(a, method)))
                invoke_exactly(e, method);
    }
}

static void invoke_named_statics(engine *e)
{
    ph_each(class_, &ph_cg_whole_application(e)->classes)
        ph_each_method(method, ph_load(e->program, (*class_)->type, PH_SIGNATURES))
            if (method->flags & PH_ACC_STATIC && is_named(e->assumptions, method))
                invoke_exactly(e, method);
}

/* A static method needs no receiver, only a class that the program can come by. */
static bool offer_statics(engine *e)
{
    assumptions *a = e->assumptions;
    class_list evident = a->breadth ? ph_cg_evident_classes(e) : (class_list){0};
    bool has_news = a->static_count < evident.count;
    for (; a->static_count < evident.count; a->static_count++)
        ph_each_method(method, ph_load(e->program, evident.items[a->static_count]->type, PH_SIGNATURES))
            if (method->flags & PH_ACC_STATIC && method->name[0] != '<' &&
                (a->breadth == ALL_METHODS || method->flags & PH_ACC_PUBLIC))
                invoke_exactly(e, method);
    return has_news;
}

bool ph_cg_invoke_more(engine *e)
{
    assumptions *a = e->assumptions;
    const object_list *escaped = &e->top->escaped;
    if (!a->invoker)
        return false;
    if (a->invoked_count == a->looked_up.count && a->offered_count == escaped->count && !a->has_new_names)
        return offer_statics(e);
    while (a->invoked_count < a->looked_up.count)
        ph_cg_invoke_with_any(e, a->invoker, a->looked_up.items[a->invoked_count++]);
    for (; a->offered_count < escaped->count; a->offered_count++)
        if (escaped->items[a->offered_count]->leads_shape)
            offer(e, escaped->items[a->offered_count]);
    if (a->has_new_names)
        invoke_named_statics(e);
    a->has_new_names = false;
    return true;
}
