/* The JDK's lists, sets and maps, while they are local objects.
 *
 * The first cell has the number of entries that were added, and the others have the entries in that order.
 * The last entry stands for all later ones too. A map is a log of what was put, which `get` reads backwards:
 *
 *     map.put("a", x); map.put("b", y); map.put("a", z);      3, ("a", x), ("b", y), ("a", z)
 *
 * Merging two paths unites their cells one by one. An iterator or a view has one cell, which holds its
 * collection, so it sees later changes, and its escape is that of the collection. Any call that is not listed
 * here is an escape.
 */
#include "program.h"

#define IS_ONE_OF(name, ...) ph_is_listed(name, PH_ONE_OF(__VA_ARGS__))

enum { MOST_ENTRIES = 12 };

typedef enum shape { NO_COLLECTION, LIST, SET, MAP, VIEW } shape;
typedef enum operation {
    NO_OPERATION,
    ADD,
    PUT,
    REPLACE,
    CLEAR,
    GET,
    LOOK_UP,
    SIZE,
    IS_EMPTY,
    TEST,
    KEYS,
    VALUES,
    ITERATE,
    NEXT
} operation;

static shape shape_of_type(const ph_type *type)
{
    return type->sort != PH_TYPE_CLASS || strncmp(type->name, "java/util/", strlen("java/util/")) != 0
               ? NO_COLLECTION
           : IS_ONE_OF(type->name, "java/util/ArrayList", "java/util/LinkedList")                       ? LIST
           : IS_ONE_OF(type->name, "java/util/HashSet", "java/util/LinkedHashSet", "java/util/TreeSet") ? SET
           : IS_ONE_OF(type->name, "java/util/HashMap", "java/util/LinkedHashMap", "java/util/TreeMap",
                       "java/util/concurrent/ConcurrentHashMap")
               ? MAP
               : NO_COLLECTION;
}

static shape shape_of(const ph_instance *object)
{
    return object->head.is_exact ? shape_of_type(object->head.type) : VIEW;
}

static operation operation_of(const ph_method_ref *callee, shape of)
{
#define OBJECT "Ljava/lang/Object;"
    static const struct {
        const char *name, *descriptor;
        unsigned shapes;
        operation operation;
    } table[] = {
        {"add", "(" OBJECT ")Z", 1 << LIST | 1 << SET, ADD},
        {"put", "(" OBJECT OBJECT ")" OBJECT, 1 << MAP, PUT},
        {"set", "(I" OBJECT ")" OBJECT, 1 << LIST, REPLACE},
        {"clear", "()V", 1 << LIST | 1 << SET | 1 << MAP, CLEAR},
        {"get", "(I)" OBJECT, 1 << LIST, GET},
        {"get", "(" OBJECT ")" OBJECT, 1 << MAP, LOOK_UP},
        {"getOrDefault", "(" OBJECT OBJECT ")" OBJECT, 1 << MAP, LOOK_UP},
        {"size", "()I", 1 << LIST, SIZE},
        {"size", "()I", 1 << SET | 1 << MAP, TEST},
        {"isEmpty", "()Z", 1 << LIST | 1 << SET | 1 << MAP, IS_EMPTY},
        {"contains", "(" OBJECT ")Z", 1 << LIST | 1 << SET, TEST},
        {"containsKey", "(" OBJECT ")Z", 1 << MAP, TEST},
        {"keySet", "()Ljava/util/Set;", 1 << MAP, KEYS},
        {"values", "()Ljava/util/Collection;", 1 << MAP, VALUES},
        {"iterator", "()Ljava/util/Iterator;", 1 << LIST | 1 << SET | 1 << VIEW, ITERATE},
        {"hasNext", "()Z", 1 << VIEW, TEST},
        {"next", "()" OBJECT, 1 << VIEW, NEXT},
    };
#undef OBJECT
    for (size_t i = 0; i < PH_COUNT(table); i++)
        if (table[i].shapes >> of & 1 && strcmp(table[i].name, callee->name) == 0 &&
            strcmp(table[i].descriptor, callee->signature->descriptor) == 0)
            return table[i].operation;
    return NO_OPERATION;
}

/* ---- For the slice ---- */

bool ph_is_local_collection_type(const ph_type *type)
{
    return shape_of_type(type);
}

bool ph_changes_collection(const ph_method_ref *callee)
{
    return IS_ONE_OF(callee->name, "add", "put", "set", "clear") &&
           IS_ONE_OF(callee->owner->name, "java/util/*");
}

bool ph_makes_view(const ph_method_ref *callee)
{
    return !callee->signature->parameter_count && IS_ONE_OF(callee->name, "iterator", "keySet", "values");
}

/* ---- Cells ---- */

/* A list or a set has one cell for each entry, and a map a key and a value. */
static uint32_t cell_of(const ph_instance *object, int64_t entry, bool is_value)
{
    uint32_t width = shape_of(object) == MAP ? 2 : 1;
    return 1 + width * (uint32_t)PH_MIN(entry, MOST_ENTRIES - 1) + (is_value ? width - 1 : 0);
}

static const ph_possible **empty_cells(ph_query *q, uint32_t count)
{
    const ph_possible **cells = ph_new_uninitialized(q->arena, const ph_possible *, count);
    for (uint32_t i = 0; i < count; i++)
        cells[i] = i ? ph_nothing(PH_KIND_REFERENCE) : ph_default_of(q, PH_KIND_INT);
    return cells;
}

/* Other constructors take elements, a comparator, or an order that `get` changes. */
const ph_possible *ph_new_local_collection(ph_walk *w, ph_value object, const ph_method_ref *constructor)
{
    shape own = shape_of_type(constructor->owner);
    if (!own || !IS_ONE_OF(constructor->signature->descriptor, "()V", "(I)V", "(IF)V"))
        return NULL;
    ph_instance made = {{constructor->owner, true}, 1 + MOST_ENTRIES * (own == MAP ? 2 : 1), object};
    return ph_just(w->q, ph_allocate_local(w, made, empty_cells(w->q, (uint32_t)made.length)));
}

/* Widening may have taken the count below 0. */
static ph_interval counts_in(const ph_possible *const *cells)
{
    ph_interval bounds = ph_bounds_of(cells[0]);
    return (ph_interval){PH_MAX(bounds.low, 0), bounds.high};
}

static const ph_possible *entries_between(ph_query *q, const ph_instance *object,
                                          const ph_possible *const *cells, ph_interval range, bool are_values)
{
    ph_union all = ph_begin_union(q, PH_KIND_REFERENCE);
    for (int64_t i = PH_MIN(PH_MAX(range.low, 0), MOST_ENTRIES - 1);
         i <= PH_MIN(range.high, MOST_ENTRIES - 1); i++)
        ph_unite(&all, cells[cell_of(object, i, are_values)]);
    return ph_end_union(&all);
}

/* ---- Keys ---- */

/* Then `equals`, `hashCode` and `compareTo` are known, and run no other code. */
static bool are_plain_keys(ph_query *q, const ph_possible *keys)
{
    ph_each(key, keys)
        if (key->kind != PH_KNOWN_STRING && key->kind != PH_KNOWN_CLASS && key->kind != PH_KNOWN_NULL)
            return false;
    return !keys->is_open || keys->type == q->common->string || keys->type == q->common->class_;
}

static bool may_be_equal(const ph_possible *a, const ph_possible *b)
{
    ph_each(key, a)
        if (ph_lists(b, *key))
            return true;
    return (a->is_open && !ph_is_impossible(b)) || (b->is_open && !ph_is_impossible(a));
}

static const ph_possible *value_under(ph_query *q, const ph_instance *map, const ph_possible *const *cells,
                                      const ph_possible *keys, const ph_possible *otherwise)
{
    ph_interval counts = counts_in(cells);
    ph_union values = ph_begin_union(q, PH_KIND_REFERENCE);
    for (uint32_t k = 0; k < keys->count + keys->is_open; k++) {
        const ph_possible *key = ph_alternative(q, keys, k);
        /* Two loaders can each have a class of a name that the class path lacks. */
        bool is_unique = !key->is_open && (key->items->kind != PH_KNOWN_CLASS ||
                                           ph_is_on_class_path(q->finder.program, key->items->as.type));
        bool is_found = false;
        for (int64_t i = PH_MIN(counts.high, MOST_ENTRIES); !is_found && i-- > 0;) {
            const ph_possible *listed = cells[cell_of(map, i, false)];
            ph_charge(q, 1);
            if (!may_be_equal(key, listed))
                continue;
            ph_unite(&values, cells[cell_of(map, i, true)]);
            is_found = is_unique && i < counts.low && ph_sole_value(listed).kind;
        }
        if (!is_found)
            ph_unite(&values, otherwise);
    }
    return ph_end_union(&values);
}

/* ---- Calls ---- */

bool ph_is_collection_call(ph_walk *w, ph_value call, const ph_instance *object)
{
    const ph_slice_mark *mark = &w->slice.marks[call];
    shape own = shape_of(object);
    switch (own ? operation_of(ph_callee(w->ir, call), own) : NO_OPERATION) {
    case NO_OPERATION: return false;
    case ADD:
    case PUT: return mark->is_applied && (own == LIST || are_plain_keys(w->q, ph_current_arg(w, call, 1)));
    case REPLACE: return mark->is_applied;
    /* The iterator of a concurrent map may still give an entry that was cleared. Any other then throws. */
    case CLEAR: return mark->is_applied && !IS_ONE_OF(object->head.type->name, "java/util/concurrent/*");
    case LOOK_UP: return !mark->is_applied || are_plain_keys(w->q, ph_current_arg(w, call, 1));
    case KEYS:
    case VALUES:
    case ITERATE: return mark->is_applied && mark->holding == PH_HOLDS_NESTED_OBJECTS;
    default: return true;
    }
}

static void add_entry(ph_walk *w, ph_value call, const ph_instance *object, const ph_possible **cells)
{
    ph_query *q = w->q;
    ph_interval counts = counts_in(cells);
    for (uint32_t part = 0; part + 1 < ph_arg_count(w->ir, call); part++) {
        const ph_possible *added = ph_stored_arg(w, call, 1 + part);
        for (int64_t i = PH_MIN(counts.low, MOST_ENTRIES - 1); i <= PH_MIN(counts.high, MOST_ENTRIES - 1);
             i++)
            cells[cell_of(object, i, part)] = ph_either(q, cells[cell_of(object, i, part)], added);
    }
    /* A count that has passed the cells only has to stay past them. */
    counts = (ph_interval){PH_MIN(counts.low + 1, MOST_ENTRIES),
                           counts.high >= MOST_ENTRIES ? INT32_MAX : counts.high + 1};
    cells[0] = ph_between(q, PH_KIND_INT, counts, ph_loss_here(q, PH_LOST_IN_LOOP));
}

static void replace_entry(ph_walk *w, ph_value call, const ph_instance *list, const ph_possible **cells)
{
    ph_interval index = ph_bounds_of(ph_current_arg(w, call, 1));
    const ph_possible *stored = ph_stored_arg(w, call, 2);
    bool is_certain = index.low == index.high && index.low < MOST_ENTRIES - 1;
    for (int64_t i = PH_MIN(PH_MAX(index.low, 0), MOST_ENTRIES - 1);
         i <= PH_MIN(index.high, MOST_ENTRIES - 1); i++)
        cells[cell_of(list, i, true)] =
            is_certain ? stored : ph_either(w->q, cells[cell_of(list, i, true)], stored);
}

/* A view's `serial` says whether it shows the values. */
static const ph_possible *new_view(ph_walk *w, ph_value call, const ph_possible *collections,
                                   bool shows_values)
{
    ph_instance view = {{ph_callee(w->ir, call)->signature->result}, 1, call, shows_values};
    return ph_just(w->q, ph_allocate_local(w, view, ph_copy(w->q->arena, &collections, sizeof collections)));
}

static const ph_possible *next_in(ph_walk *w, const ph_instance *view, const ph_possible *collections)
{
    ph_union all = ph_begin_union(w->q, PH_KIND_REFERENCE);
    ph_each(item, collections) {
        ph_loss loss;
        const ph_possible *const *cells = ph_cells_of(w, ph_instance_of(*item), &loss);
        ph_unite(&all, cells ? entries_between(w->q, ph_instance_of(*item), cells,
                                               (ph_interval){0, INT32_MAX}, view->serial)
                             : ph_anything(w->q, PH_KIND_REFERENCE, loss));
    }
    return ph_end_union(&all);
}

const ph_possible *ph_call_on_collection(ph_walk *w, ph_value call, ph_known receiver,
                                         const ph_possible *const **cells)
{
    ph_query *q = w->q;
    const ph_instance *object = ph_instance_of(receiver);
    const ph_possible *const *old = *cells;
    const ph_method_ref *callee = ph_callee(w->ir, call);
    operation own = operation_of(callee, shape_of(object));
    const ph_possible **changed =
        own <= CLEAR ? ph_copy(q->arena, old, ph_cell_count(object) * sizeof *old) : NULL;
    *cells = changed ? changed : old;
    ph_charge(q, ph_cell_count(object) / 4);
    switch (own) {
    case ADD:
    case PUT: add_entry(w, call, object, changed); break;
    case REPLACE: replace_entry(w, call, object, changed); break;
    case CLEAR: *cells = empty_cells(q, ph_cell_count(object)); return ph_nothing(PH_KIND_VOID);
    case GET: return entries_between(q, object, old, ph_bounds_of(ph_current_arg(w, call, 1)), true);
    case LOOK_UP:
        return value_under(q, object, old, ph_current_arg(w, call, 1),
                           ph_arg_count(w->ir, call) > 2 ? ph_stored_arg(w, call, 2)
                                                         : ph_default_of(q, PH_KIND_REFERENCE));
    case SIZE: return old[0];
    case IS_EMPTY:
        return ph_between(q, PH_KIND_INT, (ph_interval){!counts_in(old).high, !counts_in(old).low},
                          (ph_loss){0});
    case KEYS:
    case VALUES: return new_view(w, call, ph_just(q, receiver), own == VALUES);
    case ITERATE:
        return shape_of(object) == VIEW ? new_view(w, call, old[0], object->serial)
                                        : new_view(w, call, ph_just(q, receiver), false);
    case NEXT: return next_in(w, object, old[0]);
    default: break;
    }
    return ph_unknown_of(q, callee->signature->result);
}
