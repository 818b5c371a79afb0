/* Strong updates. In
 *
 *     Box box = new Box(cat);
 *     box.set(dog);
 *     box.get().speak();
 *
 * the box is one object that no other code has yet, so each store replaces the one before, and the load gives
 * only the dog. This holds as long as the method gives the object only to *accessors*: methods that do
 * nothing with `this` but load and store its fields.
 */
#include "engine.h"
#include <phial/resolution.h>

enum { MOST_STEPS = 2048, MOST_NESTING = 4, MOST_ACCESSOR_VALUES = 128 };

/* What one instruction does to the one field of the object. */
typedef struct access {
    enum { LEAVES_FIELD, STORES_VALUE, STORES_UNKNOWN, LETS_ESCAPE } what;
    ph_value stored;
} access;

typedef struct subject {
    engine *e;
    const ph_type *type; /* of the object, exactly */
    const ph_field *field;
    uint32_t steps;
} subject;

/* The callee's body, if it is known and small. */
static const method_body *body_called_by(subject *s, const method_body *body, ph_value call)
{
    const ph_method *callee = body->members[call];
    ph_opcode op = ph_op(body->ir, call);
    if (callee && (op == PH_INVOKEVIRTUAL || op == PH_INVOKEINTERFACE))
        callee = ph_select_virtual(s->e->program, ph_callee(body->ir, call), callee, s->type, s->e->scratch)
                     .method;
    else if (op != PH_INVOKESPECIAL || !callee || callee->name[0] != '<')
        return NULL;
    const method_body *called = callee ? ph_cg_body_of(s->e, s->e->reader, callee) : NULL;
    return called && called->ir && called->ir->value_count <= MOST_ACCESSOR_VALUES ? called : NULL;
}

static bool is_straight(const ph_ir *ir)
{
    enum { ENTRY_BODY_AND_EXIT = 3 };
    return ir->block_count == ENTRY_BODY_AND_EXIT;
}

static access access_by(subject *s, const method_body *body, ph_value v, ph_value base, unsigned nesting);

// NOLINTNEXTLINE(misc-no-recursion): the nesting is limited
static access access_by_call(subject *s, const method_body *body, ph_value call, unsigned nesting)
{
    const method_body *callee = nesting < MOST_NESTING ? body_called_by(s, body, call) : NULL;
    if (!callee)
        return (access){LETS_ESCAPE};
    access last = {LEAVES_FIELD};
    ph_each_instruction(v, callee->ir) {
        access one = access_by(s, callee, v, 1, nesting + 1);
        if (one.what == LETS_ESCAPE)
            return one;
        if (one.what != LEAVES_FIELD)
            last = one;
    }
    if (last.what != STORES_VALUE)
        return last;
    return is_straight(callee->ir) && last.stored <= ph_parameter_count(callee->ir)
               ? (access){STORES_VALUE, ph_arg(body->ir, call, last.stored - 1)}
               : (access){STORES_UNKNOWN};
}

// NOLINTNEXTLINE(misc-no-recursion): the nesting is limited
static access access_by(subject *s, const method_body *body, ph_value v, ph_value base, unsigned nesting)
{
    const ph_ir *ir = body->ir;
    if (++s->steps > MOST_STEPS)
        return (access){LETS_ESCAPE};
    for (uint32_t i = 1; i < ph_arg_count(ir, v); i++)
        if (ph_arg(ir, v, i) == base)
            return (access){LETS_ESCAPE};
    if (!ph_arg_count(ir, v) || ph_arg(ir, v, 0) != base || ph_op(ir, v) == PH_GETFIELD)
        return (access){LEAVES_FIELD};
    if (ph_op(ir, v) == PH_PUTFIELD && body->members[v])
        return body->members[v] == s->field ? (access){STORES_VALUE, ph_arg(ir, v, 1)}
                                            : (access){LEAVES_FIELD};
    return ph_callee(ir, v) ? access_by_call(s, body, v, nesting) : (access){LETS_ESCAPE};
}

/* The field that the instruction gives: a getfield, or a call of a method that only returns one. */
static const ph_field *field_loaded_by(subject *s, const method_body *body, ph_value load)
{
    if (ph_op(body->ir, load) == PH_GETFIELD)
        return body->members[load];
    const method_body *callee = ph_arg_count(body->ir, load) == 1 ? body_called_by(s, body, load) : NULL;
    const ph_ir *ir = callee ? callee->ir : NULL;
    ph_value first = ir && is_straight(ir) ? ir->blocks[1].first_instruction : 0;
    bool is_getter = first && ph_op(ir, first) == PH_GETFIELD && ph_arg(ir, first, 0) == 1 &&
                     ph_op(ir, first + 1) == PH_RETURN && ph_arg(ir, first + 1, 0) == first;
    return is_getter ? callee->members[first] : NULL;
}

/* ---- From a load back to the allocation ---- */

typedef struct position {
    ph_block block;
    ph_value end;
    bool is_searching; /* no store lies between here and the load */
} position;

typedef struct walk {
    subject subject;
    const method_body *body;
    ph_value base;
    PH_VECTOR(position) pending;
    PH_VECTOR(ph_value) stored; /* 0 for the null with which the field begins */
    ph_map seen;
} walk;

/* An instruction that throws may or may not have stored, so a handler's value is not known. */
static bool walk_back(walk *w, position at, ph_arena *scratch)
{
    const ph_ir *ir = w->body->ir;
    for (ph_value v = at.end; v-- > ir->blocks[at.block].first_phi;) {
        access one = v == w->base ? (access){STORES_VALUE} : access_by(&w->subject, w->body, v, w->base, 0);
        if (one.what == LETS_ESCAPE || (one.what == STORES_UNKNOWN && at.is_searching))
            return false;
        if (one.what == STORES_VALUE && at.is_searching)
            ph_push(scratch, &w->stored, one.stored);
        at.is_searching &= one.what == LEAVES_FIELD;
        if (v == w->base)
            return true;
    }
    ph_each_in_edge(edge, ir, at.block) {
        ph_block from = ir->edges[edge].from;
        if (++w->subject.steps > MOST_STEPS || (at.is_searching && ph_is_exceptional(ir, edge)))
            return false;
        if (ph_map_add(scratch, &w->seen, from + 1ULL, at.is_searching))
            ph_push(scratch, &w->pending,
                    (position){from, ir->blocks[from].first_edge_value, at.is_searching});
    }
    return true;
}

static void connect_value(engine *e, reached *m, ph_value from, node *to)
{
    if (!from)
        ph_cg_connect(e, e->nothing, to);
    else if (m->nodes[from] || !ph_definition(m->body->ir, from))
        ph_cg_connect(e, ph_cg_node_of(e, m, from), to);
    else
        ph_push(e->arena, &m->late_flows, (late_flow){from, to});
}

bool ph_cg_forward_stores(engine *e, reached *m, ph_value load)
{
    const ph_ir *ir = m->body->ir;
    ph_value base = ph_arg_count(ir, load) ? ph_arg(ir, load, 0) : 0;
    if (!base || ph_op(ir, base) != PH_NEW || ph_kind_of(ir, load) != PH_KIND_REFERENCE || !e->contexts ||
        !ph_cg_is_application(m->method->owner) || ph_op(ir, load) == PH_INVOKEDYNAMIC)
        return false;
    walk w = {{e, ph_named_type(ir, base)}, m->body, base};
    if (ph_cg_cone_of(e, w.subject.type)->finalizer ||
        !(w.subject.field = field_loaded_by(&w.subject, m->body, load)))
        return false;
    ph_arena lists = {.allocator = e->arena->allocator};
    bool is_known = true;
    for (ph_push(&lists, &w.pending, (position){ph_block_of(ir, load), load, true});
         is_known && w.pending.count;)
        is_known = walk_back(&w, ph_pop(&w.pending), &lists);
    for (uint32_t i = 0; is_known && i < w.stored.count; i++)
        connect_value(e, m, w.stored.items[i], ph_cg_node_of(e, m, load));
    ph_arena_free(&lists);
    return is_known;
}

void ph_cg_connect_late_flows(engine *e, reached *m)
{
    for (uint32_t i = m->late_flows.count; i-- > 0;) {
        late_flow flow = m->late_flows.items[i];
        if (m->nodes[flow.from]) {
            m->late_flows.items[i] = m->late_flows.items[--m->late_flows.count];
            ph_cg_connect(e, m->nodes[flow.from], flow.to);
        }
    }
}
