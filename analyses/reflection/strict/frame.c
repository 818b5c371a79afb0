#include "frame.h"

#include <phial/vector.h>

enum { DIGIT_BITS = 4, FAN_OUT = 1 << DIGIT_BITS, MAX_LEVELS = 16 / DIGIT_BITS };

/* A node of the trie. The children of a leaf are words. NULL stands for slots that are all unset. */
typedef struct ph_locals {
    const void *children[FAN_OUT];
} ph_locals;

static const ph_word unset = {PH_LOSS_UNSET};

/* The level of the root; a leaf's is 0. */
static unsigned root_level(const ph_frames *frames)
{
    unsigned level = 0;
    while (frames->max_locals > 1U << DIGIT_BITS * (level + 1))
        level++;
    return level;
}

static unsigned digit(uint32_t slot, unsigned level)
{
    return slot >> DIGIT_BITS * level & (FAN_OUT - 1);
}

static const void *child(const ph_locals *node, unsigned index)
{
    return node ? node->children[index] : NULL;
}

static ph_locals *copy_node(ph_frames *frames, const ph_locals *node)
{
    ph_spend(frames, 4);
    return node ? ph_copy(frames->arena, node, sizeof *node) : ph_new(frames->arena, ph_locals, 1);
}

const ph_word *ph_get_local(const ph_frames *frames, const ph_frame *frame, uint32_t slot)
{
    ph_require(frames, slot < frames->max_locals);
    const void *at = frame->locals;
    for (unsigned level = root_level(frames) + 1; level-- > 0;)
        at = child(at, digit(slot, level));
    return at ? at : &unset;
}

void ph_set_locals(ph_frames *frames, ph_frame *frame, uint32_t slot, const ph_word *word, unsigned count)
{
    ph_require(frames, slot + count <= frames->max_locals);
    for (; count--; slot++) {
        ph_locals *node = copy_node(frames, frame->locals);
        frame->locals = node;
        for (unsigned level = root_level(frames); level > 0; level--) {
            const void **place = &node->children[digit(slot, level)];
            *place = node = copy_node(frames, *place);
        }
        node->children[digit(slot, 0)] = word;
    }
}

/* The top of a stack, taken apart to be changed. */
typedef PH_VECTOR(const ph_word *) words;

static void take_word(ph_frames *frames, ph_frame *frame, words *top)
{
    ph_spend(frames, 1);
    ph_push(frames->arena, top, ph_pop_words(frames, frame, 1));
}

static void put_back(ph_frames *frames, ph_frame *frame, words *top)
{
    while (top->count)
        ph_push_words(frames, frame, ph_pop(top), 1);
}

static bool is_same_constant(const ph_word *a, const ph_word *b)
{
    return !a->loss && !b->loss && a->source == b->source;
}

void ph_replace_array(ph_frames *frames, ph_frame *frame, const ph_word *array, const ph_word *replacement)
{
    uint32_t depth = 0;
    uint32_t deepest_alias = 0;
    for (const ph_stack *at = frame->stack; at; at = at->below) {
        depth++;
        if (is_same_constant(at->word, array))
            deepest_alias = depth;
    }
    ph_spend(frames, depth);
    words top = {0};
    while (top.count < deepest_alias) {
        take_word(frames, frame, &top);
        if (is_same_constant(ph_last(&top), array))
            ph_last(&top) = replacement;
    }
    put_back(frames, frame, &top);
}

/* A word that is no constant keeps its first reason, so that a frame changes only by losing constants. */
static const ph_word *merge_words(ph_frames *frames, const ph_word *old, const ph_word *arriving,
                                  uint32_t bci)
{
    if (!old || old->loss || (arriving && is_same_constant(old, arriving)))
        return old;
    return !arriving || arriving->loss ? arriving : ph_lost_word(frames, PH_LOSS_MERGE, bci);
}

static bool is_like(const ph_locals *node, const ph_locals *other)
{
    return other && memcmp(node, other, sizeof *node) == 0;
}

/* Nodes are merged once for each pair, so a long run of joins pays once for the slots that differ all
 * along it. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_LEVELS deep
static const ph_locals *merge_nodes(ph_frames *frames, const ph_locals *old, const ph_locals *arriving,
                                    unsigned level, uint32_t bci)
{
    if (!old || old == arriving)
        return old;
    const ph_locals *known = ph_map_get(&frames->merged, (uintptr_t)old, (uintptr_t)arriving);
    if (known)
        return known;
    ph_spend(frames, 4);
    ph_locals merged;
    for (unsigned i = 0; i < FAN_OUT; i++)
        merged.children[i] =
            level ? (const void *)merge_nodes(frames, child(old, i), child(arriving, i), level - 1, bci)
                  : (const void *)merge_words(frames, child(old, i), child(arriving, i), bci);
    /* Reusing either side keeps later merges of the same slots from seeing new nodes. */
    const ph_locals *result = is_like(&merged, old)        ? old
                              : is_like(&merged, arriving) ? arriving
                                                           : copy_node(frames, &merged);
    *ph_map_slot(frames->arena, &frames->merged, (uintptr_t)old, (uintptr_t)arriving) = (void *)result;
    return result;
}

static const ph_stack *merge_stacks(ph_frames *frames, const ph_stack *old, const ph_stack *arriving,
                                    uint32_t bci)
{
    ph_frame left = {old};
    ph_frame right = {arriving};
    words top = {0};
    words lost_arrays = {0};
    bool has_changed = false;
    while (left.stack != right.stack) {
        take_word(frames, &left, &top);
        const ph_word *mine = ph_last(&top);
        const ph_word *other = ph_pop_words(frames, &right, 1);
        ph_last(&top) = merge_words(frames, mine, other, bci);
        has_changed |= ph_last(&top) != mine;
        if (mine->array && ph_last(&top)->loss)
            ph_push(frames->arena, &lost_arrays, mine);
        if (other->array && ph_last(&top)->loss)
            ph_push(frames->arena, &lost_arrays, other);
    }
    if (!has_changed)
        left.stack = old;
    else
        put_back(frames, &left, &top);
    /* A store through the merged word could change such an array behind its aliases. */
    ph_each(array, &lost_arrays)
        ph_replace_array(frames, &left, *array, ph_lost_word(frames, PH_LOSS_MERGE, bci));
    return left.stack;
}

bool ph_merge_frame(ph_frames *frames, ph_frame *frame, ph_frame arriving, uint32_t bci)
{
    ph_frame old = *frame;
    ph_spend(frames, 1);
    frame->stack = merge_stacks(frames, old.stack, arriving.stack, bci);
    frame->locals = merge_nodes(frames, old.locals, arriving.locals, root_level(frames), bci);
    return frame->stack != old.stack || frame->locals != old.locals;
}

ph_known ph_known_of_word(ph_frames *frames, const ph_word *word)
{
    if (!word->array)
        return word->loss ? (ph_known){PH_NOT_KNOWN} : word->known;
    uint32_t length = word->array->length;
    ph_spend(frames, length);
    ph_known *items = ph_new(frames->arena, ph_known, length);
    for (const ph_array_state *store = word->array; store->before; store = store->before) {
        ph_spend(frames, 1);
        if (items[store->index].kind == PH_NOT_KNOWN)
            items[store->index] = store->item;
    }
    for (uint32_t i = 0; i < length; i++)
        if (items[i].kind == PH_NOT_KNOWN)
            items[i].kind = PH_KNOWN_NULL;
    ph_known_array array = {word->array->type, items, length};
    return (ph_known){PH_KNOWN_ARRAY, {.array = ph_copy(frames->arena, &array, sizeof array)}};
}
