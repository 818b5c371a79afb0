#include <phial/built_in.h>
#include <phial/call_graph.h>
#include <phial/constants.h>
#include <phial/dead_code.h>
#include <phial/escape.h>
#include <phial/heap.h>
#include <phial/inference.h>
#include <phial/liveness.h>
#include <phial/newvalue.h>
#include <phial/reflection.h>
#include <phial/resource_leaks.h>
#include <phial/rewrite.h>
#include <phial/values.h>

const ph_pass *const *ph_built_in_passes(void)
{
    static const ph_pass *const passes[] = {
        &ph_callgraph_pass,
        &ph_constants_pass,
        &ph_dead_code_pass,
        &ph_direct_pass,
        &ph_escape_pass,
        &ph_fold_pass,
        &ph_heap_pass,
        &ph_liveness_pass,
        &ph_lower_pass,
        &ph_newvalue_pass,
        &ph_nullness_pass,
        &ph_ranges_pass,
        &ph_reflection_pass,
        &ph_resources_pass,
        &ph_types_pass,
        &ph_values_pass,
        NULL,
    };
    return passes;
}
