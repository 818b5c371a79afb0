/* Which values stay on the operand stack, in one pass over each extended block.
 *
 * Every result is first left on a model of the stack. An instruction takes its operands from the last to the
 * first. One that is on top is taken from there. Any other is loaded, just before the code of the operand
 * after it begins. A value that is in the wrong place moves to a local after all, which changes nothing for
 * the others. A value on top that has more uses to come is duplicated:
 *
 *     v5 = new Point                         aload_1; new Point
 *     v6 = iadd v2, 1                        dup; iload_2; iconst_1; iadd
 *     invokespecial Point.<init> v5, v6      invokespecial Point.<init>
 *     invokevirtual Shape.move v1, v5        invokevirtual Shape.move
 */
#include "method.h"

typedef struct pending {
    ph_value value;
    ph_value start; /* the instruction with which its code begins; 0 if it was there when the block began */
} pending;

typedef struct scheduler {
    ph_method_writer *w;
    PH_VECTOR(pending) stack; /* it may still list values that have moved */
    uint32_t *uses_seen;      /* by value */
    ph_value *resolved_by;    /* by constant: the `resolve` that has just left it on the stack */
    ph_value *ready_after;    /* by value: the instruction before which it cannot be loaded, if not its own */
} scheduler;

static bool is_on_stack(const scheduler *s, ph_value v)
{
    return s->w->values[v].storage == PH_ON_STACK;
}

static void move_off_stack(scheduler *s, ph_value v)
{
    if (is_on_stack(s, v))
        s->w->values[v].storage = ph_op(s->w->ir, v) == PH_RESOLVE ? PH_NOWHERE : PH_IN_LOCAL;
}

/* A constant that was resolved for some later use must not keep `v` from its own. */
static bool is_on_top(scheduler *s, ph_value v)
{
    while (is_on_stack(s, v) && s->stack.count && ph_last(&s->stack).value != v) {
        ph_value top = ph_last(&s->stack).value;
        if (is_on_stack(s, top) && ph_op(s->w->ir, top) != PH_RESOLVE)
            return false;
        move_off_stack(s, top);
        s->stack.count--;
    }
    return is_on_stack(s, v) && s->stack.count;
}

static bool wants_local(const ph_value_plan *value)
{
    return value->is_used_afar || value->variable;
}

/* A `new` stays at least until its constructor, so that no local holds it uninitialised. */
static void define(scheduler *s, ph_value v, ph_value start)
{
    ph_method_writer *w = s->w;
    ph_value_plan *value = &w->values[v];
    if (ph_op(w->ir, v) == PH_RESOLVE) {
        ph_value constant = *ph_operands_of(w, v);
        move_off_stack(s, s->resolved_by[constant]);
        s->resolved_by[constant] = s->ready_after[constant] = v;
        *value =
            (ph_value_plan){w->values[constant].kind, .use_count = 1, value->block, .loads = value->loads};
    }
    if (!value->use_count || (wants_local(value) && ph_op(w->ir, v) != PH_NEW)) {
        value->storage = value->use_count || value->variable ? PH_IN_LOCAL : PH_NOWHERE;
        return;
    }
    value->storage = PH_ON_STACK;
    ph_push(w->arena, &s->stack, (pending){v, start});
}

/* What is loaded here would cover a value that the first load so far means to duplicate. */
static void add_load(scheduler *s, ph_value before, ph_value v, ph_value user)
{
    const ph_operand_load **first = &s->w->values[before].loads;
    if (*first && (*first)->value != v)
        move_off_stack(s, (*first)->value);
    *first = ph_copy(s->w->arena, &(ph_operand_load){v, user, *first}, sizeof **first);
}

static bool can_load_before(const scheduler *s, const ph_value *operands, uint32_t count, ph_value start)
{
    for (uint32_t i = 0; i < count; i++)
        if (PH_MAX(operands[i], s->ready_after[operands[i]]) >= start)
            return false;
    return true;
}

static bool is_last_use(const scheduler *s, ph_value v)
{
    return s->uses_seen[v] == s->w->values[v].use_count && !wants_local(&s->w->values[v]);
}

/* The `ldc` that resolves a constant also serves its next use. */
static ph_value with_resolve(scheduler *s, ph_value operand)
{
    ph_value resolve = s->resolved_by[operand];
    s->resolved_by[operand] = 0;
    if (resolve && !is_on_top(s, resolve))
        move_off_stack(s, resolve);
    return is_on_stack(s, resolve) ? resolve : operand;
}

static void duplicate(scheduler *s, ph_value v, ph_value user)
{
    ph_value_plan *value = &s->w->values[v];
    if (ph_op(s->w->ir, v) == PH_NEW && s->uses_seen[v] == 1 && ph_is_constructor_call(s->w->ir, user))
        value->constructor = s->ready_after[v] = user;
    if (wants_local(value))
        move_off_stack(s, v);
}

static bool can_swap(const scheduler *s, const ph_value *operands, uint32_t count)
{
    return count == 2 && !is_on_stack(s, operands[0]) && ph_words_of(s->w, operands[0]) == 1 &&
           ph_words_of(s->w, operands[1]) == 1;
}

/* Returns the instruction with which the code of `user` begins. */
static ph_value take_operands(scheduler *s, ph_value user, uint32_t count)
{
    const ph_value *operands = ph_operands_of(s->w, user);
    ph_value start = user;
    for (uint32_t i = count; i-- > 0;) {
        ph_value v = with_resolve(s, operands[i]);
        s->uses_seen[v]++;
        bool is_top = is_on_top(s, v);
        if (is_top && is_last_use(s, v) && can_load_before(s, operands, i, ph_last(&s->stack).start)) {
            start = ph_pop(&s->stack).start;
            continue;
        }
        if (is_top && is_last_use(s, v) && can_swap(s, operands, count)) {
            s->w->values[user].swaps_operands = true;
            add_load(s, user, operands[0], user);
            return ph_pop(&s->stack).start;
        }
        if (is_top && i == 0)
            duplicate(s, v, user);
        else
            move_off_stack(s, v);
        add_load(s, start, operands[i], user);
    }
    return start;
}

/* Only the operand of the next block's phi may stay. */
static void end_extended_block(scheduler *s, ph_block last)
{
    const ph_method_writer *w = s->w;
    ph_edge e = w->ir->blocks[last].first_out;
    ph_value phi = w->ir->edges[e].kind == PH_EDGE_FALL ? w->blocks[w->ir->edges[e].to].stack_value : 0;
    ph_value operand = phi ? ph_operand_on_edge(w, phi, e) : 0;
    s->uses_seen[operand]++;
    if (is_on_top(s, operand) && is_last_use(s, operand))
        s->stack.count--;
    while (s->stack.count)
        move_off_stack(s, ph_pop(&s->stack).value);
    s->uses_seen[operand]--;
}

static void schedule_block(scheduler *s, ph_block b)
{
    ph_method_writer *w = s->w;
    ph_each_used_phi(phi, w, b)
        w->values[phi].storage = PH_IN_LOCAL;
    if (w->blocks[b].stack_value)
        define(s, w->blocks[b].stack_value, 0);
    ph_each_written(v, w->ir, b) {
        uint32_t count =
            ph_op(w->ir, v) == PH_RESOLVE ? 0 : ph_arg_count(w->ir, v) - ph_compares_with_zero(w, v);
        define(s, v, take_operands(s, v, count));
    }
    if (w->blocks[b + 1].head == b + 1 || b + 1 == ph_exit(w->ir))
        end_extended_block(s, b);
    ph_each_out_edge(e, w->ir, b) {
        ph_value caught = ph_exception_on(w->ir, e);
        if (caught && !w->blocks[w->ir->edges[e].to].is_handler && w->values[caught].use_count)
            w->values[caught].storage = PH_IN_LOCAL;
    }
}

/* A phi that needs a local anyway is better assigned on its edges, if an operand could then share that local.
 */
static bool arrives_on_stack(const ph_method_writer *w, ph_block b)
{
    ph_value phi = w->blocks[b].stack_value;
    if (!phi || w->blocks[b].is_handler || w->values[phi].storage == PH_ON_STACK)
        return true;
    ph_each_in_edge(e, w->ir, b)
        if (w->values[ph_operand_on_edge(w, phi, e)].storage == PH_IN_LOCAL)
            return false;
    return true;
}

void ph_schedule_stack(ph_method_writer *w)
{
    const ph_ir *ir = w->ir;
    scheduler s = {w, .uses_seen = ph_new(w->arena, uint32_t, ir->value_count),
                   ph_new(w->arena, ph_value, ir->value_count), ph_new(w->arena, ph_value, ir->value_count)};
    for (ph_value v = 1; v <= ph_parameter_count(ir); v++)
        w->values[v].storage = PH_IN_LOCAL;
    for (ph_block b = PH_ENTRY; b < ph_exit(ir); b++)
        schedule_block(&s, b);
    ph_each_block(b, ir)
        if (!arrives_on_stack(w, b))
            w->blocks[b].stack_value = 0;
}
