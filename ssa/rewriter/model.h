/* The mutable model of a method on which edits are made. import.c makes it, edit.c and control.c change it,
 * plan.c cuts it into the blocks of the result, and emit.c feeds those to the SSA builder. exceptions.c sees
 * that what a new instruction throws finds its handler.
 *
 * Edges to handlers belong to the instruction that throws, not to its block, so that inserting an instruction
 * never has to split a block. Clones share their body, so a node may be emitted many times; such a node, and
 * every phi, then passes through a variable of the builder, which places the phis that it needs. An inlined
 * callee is imported beside the method, and is joined to it only as the pieces are cut.
 */
#ifndef PHIAL_SSA_REWRITER_MODEL_H
#define PHIAL_SSA_REWRITER_MODEL_H

#include <phial/builder.h>
#include <phial/rewriter.h>

typedef struct ph_range {
    uint32_t first, end;
} ph_range;

/* A value; or with the opcode PH_NONE, an assignment of its one operand to a variable, or a binding of it to
 * a local. A variable is a phi that is in no body. Node 0 stands for none. */
typedef struct ph_node {
    ph_opcode op;
    ph_kind kind;
    uint32_t bci;
    ph_detail as; /* of a binding: the local in `phi.slot`, and whether it holds from the block's start in
                     `phi.block` */
    ph_value *args;
    uint32_t arg_count;
    const ph_method *method; /* whose code it is; NULL for the IR's own */

    ph_value replacement;
    bool is_removed;
    bool is_anchor;          /* it only marks the end of a new block */
    ph_block body;           /* that holds it */
    ph_value previous, next; /* in that body */
    ph_range handlers;       /* links */
    ph_value variable;       /* of an assignment */
    ph_range callee;         /* of an inlined call: blocks, from the entry to the exit */

    uint32_t unrouted; /* the PH_THROWS flags for which a `try` around it may have a handler that is not among
                          `handlers` */
    ph_value model;    /* of an inserted instruction: the node from which it has its handlers */
    uint32_t ruled_out; /* of the same: the PH_THROWS flags that it is known not to throw */
} ph_node;

/* An edge. Exceptional edges to the exit are not links, but for the numbers that they take up. */
typedef struct ph_link {
    ph_block from, to;
    ph_edge_kind kind;
    ph_edge_label label;
    uint32_t position; /* among the operands of the target's phis */
    ph_range values;   /* nodes: its catch and its pis */
    ph_edge origin;
    bool is_removed;
    bool is_seam; /* only inlining put it between two blocks, which may as well be one */
} ph_link;

typedef struct ph_body {
    PH_VECTOR(ph_value) phis;
    ph_value first, last;
    uint32_t bci, in_count;
    ph_block origin;
    bool is_cloned;
    bool may_throw_out; /* past all handlers */
} ph_body;

typedef struct ph_copy_of_body {
    ph_block body;
    ph_range normal_links;
} ph_copy_of_body;

struct ph_rewriter {
    const ph_ir *ir;
    ph_arena *scratch;
    PH_VECTOR(ph_node) nodes;
    PH_VECTOR(ph_link) links;
    PH_VECTOR(ph_body) bodies; /* by block; that of a clone is unused */
    PH_VECTOR(ph_copy_of_body) blocks;
    ph_assumed_type *parameters; /* or NULL */
    ph_error mistake;            /* the first edit that could not be recorded, if there is a cause */
};

/* Adds the values, blocks and edges of an IR, in its order, with the next numbers. */
void ph_import(ph_rewriter *r, const ph_ir *ir);

/* Adds a node to a body, before the node `at`, or last if that is 0. */
void ph_place_node(ph_rewriter *r, ph_value v, ph_block body, ph_value at);

/* The node that stands for `v` after all replacements. */
static inline const ph_node *ph_final_node(const ph_rewriter *r, ph_value v)
{
    while (r->nodes.items[v].replacement)
        v = r->nodes.items[v].replacement;
    return &r->nodes.items[v];
}

/* Sets `unrouted` for the nodes of an IR that has just been imported at this offset. */
void ph_import_unrouted(ph_rewriter *r, const ph_ir *ir, ph_value offset);

/* Notes that the handlers of the inlined call are not among those of a node of its callee. */
void ph_withhold_handlers(const ph_rewriter *r, ph_node *node, const ph_node *call);

/* Whether the node, if it throws at all, has an edge to this one of its handlers in the result. */
bool ph_may_enter(const ph_rewriter *r, ph_value v, const ph_link *handler);

/* What `unrouted` is for the node's copies in the result. */
uint32_t ph_unrouted_in_result(const ph_rewriter *r, ph_value v);

/* Whether the node is an inserted one whose exceptions may get past all its handlers. */
bool ph_inserted_may_escape(const ph_rewriter *r, const ph_node *node);

/* Fails if an inserted instruction may throw to a handler to which it has no edge. */
void ph_check_handlers(const ph_rewriter *r, ph_value v, ph_trap *trap);

#define PH_NO_PIECE UINT32_MAX

/* A stretch of one block's nodes. It becomes a block of the result, together with those sewn to its end. */
typedef struct ph_piece {
    ph_block block;
    ph_value first, end; /* nodes */
    ph_value thrower;    /* its last node, if that has handlers */
    uint32_t next;       /* the piece to which it falls by no link, or PH_NO_PIECE */
    uint32_t sewn;       /* the piece that goes on in the same block of the result, or PH_NO_PIECE */
    bool is_first;
    bool is_sewn;      /* to the end of another */
    bool drops_branch; /* it has only one way left to go */
} ph_piece;

#define PH_NO_SLOT UINT32_MAX

typedef struct ph_rewriting_plan {
    ph_plan plan;
    const ph_piece *pieces; /* by planned block */
    const ph_edge
        *links; /* by planned edge; PH_NO_EDGE for one between pieces, or for an exception's way out */
    const uint32_t *slots; /* by node: its variable, or PH_NO_SLOT if it is emitted at most once */
} ph_rewriting_plan;

ph_rewriting_plan ph_plan_rewriting(const ph_rewriter *r, ph_trap *trap);

#endif
