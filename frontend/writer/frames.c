/* StackMapTable (JVMS 4.7.4). A frame lists the values that are live, so no two paths disagree on a local. */
#include "method.h"

enum { TOP, INTEGER, FLOAT, DOUBLE, LONG, NULL_ITEM, UNINITIALIZED_THIS, OBJECT, UNINITIALIZED };
enum { ONE_ON_STACK = 64, ONE_ON_STACK_EXTENDED = 247, SAME_EXTENDED = 251, FULL = 255, MOST_CHANGED = 3 };

/* A verification_type_info: its tag, and above that its index or offset. */
typedef uint32_t item;

typedef struct frame {
    item *locals; /* by slot at first, and then as the table lists them, with one item for a long */
    uint32_t count;
    item stack; /* TOP if the stack is empty */
} frame;

static item item_of_class(ph_method_writer *w, const ph_type *type)
{
    return type->sort == PH_TYPE_NULL ? NULL_ITEM : ph_class_entry(w->pool, type) << 8 | OBJECT;
}

static item item_of(ph_method_writer *w, ph_block b, ph_value v)
{
    static const item primitives[] = {TOP, INTEGER, LONG, FLOAT, DOUBLE};
    const ph_value_plan *value = &w->values[v];
    if (value->kind != PH_KIND_REFERENCE)
        return primitives[value->kind];
    if (ph_is_uninitialized(w, b, v))
        return ph_op(w->ir, v) == PH_THIS ? UNINITIALIZED_THIS : value->pc << 8 | UNINITIALIZED;
    return item_of_class(w, value->type);
}

static void add_local(ph_method_writer *w, frame *f, ph_block b, ph_value v)
{
    uint32_t slot = w->values[v].slot;
    while (f->count <= slot)
        f->locals[f->count++] = TOP;
    f->locals[slot] = item_of(w, b, v);
}

static void add_parameters(ph_method_writer *w, frame *f, ph_block b)
{
    for (ph_value v = 1; v <= ph_parameter_count(w->ir); v++)
        if (w->values[v].is_always_live || b == PH_ENTRY)
            add_local(w, f, b, v);
}

static item exception_item(ph_method_writer *w)
{
    return item_of_class(w, ph_common(w->file->universe)->throwable);
}

static void describe_block(ph_method_writer *w, frame *f, ph_block b)
{
    const ph_block_plan *block = &w->blocks[b];
    add_parameters(w, f, b);
    ph_each_live_in(v, w, b)
        add_local(w, f, b, v);
    f->stack = block->stack_value  ? item_of(w, b, block->stack_value)
               : block->is_handler ? exception_item(w)
                                   : TOP;
}

/* Before the copies of an edge, the phis' operands are live in their stead. None of those awaits a
 * constructor, as nothing does in the exit. */
static void describe_edge(ph_method_writer *w, frame *f, ph_edge e)
{
    const ph_ir *ir = w->ir;
    ph_block b = ir->edges[e].to;
    ph_value caught = ph_exception_on(ir, e);
    add_parameters(w, f, b);
    ph_each_live_in(live, w, b) {
        ph_value v =
            ph_op(ir, live) == PH_PHI && w->values[live].block == b ? ph_operand_on_edge(w, live, e) : live;
        if (v != caught && w->values[v].storage == PH_IN_LOCAL)
            add_local(w, f, v == live ? b : ph_exit(ir), v);
    }
    ph_value on_stack = w->blocks[b].is_handler ? w->blocks[b].stack_value : caught;
    f->stack = on_stack ? item_of(w, b, on_stack) : caught ? exception_item(w) : TOP;
}

static void describe_unlocking(ph_method_writer *w, frame *f, ph_label label)
{
    const ph_locked_range *range = w->out.locked.items;
    while (ph_unlock_label(w->ir, range->monitors->value) != label)
        range++;
    for (const ph_value_list *held = range->monitors; held; held = held->next)
        add_local(w, f, PH_ENTRY, held->value);
    f->stack = exception_item(w);
}

static void describe(ph_method_writer *w, frame *f, ph_label label)
{
    f->count = 0;
    if (ph_block_at(w, label) != PH_NO_BLOCK)
        describe_block(w, f, ph_block_at(w, label));
    else if (label < ph_unlock_label(w->ir, 0))
        describe_edge(w, f, label - w->ir->block_count);
    else
        describe_unlocking(w, f, label);
    ph_spend(&w->budget, f->count);
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < f->count; slot++) {
        item local = f->locals[count++] = f->locals[slot];
        slot += local == LONG || local == DOUBLE;
    }
    f->count = count;
}

static void put_items(ph_text *out, const item *items, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ph_put_u1(out, items[i]);
        if ((items[i] & UINT8_MAX) >= OBJECT)
            ph_put_u2(out, items[i] >> 8);
    }
}

static void put_frame(ph_text *out, const frame *f, const frame *previous, uint32_t delta)
{
    int32_t growth = (int32_t)(f->count - previous->count);
    uint32_t shared = PH_MIN(f->count, previous->count);
    bool is_similar = memcmp(f->locals, previous->locals, shared * sizeof(item)) == 0 &&
                      abs(growth) <= (f->stack ? 0 : MOST_CHANGED);
    if (is_similar && !growth && delta < ONE_ON_STACK) {
        ph_put_u1(out, f->stack ? ONE_ON_STACK + delta : delta);
    } else {
        ph_put_u1(out, !is_similar ? FULL : f->stack ? ONE_ON_STACK_EXTENDED : SAME_EXTENDED + growth);
        ph_put_u2(out, delta);
    }
    if (is_similar) {
        put_items(out, f->locals + shared, f->count - shared);
    } else {
        ph_put_u2(out, f->count);
        put_items(out, f->locals, f->count);
        ph_put_u2(out, f->stack != TOP);
    }
    put_items(out, &f->stack, f->stack != TOP);
}

/* Of several targets with no code between them, the last has the frame. */
static uint32_t keep_labels_with_frames(ph_assembly *a)
{
    uint32_t count = 0;
    ph_each(label, &a->placed) {
        if (!a->is_target[*label])
            continue;
        count -= count && a->label_pcs[a->placed.items[count - 1]] == a->label_pcs[*label];
        a->placed.items[count++] = *label;
    }
    return a->placed.count = count;
}

uint32_t ph_put_stack_map(ph_text *out, ph_method_writer *w)
{
    if (w->file->outline.major_version < PH_FIRST_WITH_FRAMES || !keep_labels_with_frames(&w->out))
        return 0;
    frame frames[] = {{ph_new_uninitialized(w->arena, item, w->max_locals)},
                      {ph_new_uninitialized(w->arena, item, w->max_locals)}};
    size_t start = ph_begin_attribute(out, w->pool, "StackMapTable");
    ph_put_u2(out, w->out.placed.count);
    describe(w, &frames[1], PH_ENTRY);
    for (uint32_t i = 0, next_pc = 0; i < w->out.placed.count; i++) {
        ph_label label = w->out.placed.items[i];
        describe(w, &frames[i % 2], label);
        put_frame(out, &frames[i % 2], &frames[1 - i % 2], w->out.label_pcs[label] - next_pc);
        next_pc = w->out.label_pcs[label] + 1;
    }
    ph_end_attribute(out, start);
    return 1;
}
