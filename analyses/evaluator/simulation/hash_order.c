/* Hash tables whose keys are classes or enum constants.
 *
 * Identity hashes differ from run to run, but in such a table they decide only where the entries lie. So the
 * table gets made-up hashes and is SHUFFLED, and nothing that could tell where an entry lies may be done with
 * it. A table with which that has been done is ORDERED, and gets no such hashes.
 */
#include "simulation.h"

static const ph_collection_layout *table_class_of(const ph_class *class_)
{
    const ph_collection_layout *layout = ph_collection_layout_of(class_->type);
    return layout && layout->table ? layout : NULL;
}

static void rely_on_order(simulation *s, ph_object *table)
{
    if (table->marks & SHUFFLED)
        ph_vm_stop(s->m, PH_UNMODELLED, "it depends on the order of a table with identity hashes");
    if (table->owner == s->running->number)
        table->marks |= ORDERED;
}

void ph_check_table_read(simulation *s, ph_object *object, const ph_field *field)
{
    const ph_collection_layout *table = field->type->dimensions ? table_class_of(field->owner) : NULL;
    if (!table || strcmp(field->name, table->table) != 0)
        return;
    const ph_method *reader = s->m->frame->routine->method;
    if (!reader || reader->owner != field->owner || !ph_is_listed(reader->name, table->by_key_only))
        rely_on_order(s, object);
}

/* The table whose own code is running, or NULL. HashMap has a static helper. */
static ph_object *asking_table(const simulation *s)
{
    const vm_frame *frame = s->m->frame;
    const ph_method *method = frame->routine->method;
    if (!method || !table_class_of(method->owner))
        return NULL;
    if (strcmp(method->name, "hash") == 0)
        frame = frame->caller;
    const ph_method *asker = frame->routine->method;
    bool is_lookup = asker && asker->owner == method->owner && !(asker->flags & PH_ACC_STATIC) &&
                     strcmp(asker->name, "hashCode") != 0;
    return is_lookup ? frame->values[1].object : NULL;
}

/* It is the same whichever initializer asks first. Other keys have none, so this gives 0. */
static uint32_t made_up_hash(simulation *s, const ph_object *key)
{
    const ph_type *type = ph_mirrored_type(key);
    uint64_t ordinal = 0;
    if (!type && ph_vm_is_subclass(s->m, key->class_, ph_vm_system_class(s->m, "java/lang/Enum"))) {
        type = key->class_->type;
        ordinal = ph_field_named(key, "ordinal").bits;
    }
    if (!type || ordinal == PH_UNKNOWN_BITS)
        return 0;
    ph_text name = {&s->m->scratch};
    ph_put_descriptor(&name, type);
    return (uint32_t)(ph_hash(name.chars, name.length) + 2 * ordinal) | 1;
}

bool ph_hash_for_table(simulation *s, const ph_object *key, ph_datum *hash)
{
    ph_object *table = key->class_ == s->m->strings.class_ ? NULL : asking_table(s);
    if (!table || ph_unboxed_type(s->m->universe, key->class_->type))
        return false;
    uint32_t made_up = made_up_hash(s, key);
    /* The `equals` of any key but these, a string or a box could see which entries it meets. */
    if (!made_up)
        rely_on_order(s, table);
    bool is_own = table->owner == s->running->number;
    if (!made_up || (is_own && table->marks & ORDERED))
        return false;
    if (is_own) {
        table->marks |= SHUFFLED;
        s->running->has_shuffled = true;
    }
    hash->number = ph_int_number(made_up);
    return true;
}

bool ph_shows_order(const initializer *owner, const ph_object *object, const ph_field *field)
{
    if (object->marks & SHUFFLED)
        return ph_is_in_jdk(field->owner) && strcmp(field->name, "size") != 0;
    /* Only a LinkedHashMap gives out its nodes without that. */
    return owner->has_shuffled && ph_type_is(object->class_->type, "java/util/LinkedHashMap$Entry") &&
           ph_is_listed(field->name, PH_ONE_OF("hash", "next"));
}
