/* The exception table. An instruction with edges to handlers gets a row for each. Those rows grow to cover
 * the next such instruction if its edges are the same, and if the handlers' frames hold for all the code
 * between. */
#include "method.h"
#include <phial/hierarchy.h>

#define each_open_row(row, w)                                                                                \
    for (uint32_t row = (w)->out.first_open_handler; (row) < (w)->out.handlers.count; (row)++)

static void close_rows(ph_method_writer *w)
{
    w->out.first_open_handler = w->out.handlers.count;
}

/* The block that an open row leads to, or PH_NO_BLOCK if it leads to copies. */
static ph_block handler_of(const ph_method_writer *w, uint32_t row)
{
    return ph_block_at(w, w->out.handlers.items[row].handler);
}

static bool is_slot_needed(ph_method_writer *w, ph_block handler, ph_value stored)
{
    uint32_t slot = w->values[stored].slot;
    ph_spend(&w->budget, w->live_in.first[handler + 1] - w->live_in.first[handler]);
    ph_each_live_in(v, w, handler)
        if (w->values[v].slot < slot + ph_words_of(w, stored) && slot < w->values[v].slot + ph_words_of(w, v))
            return true;
    return false;
}

void ph_cover_store(ph_method_writer *w, ph_value v)
{
    each_open_row(row, w)
        if (handler_of(w, row) == PH_NO_BLOCK || is_slot_needed(w, handler_of(w, row), v))
            close_rows(w);
}

/* Both lists are in ascending order. */
static bool has_all_locals(ph_method_writer *w, ph_block b, ph_block handler)
{
    const ph_value *live = w->live_in.successors + w->live_in.first[b];
    const ph_value *end = w->live_in.successors + w->live_in.first[b + 1];
    ph_spend(&w->budget, (size_t)(end - live));
    ph_each_live_in(v, w, handler) {
        while (live < end && *live < v)
            live++;
        if (!w->values[v].is_always_live && (live == end || *live != v))
            return false;
    }
    return w->blocks[b].uninitialized == w->blocks[handler].uninitialized &&
           w->blocks[b].monitors == w->blocks[handler].monitors && !w->blocks[b].is_handler;
}

void ph_cover_frame(ph_method_writer *w, ph_block b)
{
    each_open_row(row, w)
        if (b == PH_NO_BLOCK || handler_of(w, row) == PH_NO_BLOCK ||
            !has_all_locals(w, b, handler_of(w, row)))
            close_rows(w);
}

static bool continues_rows(const ph_method_writer *w, ph_edge first, ph_edge end)
{
    const ph_handler_row *row = w->out.handlers.items;
    if (w->out.handlers.count - w->out.first_open_handler != end - first)
        return false;
    for (uint32_t e = first, i = w->out.first_open_handler; e < end; e++, i++)
        if (row[i].handler != w->edge_labels[e] || row[i].catch_type != ph_catch_type(w->ir, e))
            return false;
    return true;
}

static void add_rows(ph_method_writer *w, ph_block b, uint32_t start)
{
    const ph_ir *ir = w->ir;
    ph_edge first = ph_out_edge(ir, b, PH_EDGE_EXCEPTION);
    ph_edge end = ir->blocks[b + 1].first_out - (ph_way_out(ir, b) != PH_NO_EDGE);
    if (!continues_rows(w, first, end)) {
        close_rows(w);
        for (ph_edge e = first; e < end; e++) {
            ph_push(w->arena, &w->out.handlers,
                    (ph_handler_row){start, 0, w->edge_labels[e], ph_catch_type(ir, e)});
            w->out.is_target[w->edge_labels[e]] = true;
        }
    }
    each_open_row(row, w)
        w->out.handlers.items[row].end = ph_pc(w);
}

void ph_cover_constant(ph_method_writer *w, uint32_t start)
{
    if (w->out.monitors)
        ph_push(w->arena, &w->out.locked, (ph_locked_range){start, ph_pc(w), w->out.monitors});
}

void ph_cover_instruction(ph_method_writer *w, ph_value v, uint32_t start)
{
    const ph_ir *ir = w->ir;
    ph_block b = w->values[v].block;
    ph_opcode op = ph_op(ir, v);
    uint32_t thrown = op == PH_RETURN ? PH_THROWS_ILLEGAL_MONITOR : ph_opcodes[op].flags & PH_THROWS;
    if (!thrown)
        return;
    if (op != PH_RETURN && op != PH_MONITOREXIT && (ph_way_out(ir, b) == PH_NO_EDGE || ph_is_inserted(ir, v)))
        ph_cover_constant(w, start);
    if (v == ph_last_instruction(ir, b) && ph_has_handlers(ir, b)) {
        add_rows(w, b, start);
        return;
    }
    each_open_row(row, w)
        if (op == PH_MONITORENTER || op == PH_MONITOREXIT || !w->program ||
            ph_may_catch(w->program, w->out.handlers.items[row].catch_type, thrown))
            close_rows(w);
}

static void write_unlocking(ph_method_writer *w, const ph_value_list *monitors)
{
    ph_label label = ph_unlock_label(w->ir, monitors->value);
    if (w->out.is_target[label])
        return;
    w->out.is_target[label] = true;
    ph_place_label(w, label);
    for (; monitors; monitors = monitors->next) {
        ph_set_height(w, 1);
        ph_write_load(w, monitors->value);
        ph_put_u1(&w->out.code, PH_JVM_MONITOREXIT);
    }
    ph_put_u1(&w->out.code, PH_JVM_ATHROW);
}

/* HotSpot compiles no method in which an exception could leave with a monitor held. It takes any `ldc` to
 * throw, and knows nothing of what a pass has proved, so such code gets a handler that releases the monitors.
 */
void ph_write_unlocking_handlers(ph_method_writer *w)
{
    const uint32_t count = w->out.handlers.count;
    uint32_t next = 0;
    ph_each(range, &w->out.locked) {
        const ph_handler_row *rows = w->out.handlers.items;
        while (next < count && (rows[next].catch_type || rows[next].end <= range->start))
            next++;
        if ((next < count && rows[next].start <= range->start) ||
            (ph_op(w->ir, 1) == PH_THIS &&
             ph_is_uninitialized(w, w->values[range->monitors->value].block, 1)))
            continue;
        write_unlocking(w, range->monitors);
        ph_push(w->arena, &w->out.handlers,
                (ph_handler_row){range->start, range->end, ph_unlock_label(w->ir, range->monitors->value)});
    }
}

void ph_put_exception_table(ph_text *out, ph_method_writer *w)
{
    if (w->out.handlers.count > UINT16_MAX)
        ph_fail(w->budget.trap, "its exception table would pass the JVM's limit of %d rows", UINT16_MAX);
    ph_put_u2(out, w->out.handlers.count);
    ph_each(row, &w->out.handlers) {
        ph_put_u2(out, row->start);
        ph_put_u2(out, row->end);
        ph_put_u2(out, w->out.label_pcs[row->handler]);
        ph_put_u2(out, row->catch_type ? ph_class_entry(w->pool, row->catch_type) : 0);
    }
}
