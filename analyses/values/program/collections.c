/* Reading the lists, sets and maps that never change: those that the heap has proved so, and those of List.of
 * and Set.of. */
#include "program.h"

#define IS_ONE_OF(name, ...) ph_is_listed(name, PH_ONE_OF(__VA_ARGS__))

static const ph_possible *view_of(ph_query *q, const ph_type *type, const ph_possible *elements)
{
    return ph_just(q, ph_new_instance(q, (ph_instance){{type},
                                                       -1,
                                                       .cells = ph_copy(q->arena, &elements, sizeof elements),
                                                       .is_view = true}));
}

static bool is_plain(const ph_possible *set)
{
    ph_each(item, set) {
        if (ph_instance_of(*item) && (ph_instance_of(*item)->cells || ph_instance_of(*item)->captured.count))
            return false;
    }
    return true;
}

/* The arguments are the elements, or one array of them. */
static const ph_possible *made_of(ph_query *q, const ph_method_ref *callee, ph_sets elements)
{
    if (elements.count == 1 && callee->signature->parameters[0]->sort == PH_TYPE_ARRAY) {
        const ph_instance *array = ph_instance_of(ph_sole_value(elements.items[0]));
        if (!array || !array->cells)
            return NULL;
        elements = (ph_sets){array->cells, ph_cell_count(array)};
    }
    ph_union all = ph_begin_union(q, PH_KIND_REFERENCE);
    ph_each(element, &elements) {
        if (!is_plain(*element))
            return NULL;
        ph_unite(&all, *element);
    }
    return view_of(q, callee->signature->result, ph_end_union(&all));
}

static const ph_possible *any_of(ph_query *q, const ph_known *items, ph_interval range)
{
    ph_union all = ph_begin_union(q, PH_KIND_REFERENCE);
    for (int64_t i = range.low; i <= range.high && !all.all.is_open; i++)
        ph_unite(&all, ph_possible_of_shadow(q, items[i], q->common->object));
    return ph_end_union(&all);
}

/* A key whose `equals` is known: a string, a class, an enum constant or a boxed number. */
static bool is_comparable(ph_query *q, ph_known key)
{
    return key.kind == PH_KNOWN_STRING || key.kind == PH_KNOWN_CLASS ||
           (key.kind == PH_KNOWN_OBJECT && (ph_enum_constant_of(q->whole->heap, key) ||
                                            ph_fold_unboxing(q->whole->heap, key).kind == PH_KNOWN_INT));
}

static bool are_equal_keys(ph_query *q, ph_known a, ph_known b)
{
    if (a.kind != PH_KNOWN_OBJECT || b.kind != PH_KNOWN_OBJECT || ph_enum_constant_of(q->whole->heap, a))
        return ph_known_equals(a, b);
    return a.as.object->type == b.as.object->type &&
           ph_known_equals(ph_fold_unboxing(q->whole->heap, a), ph_fold_unboxing(q->whole->heap, b));
}

static bool has_key(ph_query *q, const ph_possible *keys, ph_known listed)
{
    ph_each(key, keys)
        if (are_equal_keys(q, ph_shadow_behind(*key), listed))
            return true;
    return false;
}

static const ph_possible *value_under(ph_query *q, const ph_contents *contents, const ph_possible *keys,
                                      const ph_possible *otherwise)
{
    bool is_exact = contents->goes_by_equals && !keys->is_open;
    ph_each(key, keys)
        is_exact = is_exact && is_comparable(q, ph_shadow_behind(*key));
    for (uint32_t i = 0; i < contents->count; i++)
        is_exact = is_exact && is_comparable(q, contents->items[i]);
    ph_union values = ph_begin_union(q, PH_KIND_REFERENCE);
    uint32_t found = 0;
    for (uint32_t i = 0; i < contents->count; i++)
        if (!is_exact || has_key(q, keys, contents->items[i])) {
            ph_unite(&values, any_of(q, contents->values, (ph_interval){i, i}));
            found++;
        }
    if (!is_exact || found < keys->count)
        ph_unite(&values, otherwise);
    return ph_end_union(&values);
}

/* An entry is a view that has captured its key and its value. */
static const ph_possible *any_entry(ph_query *q, const ph_contents *contents)
{
    const ph_type *type =
        ph_type_named(ph_program_universe(q->finder.program), ph_string_of("java/util/Map$Entry"));
    ph_union all = ph_begin_union(q, PH_KIND_REFERENCE);
    for (uint32_t i = 0; i < contents->count && !all.all.is_open; i++) {
        const ph_possible *pair[] = {any_of(q, contents->items, (ph_interval){i, i}),
                                     any_of(q, contents->values, (ph_interval){i, i})};
        ph_instance entry = {{type},
                             -1,
                             .is_view = true,
                             .captured = {ph_copy(q->arena, pair, sizeof pair), PH_COUNT(pair)},
                             .depth = 1};
        ph_unite_item(&all, ph_new_instance(q, entry), true);
    }
    return ph_end_union(&all);
}

static const ph_possible *read_shadow(ph_query *q, const ph_method_ref *callee, const ph_instance *collection,
                                      ph_sets arguments)
{
    const char *name = callee->name;
    ph_contents contents;
    if (!IS_ONE_OF(name, "get", "getOrDefault", "size", "iterator", "keySet", "values", "entrySet") ||
        collection->is_racy ||
        !ph_fold_contents(q->whole->heap, (ph_known){PH_KNOWN_OBJECT, {.object = collection->shadow}},
                          &contents))
        return NULL;
    ph_charge(q, contents.count);
    ph_interval all = {0, (int64_t)contents.count - 1};
    if (arguments.count == 1 && strcmp(name, "size") == 0)
        return ph_just(q, ph_known_int((int32_t)contents.count));
    if (arguments.count == 1 &&
        (contents.values ? IS_ONE_OF(name, "keySet", "values") : strcmp(name, "iterator") == 0))
        return view_of(q, callee->signature->result,
                       any_of(q, name[0] == 'v' ? contents.values : contents.items, all));
    if (arguments.count == 1 && contents.values && strcmp(name, "entrySet") == 0)
        return view_of(q, callee->signature->result, any_entry(q, &contents));
    if (name[0] != 'g' || arguments.count < 2)
        return NULL;
    if (contents.values && (arguments.count == 2 || is_plain(arguments.items[2])))
        return value_under(q, &contents, arguments.items[1],
                           arguments.count > 2 ? arguments.items[2] : ph_just(q, (ph_known){PH_KNOWN_NULL}));
    if (!contents.is_ordered || arguments.items[1]->kind != PH_KIND_INT)
        return NULL;
    ph_interval index = ph_bounds_of(arguments.items[1]);
    return any_of(q, contents.items, (ph_interval){PH_MAX(index.low, 0), PH_MIN(index.high, all.high)});
}

const ph_possible *ph_result_of_collection(ph_query *q, const ph_method_ref *callee, bool is_static,
                                           ph_sets arguments)
{
    /* The JDK's own code tells the elements of a shorter list apart. */
    if (is_static)
        return (ph_method_ref_is(callee, "java/util/List", "of", NULL) && arguments.count != 2) ||
                       ph_method_ref_is(callee, "java/util/Set", "of", NULL)
                   ? made_of(q, callee, arguments)
                   : NULL;
    const ph_instance *collection = ph_instance_of(arguments.items[0]->items[0]);
    if (collection->shadow && collection->head.type->sort == PH_TYPE_CLASS &&
        IS_ONE_OF(collection->head.type->name, "java/util/*"))
        return read_shadow(q, callee, collection, arguments);
    if (!collection->is_view)
        return NULL;
    if (collection->captured.count)
        return IS_ONE_OF(callee->name, "getKey", "getValue")
                   ? collection->captured.items[strcmp(callee->name, "getKey") != 0]
                   : NULL;
    if (strcmp(callee->name, "iterator") == 0)
        return view_of(q, callee->signature->result, collection->cells[0]);
    return IS_ONE_OF(callee->name, "next", "get") ? collection->cells[0] : NULL;
}
