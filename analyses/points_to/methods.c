/* What each instruction of a reachable block adds to the graph. */
#include "engine.h"
#include <phial/arithmetic.h>

/* For a value that no instruction has given a shared node. */
static node *first_node_of(engine *e, const method_body *body, ph_value v)
{
    const ph_type *type = ph_type_of(body->types, v);
    int64_t number;
    if (ph_op(body->ir, v) == PH_NULL)
        return e->nothing;
    if (ph_as_integer(body->ir, v, &number))
        return ph_cg_node_of_number(e, number);
    if (!ph_is_constant(body->ir, v) && ph_op(body->ir, v) != PH_CATCH)
        return ph_cg_new_node(e, type);
    const object *mirror = ph_is_constant(body->ir, v) && ph_cg_is_application(body->ir->method->owner)
                               ? ph_cg_mirror_of(e, ph_known_of_constant(ph_constant_of(body->ir, v)))
                               : NULL;
    if (mirror)
        return mirror->alone;
    return type->kind == PH_KIND_REFERENCE ? ph_cg_all_of(e, ph_cg_filter_for(e, type))
           : ph_is_integral(type->kind)    ? e->any_int
                                           : NULL;
}

node *ph_cg_node_of(engine *e, reached *m, ph_value v)
{
    if (m->nodes && !m->nodes[v])
        m->nodes[v] = first_node_of(e, m->body, v);
    return m->nodes ? m->nodes[v] : NULL;
}

static node *arg_node(engine *e, reached *m, ph_value v, uint32_t index)
{
    return ph_cg_node_of(e, m, ph_arg(m->body->ir, v, index));
}

/* An unused parameter gets a node only in the user's own code, where it may be asked about. Otherwise all
 * objects would meet, and escape, in the constructor of Object. */
static void make_nodes(engine *e, reached *m)
{
    const ph_method *method = m->method;
    const ph_ir *ir = m->body->ir;
    uint32_t count = m->parameter_count;
    m->parameters = ph_new(e->arena, node *, count + 1);
    m->result = ph_cg_new_node(e, method->signature->result);
    if (!ir) {
        for (uint32_t i = 0; i < count; i++)
            m->parameters[i] = ph_cg_new_node(e, ph_type_of_parameter(method, 1 + i));
        return;
    }
    m->plain->value_count = ir->value_count;
    m->nodes = ph_new(e->arena, node *, ir->value_count);
    m->blocks = ph_bitset_new(e->arena, ir->block_count);
    m->edges = ph_bitset_new(e->arena, ir->edge_count);
    for (uint32_t i = 0; i < ir->records[ir->value_count].first_operand; i++)
        if (ir->operands[i] <= count)
            m->parameters[ir->operands[i] - 1] = ph_cg_node_of(e, m, ir->operands[i]);
    for (uint32_t i = m->has_this; i < count && ph_is_input(method->owner) && !ph_is_in_jdk(method->owner);
         i++)
        m->parameters[i] = ph_cg_node_of(e, m, 1 + i);
    /* The JDK's own reflection is not followed, so there mirrors would only cost time. */
    for (uint32_t i = 0; i < count && !m->context && !ph_cg_is_application(method->owner); i++)
        if (m->parameters[i])
            m->parameters[i]->merges_mirrors = true;
}

reached *ph_cg_plain(engine *e, const ph_method *method)
{
    cone *owner = ph_cg_cone_of(e, method->owner->type);
    if (!owner->methods) {
        owner->methods = ph_new(e->arena, reached *, method->owner->method_count);
        ph_push(e->arena, &e->owners, owner);
    }
    reached **known = &owner->methods[method - method->owner->methods];
    if (*known)
        return *known;
    reached *m = *known = ph_copy(e->arena, &(reached){method}, sizeof *m);
    m->plain = m;
    m->has_this = !(method->flags & PH_ACC_STATIC);
    m->parameter_count = (uint16_t)(method->signature->parameter_count + m->has_this);
    m->shortcut = (ph_shortcut)(uintptr_t)ph_map_get(&e->shortcuts, (uintptr_t)method, 0);
    m->may_have_clones = ph_cg_may_have_clones(e, owner, m);
    return m;
}

reached *ph_cg_reach_plain(engine *e, reached *plain)
{
    if (!plain->is_called)
        ph_cg_schedule(e, plain);
    plain->is_called = true;
    return plain;
}

reached *ph_cg_reach(engine *e, const ph_method *method)
{
    return ph_cg_reach_plain(e, ph_cg_plain(e, method));
}

reached *ph_cg_new_clone(engine *e, reached *plain, const ph_calling_context *context)
{
    reached *m = ph_new(e->arena, reached, 1);
    *m = (reached){plain->method,
                   context,
                   plain,
                   plain->next_clone,
                   plain->has_this,
                   true,
                   .parameter_count = plain->parameter_count};
    plain->next_clone = m;
    plain->clone_count++;
    ph_cg_schedule(e, m);
    return m;
}

static void enter_unseen_code(engine *e, reached *m)
{
    const ph_method *method = m->method;
    if (m->body->fault && !m->plain->was_entered)
        ph_diagnose(ph_program_diagnostics(e->program), ph_is_input(method->owner) ? PH_ERROR : PH_WARNING,
                    "%s: %s: %s", ph_entry_location(method->owner->entry, e->arena),
                    ph_method_name(e->arena, method), m->body->fault);
    m->plain->was_entered = true;
    ph_cg_instantiate_unseen(e, method->signature->result);
    ph_cg_open(e, m->result);
    for (uint32_t i = 0; m->parameters && i <= method->signature->parameter_count; i++)
        ph_cg_leak(e, m->parameters[i]);
    if (method->code_offset || ph_cg_is_application(method->owner))
        ph_cg_site_beside(e, &(ph_call){method, PH_NO_BCI}, PH_CALLS_RUNTIME)->call.reason =
            method->code_offset ? "its code is malformed" : "native code may call anything";
}

/* Watchers are called at any time, so they must do without IR. */
typedef struct computation {
    ph_opcode op;
    const node *a, *b;
} computation;

static void on_operand(engine *e, watcher *w, const node *operand, object *arrived)
{
    const computation *c = w->subject;
    if (c->a->state == ANY_NUMBER || c->b->state == ANY_NUMBER)
        ph_cg_add_number(e, w->other, ANY_NUMBER, 0);
    else if (c->a->state && c->b->state && !ph_divides_by_zero(c->op, ph_long_number(c->b->number)))
        ph_cg_add_number(
            e, w->other, ONE_NUMBER,
            ph_compute(c->op, ph_long_number(c->a->number), ph_long_number(c->b->number)).integer);
}

static void on_instance(engine *e, watcher *w, const node *tested, object *arrived)
{
    const cone *type = w->subject;
    if (arrived ? ph_cg_may_be_instance(e, arrived, type) : tested->state == ANY_NUMBER)
        ph_cg_add_number(e, w->other, ONE_NUMBER, 1);
    if (w->other->state != ANY_NUMBER && (w->other->state == NO_NUMBER || w->other->number) &&
        (!arrived || !ph_cg_is_instance(e, arrived, type->type)))
        ph_cg_add_number(e, w->other, ONE_NUMBER, 0);
}

static void watch_operands(engine *e, reached *m, ph_value v, watcher w)
{
    for (uint32_t i = 0; i < ph_arg_count(m->body->ir, v); i++)
        ph_cg_watch(e, arg_node(e, m, v, i), w);
}

/* The enum constant that a new object is, or NULL. Its store ends the declaration, so the search is short. */
static const ph_field *constant_made_by(const reached *m, ph_value made)
{
    const ph_ir *ir = m->body->ir;
    if (!(m->method->owner->flags & PH_ACC_ENUM) || strcmp(m->method->name, "<clinit>") != 0)
        return NULL;
    for (ph_value v = made + 1; v < ir->value_count; v++) {
        const ph_field *field = ph_op(ir, v) == PH_PUTSTATIC ? m->body->members[v] : NULL;
        if (field && field->flags & PH_ACC_ENUM)
            return ph_arg(ir, v, 0) == made ? field : NULL;
    }
    return NULL;
}

static void allocate(engine *e, reached *m, ph_value v, const ph_call *where)
{
    const ph_type *type = ph_named_type(m->body->ir, v);
    object *o = m->nodes && ph_cg_is_empty_array(m->body->ir, v) ? ph_cg_allocate_empty(e, type, where)
                                                                 : ph_cg_allocate(e, type, where, m->context);
    if (m->nodes)
        m->nodes[v] = o->alone;
    if (ph_op(m->body->ir, v) == PH_NEW) {
        o->constant = m->nodes ? constant_made_by(m, v) : NULL;
        ph_cg_initialize(e, where, type->loaded);
        ph_cg_model_allocation(e, o, where);
    }
    for (uint32_t i = 1; i < ph_arg_count(m->body->ir, v); i++) {
        object *inner = ph_cg_allocate(e, type = type->component, where, m->context);
        ph_cg_add_object(e, o->elements, inner);
        o = inner;
    }
}

static void access_field(engine *e, reached *m, ph_value v, const ph_call *where)
{
    const ph_ir *ir = m->body->ir;
    bool is_static = ph_has(ir, v, PH_INITIALIZES);
    if (!is_static && !m->nodes)
        return;
    const ph_field *field = m->body->members[v];
    if (field && is_static)
        ph_cg_initialize(e, where, field->owner);
    node *base = is_static ? NULL : arg_node(e, m, v, 0);
    node *value = ph_has(ir, v, PH_WRITES) ? arg_node(e, m, v, !is_static) : NULL;
    if (!field) {
        ph_cg_leak(e, value);
        ph_cg_open(e, ph_cg_node_of(e, m, v));
    } else if (ph_has(ir, v, PH_WRITES)) {
        ph_cg_store_in(e, base, field, value);
    } else if (m->nodes) {
        ph_cg_mark_read(e, field);
        if (is_static)
            m->nodes[v] = ph_cg_static_as_read(e, field, m->method);
        else if (!ph_cg_forward_stores(e, m, v))
            m->nodes[v] = ph_cg_load_field(e, base, field);
    }
}

static void call(engine *e, reached *m, ph_value v, const ph_call *where)
{
    static const ph_call_kind kinds[] = {PH_CALLS_VIRTUAL, PH_CALLS_SPECIAL, PH_CALLS_INTERFACE,
                                         PH_CALLS_STATIC, PH_CALLS_DYNAMIC};
    const ph_ir *ir = m->body->ir;
    site *s = ph_cg_site_beside(e, where, kinds[ph_op(ir, v) - PH_INVOKEVIRTUAL]);
    s->context = m->context;
    if (m->context)
        ph_push(e->arena, &m->calls, &s->call);
    if (m->nodes) {
        s->arg_count = ph_arg_count(ir, v);
        s->args = ph_new(e->arena, node *, s->arg_count);
        for (uint32_t i = 0; i < s->arg_count; i++)
            s->args[i] = arg_node(e, m, v, i);
        s->result = ph_cg_forward_stores(e, m, v) ? NULL : ph_cg_node_of(e, m, v);
        ph_cg_access_indirectly(e, m, v, s);
    }
    if (ph_op(ir, v) == PH_INVOKEDYNAMIC) {
        ph_cg_invoke_dynamic(e, s, ph_call_site(ir, v));
        return;
    }
    bool is_followed =
        m->nodes && ph_cg_is_application(m->method->owner) && ph_cg_follow_reflection(e, m, v, s);
    const ph_method *resolved = m->body->members[v];
    resolved = resolved
                   ? ph_cg_invoke_resolved(e, s, ph_op(ir, v), ph_callee(ir, v), resolved, m->method->owner)
                   : ph_cg_invoke(e, s, ph_op(ir, v), ph_callee(ir, v), m->method->owner);
    ph_cg_model_call(e, m, v, s, resolved);
    ph_cg_assume_for_call(e, ir, v, s, resolved);
    if (ph_cg_is_application(m->method->owner))
        ph_cg_note_handle_call(e, m, v, s);
    if (m->reflection)
        ph_cg_apply_reflection(e, m, v, s, is_followed);
}

static void compute(engine *e, reached *m, ph_value v)
{
    const ph_ir *ir = m->body->ir;
    computation c = {ph_op(ir, v)};
    if (ph_is_arithmetic(c.op) && ph_is_integral(ph_kind_of(ir, ph_arg(ir, v, 0))))
        c = (computation){c.op, arg_node(e, m, v, 0), arg_node(e, m, v, ph_arg_count(ir, v) - 1)};
    if (c.a && c.a->state != ANY_NUMBER && c.b->state != ANY_NUMBER)
        watch_operands(e, m, v,
                       (watcher){on_operand, ph_copy(e->arena, &c, sizeof c), {ph_cg_node_of(e, m, v)}});
    else
        m->nodes[v] = e->any_int;
}

/* These only move values about, so they matter to points-to analysis alone. */
static void follow(engine *e, reached *m, ph_value v)
{
    const ph_ir *ir = m->body->ir;
    switch (ph_op(ir, v)) {
    case PH_AALOAD:
        m->nodes[v] = ph_cg_load_element(e, arg_node(e, m, v, 0), ph_type_of(m->body->types, v));
        break;
    case PH_AASTORE: ph_cg_store_in(e, arg_node(e, m, v, 0), NULL, arg_node(e, m, v, 2)); break;
    case PH_ATHROW: ph_cg_leak(e, arg_node(e, m, v, 0)); break;
    case PH_CHECKCAST:
        /* Array.newInstance makes arrays of any type, and the cast that follows tells which. */
        if (ph_named_type(ir, v)->sort == PH_TYPE_ARRAY)
            ph_cg_escape(e, ph_cg_instantiate(e, ph_named_type(ir, v)));
        ph_cg_connect(e, arg_node(e, m, v, 0), ph_cg_node_of(e, m, v));
        break;
    case PH_INSTANCEOF:
        if (arg_node(e, m, v, 0) == e->nothing)
            ph_cg_add_number(e, ph_cg_node_of(e, m, v), ONE_NUMBER, 0);
        watch_operands(e, m, v,
                       (watcher){on_instance,
                                 ph_cg_cone_of(e, ph_named_type(ir, v)),
                                 {ph_cg_node_of(e, m, v)},
                                 .wants_null = true});
        break;
    case PH_RETURN:
        if (ph_arg_count(ir, v))
            ph_cg_connect(e, arg_node(e, m, v, 0), m->result);
        break;
    default:
        if (ph_is_integral(ph_kind_of(ir, v)))
            compute(e, m, v);
    }
}

static void scan_block(engine *e, reached *m, ph_block block)
{
    const ph_ir *ir = m->body->ir;
    ph_each_in_block(v, ir, block) {
        ph_call where = {m->method, ph_bci(ir, v), ph_has(ir, v, PH_THROWS_ERROR) ? ph_line_of(ir, v) : 0};
        if (ph_has(ir, v, PH_IS_CALL))
            call(e, m, v, &where);
        else if (ph_accessed_field(ir, v))
            access_field(e, m, v, &where);
        else if (ph_has(ir, v, PH_ALLOCATES))
            allocate(e, m, v, &where);
        else if (ph_op(ir, v) == PH_RESOLVE)
            ph_cg_resolve_constant(e, &where, ph_constant_of(ir, ph_arg(ir, v, 0)));
        else if (m->nodes)
            follow(e, m, v);
    }
}

void ph_cg_resume(engine *e, pending_block pending)
{
    if (pending.again) {
        ph_cg_try_branch_again(e, e->current, pending.again);
        return;
    }
    scan_block(e, e->current, pending.block);
    ph_cg_connect_late_flows(e, e->current);
    ph_cg_leave_block(e, e->current, pending.block);
}

static void enter_method(engine *e, reached *m)
{
    if (e->algorithm == PH_POINTS_TO)
        make_nodes(e, m);
    ph_cg_pass_early_arguments(e, m);
    ph_cg_model_method(e, m);
    if (!m->body->ir) {
        enter_unseen_code(e, m);
        return;
    }
    if (m->reflection)
        ph_cg_note_reflection(e, m);
    if (e->assumptions && !m->plain->was_entered && ph_cg_is_application(m->method->owner))
        ph_cg_gather_evidence(e, m->body->ir);
    m->plain->was_entered = true;
    if (m->nodes)
        ph_push(e->arena, &e->pending, (pending_block){PH_ENTRY});
    else
        ph_each_block(b, m->body->ir)
            scan_block(e, m, b);
}

void ph_cg_give_turn(engine *e, reached *m)
{
    ph_cg_load_body(e, e->current = m);
    if (ph_cg_size(m->woken))
        ph_cg_wake_branches(e, m);
    else if (!m->reflection &&
             (m->body->may_reflect || (m->body->ir && ph_cg_is_application(m->method->owner) &&
                                       ph_calls_reflective_wrapper(e->cx, m->method))))
        ph_cg_await_reflection(e, m);
    else
        enter_method(e, m);
}
