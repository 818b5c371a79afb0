/* Calls of handles whose lookup can be seen: in the same method, or in the initializer that stores the handle
 * in a final field. */
#include "engine.h"

#include <phial/members.h>

/* What the only store to a static final field stores, and its IR; or 0. */
static ph_value value_in_field(engine *e, const ph_field *field, const ph_ir **ir)
{
    const ph_writes *writes = field && field->flags & PH_ACC_FINAL ? ph_writes_to(e->reader, field) : NULL;
    if (!writes || writes->writers.count != 1 || !(*ir = ph_cached_ir(e->reader, writes->writers.items[0])))
        return 0;
    ph_value stored = 0;
    ph_each_instruction(v, *ir)
        if (ph_op(*ir, v) == PH_PUTSTATIC && ph_accesses(e->reader, *ir, v, field)) {
            if (stored)
                return 0;
            stored = ph_arg(*ir, v, 0);
        }
    return stored;
}

/* ---- Method handles. The lookup has made the targets reachable already. This adds the edges that carry
 * arguments. ---- */

void ph_cg_note_handle_call(engine *e, const reached *m, ph_value call, const site *s)
{
    const ph_ir *ir = m->body->ir;
    if (ph_callee(ir, call)->owner != e->common->method_handle ||
        !ph_is_listed(ph_callee(ir, call)->name, PH_ONE_OF("invoke", "invokeExact")))
        return;
    ph_value handle = ph_arg(ir, call, 0);
    if (ph_op(ir, handle) == PH_GETSTATIC)
        handle = value_in_field(e, m->body->members[handle], &ir);
    if (handle && ph_callee(ir, handle) &&
        ph_is_listed(ph_callee(ir, handle)->name,
                     PH_ONE_OF("findConstructor", "findSpecial", "findStatic", "findVirtual", "unreflect",
                               "unreflectConstructor")))
        ph_push(e->arena, &e->handle_calls,
                (handle_call){&s->call, ir->method, ph_bci(ir, handle),
                              strstr(ph_callee(ir, handle)->name, "Constructor")});
}

void ph_cg_link_handle_calls(engine *e)
{
    ph_each(call, &e->handle_calls) {
        const reached *origin = ph_cg_reached(e, call->looks_up);
        for (uint32_t i = 0; origin && i < origin->calls.count; i++) {
            site *lookup = (site *)origin->calls.items[i];
            if (lookup->call.bci != call->bci || lookup->call.kind != PH_CALLS_REFLECTION ||
                lookup->call.reason)
                continue;
            site *s = ph_cg_site_beside(e, call->where, PH_CALLS_HANDLE);
            ph_cg_set_passing(s, PH_PASSES_FROM, 1, call->constructs);
            ph_cg_insert(&e->sets, &s->delegates, lookup);
        }
    }
}

/* ---- VarHandles and Unsafe, by which the concurrent collections keep their contents ---- */

typedef struct variable {
    bool is_known;
    const ph_field *field; /* NULL for an element */
} variable;

static variable variable_looked_up_by(engine *e, const ph_ir *ir, ph_value lookup)
{
    const ph_method_ref *callee = ph_callee(ir, lookup);
    if (!callee || ph_arg_count(ir, lookup) < 3 ||
        !ph_is_listed(callee->name, PH_ONE_OF("findVarHandle", "objectFieldOffset")))
        return (variable){callee && strcmp(callee->name, "arrayElementVarHandle") == 0};
    ph_constant owner = ph_constant_of(ir, ph_arg(ir, lookup, 1));
    const ph_string *name = ph_as_string(ir, ph_arg(ir, lookup, 2));
    const ph_class *class_ =
        owner.op == PH_CLASS && name ? ph_present_class(e->program, owner.as.type) : NULL;
    const ph_field *found = NULL;
    for (uint32_t i = 0; class_ && i < class_->field_count; i++)
        if (ph_string_equals(*name, ph_atom_string(class_->fields[i].name))) {
            if (found)
                return (variable){0};
            found = &class_->fields[i];
        }
    return (variable){found && !(found->flags & PH_ACC_STATIC), found};
}

static variable variable_of_handle(engine *e, const reached *m, ph_value handle)
{
    const ph_field *field = ph_op(m->body->ir, handle) == PH_GETSTATIC ? m->body->members[handle] : NULL;
    variable *known = field ? ph_map_get(&e->variables, (uintptr_t)field, 0) : &(variable){0};
    if (known)
        return *known;
    const ph_ir *ir;
    ph_value lookup = value_in_field(e, field, &ir);
    variable found = lookup ? variable_looked_up_by(e, ir, lookup) : (variable){0};
    *ph_map_slot(e->arena, &e->variables, (uintptr_t)field, 0) = ph_copy(e->arena, &found, sizeof found);
    return found;
}

/* Only the JDK's containers are trusted to give Unsafe an offset within what they say. */
static variable variable_of_unsafe(engine *e, const reached *m, ph_value call, const site *s)
{
    const ph_ir *ir = m->body->ir;
    const char *name = ph_callee(ir, call)->name;
    if (s->arg_count < 3 || !s->args[1] || !s->args[1]->filter ||
        !ph_is_listed(name, PH_ONE_OF("compareAnd*", "get*", "put*", "weakCompareAnd*")))
        return (variable){0};
    const ph_type *base = ph_type_of(m->body->types, ph_arg(ir, call, 1));
    return base->sort == PH_TYPE_ARRAY ? (variable){base->component->kind == PH_KIND_REFERENCE}
                                       : variable_of_handle(e, m, ph_arg(ir, call, 2));
}

static void access_variable(engine *e, const site *s, const char *name, const ph_field *field)
{
    if (field)
        ph_cg_mark_read(e, field);
    if (ph_is_listed(name, PH_ONE_OF("compareAnd*", "getAnd*", "put*", "set*", "weak*")))
        ph_cg_store_in(e, s->args[1], field,
                       s->args[s->arg_count - 1] ? s->args[s->arg_count - 1] : e->anything);
    if (s->result && s->result->filter) {
        ph_cg_connect(e, e->nothing, s->result);
        ph_cg_load_from(e, s->args[1], field, s->result);
    } else {
        ph_cg_open(e, s->result);
    }
}

void ph_cg_access_indirectly(engine *e, reached *m, ph_value call, site *s)
{
    const ph_method *callee = s->context && s->arg_count ? m->body->members[call] : NULL;
    if (!callee || !ph_cg_cone_of(e, m->method->owner->type)->holds_objects)
        return;
    const ph_type *owner = callee->owner->type;
    /* A thread that waits for an inner node of a container keeps that only for debuggers. */
    if (ph_type_is(owner, "java/util/concurrent/locks/LockSupport") && strcmp(callee->name, "park") == 0 &&
        !(m->method->owner->flags & PH_ACC_PUBLIC))
        s->args[0] = e->unseen;
    if (s->arg_count < 2 || callee->flags & PH_ACC_STATIC)
        return;
    variable used = {0};
    if (ph_type_is(owner, "java/lang/invoke/VarHandle") && callee->flags & PH_ACC_NATIVE)
        used = variable_of_handle(e, m, ph_arg(m->body->ir, call, 0));
    else if (ph_type_is(owner, "jdk/internal/misc/Unsafe") || ph_type_is(owner, "sun/misc/Unsafe"))
        used = variable_of_unsafe(e, m, call, s);
    /* A flag is kept by object, and any other number of the JDK may have any value. */
    if (!used.is_known || (used.field && used.field->type->sort == PH_TYPE_BOOLEAN))
        return;
    if (used.field && used.field->type->kind != PH_KIND_REFERENCE)
        ph_cg_open(e, s->result);
    else
        access_variable(e, s, callee->name, used.field);
    s->arg_count = 1;
    s->result = NULL;
}
