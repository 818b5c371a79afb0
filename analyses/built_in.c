#include <phial/inference.h>
#include <phial/reflection.h>
#include <phial/runner.h>

const ph_pass *const *ph_built_in_passes(void)
{
    static const ph_pass *const passes[] = {
        &ph_reflection_pass,
        &ph_types_pass,
        NULL,
    };
    return passes;
}
