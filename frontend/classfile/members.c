/* The ClassFile structure after the constant pool (JVMS 4.1): supertypes, fields, methods and attributes. */
#include "file.h"
#include "smap.h"

enum { MEMBER_HEADER_SIZE = 8 };

static ph_cursor after_this_class(const ph_class_file *file)
{
    ph_cursor cursor = ph_cursor_over(file->outline.bytes);
    ph_take_bytes(&cursor, file->outline.body + 4);
    return cursor;
}

bool ph_read_parents(ph_class_file *file, ph_arena *arena, ph_parents *parents, ph_error *error)
{
    ph_cursor cursor = after_this_class(file);
    uint32_t superclass = ph_take_u2(&cursor);
    uint32_t interface_count = ph_take_u2(&cursor);
    bool has_superclass = superclass || !ph_string_is(file->outline.name, "java/lang/Object");
    *parents = (ph_parents){ph_new(arena, const ph_type *, interface_count + 1), 0, has_superclass};
    while (parents->count < interface_count + has_superclass) {
        bool is_superclass = has_superclass && parents->count == 0;
        const ph_type *type = ph_pool_type(file, is_superclass ? superclass : ph_take_u2(&cursor));
        if (cursor.overran)
            return ph_set_error(error, "the class file is truncated in its interfaces");
        if (!type || type->sort != PH_TYPE_CLASS)
            return ph_set_error(error, "%s does not name a class",
                                is_superclass ? "super_class" : "one of its interfaces");
        parents->types[parents->count++] = type;
    }
    return true;
}

/* A count that the rest of the file cannot hold must not decide how much is allocated. */
static uint16_t take_member_count(ph_cursor *cursor)
{
    uint16_t count = ph_take_u2(cursor);
    cursor->overran |= (size_t)count * MEMBER_HEADER_SIZE > ph_rest_of(cursor).size;
    return cursor->overran ? 0 : count;
}

static bool reject_member(const char *sort, uint32_t index, ph_atom name, ph_error *error)
{
    if (name)
        return ph_set_error(error, "%s %s has a malformed descriptor", sort, name);
    return ph_set_error(error, "%s number %u has a malformed name", sort, index + 1);
}

/* The cursor stands before the fields. */
static void read_names_of_members(ph_class_file *file, ph_cursor cursor)
{
    ph_text_to_read room[PH_BATCH_SIZE];
    ph_pool_batch batch = {file, room};
    for (ph_reading descriptor = PH_AS_FIELD_TYPE; descriptor <= PH_AS_SIGNATURE; descriptor++)
        for (uint32_t left = take_member_count(&cursor); left > 0; left--) {
            ph_take_u2(&cursor);
            ph_add_to_batch(&batch, ph_take_u2(&cursor), PH_AS_ATOM);
            ph_add_to_batch(&batch, ph_take_u2(&cursor), descriptor);
            for (uint32_t count = ph_take_u2(&cursor); count > 0 && !cursor.overran; count--)
                ph_take_attribute(file, &cursor);
        }
    ph_end_batch(&batch);
}

static bool take_fields(ph_class_file *file, ph_cursor *cursor, ph_class *class_, ph_error *error)
{
    class_->field_count = take_member_count(cursor);
    ph_field *fields = ph_new(file->tables, ph_field, class_->field_count);
    class_->fields = fields;
    for (uint32_t i = 0; i < class_->field_count && !cursor->overran; i++) {
        ph_field *field = &fields[i];
        field->flags = ph_take_u2(cursor);
        field->name = ph_pool_name(file, ph_take_u2(cursor));
        field->type = ph_pool_field_type(file, ph_take_u2(cursor));
        ph_bytes value = ph_take_attributes(file, cursor, "ConstantValue");
        field->constant_value = value.size == 2 && field->flags & PH_ACC_STATIC ? ph_u2(value.data) : 0;
        if (!cursor->overran && (!field->name || !field->type))
            return reject_member("field", i, field->name, error);
    }
    return !cursor->overran || ph_set_error(error, "the class file is truncated in its fields");
}

static bool take_methods(ph_class_file *file, ph_cursor *cursor, ph_class *class_, ph_error *error)
{
    class_->method_count = take_member_count(cursor);
    ph_method *methods = ph_new(file->tables, ph_method, class_->method_count);
    class_->methods = methods;
    for (uint32_t i = 0; i < class_->method_count; i++) {
        ph_method *method = &methods[i];
        method->flags = ph_take_u2(cursor);
        method->name = ph_pool_name(file, ph_take_u2(cursor));
        method->signature = ph_pool_signature(file, ph_take_u2(cursor));
        ph_bytes code = ph_take_attributes(file, cursor, "Code");
        method->code_offset = code.data ? (uint32_t)(code.data - file->outline.bytes.data) : 0;
        if (cursor->overran)
            break;
        if (!method->name || !method->signature)
            return reject_member("method", i, method->name, error);
        /* Before version 51 an initializer need not say that it is static (JVMS 2.9.2). */
        if (!(method->flags & PH_ACC_STATIC) && ph_string_is(ph_atom_string(method->name), "<clinit>"))
            method->flags = PH_ACC_STATIC;
    }
    return !cursor->overran || ph_set_error(error, "the class file is truncated in its methods");
}

static bool take_class_attributes(ph_class_file *file, ph_cursor *cursor, ph_class *class_, ph_error *error)
{
    uint16_t version = file->outline.major_version;
    ph_bytes smap = {0};
    file->attributes = ph_rest_of(cursor);
    for (uint32_t left = ph_take_u2(cursor); left > 0 && !cursor->overran; left--) {
        ph_attribute attribute = ph_take_attribute(file, cursor);
        uint32_t index = attribute.contents.size == 2 ? ph_u2(attribute.contents.data) : 0;
        if (ph_string_is(attribute.name, "SourceFile"))
            class_->source_file = ph_pool_name(file, index);
        else if (ph_string_is(attribute.name, "NestHost") && version >= PH_FIRST_WITH_NESTS)
            class_->nest_host = ph_pool_type(file, index);
        else if (ph_string_is(attribute.name, "PermittedSubclasses") && version >= PH_FIRST_WITH_SEALING)
            class_->is_sealed = true;
        else if (ph_string_is(attribute.name, "SourceDebugExtension"))
            smap = attribute.contents;
    }
    class_->has_smap = smap.size > 0;
    if (class_->has_smap)
        class_->source_file = ph_home_file(file, smap, class_->source_file);
    return !cursor->overran || ph_set_error(error, "the class file is truncated in its attributes");
}

ph_cursor ph_cursor_at_members(const ph_class_file *file)
{
    ph_cursor cursor = after_this_class(file);
    ph_take_u2(&cursor);
    ph_take_bytes(&cursor, 2 * (size_t)ph_take_u2(&cursor));
    return cursor;
}

bool ph_read_members(ph_class_file *file, ph_class *class_, ph_error *error)
{
    ph_cursor cursor = ph_cursor_at_members(file);
    read_names_of_members(file, cursor);
    return take_fields(file, &cursor, class_, error) && take_methods(file, &cursor, class_, error) &&
           take_class_attributes(file, &cursor, class_, error);
}

ph_bytes ph_class_attribute(const ph_class_file *file, const char *name)
{
    ph_cursor cursor = ph_cursor_over(file->attributes);
    return ph_take_attributes(file, &cursor, name);
}
