#include "checks.h"

#include <phial/verify.h>

static bool passes_all_checks(verifier *check)
{
    if (setjmp(check->trap.exit))
        return false;
    ph_check_layout(check);
    ph_check_control(check);
    /* A derived IR may lack the edges that an analysis has disproved. */
    if (!check->ir->origin)
        ph_check_escaping_exceptions(check);
    const ph_dominators *dominators =
        ph_compute_dominators(ph_view_all(check->ir, check->scratch), check->scratch);
    ph_check_order(check, dominators);
    ph_check_operands(check);
    ph_check_ssa(check, dominators);
    ph_check_source_map(check);
    return true;
}

bool ph_verify(const ph_ir *ir, ph_arena *scratch, ph_error *error)
{
    ph_mark mark = ph_arena_mark(scratch);
    bool is_valid = passes_all_checks(&(verifier){ir, scratch, {error}});
    ph_arena_rewind(scratch, mark);
    return is_valid;
}
