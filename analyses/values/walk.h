/* The path engine: abstract interpretation of a slice, with a bounded number of paths through each block.
 *
 * It is property simulation (Das, Lerner and Seigle, "ESP", 2002): a path stands for any number of real ones,
 * and where paths meet, a policy says which stay apart. The flow precision is the same walk with one path, on
 * which branches teach nothing. For example, to find `name` in
 *
 *     String kind = local ? "io." : "net.";    two paths stay apart, since they differ in `kind`
 *     log(count > 0 ? "some" : "none");        this is outside the slice, so it is not visited
 *     name = kind + (local ? "File" : "URI");  each path knows `local`, and takes one way only
 *
 * the walk gives io.File and net.URI, where one path would give all four combinations.
 *
 * walk.c drives it, merging.c merges paths, tests.c learns from branches, contents.c keeps local objects, and
 * instructions.c and calls.c give each instruction its meaning. program/ crosses into other methods.
 *
 * What a walk is for is a ph_path_problem. answers.c has the two of the value analysis, and clients.c runs
 * those of passes. figure.c draws a walk.
 */
#ifndef PHIAL_ANALYSES_VALUES_WALK_H
#define PHIAL_ANALYSES_VALUES_WALK_H

#include "possible.h"
#include "slice.h"

/* A longer array's contents are not kept. */
enum { PH_MOST_CELLS = 256 };

/* A list of the local objects that a path can reach, the latest to change first. */
typedef struct ph_local_state {
    const ph_instance *object;
    const ph_possible *const *cells; /* NULL once it has escaped */
    ph_value escape;                 /* the instruction that let it */
    const struct ph_local_state *next;
} ph_local_state;

/* A list of the tests that a path has passed, where the sets cannot show it. Their values are roots. */
typedef struct ph_assumption {
    ph_predicate test;
    const struct ph_assumption *next;
} ph_assumption;

/* All of it is persistent, so a copy is a fork. */
typedef struct ph_path {
    const ph_possible *const *sets; /* of the live roots of the block that it enters */
    const ph_local_state *contents;
    const ph_assumption *assumptions;
    const ph_decision *decisions;
    uint32_t joins;               /* how often a loop has made it grow */
    const char *merged_by;        /* as for a scenario */
    ph_fact state;                /* the client's */
    const struct ph_trail *trail; /* in a figure */
} ph_path;

typedef PH_VECTOR(ph_path) ph_paths;

/* What a loop header has seen so far. Any other block starts afresh each time. */
typedef struct ph_header {
    ph_paths paths;
    uint32_t iterations; /* paths that came round the loop and stayed apart */
    enum { PH_WITHIN_BUDGET, PH_OVER_BUDGET_ONCE, PH_ALL_MERGED } pressure;
    const char *budget; /* that made it over budget */
} ph_header;

/* Where sets are going, which decides whether the contents of local objects can go with them. */
typedef enum ph_destination {
    PH_TO_CLIENT,
    PH_TO_CALLEE,
    PH_TO_CALLER,
    PH_TO_TABLE, /* a field through which nothing changes them */
    PH_TO_HEAP
} ph_destination;

typedef struct ph_change {
    ph_value root;
    const ph_possible *before;
} ph_change;

typedef struct ph_walk {
    ph_path_solver solver; /* all that a client sees */
    const ph_path_problem *problem;
    ph_query *q;
    const ph_ir *ir;
    ph_slice slice;
    uint32_t depth;             /* how many more methods deep it may look */
    ph_destination destination; /* of the answers */
    bool has_loops;
    bool is_remote;        /* it serves a question about another method */
    int64_t economizes_at; /* once the query has fewer steps left, every meeting counts as over budget */
    const char *remark;    /* on why its parameters are not known */
    bool are_callers_past_budget;
    ph_map questions; /* by instruction */

    bool keeps_witnesses;     /* a merged path keeps the notes of one of the two */
    struct ph_figure *figure; /* or NULL */
    uint64_t passages;        /* of a path through a block */

    ph_paths *on_edge;
    ph_header *headers;           /* by block */
    const ph_possible **observed; /* by value, if there are no questions */

    /* The path that is passing through a block. */
    ph_path now;
    const ph_possible **sets;             /* by root */
    PH_VECTOR(ph_change) changes;         /* to `sets`, so that a fork can undo them */
    const ph_local_state *before_release; /* `now.contents` as the current instruction found it */
    uint32_t share;                       /* into how many paths it may fork */
    PH_VECTOR(ph_difference) differences;
} ph_walk;

/* ---- walk.c ---- */

static inline ph_walk *ph_walk_of(ph_path_solver *s)
{
    return (ph_walk *)s;
}

/* The problem sees the instructions of the questions, and the paths know the values that those ask for. With
 * `questions` NULL, that goes for all instructions and values. */
ph_walk *ph_new_walk(ph_query *q, const ph_ir *ir, const ph_path_problem *problem, ph_question *questions,
                     uint32_t count);

/* Each entry has a set for each parameter, or NULL where nothing is known. With no entries, nothing is known
 * of any. Returns false if the budget ran out, and then nothing that it found holds. */
bool ph_run_walk(ph_walk *w, const ph_scenario *entries, uint32_t count);

/* Passes paths through a block, and leaves the outcome in `on_edge`. */
void ph_pass_through(ph_walk *w, ph_block b, ph_paths paths);

/* What the current path knows of any value that the current instruction uses. */
const ph_possible *ph_current(ph_walk *w, ph_value v);
void ph_set_current(ph_walk *w, ph_value v, const ph_possible *possible);

static inline const ph_possible *ph_current_arg(ph_walk *w, ph_value v, uint32_t index)
{
    return ph_current(w, ph_arg(w->ir, v, index));
}

/* The arena owns the list, which the caller may change. */
const ph_possible **ph_current_all(ph_walk *w, const ph_value *values, uint32_t count);

/* Quicker than asking for the value's block. */
static inline bool ph_is_phi_of(const ph_ir *ir, ph_value v, ph_block b)
{
    return v >= ir->blocks[b].first_phi && v < ir->blocks[b].first_instruction;
}

/* The list with one more decision; NULL unless the query explains. */
const ph_decision *ph_with_decision(ph_query *q, const ph_decision *earlier, ph_decision decision);

/* Notes that the current path knows less because a budget merged paths, unless that is NULL. */
static inline void ph_note_merge(ph_walk *w, const char *budget)
{
    if (!w->now.merged_by)
        w->now.merged_by = budget;
}

/* ---- answers.c ---- */

/* A walk that answers the questions; or with `questions` NULL, one that observes all values. */
ph_walk *ph_plan_walk(ph_query *q, const ph_ir *ir, ph_question *questions, uint32_t count);

/* ---- budgets.c ---- */

/* Plans and runs walks, each on a cheaper copy of the settings, until one finishes. Returns that one, or
 * NULL. Sets `spent` if it is not the first. */
typedef ph_walk *ph_walk_planner(ph_query *q, void *user);
ph_walk *ph_walk_within_budget(const ph_query *settings, ph_walk_planner *plan, void *user,
                               const char **spent);

/* ---- counts.c ---- */

typedef struct ph_meter {
    int64_t steps_left, nanoseconds;
} ph_meter;

/* These go around a run of a walk, and add it to the query's counts. */
ph_meter ph_begin_counting(ph_walk *w);
void ph_end_counting(ph_walk *w, ph_meter start);

/* ---- figure.c. These need a walk that has a figure. ---- */

void ph_begin_path_figure(ph_walk *w);

/* The current path leaves a branch or a thrower by an edge, takes one of several values, or gets to something
 * worth showing. */
void ph_draw_split(ph_walk *w, ph_decision decision);
void ph_draw_event(ph_walk *w, ph_value v, const char *words);
void ph_draw_answer(ph_walk *w, const ph_question *question, const ph_possible *const *sets);

/* The trail of a path into which another is merged. `why` completes "merged". */
const struct ph_trail *ph_merged_trail(ph_walk *w, const ph_path *kept, const ph_path *other,
                                       const char *why);
void ph_draw_covered(ph_walk *w, ph_block b, const ph_path *covering, const ph_path *covered);

/* The walk's `differences` are what keeps this path apart from another. */
void ph_note_apart(ph_walk *w, ph_path *path, bool states_differ);
void ph_draw_meeting(ph_walk *w, ph_block b, ph_paths paths);

/* ---- witness.c ---- */

/* The decisions of a path that stands for two. */
const ph_decision *ph_merged_decisions(ph_walk *w, const ph_decision *kept, const ph_decision *other);

/* The decisions as the steps of a finding, earliest first. */
ph_finding_path ph_witness_of(const ph_decision *latest, ph_arena *arena);

/* ---- words.c ---- */

/* As ph_put_decision, without the line; and the others as the source might spell them. */
void ph_put_choice(ph_text *text, const ph_decision *decision);
void ph_put_expression(ph_text *text, const ph_ir *ir, ph_value v);
void ph_put_instruction_in_words(ph_text *text, const ph_ir *ir, ph_value v);
void ph_put_test(ph_text *text, const ph_ir *ir, const ph_predicate *test);

/* ---- query.c ---- */

void ph_spell_out_answer(ph_query *q, const ph_ir *ir, ph_question *question);

struct ph_values {
    ph_walk *walk; /* NULL if the budget ran out */
    const ph_possible *const *of;
};

/* ---- merging.c ---- */

/* The paths that enter a block. At a loop header, returns false if they bring nothing new. */
bool ph_gather_paths(ph_walk *w, ph_block b, ph_paths *paths);

/* ---- tests.c ---- */

/* Narrows the current path to where the test holds. Returns false if it cannot. */
bool ph_assume(ph_walk *w, ph_predicate test);

/* The same, given what remains of a value. */
bool ph_narrow_to(ph_walk *w, ph_value v, const ph_possible *rest);

/* These give what remains of a set, which may be empty. */
const ph_possible *ph_where_ordered(ph_query *q, const ph_possible *x, ph_rel rel, const ph_possible *y);
const ph_possible *ph_where_instance(ph_query *q, const ph_possible *x, const ph_type *type,
                                     bool is_instance);
const ph_possible *ph_where_not_null(ph_query *q, const ph_possible *x);

/* The class of a value that is not null, or NULL if it may have several. */
const ph_type *ph_exact_type(ph_query *q, ph_known value);

/* Whether no class lies below a declared type, which may be NULL. */
bool ph_is_final_type(ph_query *q, const ph_type *type);

/* Whether the JVM enforces the type where it is declared, as it does no interface. */
bool ph_is_enforced(ph_query *q, const ph_type *type);

bool ph_same_test(const ph_predicate *a, const ph_predicate *b);

/* ---- contents.c ---- */

const ph_local_state *ph_find_contents(ph_query *q, const ph_local_state *list, const ph_instance *object);

/* NULL, and why, if they are not known. */
const ph_possible *const *ph_cells_of(ph_walk *w, const ph_instance *object, ph_loss *loss);

/* A new array or builder. It is local if its site can hold one. */
ph_known ph_allocate_local(ph_walk *w, ph_instance object, const ph_possible *const *cells);

void ph_set_cells(ph_walk *w, const ph_instance *object, const ph_possible *const *cells);

/* Lets other code reach the local objects of a set, and those in them. */
void ph_let_escape(ph_walk *w, const ph_possible *possible, ph_value at);

/* The same for only those in them. */
void ph_let_elements_escape(ph_walk *w, const ph_possible *arrays, ph_value at);

/* The part of the current path's list that some sets reach. */
const ph_local_state *ph_reachable_contents(ph_walk *w, ph_sets roots);

typedef const ph_possible *ph_combiner(ph_query *q, const ph_possible *a, const ph_possible *b);
const ph_local_state *ph_merged_contents(ph_walk *w, const ph_local_state *a, const ph_local_state *b,
                                         ph_combiner *combine);

/* Replaces the local objects in some sets by copies of their contents, or by any object of their class. For
 * PH_TO_CALLEE, the focus is the call. */
void ph_export(ph_walk *w, const ph_possible **sets, uint32_t count, ph_destination destination);

/* The other way, for what `site` receives. */
const ph_possible *ph_adopt(ph_walk *w, const ph_possible *possible, ph_value site);

/* An exported set in which each array whose length is known is a PH_KNOWN_ARRAY. */
const ph_possible *ph_spelled_out(ph_query *q, const ph_possible *possible);

/* ---- instructions.c. Each instruction takes these steps, in this order. ---- */

/* Lets escape the operands that it hands to other code, whether or not it completes. */
void ph_release_operands(ph_walk *w, ph_value v);
/* The PH_THROWS flags that may apply. */
uint32_t ph_may_throw(ph_walk *w, ph_value v);
/* Narrows the path to where its checks pass. This and the next return false if it cannot complete. */
bool ph_assume_checks_pass(ph_walk *w, ph_value v);
bool ph_execute(ph_walk *w, ph_value v);

/* What a set is once it is in a field or an element of this type, or is returned as one. */
const ph_possible *ph_as_stored(ph_query *q, const ph_possible *possible, const ph_type *type);

/* ---- calls.c ---- */

/* Whether a call neither keeps this operand nor changes it, but as its model says. */
bool ph_call_spares(ph_walk *w, ph_value call, uint32_t index);

/* Does a call. Gives its result, which for a void one is any set; or NULL if it cannot complete. */
const ph_possible *ph_call(ph_walk *w, ph_value call);

/* ---- text.c ---- */

/* The strings that concatenation makes of an operand that is declared with this type. */
const ph_possible *ph_as_text(ph_walk *w, const ph_possible *possible, const ph_type *declared);
const ph_possible *ph_concatenated(ph_query *q, const ph_possible *a, const ph_possible *b);

/* Any string but null. */
const ph_possible *ph_any_text(ph_query *q, ph_loss loss);

/* The same set, with the text of each builder in its place. */
const ph_possible *ph_with_builders_read(ph_walk *w, const ph_possible *possible);

#endif
