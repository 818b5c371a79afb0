#include "sinks.h"
#include <phial/resources.h>

enum { MOST_SIMILAR = 3 };

static ph_finding finding_of(ph_arena *arena, const ph_taint_rules *rules, const ph_tabulation *solved,
                             const sink *s)
{
    const ph_ir *ir = s->procedure->ir;
    const char *kind = rules->kinds.items[__builtin_ctz(s->rule->kinds)];
    const char *name = s->callee
                           ? ph_format(arena, "%s.%s", ph_type_name(arena, s->callee->owner), s->callee->name)
                           : ph_format(arena, "the result of %s", ir->method->name);
    ph_finding finding = {ir, s->at, ph_format(arena, "%s: untrusted input reaches %s", kind, name), kind,
                          ph_path_to(solved, s->reached_by)};
    ph_finding_step last = {ir->method, ph_line_of(ir, s->at), ph_format(arena, "reaches %s", name)};
    finding.path.count -= finding.path.count > 1 && ph_last(&finding.path).method == last.method &&
                          ph_last(&finding.path).line == last.line;
    ph_push(arena, &finding.path, last);
    return finding;
}

/* Whether the input got into the sink's receiver by a call that is a finding already, as a ProcessBuilder's
 * constructor is. */
static bool repeats(const ph_findings *earlier, const ph_finding *finding)
{
    ph_each(other, earlier)
        for (uint32_t i = 0;
             other->ir == finding->ir && other->rule == finding->rule && i < finding->path.count; i++)
            if (finding->path.items[i].method == other->ir->method &&
                finding->path.items[i].line == ph_line_of(other->ir, other->at))
                return true;
    return false;
}

typedef struct candidate {
    ph_finding finding;
    uint32_t position;
    bool is_approximate; /* it is in a library, whose fields the input has got into */
} candidate;

static int by_length(const void *left, const void *right)
{
    const candidate *a = left;
    const candidate *b = right;
    uint32_t first = a->is_approximate ? a->finding.path.count : 0;
    uint32_t second = b->is_approximate ? b->finding.path.count : 0;
    return first != second ? (first > second) - (first < second)
                           : (a->position > b->position) - (a->position < b->position);
}

ph_findings ph_taint_findings(ph_context *cx, const ph_taint_rules *rules, const ph_tabulation *solved,
                              sink_list reached, bool lists_all)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_findings findings = {0};
    PH_VECTOR(candidate) candidates = {0};
    ph_each(s, &reached) {
        ph_finding finding = (*s)->has_mark ? finding_of(arena, rules, solved, *s) : (ph_finding){0};
        if (!finding.ir || ((*s)->rule->from == RECEIVER && repeats(&findings, &finding)))
            continue;
        ph_push(
            arena, &candidates,
            (candidate){finding, findings.count,
                        !ph_is_own_method(finding.ir->method) && ph_path_jumps_in_library((*s)->reached_by)});
        ph_push(arena, &findings, finding);
    }
    if (lists_all)
        return findings;

    ph_sort_items(&candidates, by_length);
    ph_map counts = {0};
    findings.count = 0;
    ph_each(c, &candidates) {
        const void *library = ph_entry_container(c->finding.ir->method->owner->entry);
        uint32_t *similar =
            ph_map_ensure(arena, &counts, (uintptr_t)library, (uintptr_t)c->finding.rule, sizeof *similar);
        if (!c->is_approximate || ++*similar <= MOST_SIMILAR)
            findings.items[findings.count++] = c->finding;
    }
    if (findings.count < candidates.count)
        ph_diagnose(ph_program_diagnostics(ph_program_of(cx)), PH_WARNING,
                    "%u more findings in libraries are like those shown, with longer paths; --all lists them",
                    candidates.count - findings.count);
    return findings;
}
