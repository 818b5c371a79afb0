/* Reading the JDK's collections from their fields. Running their iterators would not do, since the order of
 * some depends on the run. Every part that is read must be frozen. */
#include "simulation.h"

typedef struct reader {
    simulation *s;
    ph_arena *arena;
    ph_hosted_contents *contents;
} reader;

ph_datum ph_field_named(const ph_object *object, const char *name)
{
    for (uint32_t i = 0; i < object->class_->slot_count; i++)
        if (strcmp(object->class_->fields[i]->name, name) == 0)
            return object->slots[i];
    return (ph_datum){PH_UNKNOWN_BITS};
}

static ph_object *frozen(reader *r, ph_datum reference)
{
    return ph_known_referent(reference) && ph_is_frozen(r->s, reference.object) ? reference.object : NULL;
}

static const ph_object *frozen_array(reader *r, const ph_object *holder, const char *name)
{
    const ph_object *array = frozen(r, ph_field_named(holder, name));
    return array && array->class_->storage == PH_TYPE_CLASS ? array : NULL;
}

static bool add(reader *r, ph_datum item, ph_datum value)
{
    ph_push(r->arena, &r->contents->items, item);
    ph_push(r->arena, &r->contents->values, value);
    return true;
}

/* The JDK marks a missing second item with an object of its own. */
static bool read_one_or_two(reader *r, const ph_object *object, const char *const *names)
{
    ph_datum second = ph_field_named(object, names[1]);
    if (second.bits == PH_UNKNOWN_BITS)
        return false;
    uint32_t owner = second.object ? second.object->owner : 0;
    bool is_missing = !second.object || (owner && second.object->class_->type == r->s->m->common->object &&
                                         ph_type_is(r->s->started.items[owner - 1]->definition->type,
                                                    "java/util/ImmutableCollections"));
    return add(r, ph_field_named(object, names[0]), second) && (is_missing || add(r, second, second));
}

static bool read_list(reader *r, const ph_object *object, const char *const *names)
{
    const ph_object *array = frozen_array(r, object, names[0]);
    uint64_t count = !array ? 0 : names[1] ? ph_field_named(object, names[1]).bits : array->length;
    if (!array || count > array->length)
        return false;
    for (uint32_t i = 0; i < count; i++)
        add(r, array->slots[i], array->slots[i]);
    return true;
}

static bool read_probed(reader *r, const ph_object *object, const char *const *names)
{
    const ph_object *table = frozen_array(r, object, names[0]);
    uint32_t width = r->contents->is_map ? 2 : 1;
    for (uint32_t i = 0; table && i + width <= table->length; i += width)
        if (table->slots[i].object)
            add(r, table->slots[i], table->slots[i + width - 1]);
    return table;
}

/* The names are those of a node's value, and of its links. */
static bool read_nodes(reader *r, ph_datum first, const char *const *names)
{
    PH_VECTOR(ph_datum) pending = {0};
    ph_push(r->arena, &pending, first);
    while (pending.count) {
        ph_datum next = ph_pop(&pending);
        const ph_object *node = frozen(r, next);
        if (!next.object)
            continue;
        if (!node || strstr(node->class_->type->name, "TreeBin"))
            return false;
        add(r, ph_field_named(node, "key"), ph_field_named(node, names[0]));
        for (const char *const *link = names + 1; *link; link++)
            ph_push(r->arena, &pending, ph_field_named(node, *link));
    }
    return true;
}

static bool read_chained(reader *r, const ph_object *object, const char *const *names)
{
    const ph_object *table = frozen_array(r, object, "table");
    for (uint32_t i = 0; table && i < table->length; i++)
        if (!read_nodes(r, table->slots[i], names))
            return false;
    return table || !ph_field_named(object, "table").object;
}

static bool read_enum_map(reader *r, const ph_object *object, const char *const *names)
{
    const ph_object *keys = frozen_array(r, object, names[0]);
    const ph_object *values = frozen_array(r, object, names[1]);
    if (!keys || !values || keys->length != values->length)
        return false;
    for (uint32_t i = 0; i < keys->length; i++) {
        ph_datum value = values->slots[i];
        bool is_null =
            ph_known_referent(value) && ph_type_is(value.object->class_->type, "java/util/EnumMap$1");
        if (value.object)
            add(r, keys->slots[i], is_null ? (ph_datum){0} : value);
    }
    return true;
}

static bool read_storage(reader *r, const ph_object *object, const ph_collection_layout *layout)
{
    const char *const *names = layout->fields;
    switch (layout->storage) {
    case PH_STORES_NOTHING: return true;
    case PH_STORES_ONE: return add(r, ph_field_named(object, names[0]), ph_field_named(object, names[1]));
    case PH_STORES_ONE_OR_TWO: return read_one_or_two(r, object, names);
    case PH_STORES_LIST: return read_list(r, object, names);
    case PH_STORES_PROBED: return read_probed(r, object, names);
    case PH_STORES_CHAINED: return read_chained(r, object, names);
    case PH_STORES_TREE: return read_nodes(r, ph_field_named(object, "root"), names);
    case PH_STORES_BY_ORDINAL: return read_enum_map(r, object, names);
    default: return false;
    }
}

static const ph_collection_layout *layout_of(const ph_object *object)
{
    return object && object->class_->definition ? ph_collection_layout_of(object->class_->type) : NULL;
}

bool ph_read_collection(simulation *s, ph_object *object, ph_arena *arena, ph_hosted_contents *contents)
{
    enum { MOST_WRAPPERS = 16 };
    reader r = {s, arena, contents};
    const ph_collection_layout *outer = layout_of(frozen(&r, (ph_datum){.object = object}));
    const ph_collection_layout *layout = outer;
    for (int i = 0; layout && layout->storage == PH_STORES_WRAPPED && i < MOST_WRAPPERS; i++) {
        object = frozen(&r, ph_field_named(object, layout->fields[0]));
        layout = layout_of(object);
    }
    if (!layout)
        return false;
    *contents =
        (ph_hosted_contents){.is_map = layout->shape == PH_MAP, .is_ordered = outer->shape == PH_LIST};
    contents->goes_by_equals =
        layout->storage != PH_STORES_TREE || !ph_field_named(object, "comparator").object;
    bool is_read = read_storage(&r, object, layout);
    contents->is_map = outer->shape == PH_MAP;
    return is_read;
}
