/* What the printers of instructions and of methods share. */
#ifndef PHIAL_IR_PRINTER_H
#define PHIAL_IR_PRINTER_H

#include <phial/print.h>
#include <phial/source.h>

struct ph_printer {
    const ph_ir *ir;
    ph_print_options options;
    const ph_names *names;
    ph_arena *arena;
};

static inline bool ph_is_shown(ph_bitset shown, uint32_t block_or_edge)
{
    return !shown.words || ph_bitset_has(shown, block_or_edge);
}

#endif
