/* Matching the bindings of local slots against LocalVariableTable. */
#include <phial/source.h>
#include <phial/vector.h>
#include <stdlib.h>

typedef PH_VECTOR(const ph_variable *) variable_list;

struct ph_names {
    const ph_ir *ir;
    variable_list *by_value; /* NULL if the method names no variable */
};

/* Up to this many rows, searching all is faster than sorting them. */
enum { FEW_ROWS = 32 };

static int by_slot_and_start(const void *left, const void *right)
{
    const ph_variable *a = *(const ph_variable *const *)left;
    const ph_variable *b = *(const ph_variable *const *)right;
    return a->slot != b->slot     ? a->slot - b->slot
           : a->start != b->start ? a->start - b->start
                                  : (a > b) - (a < b);
}

/* Narrows sorted rows to the last few that begin by the binding, which hold the match unless many rows
 * overlap. */
static ph_variables rows_near(ph_variables rows, const ph_binding *binding)
{
    uint32_t low = 0;
    for (uint32_t high = rows.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const ph_variable *row = rows.items[middle];
        if (row->slot < binding->slot || (row->slot == binding->slot && row->start <= binding->bci))
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t count = PH_MIN(low, FEW_ROWS);
    return (ph_variables){rows.items + low - count, count};
}

static const ph_variable *variable_for(ph_variables rows, const ph_binding *binding)
{
    const ph_variable *ending = NULL;
    if (rows.count > FEW_ROWS)
        rows = rows_near(rows, binding);
    ph_each(row, &rows) {
        if ((*row)->slot != binding->slot)
            continue;
        if (ph_variable_covers(*row, binding->bci))
            return *row;
        if ((*row)->end == binding->bci && binding->before)
            ending = *row;
    }
    return ending;
}

/* A variable has a row for each stretch of its scope, so a value keeps one row for each name. */
static void add_variable(ph_arena *arena, variable_list *list, const ph_variable *variable)
{
    uint32_t recent = list->count - PH_MIN(list->count, FEW_ROWS);
    for (uint32_t i = recent; i < list->count; i++)
        if (ph_string_equals(ph_variable_name(list->items[i]), ph_variable_name(variable)))
            return;
    ph_push(arena, list, variable);
}

static void add_variables(ph_arena *arena, variable_list *list, const variable_list *more)
{
    if (!list->count) {
        *list = (variable_list){more->items, more->count, more->count};
        return;
    }
    ph_each(variable, more)
        add_variable(arena, list, *variable);
}

static ph_variables searchable_rows(const ph_source_map *source, ph_arena *arena)
{
    const ph_variable **rows = ph_new_uninitialized(arena, const ph_variable *, source->variable_count);
    for (uint32_t i = 0; i < source->variable_count; i++)
        rows[i] = &source->variables[i];
    if (source->variable_count > FEW_ROWS)
        qsort(rows, source->variable_count, sizeof(void *), by_slot_and_start);
    return (ph_variables){rows, source->variable_count};
}

static void name_value(ph_names *names, ph_variables rows, const ph_binding *binding, ph_arena *arena)
{
    const ph_variable *variable = binding->value ? variable_for(rows, binding) : NULL;
    if (variable)
        add_variable(arena, &names->by_value[binding->value], variable);
}

const ph_names *ph_compute_names(const ph_ir *ir, ph_arena *arena)
{
    ph_names *names = ph_new(arena, ph_names, 1);
    names->ir = ir;
    if (!ir->source.variable_count)
        return names;

    ph_variables rows = searchable_rows(&ir->source, arena);
    variable_list *lists = names->by_value = ph_new(arena, variable_list, ir->value_count);
    for (uint32_t v = 1, slot = 0; v < ir->first_constant; slot += ph_kind_words(ph_kind_of(ir, v++)))
        name_value(names, rows, &(ph_binding){v, .slot = (uint16_t)slot}, arena);
    for (uint32_t i = 0; i < ir->source.binding_count; i++)
        name_value(names, rows, &ir->source.bindings[i], arena);
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_PI)
            add_variables(arena, &lists[v], &lists[ph_arg(ir, v, 0)]);
    return names;
}

ph_variables ph_variables_of(const ph_names *names, ph_value v)
{
    return names->by_value ? (ph_variables){names->by_value[v].items, names->by_value[v].count}
                           : (ph_variables){0};
}

ph_variables ph_variables_at(const ph_names *names, ph_value v, ph_value at, ph_arena *arena)
{
    const ph_ir *ir = names->ir;
    variable_list found = {0};
    for (uint32_t i = 0; i < ir->source.variable_count; i++) {
        const ph_variable *variable = &ir->source.variables[i];
        if (ph_variable_covers(variable, ph_bci(ir, at)) &&
            ph_without_pis(ir, ph_local_before(ir, variable->slot, at)) == ph_without_pis(ir, v))
            add_variable(arena, &found, variable);
    }
    return (ph_variables){found.items, found.count};
}

ph_value ph_next_named(const ph_names *names, ph_string name, ph_value after)
{
    for (ph_value v = after + 1; v < names->ir->value_count; v++) {
        ph_variables variables = ph_variables_of(names, v);
        ph_each(variable, &variables)
            if (ph_string_equals(ph_variable_name(*variable), name))
                return v;
    }
    return 0;
}
