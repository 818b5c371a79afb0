/* From the plan to the IR's graph: the order of blocks, the tables of edges, and the regions of loops. */
#include "state.h"
#include <phial/graph.h>
#include <stdlib.h>

enum { FEW_SUCCESSORS = 16 };

static int ascending(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static void sort(uint32_t *numbers, uint32_t count)
{
    if (count > FEW_SUCCESSORS) {
        qsort(numbers, count, sizeof *numbers, ascending);
        return;
    }
    for (uint32_t i = 1; i < count; i++) {
        uint32_t number = numbers[i];
        uint32_t at = i;
        for (; at > 0 && numbers[at - 1] > number; at--)
            numbers[at] = numbers[at - 1];
        numbers[at] = number;
    }
}

/* With successors in ascending order, reverse postorder follows the order of the source wherever it can. That
 * reads well, and keeps each loop's region free of blocks from outside it. */
static uint32_t order_blocks(const ph_plan *plan, ph_arena *scratch, uint32_t *order)
{
    uint32_t exit = plan->block_count - 1;
    uint32_t *first = ph_new_uninitialized(scratch, uint32_t, plan->block_count);
    uint32_t *successors = ph_new_uninitialized(scratch, uint32_t, plan->edge_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < exit; i++) {
        first[i] = count;
        for (uint32_t e = plan->blocks[i].first_edge; e < plan->blocks[i].end_edge; e++) {
            successors[count] = plan->edges[e].to;
            count += plan->edges[e].to != exit;
        }
        sort(successors + first[i], count - first[i]);
    }
    first[exit] = count;
    uint32_t reached = ph_reverse_postorder(scratch, &(ph_graph){exit, first, successors}, PH_ENTRY, order);
    order[reached] = exit;
    return reached + 1;
}

static bool has_label(const ph_planned_edge *edge)
{
    return edge->kind == PH_EDGE_CASE || (edge->kind == PH_EDGE_EXCEPTION && edge->label.catch_type);
}

static void label_edge(ph_construction *c, ph_edge e, ph_edge_label label)
{
    if (!c->labels)
        c->public.draft.labels = c->labels = ph_new(c->result, ph_edge_label, c->public.draft.edge_count);
    c->labels[e] = label;
}

/* Returns whether some edge retreats. Leaves each block's number of predecessors in `first_in`. */
static bool copy_out_edges(ph_construction *c, const ph_block *block_for)
{
    const ph_plan *plan = c->plan;
    ph_edge_record *edges = ph_new_uninitialized(c->result, ph_edge_record, c->public.draft.edge_count);
    c->public.draft.edges = edges;
    bool has_cycle = false;
    ph_edge next = 0;
    ph_each_block(b, &c->public.draft) {
        const ph_planned_block *planned = &plan->blocks[c->public.planned_as[b]];
        c->blocks[b].first_out = next;
        c->blocks[b].bci = planned->bci;
        for (uint32_t e = planned->first_edge; e < planned->end_edge; e++) {
            ph_block to = block_for[plan->edges[e].to];
            if (PH_UNLIKELY(has_label(&plan->edges[e])))
                label_edge(c, next, plan->edges[e].label);
            edges[next++] =
                (ph_edge_record){b, to, plan->edges[e].kind & 7, c->blocks[to].first_in++ & PH_NO_EDGE};
            has_cycle |= to <= b;
        }
    }
    c->blocks[c->public.draft.block_count].first_out = next;
    return has_cycle;
}

static void index_in_edges(ph_construction *c)
{
    ph_ir *ir = &c->public.draft;
    for (uint32_t b = 0, total = 0; b <= ir->block_count; b++) {
        uint32_t count = c->blocks[b].first_in;
        c->blocks[b].first_in = total;
        total += count;
    }
    ph_edge *in_edges = ph_new_uninitialized(c->result, ph_edge, ir->edge_count);
    ph_each_edge(e, ir)
        in_edges[c->blocks[ir->edges[e].to].first_in + ir->edges[e].position] = e;
    ir->in_edges = in_edges;
}

/* Edges into a block are in the order of their sources. */
static ph_block source_of(const ph_ir *ir, ph_block b, uint32_t position)
{
    return ir->edges[ph_in_edge(ir, b, position)].from;
}

static void add_writes(ph_construction *c, ph_block head, const uint32_t *slots, uint32_t count,
                       ph_block *noted_by)
{
    ph_spend(c->budget, count);
    for (uint32_t i = 0; i < count; i++)
        if (noted_by[slots[i]] != head) {
            noted_by[slots[i]] = head;
            ph_push(c->public.scratch, &c->region_at[head]->writes, slots[i]);
        }
}

/* Inner regions are already known, and are taken in as a whole. */
static void find_region(ph_construction *c, ph_block head, ph_block last_source, ph_block *noted_by)
{
    const ph_ir *ir = &c->public.draft;
    ph_region *region = c->region_at[head] = ph_new(c->public.scratch, ph_region, 1);
    *region = (ph_region){.last = last_source, .earliest_source = head};
    for (ph_block b = head; b <= region->last; b++) {
        if (b != head)
            region->earliest_source = PH_MIN(region->earliest_source, source_of(ir, b, 0));
        const ph_region *inner = b != head ? c->region_at[b] : NULL;
        if (inner) {
            add_writes(c, head, inner->writes.items, inner->writes.count, noted_by);
            region->earliest_source = PH_MIN(region->earliest_source, inner->earliest_source);
            region->last = PH_MAX(region->last, inner->last);
            b = inner->last;
        } else {
            const ph_planned_block *planned = &c->plan->blocks[c->public.planned_as[b]];
            if (planned->first_write < planned->end_write)
                add_writes(c, head, c->plan->writes + planned->first_write,
                           planned->end_write - planned->first_write, noted_by);
        }
    }
    c->may_be_irreducible |= region->earliest_source < head;
}

static void find_regions(ph_construction *c)
{
    const ph_ir *ir = &c->public.draft;
    ph_block *noted_by = ph_new(c->public.scratch, ph_block, c->plan->local_count);
    c->region_at = ph_new(c->public.scratch, ph_region *, ir->block_count);
    for (ph_block b = ph_exit(ir) - 1; b > PH_ENTRY; b--) {
        ph_block last_source = source_of(ir, b, ph_in_count(ir, b) - 1);
        if (last_source >= b)
            find_region(c, b, last_source, noted_by);
    }
}

/* Most methods are one block that returns, and perhaps throws. They all share their tables of edges. */
static bool lay_out_if_straight(ph_construction *c)
{
    enum { BODY = 1, EXIT, BLOCKS };
    static const uint32_t in_order[] = {0, 1, 2};
    static const ph_edge_record edges[] = {
        {PH_ENTRY, BODY, PH_EDGE_FALL, 0}, {BODY, EXIT, PH_EDGE_FALL, 0}, {BODY, EXIT, PH_EDGE_EXCEPTION, 1}};
    const ph_plan *plan = c->plan;
    uint32_t count = plan->edge_count;
    if (plan->block_count != BLOCKS || count > PH_COUNT(edges) || plan->blocks[BODY].first_edge != 1 ||
        plan->blocks[BODY].end_edge != count || count < 2)
        return false;
    for (ph_edge e = 0; e < count; e++)
        if (plan->edges[e].to != edges[e].to || plan->edges[e].kind != edges[e].kind)
            return false;

    const ph_block_record blocks[] = {{.bci = plan->blocks[PH_ENTRY].bci},
                                      {.first_out = 1, .bci = plan->blocks[BODY].bci},
                                      {.first_out = count, .first_in = 1, .bci = plan->blocks[EXIT].bci},
                                      {.first_out = count, .first_in = count}};
    ph_ir *ir = &c->public.draft;
    ir->blocks = c->blocks = ph_copy(c->result, blocks, sizeof blocks);
    ir->edges = edges;
    ir->in_edges = c->public.planned_as = in_order;
    ir->block_count = BLOCKS;
    ir->edge_count = count;
    return true;
}

void ph_lay_out(ph_construction *c)
{
    const ph_plan *plan = c->plan;
    ph_ir *ir = &c->public.draft;
    ph_spend(c->budget, (size_t)plan->edge_count * PH_WORK_PER_RECORD);
    if (lay_out_if_straight(c))
        return;

    uint32_t *order = ph_new_uninitialized(c->public.scratch, uint32_t, plan->block_count);
    ph_block *block_for = ph_new_uninitialized(c->public.scratch, ph_block, plan->block_count);
    c->public.planned_as = order;
    ir->block_count = order_blocks(plan, c->public.scratch, order);
    ph_each_block(b, ir) {
        block_for[order[b]] = b;
        ir->edge_count += plan->blocks[order[b]].end_edge - plan->blocks[order[b]].first_edge;
    }

    ir->blocks = c->blocks = ph_new(c->result, ph_block_record, ir->block_count + 1);
    bool has_cycle = copy_out_edges(c, block_for);
    index_in_edges(c);
    if (has_cycle)
        find_regions(c);
}
