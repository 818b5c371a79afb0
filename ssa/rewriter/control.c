/* New control flow: blocks on edges, and branches. The client fills a new block by inserting before its
 * anchor, which is a node that counts as removed. */
#include "model.h"

static ph_value add_anchor(ph_rewriter *r, ph_block body, ph_node like)
{
    ph_value anchor = r->nodes.count;
    ph_push(r->scratch, &r->nodes,
            (ph_node){PH_FENCE, .bci = like.bci, .method = like.method, .is_removed = true, .is_anchor = true,
                      .handlers = like.handlers, .unrouted = like.unrouted, .model = like.model});
    ph_place_node(r, anchor, body, 0);
    return anchor;
}

/* Its normal links are those that are added next. */
static ph_block add_block(ph_rewriter *r, ph_block near, uint32_t bci, uint32_t in_count, uint32_t out_count)
{
    ph_block block = r->blocks.count;
    ph_body body = {.bci = bci, in_count, r->bodies.items[r->blocks.items[near].body].origin};
    ph_push(r->scratch, &r->bodies, body);
    ph_push(r->scratch, &r->blocks, (ph_copy_of_body){block, {r->links.count, r->links.count + out_count}});
    return block;
}

static void add_link(ph_rewriter *r, ph_block from, ph_block to, ph_edge_kind kind, uint32_t position)
{
    ph_push(r->scratch, &r->links, (ph_link){from, to, kind, .position = position, .origin = PH_NO_EDGE});
}

/* The old link keeps its catch and its pis, and the new one its place among the operands of phis. */
ph_value ph_split_edge(ph_rewriter *r, ph_edge e)
{
    ph_link old = r->links.items[e];
    const ph_body *source = &r->bodies.items[r->blocks.items[old.from].body];
    if (old.to == ph_exit(r->ir) && old.kind != PH_EDGE_EXCEPTION)
        return source->last;
    if (old.to == ph_exit(r->ir)) {
        if (!r->mistake.cause[0])
            ph_set_error(&r->mistake,
                         "ph_split_edge: edge %u leaves the method with an exception, and can hold no code",
                         e);
        return 0;
    }
    uint32_t bci = r->bodies.items[r->blocks.items[old.to].body].bci;
    ph_block block = add_block(r, old.to, bci, 1, 1);
    add_link(r, block, old.to, PH_EDGE_FALL, old.position);
    r->links.items[e].to = block;
    r->links.items[e].position = 0;
    return add_anchor(r, block, (ph_node){.bci = bci});
}

/* The test, the conditional block and their join are sewn in as an inlined callee is. */
ph_value ph_insert_branch(ph_rewriter *r, ph_value at, ph_value left, ph_rel relation, ph_value right)
{
    ph_value place = ph_insert_before(r, at, (ph_instruction){PH_FENCE});
    ph_node like = r->nodes.items[place];
    if (like.body == PH_NO_BLOCK)
        return place;
    ph_block test = add_block(r, like.body, like.bci, 1, 2);
    ph_block body = test + 1;
    ph_block join = test + 2;
    add_link(r, test, body, PH_EDGE_TAKEN, 0);
    add_link(r, test, join, PH_EDGE_NOT_TAKEN, 0);
    add_block(r, like.body, like.bci, 1, 1);
    add_link(r, body, join, PH_EDGE_FALL, 1);
    add_block(r, like.body, like.bci, 2, 0);
    ph_insert_before(r, add_anchor(r, test, (ph_node){.bci = like.bci, .method = like.method}),
                     (ph_instruction){PH_IF, .as.relation = relation, (ph_value[]){left, right}, 2});
    r->nodes.items[place].is_removed = true;
    r->nodes.items[place].callee = (ph_range){test, join + 1};
    return add_anchor(r, body, like);
}
