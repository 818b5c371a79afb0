/* Escape analysis, as marking backwards from the uses that let an object out.
 *
 * Each value has two nodes: the objects that it may be, and all that those may hold. Fields are not told
 * apart.
 */
#include <phial/counts.h>
#include <phial/escape.h>
#include <phial/objects.h>

enum { ITSELF, CONTENTS, NODES_PER_VALUE };

struct ph_escapes {
    const ph_ir *ir;
    ph_value (*escapes_at)[NODES_PER_VALUE], (*shows_at)[NODES_PER_VALUE]; /* NULL without allocations */
};

typedef struct node {
    ph_value v;
    unsigned part;
} node;

typedef struct marker {
    ph_context *cx;
    const ph_ir *ir;
    ph_value (*causes)[NODES_PER_VALUE];
    ph_value *stores; /* by allocation, its latest store; and by store, the one before */
    ph_bitset loads;
    PH_VECTOR(node) pending;
} marker;

static void mark(marker *m, ph_value v, unsigned part, ph_value cause)
{
    if (ph_kind_of(m->ir, v) == PH_KIND_REFERENCE && !m->causes[v][part]) {
        m->causes[v][part] = cause;
        ph_push(ph_arena_of(m->cx), &m->pending, (node){v, part});
    }
}

static void mark_all_of(marker *m, ph_value v, ph_value cause)
{
    mark(m, v, ITSELF, cause);
    mark(m, v, CONTENTS, cause);
}

static ph_value last_arg(const ph_ir *ir, ph_value v)
{
    return ph_arg(ir, v, ph_arg_count(ir, v) - 1);
}

static void mark_what_it_holds(marker *m, ph_value allocation, ph_value cause)
{
    const ph_ir *ir = m->ir;
    for (ph_value store = m->stores[allocation]; store; store = m->stores[store])
        mark_all_of(m, last_arg(ir, store), cause);
    for (uint32_t i = 0; i < ph_arg_count(ir, allocation); i++)
        mark_all_of(m, ph_arg(ir, allocation, i), cause);
    /* The inner arrays belong to the same allocation. */
    if (ph_op(ir, allocation) == PH_NEWARRAY && ph_arg_count(ir, allocation) > 1)
        mark(m, allocation, ITSELF, cause);
}

static void propagate(marker *m)
{
    const ph_ir *ir = m->ir;
    while (m->pending.count) {
        node n = ph_pop(&m->pending);
        ph_value cause = m->causes[n.v][n.part];
        ph_opcode op = ph_op(ir, n.v);
        uint32_t sources = op == PH_PHI ? ph_arg_count(ir, n.v) : op == PH_PI || op == PH_CHECKCAST;
        for (uint32_t i = 0; i < sources; i++)
            mark(m, ph_arg(ir, n.v, i), n.part, cause);
        if (ph_bitset_has(m->loads, n.v))
            mark(m, ph_arg(ir, n.v, 0), CONTENTS, cause);
        if (n.part == CONTENTS && ph_has(ir, n.v, PH_ALLOCATES))
            mark_what_it_holds(m, n.v, cause);
    }
}

/* The allocation that the first operand of `v` is sure to be, or 0. */
static ph_value allocation_behind(const ph_ir *ir, ph_value v)
{
    do
        v = ph_arg(ir, v, 0);
    while (ph_op(ir, v) == PH_PI || ph_op(ir, v) == PH_CHECKCAST);
    return ph_has(ir, v, PH_ALLOCATES) ? v : 0;
}

static void note_store(marker *m, ph_value store)
{
    ph_value holder = allocation_behind(m->ir, store);
    if (holder) {
        m->stores[store] = m->stores[holder];
        m->stores[holder] = store;
    } else {
        mark_all_of(m, last_arg(m->ir, store), store);
    }
}

/* Returns whether the call keeps its receiver to itself. */
static bool note_receiver(marker *m, ph_value call)
{
    const ph_ir *ir = m->ir;
    ph_value allocation = ph_dereferenced(ir, call) ? allocation_behind(ir, call) : 0;
    if (!allocation)
        return false;
    if (ph_loaded_field(m->cx, ir, call, ph_named_type(ir, allocation)))
        return ph_bitset_add(m->loads, call);
    const ph_method *constructor = ph_called_constructor(m->cx, ir, call);
    return constructor && !ph_leak_in_constructor(m->cx, constructor).kind;
}

static void note_escapes(marker *m, ph_value v)
{
    const ph_ir *ir = m->ir;
    ph_opcode op = ph_op(ir, v);
    if (op == PH_GETFIELD || op == PH_AALOAD) {
        ph_bitset_add(m->loads, v);
    } else if (op == PH_PUTFIELD || op == PH_AASTORE) {
        note_store(m, v);
    } else if (op == PH_NEW) {
        if (ph_may_have_finalizer(m->cx, ph_load(ph_program_of(m->cx), ph_named_type(ir, v), PH_HIERARCHY)))
            mark_all_of(m, v, v);
    } else if (op == PH_PUTSTATIC || op == PH_RETURN || ph_has(ir, v, PH_THROWS_OTHER)) {
        for (uint32_t i = ph_has(ir, v, PH_IS_CALL) && note_receiver(m, v); i < ph_arg_count(ir, v); i++)
            mark_all_of(m, ph_arg(ir, v, i), v);
    }
}

static void note_identity(marker *m, ph_value v)
{
    const ph_ir *ir = m->ir;
    ph_opcode op = ph_op(ir, v);
    if (op == PH_IF && (ph_op(ir, ph_arg(ir, v, 0)) == PH_NULL || ph_op(ir, ph_arg(ir, v, 1)) == PH_NULL))
        return;
    if (op == PH_IF || op == PH_MONITORENTER || op == PH_MONITOREXIT)
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            mark(m, ph_arg(ir, v, i), ITSELF, v);
}

static bool allocates(const ph_ir *ir)
{
    ph_each_instruction(v, ir)
        if (ph_has(ir, v, PH_ALLOCATES))
            return true;
    return false;
}

const ph_escapes *ph_analyze_escapes(ph_context *cx, const ph_ir *ir)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_escapes *escapes = ph_copy(arena, &(ph_escapes){ir}, sizeof *escapes);
    if (!allocates(ir))
        return escapes;
    size_t size = ir->value_count * sizeof *escapes->escapes_at;
    marker m = {cx, ir, ph_allocate_zeroed(arena, size), ph_new(arena, ph_value, ir->value_count),
                ph_bitset_new(arena, ir->value_count)};
    ph_each_instruction(v, ir)
        note_escapes(&m, v);
    propagate(&m);
    escapes->escapes_at = ph_copy(arena, m.causes, size);
    ph_each_instruction(v, ir)
        note_identity(&m, v);
    propagate(&m);
    escapes->shows_at = m.causes;
    return escapes;
}

const ph_escapes *ph_need_escapes(ph_context *cx)
{
    return ph_need(cx, &ph_escape_pass);
}

ph_value ph_escapes_at(const ph_escapes *escapes, ph_value allocation)
{
    return escapes->escapes_at[allocation][ITSELF];
}

ph_value ph_identity_shows_at(const ph_escapes *escapes, ph_value allocation)
{
    return escapes->shows_at[allocation][ITSELF];
}

/* ---- Results ---- */

static const char *verb_for(ph_opcode op)
{
    switch (op) {
    case PH_NEW: return "given to a finalizer, or of an unknown class,";
    case PH_RETURN: return "returned";
    case PH_ATHROW: return "thrown";
    case PH_IF: return "compared";
    case PH_MONITORENTER:
    case PH_MONITOREXIT: return "locked";
    case PH_AASTORE: return "stored in an array";
    case PH_INVOKEDYNAMIC: return "passed to an invokedynamic";
    default: return ph_opcodes[op].flags & PH_IS_CALL ? "passed to " : "stored in ";
    }
}

void ph_put_escape(ph_text *text, const ph_ir *ir, ph_value at)
{
    ph_put(text, verb_for(ph_op(ir, at)));
    if (ph_callee(ir, at))
        ph_put_method_ref(text, ph_callee(ir, at));
    if (ph_accessed_field(ir, at))
        ph_put_field_ref(text, ph_accessed_field(ir, at));
    ph_put(text, ph_line_of(ir, at) ? " at line " : " at bytecode ");
    ph_put_int(text, ph_line_of(ir, at) ? ph_line_of(ir, at) : ph_bci(ir, at));
}

static const void *compute(ph_context *cx, const ph_ir *ir)
{
    return ph_analyze_escapes(cx, ir);
}

static void annotate(ph_text *text, const void *facts, ph_value v)
{
    const ph_escapes *escapes = facts;
    if (!ph_has(escapes->ir, v, PH_ALLOCATES))
        return;
    ph_value at = ph_escapes_at(escapes, v);
    ph_put(text, at ? "escapes: " : "does not escape");
    if (at)
        ph_put_escape(text, escapes->ir, at);
}

static void run(ph_context *cx, const ph_ir *ir)
{
    const ph_escapes *escapes = ph_need_escapes(cx);
    ph_count counts[] = {{"allocations"}, {"escaping"}, {0}};
    ph_each_instruction(v, ir)
        if (ph_has(ir, v, PH_ALLOCATES)) {
            counts[0].number++;
            counts[1].number += ph_escapes_at(escapes, v) != 0;
        }
    if (counts[0].number)
        ph_report_counts(cx, &ph_escape_pass, counts);
}

PH_PASS(escape, .doc = "which allocations never leave their method", .is_local = true, .compute = compute,
        .annotate = annotate, .run = run);
