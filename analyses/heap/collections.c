/* Reading the JDK's collections from their fields. Running their iterators would not do, since the order of
 * some depends on the run. Every part that is read must be frozen. */
#include "simulation.h"

typedef struct reader {
    simulation *s;
    hosted_contents *contents;
} reader;

ph_datum ph_field_named(const ph_object *object, const char *name)
{
    for (uint32_t i = 0; i < object->class_->slot_count; i++)
        if (strcmp(object->class_->fields[i]->name, name) == 0)
            return object->slots[i];
    return (ph_datum){VM_UNKNOWN};
}

static ph_object *frozen(reader *r, ph_datum reference)
{
    return reference.object && reference.bits != VM_UNKNOWN && ph_is_frozen(r->s, reference.object)
               ? reference.object
               : NULL;
}

static const ph_object *frozen_array(reader *r, const ph_object *holder, const char *name)
{
    const ph_object *array = frozen(r, ph_field_named(holder, name));
    return array && array->class_->storage == PH_TYPE_CLASS ? array : NULL;
}

static bool add(reader *r, ph_datum item, ph_datum value)
{
    ph_push(&r->s->index.scratch, &r->contents->items, item);
    ph_push(&r->s->index.scratch, &r->contents->values, value);
    return true;
}

/* Each of these gets the names of the fields that it needs. */
typedef bool layout_reader(reader *r, const ph_object *object, const char *const *names);

static bool read_nothing(reader *r, const ph_object *object, const char *const *names)
{
    return true;
}

static bool read_one(reader *r, const ph_object *object, const char *const *names)
{
    return add(r, ph_field_named(object, names[0]), ph_field_named(object, names[1]));
}

/* The JDK marks a missing second item with an object of its own. */
static bool read_one_or_two(reader *r, const ph_object *object, const char *const *names)
{
    ph_datum second = ph_field_named(object, names[1]);
    if (second.bits == VM_UNKNOWN)
        return false;
    uint32_t owner = second.object ? second.object->owner : 0;
    bool is_missing = !second.object || (owner && second.object->class_->type == r->s->m->common->object &&
                                         ph_type_is(r->s->started.items[owner - 1]->definition->type,
                                                    "java/util/ImmutableCollections"));
    return read_one(r, object, names) && (is_missing || add(r, second, second));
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
    ph_push(&r->s->index.scratch, &pending, first);
    while (pending.count) {
        ph_datum next = ph_pop(&pending);
        const ph_object *node = frozen(r, next);
        if (!next.object)
            continue;
        if (!node || strstr(node->class_->type->name, "TreeBin"))
            return false;
        add(r, ph_field_named(node, "key"), ph_field_named(node, names[0]));
        for (const char *const *link = names + 1; *link; link++)
            ph_push(&r->s->index.scratch, &pending, ph_field_named(node, *link));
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

static bool read_tree(reader *r, const ph_object *object, const char *const *names)
{
    return read_nodes(r, ph_field_named(object, "root"), names);
}

static bool read_enum_map(reader *r, const ph_object *object, const char *const *names)
{
    const ph_object *keys = frozen_array(r, object, names[0]);
    const ph_object *values = frozen_array(r, object, names[1]);
    if (!keys || !values || keys->length != values->length)
        return false;
    for (uint32_t i = 0; i < keys->length; i++) {
        ph_datum value = values->slots[i];
        bool is_null = value.object && value.bits != VM_UNKNOWN &&
                       ph_type_is(value.object->class_->type, "java/util/EnumMap$1");
        if (value.object)
            add(r, keys->slots[i], is_null ? (ph_datum){0} : value);
    }
    return true;
}

typedef enum shape { LIST, SET, MAP } shape;

/* Without a reader, the contents are those of the collection in the named field. */
static const struct layout {
    const char *name; /* after java/util/ */
    shape shape;
    layout_reader *read;
    const char *fields[4];
} layouts[] = {
    {"ArrayList", LIST, read_list, {"elementData", "size"}},
    {"Arrays$ArrayList", LIST, read_list, {"a"}},
    {"Collections$EmptyList", LIST, read_nothing},
    {"Collections$EmptyMap", MAP, read_nothing},
    {"Collections$EmptySet", SET, read_nothing},
    {"Collections$SingletonList", LIST, read_one, {"element", "element"}},
    {"Collections$SingletonMap", MAP, read_one, {"k", "v"}},
    {"Collections$SingletonSet", SET, read_one, {"element", "element"}},
    {"Collections$UnmodifiableCollection", SET, NULL, {"c"}},
    {"Collections$UnmodifiableList", LIST, NULL, {"c"}},
    {"Collections$UnmodifiableMap", MAP, NULL, {"m"}},
    {"Collections$UnmodifiableRandomAccessList", LIST, NULL, {"c"}},
    {"Collections$UnmodifiableSet", SET, NULL, {"c"}},
    {"EnumMap", MAP, read_enum_map, {"keyUniverse", "vals"}},
    {"HashMap", MAP, read_chained, {"value", "next"}},
    {"HashSet", SET, NULL, {"map"}},
    {"ImmutableCollections$List12", LIST, read_one_or_two, {"e0", "e1"}},
    {"ImmutableCollections$ListN", LIST, read_list, {"elements"}},
    {"ImmutableCollections$Map1", MAP, read_one, {"k0", "v0"}},
    {"ImmutableCollections$MapN", MAP, read_probed, {"table"}},
    {"ImmutableCollections$Set12", SET, read_one_or_two, {"e0", "e1"}},
    {"ImmutableCollections$SetN", SET, read_probed, {"elements"}},
    {"LinkedHashMap", MAP, read_chained, {"value", "next"}},
    {"LinkedHashSet", SET, NULL, {"map"}},
    {"TreeMap", MAP, read_tree, {"value", "right", "left"}},
    {"TreeSet", SET, NULL, {"m"}},
    {"concurrent/ConcurrentHashMap", MAP, read_chained, {"val", "next"}},
};

static const struct layout *layout_of(const ph_object *object)
{
    const char *package = "java/util/";
    if (!object || !object->class_->definition ||
        strncmp(object->class_->type->name, package, strlen(package)) != 0)
        return NULL;
    for (size_t i = 0; i < PH_COUNT(layouts); i++)
        if (strcmp(object->class_->type->name + strlen(package), layouts[i].name) == 0)
            return &layouts[i];
    return NULL;
}

bool ph_read_collection(simulation *s, ph_object *object, hosted_contents *contents)
{
    enum { MOST_WRAPPERS = 16 };
    reader r = {s, contents};
    const struct layout *outer = layout_of(frozen(&r, (ph_datum){.object = object}));
    const struct layout *layout = outer;
    for (int i = 0; layout && !layout->read && i < MOST_WRAPPERS; i++) {
        object = frozen(&r, ph_field_named(object, layout->fields[0]));
        layout = layout_of(object);
    }
    if (!layout || !layout->read)
        return false;
    *contents = (hosted_contents){.is_map = layout->shape == MAP, .is_ordered = outer->shape == LIST};
    contents->goes_by_equals = layout->read != read_tree || !ph_field_named(object, "comparator").object;
    bool is_read = layout->read(&r, object, layout->fields);
    contents->is_map = outer->shape == MAP;
    return is_read;
}
