#include "variables.h"
#include <phial/class_file.h>

bool ph_slice_add_line(sliced *part, uint32_t line, ph_arena *arena)
{
    bool is_new = line && ph_map_add(arena, &part->has_line, line, 0);
    if (is_new)
        ph_push(arena, &part->lines, line);
    return is_new;
}

static bool has_line(const sliced *part, uint32_t line)
{
    return ph_map_get(&part->has_line, line, 0);
}

/* A load of a variable. An expression may go on over several lines, so it has the line of what uses it too.
 */
typedef struct load {
    uint32_t slot, bci, line, line_of_use;
} load;

typedef PH_VECTOR(load) load_list;

static const void *derive_loads(ph_reader *reader, const void *subject)
{
    const ph_method *method = subject;
    load_list *loads = ph_new(&reader->arena, load_list, 1);
    ph_class_file *file = ph_open_class(reader->workspace, method->owner->type, NULL);
    ph_code code;
    uint32_t waiting = 0;
    if (!file || !ph_read_code(file, method, &code, NULL))
        return loads;
    for (uint32_t bci = 0; bci < code.length; bci += ph_decode(&code, bci).length) {
        ph_bytecode bytecode = ph_decode(&code, bci);
        if (bytecode.form == PH_FORM_LOAD || bytecode.form == PH_FORM_IINC)
            ph_push(&reader->arena, loads,
                    (load){(uint32_t)bytecode.operand, bci, ph_line_at(&code.source, bci)});
        if (bytecode.form != PH_FORM_LOAD && bytecode.form != PH_FORM_CONSTANT &&
            bytecode.form != PH_FORM_LDC)
            for (; waiting < loads->count; waiting++)
                loads->items[waiting].line_of_use = ph_line_at(&code.source, bci);
    }
    return loads;
}

static ph_string name_at(const ph_ir *ir, uint32_t slot, uint32_t bci, bool may_end)
{
    for (const ph_variable *v = ir->source.variables;
         v && v < ir->source.variables + ir->source.variable_count; v++)
        if (v->slot == slot && (ph_variable_covers(v, bci) || (may_end && v->end == bci)))
            return ph_variable_name(v);
    return (ph_string){0};
}

/* Compilers use a slot for several variables, which only their names tell apart. */
static bool may_read(const ph_ir *ir, const load *read, const ph_binding *binding)
{
    if (read->slot != binding->slot)
        return false;
    ph_string loaded = name_at(ir, read->slot, read->bci, false);
    ph_string stored = name_at(ir, read->slot, binding->bci, true);
    return !loaded.length || !stored.length || ph_string_equals(loaded, stored);
}

static bool is_read_in_slice(const sliced *part, const load_list *loads, const ph_binding *binding)
{
    ph_each(read, loads)
        if (may_read(part->procedure->ir, read, binding) &&
            (has_line(part, read->line) || has_line(part, read->line_of_use)))
            return true;
    return false;
}

/* An assignment of a constant is in a forward slice if the branch that leads to it is, which shows at the
 * phi. */
static bool is_passed_on(const sliced *part, const ph_binding *binding)
{
    const ph_ir *ir = part->procedure->ir;
    if (!ph_is_constant(ir, binding->value) && ph_bitset_has(part->values, binding->value))
        return true;
    ph_edge e = ir->blocks[binding->block].first_out;
    if (ph_out_count(ir, binding->block) == 1 && ph_in_count(ir, binding->block) == 1 &&
        ir->edges[ph_in_edge(ir, binding->block, 0)].kind != PH_EDGE_FALL)
        ph_each_phi(v, ir, ir->edges[e].to)
            if (ph_bitset_has(part->values, v) && ir->records[v].as.phi.slot == binding->slot &&
                ph_bitset_has(part->values,
                              ph_last_instruction(ir, ir->edges[ph_in_edge(ir, binding->block, 0)].from)))
                return true;
    return false;
}

void ph_slice_add_assignments(ph_context *cx, sliced *part, bool is_forward)
{
    const ph_source_map *source = &part->procedure->ir->source;
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t i = source->binding_count; i-- > 0;) {
            const ph_binding *binding = &source->bindings[i];
            uint32_t line = line_of_binding(part->procedure->ir, binding);
            if (!binding->value || has_line(part, line))
                continue;
            if (is_forward ? is_passed_on(part, binding)
                           : ph_bitset_has(part->values, binding->value) &&
                                 is_read_in_slice(
                                     part, ph_cached(ph_reader_of(cx), derive_loads, part->procedure->method),
                                     binding))
                has_grown |= ph_slice_add_line(part, line, ph_arena_of(cx));
        }
    }
}

static bool is_read_on_line(const ph_ir *ir, const load_list *loads, const ph_binding *binding, uint32_t line)
{
    ph_each(read, loads)
        if (may_read(ir, read, binding) && (read->line == line || read->line_of_use == line))
            return true;
    return false;
}

/* Any assignment of the same constant that reads a variable may be a copy of the slice's. */
bool ph_slice_reads_assignment(ph_context *cx, const sliced *part, ph_value constant, ph_value at)
{
    const ph_ir *ir = part->procedure->ir;
    const load_list *loads = ph_cached(ph_reader_of(cx), derive_loads, ir->method);
    const ph_binding *all = ir->source.bindings;
    for (const ph_binding *binding = all; all && binding < all + ir->source.binding_count; binding++) {
        bool is_of_slice = binding->value == constant && has_line(part, line_of_binding(ir, binding));
        for (const ph_binding *other = all; binding->value == constant && !is_of_slice && other < binding;
             other++)
            is_of_slice =
                other->value == constant && is_read_on_line(ir, loads, other, line_of_binding(ir, binding));
        if (is_of_slice &&
            (ph_op(ir, at) == PH_PHI ? ir->records[at].as.phi.slot == binding->slot ||
                                           is_read_on_line(ir, loads, binding, ph_line_of(ir, at))
                                     : is_read_on_line(ir, loads, binding, ph_line_of(ir, at))))
            return true;
    }
    return false;
}
