/* From values to bytecode indices, source lines and local variables, and back.
 *
 * The functions named ph_next_* give the first match after the value `after`, or 0. Start with `after` = 0.
 */
#ifndef PHIAL_SOURCE_H
#define PHIAL_SOURCE_H

#include <phial/ir.h>
#include <phial/vector.h>

PH_BEGIN_API

/* The source line of a bytecode index, or 0 if the class file does not say. */
uint32_t ph_line_at(const ph_source_map *source, uint32_t bci);

/* The source line of a definition. 0 for a parameter or a constant, and if the class file does not say. */
uint32_t ph_line_of(const ph_ir *ir, ph_value v);

/* Loads, stores and stack operations make no instruction, and the code of a subroutine makes one for each
 * caller. */
ph_value ph_next_at_bci(const ph_ir *ir, uint32_t bci, ph_value after);
ph_value ph_next_at_line(const ph_ir *ir, uint32_t line, ph_value after);

/* The value in a local slot just before the instruction `at`, as it was stored: later pis do not show. 0 if
 * the slot is unset there, or would hold a phi that nothing uses. */
ph_value ph_local_before(const ph_ir *ir, uint32_t slot, ph_value at);

/* The same at the start of a block, just after its phis. */
ph_value ph_local_on_entry(const ph_ir *ir, uint32_t slot, ph_block block);

/* The same for the variable that has this name at `at`. */
ph_value ph_variable_before(const ph_ir *ir, ph_string name, ph_value at);

static inline ph_string ph_variable_name(const ph_variable *variable)
{
    ph_string name = {variable->name, variable->name_length};
    return name;
}

static inline bool ph_variable_covers(const ph_variable *variable, uint32_t bci)
{
    return variable->start <= bci && bci < variable->end;
}

typedef struct ph_variables {
    const ph_variable *const *items;
    uint32_t count;
} ph_variables;

/* Which variables each value is assigned to. */
typedef struct ph_names ph_names;

/* The arena owns the result and all that is asked of it. */
const ph_names *ph_compute_names(const ph_ir *ir, ph_arena *arena);

/* The variables that hold `v` anywhere, in the order of their first assignment. A pi also has those of its
 * operand. */
ph_variables ph_variables_of(const ph_names *names, ph_value v);

/* Those that hold it just before the instruction `at`. The arena owns the list. */
ph_variables ph_variables_at(const ph_names *names, ph_value v, ph_value at, ph_arena *arena);

/* The values that a variable of this name holds anywhere. */
ph_value ph_next_named(const ph_names *names, ph_string name, ph_value after);

PH_END_API
#endif
