/* Witnesses: the decisions and notes that lead to a finding.
 *
 * A merged path keeps only the branches that both its paths took, so that a witness never contradicts itself:
 *
 *     if (verbose) log();       both ways merge here, and the witness says nothing of `verbose`
 *     open();                   a client's note stays
 *     if (verbose) return;      so it can say here that `verbose` holds
 */
#include "walk.h"

typedef PH_VECTOR(const ph_decision *) decisions;

static const ph_decision *shared_decisions(const ph_decision *a, const ph_decision *b)
{
    while (a && b && a != b) {
        /* Forks and loops take the same decision more than once. */
        if (a->depth == b->depth && a->earlier == b->earlier && a->edge == b->edge && a->edge != PH_NO_EDGE &&
            a->at.ir == b->at.ir)
            return a;
        const ph_decision **deeper = a->depth > b->depth ? &a : &b;
        *deeper = (*deeper)->earlier;
    }
    return a == b ? a : NULL;
}

static bool is_branch(const ph_decision *decision)
{
    return !decision->note &&
           (decision->edge == PH_NO_EDGE || !ph_is_exceptional(decision->at.ir, decision->edge));
}

static decisions decisions_since(const ph_decision *latest, const ph_decision *start, ph_arena *arena)
{
    decisions list = {0};
    for (; latest && (!start || latest->depth > start->depth); latest = latest->earlier)
        ph_push(arena, &list, latest);
    return list;
}

const ph_decision *ph_merged_decisions(ph_walk *w, const ph_decision *kept, const ph_decision *other)
{
    const ph_decision *shared = shared_decisions(kept, other);
    if (!w->keeps_witnesses || shared == kept)
        return shared;
    ph_arena *arena = w->q->arena;
    decisions ours = decisions_since(kept, shared, arena);
    decisions theirs = decisions_since(other, shared, arena);
    ph_map taken = {0};
    ph_each(decision, &theirs)
        if ((*decision)->edge != PH_NO_EDGE)
            ph_map_add(arena, &taken, (*decision)->edge, 0);
    while (ours.count) {
        const ph_decision *decision = ph_pop(&ours);
        if (!is_branch(decision) || ph_map_get(&taken, decision->edge, 0))
            shared = ph_with_decision(w->q, shared, *decision);
    }
    return shared;
}

static void put_throw(ph_text *text, ph_point at, const ph_type *caught)
{
    if (ph_op(at.ir, at.value) == PH_ATHROW) {
        ph_put(text, "an exception is thrown");
    } else {
        ph_put_instruction_in_words(text, at.ir, at.value);
        ph_put(text, " throws");
    }
    if (caught)
        ph_put_format(text, ", into a handler of %s", ph_type_name(text->arena, caught));
}

ph_finding_path ph_witness_of(const ph_decision *latest, ph_arena *arena)
{
    decisions all = decisions_since(latest, NULL, arena);
    ph_finding_path path = {0};
    while (all.count) {
        const ph_decision *decision = ph_pop(&all);
        ph_point at = decision->at;
        ph_text words = {arena};
        if (decision->note)
            ph_put(&words, decision->note);
        else if (is_branch(decision))
            ph_put_choice(&words, decision);
        else
            put_throw(&words, at, ph_catch_type(at.ir, decision->edge));
        ph_push(arena, &path,
                (ph_finding_step){at.ir->method, ph_line_of(at.ir, at.value), ph_text_chars(&words)});
    }
    return path;
}
