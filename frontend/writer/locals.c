/* Coalescing and the choice of slots.
 *
 * A web is a set of values that share a slot, so that no copy is needed between them. It grows from one value
 * over phis and increments, and takes each neighbour that is not live together with any member. Then it gets
 * the lowest slot that is free wherever it is live. */
#include "method.h"
#include <phial/bitset.h>
#include <phial/source.h>

typedef struct allocator {
    ph_method_writer *w;
    ph_graph neighbours;
    bool *is_placed; /* by value */
    PH_VECTOR(ph_value) web;
    const ph_variable *variable; /* of the web */
    ph_bitset live;              /* the positions at which the web is */
    uint32_t first_free;         /* a parameter's slot serves only its own web, so that it keeps its name */
    PH_VECTOR(ph_bitset) taken;  /* by slot from `first_free` */
} allocator;

typedef enum action { TEST, ADD, REMOVE } action;

/* Acts on the positions at which `v` is live. Returns whether the set had any of them. */
static bool apply(allocator *a, ph_bitset set, ph_value v, action what)
{
    const ph_graph *intervals = &a->w->intervals;
    uint64_t shared = 0;
    for (uint32_t i = intervals->first[v]; i < intervals->first[v + 1] && (what != TEST || !shared); i += 2) {
        uint32_t start = intervals->successors[i];
        uint32_t last = intervals->successors[i + 1] - 1;
        for (uint32_t word = start / 64; word <= last / 64; word++) {
            uint64_t mask = (word == start / 64 ? UINT64_MAX << start % 64 : UINT64_MAX) &
                            (word == last / 64 ? UINT64_MAX >> (63 - last % 64) : UINT64_MAX);
            shared |= set.words[word] & mask;
            if (what != TEST)
                set.words[word] = what == ADD ? set.words[word] | mask : set.words[word] & ~mask;
        }
        ph_spend(&a->w->budget, 1);
    }
    return shared;
}

ph_value ph_incremented(const ph_method_writer *w, ph_value v, int32_t *step)
{
    ph_opcode op = ph_op(w->ir, v);
    if (op != PH_IADD && op != PH_ISUB)
        return 0;
    const ph_value *operands = ph_operands_of(w, v);
    int64_t number;
    if (!ph_as_integer(w->ir, operands[1], &number) || number <= INT16_MIN || number > INT16_MAX)
        return 0;
    *step = (int32_t)(op == PH_IADD ? number : -number);
    return operands[0];
}

static ph_graph find_neighbours(ph_method_writer *w)
{
    PH_VECTOR(ph_arc) arcs = {0};
    ph_each_instruction(v, w->ir) {
        if (w->values[v].storage != PH_IN_LOCAL)
            continue;
        int32_t step;
        bool is_merged = ph_op(w->ir, v) == PH_PHI && v != w->blocks[w->values[v].block].stack_value;
        uint32_t count = is_merged ? ph_arg_count(w->ir, v) : ph_incremented(w, v, &step) != 0;
        for (const ph_value *operand = ph_operands_of(w, v); count > 0; count--, operand++)
            if (w->values[*operand].storage == PH_IN_LOCAL) {
                ph_push(w->arena, &arcs, (ph_arc){v, *operand});
                ph_push(w->arena, &arcs, (ph_arc){*operand, v});
            }
    }
    return ph_graph_of_arcs(w->arena, w->ir->value_count, arcs.items, arcs.count);
}

static void join_web(allocator *a, ph_value v)
{
    a->is_placed[v] = true;
    a->variable = a->variable ? a->variable : a->w->values[v].variable;
    apply(a, a->live, v, ADD);
    ph_push(a->w->arena, &a->web, v);
}

/* Variables of the source stay apart, so that a debugger shows each under its name. */
static bool may_join(allocator *a, ph_value v)
{
    const ph_variable *variable = a->w->values[v].variable;
    bool is_another = variable && a->variable &&
                      !ph_string_equals(ph_variable_name(variable), ph_variable_name(a->variable));
    return !a->is_placed[v] && ph_definition(a->w->ir, v) && !is_another && !apply(a, a->live, v, TEST);
}

/* A phi that is assigned a sum is its better partner than the other operand of that sum, so a second round
 * takes those. */
static void grow_web(allocator *a, ph_value seed)
{
    const ph_ir *ir = a->w->ir;
    a->web.count = 0;
    a->variable = NULL;
    join_web(a, seed);
    for (uint32_t merged = 0, added = 0; added < a->web.count && ph_op(ir, seed) != PH_THIS;) {
        bool wants_phis = merged < a->web.count;
        ph_value member = a->web.items[wants_phis ? merged++ : added++];
        for (uint32_t i = a->neighbours.first[member]; i < a->neighbours.first[member + 1]; i++) {
            ph_value v = a->neighbours.successors[i];
            if ((!wants_phis || ph_op(ir, v) == PH_PHI || ph_op(ir, member) == PH_PHI) && may_join(a, v))
                join_web(a, v);
        }
    }
}

static ph_bitset taken_in(allocator *a, uint32_t slot)
{
    while (a->first_free + a->taken.count <= slot) {
        ph_spend(&a->w->budget, a->live.word_count);
        ph_push(a->w->arena, &a->taken, ph_bitset_new(a->w->arena, ph_position_count(a->w->ir)));
    }
    return a->taken.items[slot - a->first_free];
}

static bool fits(allocator *a, uint32_t slot, uint32_t words)
{
    for (uint32_t i = 0; i < words; i++)
        ph_each(member, &a->web)
            if (apply(a, taken_in(a, slot + i), *member, TEST))
                return false;
    return true;
}

/* The verifier of old class files merges the types even of dead locals, and loads classes to do so. There,
 * two webs of references never share a slot. */
static uint32_t choose_slot(allocator *a)
{
    const ph_value_plan *first = &a->w->values[a->web.items[0]];
    uint32_t words = ph_kind_words(first->kind);
    bool is_alone =
        first->kind == PH_KIND_REFERENCE && a->w->file->outline.major_version < PH_FIRST_WITH_FRAMES;
    uint32_t slot = is_alone ? a->w->max_locals : a->first_free;
    while (!fits(a, slot, words))
        slot++;
    for (uint32_t i = 0; i < words; i++)
        ph_each(member, &a->web)
            apply(a, taken_in(a, slot + i), *member, ADD);
    return slot;
}

static void place_web(allocator *a, uint32_t slot)
{
    ph_method_writer *w = a->w;
    ph_each(member, &a->web) {
        w->values[*member].slot = slot;
        w->values[*member].variable = a->variable;
        apply(a, a->live, *member, REMOVE);
    }
    w->max_locals = PH_MAX(w->max_locals, slot + ph_words_of(w, a->web.items[0]));
    if (w->max_locals > UINT16_MAX)
        ph_fail(w->budget.trap, "it needs more than %d locals", UINT16_MAX);
}

void ph_allocate_locals(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    allocator a = {w, find_neighbours(w), ph_new(w->arena, bool, ir->value_count),
                   .live = ph_bitset_new(w->arena, ph_position_count(ir))};
    for (ph_value v = 1; v <= ph_parameter_count(ir); v++) {
        grow_web(&a, v);
        w->values[v].is_always_live = a.web.count == 1;
        place_web(&a, w->max_locals);
    }
    a.first_free = w->max_locals;
    ph_each_instruction(v, ir)
        if (w->values[v].storage == PH_IN_LOCAL && !a.is_placed[v]) {
            grow_web(&a, v);
            place_web(&a, choose_slot(&a));
        }
}
