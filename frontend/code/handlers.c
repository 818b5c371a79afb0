/* Which rows of the exception table each instruction can reach.
 *
 * A row is passed over only when it provably cannot match. A call may throw anything, whatever it declares,
 * and whatever links, initialises or allocates may throw any Error.
 */
#include "classfile/file.h"
#include "flow.h"
#include <phial/hierarchy.h>

uint32_t ph_thrown_at(const ph_flow *flow, uint32_t bci)
{
    ph_bytecode bytecode = ph_decode(&flow->code, bci);
    if (bytecode.form == PH_FORM_LDC) {
        uint8_t tag = ph_outline_tag(&flow->file->outline, (uint32_t)bytecode.operand);
        return tag == CONSTANT_CLASS || tag >= CONSTANT_METHOD_HANDLE ? PH_THROWS_ERROR : 0;
    }
    bool has_opcode =
        (bytecode.form >= PH_FORM_PLAIN && bytecode.form <= PH_FORM_INVOKE) || bytecode.form == PH_FORM_THROW;
    return !has_opcode ? 0 : ph_opcodes[bytecode.meaning].flags & PH_THROWS;
}

static bool is_return(const ph_flow *flow, uint32_t bci)
{
    return ph_bytecodes[flow->code.bytes[bci]].form == PH_FORM_RETURN;
}

/* A return throws if the method's monitors are unbalanced (JVMS 2.11.10), and its own handlers can catch
 * that. */
static uint32_t *all_thrown(const ph_flow *flow, ph_places throwers)
{
    bool uses_monitors = false;
    ph_each(bci, &throwers)
        uses_monitors |=
            flow->code.bytes[*bci] == PH_JVM_MONITORENTER || flow->code.bytes[*bci] == PH_JVM_MONITOREXIT;
    uint32_t *thrown = ph_new_uninitialized(flow->scratch, uint32_t, throwers.count);
    for (uint32_t i = 0; i < throwers.count; i++)
        thrown[i] = uses_monitors && is_return(flow, throwers.items[i])
                        ? PH_THROWS_ILLEGAL_MONITOR
                        : ph_thrown_at(flow, throwers.items[i]);
    return thrown;
}

static uint32_t count_before(ph_places places, uint32_t bci)
{
    uint32_t low = 0;
    for (uint32_t high = places.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (places.items[middle] < bci)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool may_be_error(const ph_flow *flow, const ph_type *type)
{
    return ph_is_subtype(flow->program, type, ph_common(flow->file->universe)->error) != PH_NO;
}

/* By thrower: whether it gets an edge to each handler around it. An `ldc` that cannot throw has no record. */
static bool *find_those_with_all_handlers(const ph_flow *flow, ph_places throwers)
{
    bool *takes_all = ph_new(flow->scratch, bool, throwers.count);
    for (uint32_t i = 0; flow->wants_all_handlers && i < throwers.count; i++)
        takes_all[i] = ph_decode(&flow->code, throwers.items[i]).form != PH_FORM_LDC ||
                       ph_thrown_at(flow, throwers.items[i]);
    return takes_all;
}

ph_catches ph_find_catches(ph_flow *flow, ph_places throwers)
{
    uint32_t *uncaught = all_thrown(flow, throwers);
    bool *takes_all = find_those_with_all_handlers(flow, throwers);
    PH_VECTOR(ph_arc) catches = {0};
    for (uint32_t r = 0; r < flow->code.handler_count; r++) {
        const ph_handler *row = &flow->code.handlers[r];
        uint32_t possible = ph_caught_by_name(row->catch_type);
        uint32_t certain = possible == PH_THROWS ? possible : possible & ~(uint32_t)PH_THROWS_OTHER;
        bool hierarchy_could_add = possible == PH_THROWS_OTHER;

        uint32_t end = count_before(throwers, row->end);
        for (uint32_t i = count_before(throwers, row->start); i < end; i++) {
            if (hierarchy_could_add && uncaught[i] & PH_THROWS_ERROR && !(uncaught[i] & possible)) {
                possible |= may_be_error(flow, row->catch_type) ? PH_THROWS_ERROR : 0;
                hierarchy_could_add = false;
            }
            bool has_edge = uncaught[i] & possible || takes_all[i];
            takes_all[i] &= possible != PH_THROWS;
            ph_spend(&flow->budget, has_edge ? PH_WORK_PER_RECORD : 1);
            if (has_edge)
                ph_push(flow->scratch, &catches, (ph_arc){i, r});
            uncaught[i] &= ~certain;
        }
    }

    bool *escapes = ph_new_uninitialized(flow->scratch, bool, throwers.count);
    for (uint32_t i = 0; i < throwers.count; i++)
        escapes[i] = uncaught[i] && !is_return(flow, throwers.items[i]);
    return (ph_catches){ph_graph_of_arcs(flow->scratch, throwers.count, catches.items, catches.count),
                        escapes};
}
