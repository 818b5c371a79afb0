/* What a method may read and write: the accesses in the reachable blocks of all that it may call. Calls are
 * followed by context, so what a callee does only for other callers does not count. */
#include "questions.h"

typedef struct search {
    const engine *e;
    ph_arena *arena;
    ph_reader *reader;
    ph_effects effects;
    ph_map places; /* one more than the position of each access, by its field or type */
    reached_list methods;
    ph_map seen;
} search;

static void add_access(search *s, const ph_field *field, const ph_type *array, bool writes)
{
    void **known = ph_map_slot(s->arena, &s->places, (uintptr_t)field, (uintptr_t)array);
    if (!*known) {
        ph_push(s->arena, &s->effects.accesses, (ph_effect){field, array});
        *known = (void *)(uintptr_t)s->effects.accesses.count;
    }
    ph_effect *effect = &s->effects.accesses.items[(uintptr_t)*known - 1];
    effect->is_written |= writes;
    effect->is_read |= !writes;
}

static void note_unseen(search *s, const ph_method *method)
{
    if (!s->effects.unseen)
        s->effects.unseen = method;
}

static void add_instruction(search *s, const method_body *body, ph_value v)
{
    const ph_ir *ir = body->ir;
    if (ph_accessed_field(ir, v) && !body->members[v])
        note_unseen(s, ir->method);
    else if (ph_accessed_field(ir, v))
        add_access(s, body->members[v], NULL, ph_has(ir, v, PH_WRITES));
    else if (ph_has(ir, v, PH_INDEXES) && ph_type_of(body->types, ph_arg(ir, v, 0))->sort == PH_TYPE_ARRAY)
        add_access(s, NULL, ph_type_of(body->types, ph_arg(ir, v, 0)), ph_has(ir, v, PH_WRITES));
}

static void add_calls(search *s, const reached *m)
{
    if (m->context)
        ph_each(call, &m->calls)
            ph_cg_add_callees((const site *)*call, &s->seen, &s->methods, s->arena);
    if (m->context && !ph_map_add(s->arena, &s->seen, (uintptr_t)m->plain, 1))
        return;
    ph_each(call, &m->plain->calls) {
        const site *one = (const site *)*call;
        if (!ph_cg_depends_on_context(*call) || (!m->context && !one->context))
            ph_cg_add_callees(one, &s->seen, &s->methods, s->arena);
    }
}

static void visit(search *s, const ph_call_graph *graph, const reached *m)
{
    ph_renew_reader(&s->reader);
    const method_body *body = ph_cg_body_of(s->e, s->reader, m->method);
    if (!body->ir && m->shortcut != PH_KEEPS_NOTHING)
        note_unseen(s, m->method);
    for (ph_block block = 0; body->ir && block < body->ir->block_count; block++)
        if (ph_bitset_has(m->blocks, block))
            ph_each_in_block(v, body->ir, block)
                add_instruction(s, body, v);
    ph_calls calls = s->effects.unseen ? (ph_calls){0} : ph_calls_in(graph, m->method);
    ph_each(call, &calls)
        if (ph_unseen_targets(*call, s->arena))
            note_unseen(s, m->method);
    add_calls(s, m);
}

ph_effects ph_effects_of(const ph_call_graph *graph, ph_context *cx, const ph_method *method)
{
    search s = {ph_cg_solution_of(graph, cx), ph_arena_of(cx), ph_open_reader(ph_cache_of(cx))};
    ph_cg_each_context(m, s.e, method)
        if (ph_map_add(s.arena, &s.seen, (uintptr_t)m, 0))
            ph_push(s.arena, &s.methods, m);
    for (uint32_t i = 0; i < s.methods.count; i++)
        visit(&s, graph, s.methods.items[i]);
    ph_close_reader(s.reader);
    return s.effects;
}
