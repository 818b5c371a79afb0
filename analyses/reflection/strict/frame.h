/* The state of the strict analysis before one instruction: what each stack word and local holds.
 *
 * Frames are persistent. The stack is a list and the locals are a trie, so keeping a frame costs two
 * pointers, and a merge visits only what differs.
 */
#ifndef PHIAL_ANALYSES_REFLECTION_STRICT_FRAME_H
#define PHIAL_ANALYSES_REFLECTION_STRICT_FRAME_H

#include <phial/diagnostics.h>
#include <phial/known.h>
#include <phial/map.h>

/* Why a word is no constant. The comments say what its `source` is then. */
typedef enum ph_word_loss {
    PH_LOSS_NONE,
    PH_LOSS_PARAMETER,    /* its number from 1, or 0 for `this` */
    PH_LOSS_UNSET,        /* nothing */
    PH_LOSS_MERGE,        /* where paths meet */
    PH_LOSS_CAUGHT,       /* the handler */
    PH_LOSS_RESULT,       /* the instruction that made it */
    PH_LOSS_ABSENT_CLASS, /* the call to forName; `known` is the name */
    PH_LOSS_ESCAPE,       /* the instruction that let an array go */
    PH_LOSS_BAD_STORE,    /* an aastore that may throw */
} ph_word_loss;

/* An array is its creation, or an earlier state of it and one store. */
typedef struct ph_array_state {
    const ph_type *type;
    uint32_t length, index;
    ph_known item;
    const struct ph_array_state *before;
} ph_array_state;

/* A long or a double is the same word twice. Two constants are equal if they have the same source. */
typedef struct ph_word {
    ph_word_loss loss;
    uint32_t source; /* of a constant: the instruction that pushed or stored it */
    ph_known known;
    const ph_array_state *array; /* of a constant array, in place of `known` */
} ph_word;

typedef struct ph_stack {
    const ph_word *word;
    const struct ph_stack *below;
} ph_stack;

typedef struct ph_frame {
    const ph_stack *stack;
    const struct ph_locals *locals;
} ph_frame;

/* What the frames of one method share. Its functions leave by the trap when the code is malformed or the
 * budget is spent; the trap's cause is then a reason for all the method's calls. */
typedef struct ph_frames {
    ph_arena *arena;
    ph_trap *trap;
    uint32_t max_locals;
    int64_t budget;
    ph_map merged; /* of two nodes of the trie */
} ph_frames;

static inline void ph_spend(ph_frames *frames, uint32_t steps)
{
    if ((frames->budget -= steps) < 0)
        ph_fail(frames->trap, "work budget spent");
}

/* The IR's builder has checked all but the handlers that nothing can throw to, which these rules do enter. */
static inline void ph_require(const ph_frames *frames, bool is_well_formed)
{
    if (!is_well_formed)
        ph_fail(frames->trap, "malformed code");
}

static inline const ph_word *ph_new_word(ph_frames *frames, ph_word word)
{
    return ph_copy(frames->arena, &word, sizeof word);
}

static inline const ph_word *ph_lost_word(ph_frames *frames, ph_word_loss loss, uint32_t source)
{
    return ph_new_word(frames, (ph_word){loss, source});
}

static inline void ph_push_words(ph_frames *frames, ph_frame *frame, const ph_word *word, unsigned count)
{
    while (count--)
        frame->stack = ph_copy(frames->arena, &(ph_stack){word, frame->stack}, sizeof(ph_stack));
}

/* Gives the last word that it pops, or NULL if `count` is 0. */
static inline const ph_word *ph_pop_words(const ph_frames *frames, ph_frame *frame, unsigned count)
{
    const ph_word *word = NULL;
    while (count--) {
        ph_require(frames, frame->stack);
        word = frame->stack->word;
        frame->stack = frame->stack->below;
    }
    return word;
}

const ph_word *ph_get_local(const ph_frames *frames, const ph_frame *frame, uint32_t slot);
void ph_set_locals(ph_frames *frames, ph_frame *frame, uint32_t slot, const ph_word *word, unsigned count);

/* Puts `replacement` in the place of each alias of a constant array. They are all on the stack. */
void ph_replace_array(ph_frames *frames, ph_frame *frame, const ph_word *array, const ph_word *replacement);

/* Merges `arriving` into the frame before the instruction at `bci`. Returns whether that lost a constant. */
bool ph_merge_frame(ph_frames *frames, ph_frame *frame, ph_frame arriving, uint32_t bci);

/* The value of a word, with the present items of an array. */
ph_known ph_known_of_word(ph_frames *frames, const ph_word *word);

#endif
