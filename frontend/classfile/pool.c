/* The entries of the constant pool that name types and members (JVMS 4.4). Each is parsed when it is first
 * asked for. */
#include "file.h"

ph_class_file *ph_class_file_new(ph_bytes bytes, ph_universe *universe, ph_arena *arena, ph_arena *tables,
                                 ph_error *error)
{
    ph_class_file *file = ph_new(tables, ph_class_file, 1);
    if (!ph_read_outline(bytes, tables, &file->outline, error))
        return NULL;
    file->universe = universe;
    file->arena = arena;
    file->tables = tables;
    file->meanings = ph_new(tables, const void *, file->outline.constant_count);
    file->roles = ph_new(tables, uint8_t, file->outline.constant_count);
    return file;
}

uint32_t ph_pool_size(const ph_class_file *file)
{
    return file->outline.constant_count;
}

ph_string ph_pool_text(const ph_class_file *file, uint32_t index)
{
    return ph_outline_utf8(&file->outline, index);
}

static inline const void *meaning_of_text(ph_class_file *file, uint32_t index, ph_reading role)
{
    if (index < ph_pool_size(file) && file->roles[index] == role)
        return file->meanings[index];
    ph_string text = ph_pool_text(file, index);
    if (!text.length)
        return NULL;
    file->roles[index] = (uint8_t)role;
    return file->meanings[index] = ph_read_as(file->universe, text, role);
}

ph_atom ph_pool_name(ph_class_file *file, uint32_t index)
{
    return meaning_of_text(file, index, PH_AS_ATOM);
}

const ph_type *ph_pool_field_type(ph_class_file *file, uint32_t index)
{
    return meaning_of_text(file, index, PH_AS_FIELD_TYPE);
}

const ph_signature *ph_pool_signature(ph_class_file *file, uint32_t index)
{
    return meaning_of_text(file, index, PH_AS_SIGNATURE);
}

static ph_string text_behind(const ph_class_file *file, uint32_t index, uint8_t tag)
{
    if (ph_outline_tag(&file->outline, index) != tag)
        return (ph_string){0};
    return ph_pool_text(file, ph_u2(ph_outline_constant(&file->outline, index)));
}

ph_string ph_pool_string(const ph_class_file *file, uint32_t index)
{
    return text_behind(file, index, CONSTANT_STRING);
}

const ph_type *ph_pool_type(ph_class_file *file, uint32_t index)
{
    if (ph_outline_tag(&file->outline, index) != CONSTANT_CLASS)
        return NULL;
    if (!file->meanings[index])
        file->meanings[index] =
            meaning_of_text(file, ph_u2(ph_outline_constant(&file->outline, index)), PH_AS_TYPE_NAME);
    return file->meanings[index];
}

void ph_end_batch(ph_pool_batch *batch)
{
    ph_read_all(batch->file->universe, batch->texts, batch->count);
    batch->count = 0;
}

void ph_add_to_batch(ph_pool_batch *batch, uint32_t index, ph_reading reading)
{
    ph_class_file *file = batch->file;
    ph_string text = ph_pool_text(file, index);
    if (!text.length || file->roles[index])
        return;
    file->roles[index] = (uint8_t)reading;
    batch->texts[batch->count++] = (ph_text_to_read){text, reading, &file->meanings[index]};
    if (batch->count == PH_BATCH_SIZE)
        ph_end_batch(batch);
}

void ph_read_references(ph_class_file *file)
{
    ph_text_to_read room[PH_BATCH_SIZE];
    ph_pool_batch batch = {file, room};
    for (uint32_t i = 1; i < ph_pool_size(file); i++) {
        uint8_t tag = ph_outline_tag(&file->outline, i);
        const uint8_t *entry = ph_outline_constant(&file->outline, i);
        if (tag == CONSTANT_CLASS) {
            ph_add_to_batch(&batch, ph_u2(entry), PH_AS_TYPE_NAME);
        } else if (tag == CONSTANT_NAME_AND_TYPE) {
            ph_string descriptor = ph_pool_text(file, ph_u2(entry + 2));
            ph_add_to_batch(&batch, ph_u2(entry), PH_AS_ATOM);
            ph_add_to_batch(&batch, ph_u2(entry + 2),
                            descriptor.length && *descriptor.chars == '(' ? PH_AS_SIGNATURE
                                                                          : PH_AS_FIELD_TYPE);
        }
    }
    ph_end_batch(&batch);
}

ph_pool_reference ph_split_reference(const ph_class_file *file, uint32_t index)
{
    const uint8_t *entry = ph_outline_constant(&file->outline, index);
    ph_pool_reference reference = {ph_u2(entry)};
    if (ph_outline_tag(&file->outline, ph_u2(entry + 2)) == CONSTANT_NAME_AND_TYPE) {
        const uint8_t *name_and_type = ph_outline_constant(&file->outline, ph_u2(entry + 2));
        reference.name = ph_u2(name_and_type);
        reference.descriptor = ph_u2(name_and_type + 2);
    }
    return reference;
}

const ph_field_ref *ph_pool_field(ph_class_file *file, uint32_t index)
{
    if (ph_outline_tag(&file->outline, index) != CONSTANT_FIELDREF)
        return NULL;
    if (!file->meanings[index]) {
        ph_pool_reference parts = ph_split_reference(file, index);
        ph_field_ref field = {ph_pool_type(file, parts.owner), ph_pool_name(file, parts.name),
                              ph_pool_field_type(file, parts.descriptor)};
        if (field.owner && field.name && field.type)
            file->meanings[index] = ph_copy(file->arena, &field, sizeof field);
    }
    return file->meanings[index];
}

static bool is_method(uint8_t tag)
{
    return tag == CONSTANT_METHODREF || tag == CONSTANT_INTERFACE_METHODREF;
}

const ph_method_ref *ph_pool_method(ph_class_file *file, uint32_t index)
{
    uint8_t tag = ph_outline_tag(&file->outline, index);
    if (!is_method(tag))
        return NULL;
    if (!file->meanings[index]) {
        ph_pool_reference parts = ph_split_reference(file, index);
        ph_method_ref method = {ph_pool_type(file, parts.owner), ph_pool_name(file, parts.name),
                                ph_pool_signature(file, parts.descriptor),
                                tag == CONSTANT_INTERFACE_METHODREF};
        if (method.owner && method.name && method.signature)
            file->meanings[index] = ph_copy(file->arena, &method, sizeof method);
    }
    return file->meanings[index];
}

bool ph_pool_method_names(const ph_class_file *file, uint32_t index, ph_string *owner, ph_string *name)
{
    if (!is_method(ph_outline_tag(&file->outline, index)))
        return false;
    ph_pool_reference parts = ph_split_reference(file, index);
    *owner = text_behind(file, parts.owner, CONSTANT_CLASS);
    *name = ph_pool_text(file, parts.name);
    return owner->chars && name->chars;
}

const ph_type *ph_new_array_type(ph_class_file *file, ph_bytecode bytecode)
{
    /* JVMS table 6.5.newarray-A */
    static const ph_sort sorts[] = {[4] = PH_TYPE_BOOLEAN, PH_TYPE_CHAR,  PH_TYPE_FLOAT, PH_TYPE_DOUBLE,
                                    PH_TYPE_BYTE,          PH_TYPE_SHORT, PH_TYPE_INT,   PH_TYPE_LONG};
    uint32_t operand = (uint32_t)bytecode.operand;
    if (bytecode.opcode == PH_JVM_NEWARRAY)
        return operand < PH_COUNT(sorts)
                   ? ph_array_of(file->universe, ph_common(file->universe)->primitive[sorts[operand]])
                   : NULL;
    const ph_type *named = ph_pool_type(file, operand);
    return named && bytecode.opcode == PH_JVM_ANEWARRAY ? ph_array_of(file->universe, named) : named;
}

ph_string ph_pool_field_name(const ph_class_file *file, uint32_t index)
{
    bool is_field = ph_outline_tag(&file->outline, index) == CONSTANT_FIELDREF;
    return is_field ? ph_pool_text(file, ph_split_reference(file, index).name) : (ph_string){0};
}

ph_string ph_pool_method_descriptor(const ph_class_file *file, uint32_t index)
{
    return ph_pool_text(file, ph_split_reference(file, index).descriptor);
}
