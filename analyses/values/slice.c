#include "program/program.h"

typedef PH_VECTOR(ph_arc) arcs;

typedef struct slicer {
    ph_query *q;
    const ph_ir *ir;
    ph_slice slice;
    PH_VECTOR(ph_value) pending;
    ph_graph users; /* by root; empty until it is needed */
    arcs uses;      /* from a root to a block that needs it */
} slicer;

static bool is_relevant(const slicer *s, ph_value v)
{
    return ph_bitset_has(s->slice.blocks, ph_block_of(s->ir, v));
}

static void mark_blocks_before(slicer *s, ph_block last)
{
    PH_VECTOR(ph_block) pending = {0};
    if (ph_bitset_add(s->slice.blocks, last))
        ph_push(s->q->arena, &pending, last);
    while (pending.count) {
        ph_block b = ph_pop(&pending);
        ph_each_in_edge(e, s->ir, b)
            if (ph_bitset_add(s->slice.blocks, s->ir->edges[e].from))
                ph_push(s->q->arena, &pending, s->ir->edges[e].from);
    }
}

/* ---- Tracking ---- */

static void track(slicer *s, ph_value v, ph_interest interest, ph_holding holding)
{
    ph_value root = ph_root_of(&s->slice, v);
    ph_slice_mark *mark = &s->slice.marks[root];
    if (ph_has(s->ir, root, PH_IS_CONSTANT) || (interest <= mark->interest && holding <= mark->holding))
        return;
    mark->interest = (uint8_t)PH_MAX(mark->interest, interest);
    mark->holding = (uint8_t)PH_MAX(mark->holding, holding);
    ph_push(s->q->arena, &s->pending, root);
}

/* Whether the effect of an instruction can depend on this operand. */
static bool reads_operand(slicer *s, ph_value v, uint32_t index)
{
    bool sees_program = s->q->precision == PH_BY_PROGRAM;
    if (!ph_has(s->ir, v, PH_IS_CALL))
        return sees_program || ph_op(s->ir, v) != PH_GETFIELD;
    const ph_call_info *info = ph_classify_call(s->q, s->ir, v);
    if (info->sort == PH_LOOKUP_CALL)
        return ph_operand_matters(info->api->operands[index]);
    return sees_program || (info->sort != PH_OPAQUE_CALL && info->sort != PH_LAMBDA_CALL);
}

static void apply(slicer *s, ph_value v, ph_interest interest)
{
    ph_slice_mark *mark = &s->slice.marks[v];
    for (uint32_t i = 0; i < ph_arg_count(s->ir, v); i++) {
        if (!reads_operand(s, v, i))
            continue;
        ph_value arg = ph_arg(s->ir, v, i);
        uint8_t *uses = &s->slice.marks[ph_root_of(&s->slice, arg)].uses;
        if (!mark->is_applied && *uses < 2)
            ++*uses;
        track(s, arg, interest, PH_HOLDS_NOTHING);
    }
    mark->is_visited = mark->is_applied = true;
}

static ph_span users_of(slicer *s, ph_value root)
{
    if (!s->users.first) {
        arcs all = {0};
        ph_each_instruction(v, s->ir)
            for (uint32_t i = 0; i < ph_arg_count(s->ir, v) && ph_op(s->ir, v) != PH_PI; i++)
                if (ph_kind_of(s->ir, ph_arg(s->ir, v, i)) == PH_KIND_REFERENCE)
                    ph_push(s->q->arena, &all, (ph_arc){ph_root_of(&s->slice, ph_arg(s->ir, v, i)), v});
        s->users = ph_graph_of_arcs(s->q->arena, s->ir->value_count, all.items, all.count);
    }
    return ph_successors(&s->users, root);
}

static bool changes_receiver(slicer *s, ph_value v)
{
    if (s->q->precision == PH_BY_PROGRAM && ph_changes_local_object(s->q, s->ir, v))
        return true;
    if (!ph_has(s->ir, v, PH_IS_CALL))
        return ph_has(s->ir, v, PH_INDEXES) && ph_has(s->ir, v, PH_WRITES);
    const ph_model *model = ph_classify_call(s->q, s->ir, v)->model;
    return model && model->flags & (PH_MODEL_CHANGES | PH_MODEL_CONSTRUCTS);
}

/* Follows a root that may hold a local object, or that a constructor has yet to fill, to its users. */
static void follow(slicer *s, ph_value root)
{
    ph_slice_mark mark = s->slice.marks[root];
    ph_each_of(user, users_of(s, root)) {
        if (!is_relevant(s, user))
            continue;
        ph_opcode op = ph_op(s->ir, user);
        bool is_receiver = ph_root_of(&s->slice, ph_arg(s->ir, user, 0)) == root;
        if (is_receiver &&
            (ph_is_constructor_call(s->ir, user) || (mark.holding && changes_receiver(s, user))))
            apply(s, user, mark.interest);
        else if (mark.holding &&
                 (op == PH_PHI || (op == PH_AALOAD && mark.holding == PH_HOLDS_NESTED_OBJECTS)))
            track(s, user, mark.interest, mark.holding);
        else if (mark.holding)
            s->slice.marks[user].is_visited = true;
        /* The array that takes it in must be known, or it escapes. */
        if (mark.holding && op == PH_AASTORE)
            track(s, ph_arg(s->ir, user, 0), PH_TESTED, PH_HOLDS_NOTHING);
    }
}

static ph_holding holding_of_type(const slicer *s, const ph_type *type)
{
    if (type->sort != PH_TYPE_ARRAY)
        return ph_is_builder_type(type) ? PH_HOLDS_OBJECT : PH_HOLDS_NOTHING;
    bool may_nest = type->component->sort == PH_TYPE_ARRAY || type->component == s->q->common->object;
    return may_nest ? PH_HOLDS_NESTED_OBJECTS : PH_HOLDS_OBJECT;
}

/* Whether a call makes an iterator or a view of a collection that the method has made, or an iterator of a
 * view. */
static bool views_local_collection(slicer *s, ph_value v)
{
    for (uint32_t calls = 0;
         calls < 2 && ph_dereferenced(s->ir, v) && ph_callee(s->ir, v) && ph_makes_view(ph_callee(s->ir, v));
         calls++) {
        v = ph_root_of(&s->slice, ph_arg(s->ir, v, 0));
        if (ph_op(s->ir, v) == PH_NEW)
            return ph_is_local_collection_type(ph_named_type(s->ir, v));
    }
    return false;
}

/* Whether the definition itself can give a local object. */
static ph_holding holding_by_definition(slicer *s, ph_value v)
{
    const ph_ir *ir = s->ir;
    if (s->q->precision == PH_BY_PROGRAM && ph_op(ir, v) == PH_NEW &&
        ph_may_be_local_type(s->q, ph_named_type(ir, v)))
        return PH_HOLDS_OBJECT;
    if (s->q->precision == PH_BY_PROGRAM && views_local_collection(s, v))
        return PH_HOLDS_NESTED_OBJECTS;
    if (ph_op(ir, v) == PH_NEW || ph_op(ir, v) == PH_NEWARRAY)
        return holding_of_type(s, ph_named_type(ir, v));
    /* The caller sees what is stored in a parameter, so that escapes. */
    if (ph_op(ir, v) == PH_PARAMETER)
        return s->q->precision == PH_BY_PROGRAM && holding_of_type(s, ph_type_of_parameter(ir->method, v))
                   ? PH_HOLDS_OBJECT
                   : PH_HOLDS_NOTHING;
    const ph_method_ref *callee = ph_callee(ir, v);
    if (!callee)
        return PH_HOLDS_NOTHING;
    ph_call_sort sort = ph_classify_call(s->q, ir, v)->sort;
    if (sort == PH_ARRAY_CLONE_CALL)
        return holding_of_type(s, callee->owner);
    return sort == PH_MODELLED_CALL || s->q->precision == PH_BY_PROGRAM
               ? holding_of_type(s, callee->signature->result)
               : PH_HOLDS_NOTHING;
}

static void close_over_pending(slicer *s)
{
    while (s->pending.count) {
        ph_value v = ph_pop(&s->pending);
        ph_slice_mark *mark = &s->slice.marks[v];
        ph_holding own = holding_by_definition(s, v);
        mark->holding = (uint8_t)PH_MAX(mark->holding, own);
        apply(s, v, mark->interest);
        if (mark->holding || ph_op(s->ir, v) == PH_NEW)
            follow(s, v);
    }
}

/* ---- Where tracking starts ---- */

static void use_in(slicer *s, ph_value v, ph_block b)
{
    if (v && ph_interest_in(&s->slice, v))
        ph_push(s->q->arena, &s->uses, (ph_arc){ph_root_of(&s->slice, v), b});
}

static void track_in(slicer *s, ph_value v, ph_block b, ph_interest interest)
{
    if (v)
        track(s, v, interest, PH_HOLDS_NOTHING);
    use_in(s, v, b);
}

static void track_ending(slicer *s, ph_block b)
{
    const ph_ir *ir = s->ir;
    ph_value last = ph_last_instruction(ir, b);
    bool goes_on = false;
    ph_each_out_edge(e, ir, b)
        goes_on |= ph_bitset_has(s->slice.blocks, ir->edges[e].to);
    if (!last || !goes_on)
        return;
    ph_each_out_edge(e, ir, b) {
        ph_predicate tests[PH_MAX_PREDICATES];
        for (unsigned i = ph_edge_predicates(ir, last, e, tests); i-- > 0;) {
            track_in(s, tests[i].value, b, PH_TESTED);
            track_in(s, tests[i].bound, b, PH_TESTED);
            track_in(s, ph_tested_string(s->q, ir, ph_root_of(&s->slice, tests[i].value)), b, PH_TESTED);
        }
    }
    bool may_fail_a_check =
        ph_has(ir, last, PH_THROWS_ARITHMETIC | PH_THROWS_OUT_OF_BOUNDS | PH_THROWS_CLASS_CAST);
    if (ph_op(ir, last) == PH_IF || ph_op(ir, last) == PH_SWITCH ||
        (may_fail_a_check && ph_has_handlers(ir, b)))
        apply(s, last, PH_TESTED);
    s->slice.marks[last].is_visited |= ph_has_handlers(ir, b);
}

static void track_question(slicer *s, const ph_question *question)
{
    for (uint32_t i = 0; i < question->count; i++) {
        uint8_t *uses = &s->slice.marks[ph_root_of(&s->slice, question->values[i])].uses;
        if (*uses < 2)
            ++*uses;
        track_in(s, question->values[i], ph_block_of(s->ir, question->at), PH_DEMANDED);
    }
    s->slice.marks[question->at].is_visited = true;
}

static void track_everything(slicer *s)
{
    ph_each_block(b, s->ir)
        ph_bitset_add(s->slice.blocks, b);
    ph_each_value(v, s->ir) {
        if (ph_kind_of(s->ir, v) != PH_KIND_VOID)
            track(s, v, PH_TESTED, PH_HOLDS_NOTHING);
        if (ph_definition(s->ir, v))
            apply(s, v, PH_TESTED);
        if (ph_root_of(&s->slice, v) != v)
            use_in(s, v, ph_block_of(s->ir, v));
    }
}

/* ---- Liveness ---- */

static void collect_uses(slicer *s, arcs *visited)
{
    const ph_ir *ir = s->ir;
    ph_each_bit(b, s->slice.blocks) {
        ph_each_phi(phi, ir, b)
            for (uint32_t i = 0; s->slice.marks[phi].interest && i < ph_arg_count(ir, phi); i++)
                use_in(s, ph_arg(ir, phi, i), ir->edges[ph_in_edge(ir, b, i)].from);
        ph_each_in_block(v, ir, b) {
            /* A cast tells something of its operand, even if nothing uses its result. */
            if (ph_op(ir, v) == PH_CHECKCAST && ph_interest_in(&s->slice, v))
                s->slice.marks[v].is_visited = true;
            if (!s->slice.marks[v].is_visited)
                continue;
            ph_push(s->q->arena, visited, (ph_arc){b, v});
            for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
                use_in(s, ph_arg(ir, v, i), b);
        }
    }
}

static uint32_t steps_for_roots(const ph_ir *ir)
{
    return ir->value_count / 4;
}

/* Walks from each use back to the definition, in time proportional to the result. */
static ph_graph find_live_roots(slicer *s)
{
    const ph_ir *ir = s->ir;
    ph_arena *arena = s->q->arena;
    ph_graph blocks_using = ph_graph_of_arcs(arena, ir->value_count, s->uses.items, s->uses.count);
    ph_value *latest = ph_new(arena, ph_value, ir->block_count);
    PH_VECTOR(ph_block) pending = {0};
    arcs live = {0};
    int64_t steps_left = s->q->steps_left - steps_for_roots(ir);
    ph_block home = PH_ENTRY;
    ph_each_value(root, ir) {
        while (root >= ir->blocks[home + 1].first_phi)
            home++;
        if (!s->slice.marks[root].interest)
            continue;
        latest[home] = root;
        if (ph_op(ir, root) == PH_PHI)
            ph_push(arena, &live, (ph_arc){home, root});
        ph_each_of(b, ph_successors(&blocks_using, root))
            ph_push(arena, &pending, b);
        while (pending.count && s->slice.liveness_steps <= steps_left) {
            ph_block b = ph_pop(&pending);
            if (latest[b] == root)
                continue;
            latest[b] = root;
            ph_push(arena, &live, (ph_arc){b, root});
            s->slice.liveness_steps++;
            ph_each_in_edge(e, ir, b)
                ph_push(arena, &pending, ir->edges[e].from);
        }
    }
    return ph_graph_of_arcs(arena, ir->block_count, live.items, live.count);
}

ph_slice ph_slice_for(ph_query *q, const ph_ir *ir, const ph_question *questions, uint32_t count)
{
    slicer s = {q, ir, {ir, ph_find_roots(q, ir), ph_bitset_new(q->arena, ir->block_count)}};
    if (!questions)
        track_everything(&s);
    for (uint32_t i = 0; i < count; i++) {
        mark_blocks_before(&s, ph_block_of(ir, questions[i].at));
        track_question(&s, &questions[i]);
    }
    ph_each_bit(b, s.slice.blocks)
        track_ending(&s, b);
    close_over_pending(&s);

    arcs visited = {0};
    collect_uses(&s, &visited);
    s.slice.visited = ph_graph_of_arcs(q->arena, ir->block_count, visited.items, visited.count);
    s.slice.live = find_live_roots(&s);
    ph_charge_for_slice(q, &s.slice);
    return s.slice;
}

/* Finding what is live stops one step past the budget. */
void ph_charge_for_slice(ph_query *q, const ph_slice *slice)
{
    ph_charge(q, steps_for_roots(slice->ir));
    if (!ph_is_exhausted(q))
        ph_charge(q, PH_MIN(slice->liveness_steps, q->steps_left + 1));
}

static ph_graph copy_of_graph(ph_graph graph, ph_arena *arena)
{
    return (ph_graph){graph.node_count,
                      ph_copy(arena, graph.first, (graph.node_count + 1) * sizeof(uint32_t)),
                      ph_copy(arena, graph.successors, graph.first[graph.node_count] * sizeof(uint32_t))};
}

ph_slice ph_copy_of_slice(const ph_slice *slice, ph_arena *arena)
{
    ph_slice copy = *slice;
    copy.marks = ph_copy(arena, slice->marks, slice->ir->value_count * sizeof *slice->marks);
    copy.blocks.words = ph_copy(arena, slice->blocks.words, slice->blocks.word_count * sizeof(uint64_t));
    copy.live = copy_of_graph(slice->live, arena);
    copy.visited = copy_of_graph(slice->visited, arena);
    return copy;
}
