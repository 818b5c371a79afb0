/* The verifier's checks, which phial/verify.h lists. Each may rely on those before it. */
#ifndef PHIAL_SSA_VERIFIER_CHECKS_H
#define PHIAL_SSA_VERIFIER_CHECKS_H

#include <phial/diagnostics.h>
#include <phial/dominators.h>

typedef struct verifier {
    const ph_ir *ir;
    ph_arena *scratch;
    ph_trap trap;
} verifier;

/* Ends the verification with the message unless the condition holds. */
#define REQUIRE(check, condition, ...)                                                                       \
    (PH_UNLIKELY(!(condition)) ? ph_fail(&(check)->trap, __VA_ARGS__) : (void)0)

void ph_check_layout(verifier *check);
void ph_check_control(verifier *check);
/* The one check that does not hold once an analysis has removed edges that it disproved. */
void ph_check_escaping_exceptions(verifier *check);
void ph_check_order(verifier *check, const ph_dominators *dominators);
void ph_check_operands(verifier *check);
void ph_check_ssa(verifier *check, const ph_dominators *dominators);
void ph_check_source_map(verifier *check);

#endif
