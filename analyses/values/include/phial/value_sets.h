/* Bounded sets of numbers, strings, classes, members and arrays, as the value analysis gives them.
 * phial/values.h asks for them. */
#ifndef PHIAL_VALUE_SETS_H
#define PHIAL_VALUE_SETS_H

#include <phial/known.h>
#include <phial/pass.h>

PH_BEGIN_API

typedef enum ph_precision {
    PH_BY_FLOW,    /* one set for each value, without the edges that constants rule out */
    PH_BY_PATH,    /* also what branches imply, and which values occur together */
    PH_BY_PROGRAM, /* also callees, callers and fields */
} ph_precision;

/* ---- What is known of one value ---- */

/* An instruction or a parameter of any method. */
typedef struct ph_point {
    const ph_ir *ir;
    ph_value value;
} ph_point;

typedef enum ph_loss_kind {
    PH_LOST_AT_SOURCE,    /* the point defines a value that is not known: a parameter, a field, a result */
    PH_LOST_WITH_ARRAY,   /* other code can change it once the point has run */
    PH_LOST_WITH_BUILDER, /* the same */
    PH_LOST_IN_LOOP,      /* the point is a value that keeps changing */
    PH_LOST_TO_SIZE,      /* there are too many values */
    PH_LOST_TO_BUDGET,
    PH_LOST_WITH_OBJECT, /* as for an array */
} ph_loss_kind;

/* Where knowledge of a value was lost. */
typedef struct ph_loss {
    ph_loss_kind kind;
    ph_value parameter; /* one whose argument could supply it, or 0 */
    ph_point at;
    const char *remark;  /* such as "that is not final"; may be NULL */
    bool is_past_budget; /* a question about another method ran out of steps */
} ph_loss;

/* A source line that a value came through, and those before it. Any member may be NULL or 0. */
typedef struct ph_lineage {
    const ph_method *method;
    uint32_t line;
    const struct ph_lineage *earlier[2];
} ph_lineage;

/* Modified UTF-8 never has it. */
#define PH_END_OF_INFIX '\xFF'

/* A value is one of the items or, if the set is open, some other. An empty, closed set is never computed. */
typedef struct ph_possible {
    const ph_known *items;
    uint32_t count;
    ph_kind kind;
    bool is_open;
    bool are_literals; /* the strings among the items are the interned ones, so == tells them apart */

    /* What holds of the others. */
    bool may_be_null;
    int64_t low, high;        /* of an int or a long, which then has no items */
    const ph_type *type;      /* as declared, or NULL. The JVM does not enforce an interface */
    ph_string prefix, suffix; /* of a string */
    ph_string infixes;        /* what lies between those, in order; each ends in the byte PH_END_OF_INFIX */
    ph_loss loss;             /* also why an item of an array is not known */

    const ph_lineage *lineage; /* only under values.explain */

    /* The item null is only a field's default, in an object that a data race or a finalizer shows half made.
     */
    bool null_is_half_made;
} ph_possible;

static inline bool ph_is_impossible(const ph_possible *possible)
{
    return !possible->count && !possible->is_open;
}

/* The only value there is; PH_NOT_KNOWN if there may be several. */
static inline ph_known ph_sole_value(const ph_possible *possible)
{
    ph_known none = {PH_NOT_KNOWN, {0}};
    return possible->count == 1 && !possible->is_open ? possible->items[0] : none;
}

/* Appends `"A" | "B"`, `0..9`, `"java.util." + ?` or `not null`; nothing if nothing is known. */
void ph_put_possible(ph_text *text, const ph_possible *possible);

/* Appends the pattern of an open set of strings, as above, if any part of them is known. */
void ph_put_pattern(ph_text *text, const ph_possible *possible);

/* What holds of the values that any of these sets leaves open. It lists no items. */
ph_possible ph_others_of_all(const ph_possible *const *sets, uint32_t count);

/* A loss in words, owned by the arena. */
typedef struct ph_loss_words {
    const char *cause;  /* its kind: "static field", "result of getClass()" */
    const char *detail; /* which one: "a.B.name"; may be NULL */
} ph_loss_words;

ph_loss_words ph_describe_loss(ph_loss loss, ph_arena *arena);

/* Steps through the tuples that take one value from each of some sets. An open set gives PH_NOT_KNOWN too.
 *
 *     for (ph_product p = ph_product_of(sets, count, arena); ph_next_tuple(&p);)
 *         use(p.tuple);
 */
typedef struct ph_product {
    ph_tuple tuple; /* changes with each step */
    uint64_t size;  /* how many there are, or at least 2^32 */
    const ph_possible *const *sets;
    uint64_t next;
} ph_product;

ph_product ph_product_of(const ph_possible *const *sets, uint32_t count, ph_arena *arena);
bool ph_next_tuple(ph_product *product);

/* ---- Questions ---- */

/* The decisions that led somewhere, latest first. Each holds on every path that the scenario stands for. */
typedef struct ph_decision {
    ph_point at;  /* a branch, a call that entered the method, or a value that took one of several */
    ph_edge edge; /* of a branch; otherwise PH_NO_EDGE */
    ph_known chosen;
    uint32_t depth;
    const struct ph_decision *earlier;
    const char *note; /* from ph_note_on_path; it is then no decision, and only `at` counts */
} ph_decision;

/* Appends `x > 3 (line 7)`. */
void ph_put_decision(ph_text *text, const ph_decision *decision);

/* One way to reach an instruction: the values asked for may be any tuple of these sets. */
typedef struct ph_scenario {
    const ph_possible *const *items;
    uint32_t count;
    const ph_decision *decisions; /* only under values.explain */
    const char
        *merged_by; /* a budget for which it stands for paths that the policy would keep apart, or NULL */
} ph_scenario;

/* What are these values just before the instruction `at`? They must be defined there. */
typedef struct ph_question {
    ph_value at;
    const ph_value *values;
    uint32_t count;
    PH_VECTOR(ph_scenario) scenarios; /* the answer; none if the instruction never runs */
} ph_question;

/* ---- All values at once ---- */

typedef struct ph_values ph_values;

/* What a value can be where it is defined. */
const ph_possible *ph_possible_of(const ph_values *values, ph_value v);

/* Whether control may take the edge. */
bool ph_may_take(const ph_values *values, ph_edge e);

/* ---- Keeping paths apart ---- */

/* A value of which two paths know different things. The sets are equal if only a test that it passed differs.
 * For an array or a builder, they are the first contents that differ. */
typedef struct ph_difference {
    ph_value value;
    const ph_possible *first, *second;
    bool is_demanded;     /* an answer is computed from it; otherwise it only decides branches */
    bool is_loop_carried; /* the paths meet at the header of a loop that changes it */
} ph_difference;

/* Two paths that enter a block. They differ in a client's state or in some values. Values that no longer
 * matter do not show. */
typedef struct ph_meeting {
    const ph_ir *ir;
    ph_block block;
    const ph_difference *items;
    uint32_t count;
    bool is_over_budget; /* the earlier answers left more paths than the budget allows. If these do too, all
                          * merge
                          */
    bool states_differ;  /* and the client's merge rule would keep them apart */
} ph_meeting;

/* Any policy is sound: it only trades time for precision. It must be thread-safe, and depend on nothing but
 * the meeting. */
typedef struct ph_path_policy {
    const char *name;
    bool (*keeps_apart)(const ph_meeting *meeting);
} ph_path_policy;

/* Defines the policy of a plug-in, for `--policy FILE.c`. */
#define PH_PATH_POLICY(function)                                                                             \
    PH_EXPORTED_OBJECT const ph_path_policy ph_plugin_policy = {#function, function}

/* The names of the built-in policies, from the one that keeps the fewest paths apart, and then NULL. */
extern const char *const ph_path_policy_names[];

/* The built-in policy with this name, or NULL. */
const ph_path_policy *ph_path_policy_named(const char *name);

/* Whether two sets list different items, or only one of them is open. */
bool ph_items_differ(const ph_possible *a, const ph_possible *b);

PH_END_API
#endif
