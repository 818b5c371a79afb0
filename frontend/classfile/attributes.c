/* The attributes that are plain tables of classes and names (JVMS 4.7.5 to 4.7.7 and 4.7.29 to 4.7.31). */
#include "attributes.h"

/* Members keep no offset of their attributes, which few clients ask for, so one walk finds them all. */
static ph_bytes member_attributes(ph_class_file *file, size_t member)
{
    if (!file->member_attributes) {
        uint32_t count = file->class_->field_count + file->class_->method_count;
        uint32_t found = 0;
        file->member_attributes = ph_new(file->tables, ph_bytes, count);
        ph_cursor cursor = ph_cursor_at_members(file);
        for (int table = 0; table < 2; table++)
            for (uint32_t left = ph_take_u2(&cursor); left > 0 && found < count; left--) {
                ph_take_bytes(&cursor, 6);
                file->member_attributes[found++] = ph_rest_of(&cursor);
                ph_take_attributes(file, &cursor, "");
            }
    }
    return file->member_attributes[member];
}

ph_bytes ph_field_attributes(ph_class_file *file, const ph_field *field)
{
    return field->owner == file->class_ ? member_attributes(file, (size_t)(field - file->class_->fields))
                                        : (ph_bytes){0};
}

ph_bytes ph_method_attributes(ph_class_file *file, const ph_method *method)
{
    const ph_class *class_ = file->class_;
    return method->owner == class_
               ? member_attributes(file, class_->field_count + (size_t)(method - class_->methods))
               : (ph_bytes){0};
}

static ph_cursor open_since(const ph_class_file *file, const char *name, unsigned first_version)
{
    return file->outline.major_version < first_version ? (ph_cursor){0}
                                                       : ph_open_attribute(file, file->attributes, name);
}

static ph_type_list take_classes(ph_class_file *file, ph_cursor cursor)
{
    PH_VECTOR(const ph_type *) types = {0};
    for (uint32_t left = ph_take_u2(&cursor); left > 0 && !cursor.overran; left--) {
        const ph_type *type = ph_pool_type(file, ph_take_u2(&cursor));
        if (type)
            ph_push(file->tables, &types, type);
    }
    return (ph_type_list){types.items, types.count};
}

ph_type_list ph_declared_exceptions(ph_class_file *file, const ph_method *method)
{
    return take_classes(file, ph_open_attribute(file, ph_method_attributes(file, method), "Exceptions"));
}

ph_type_list ph_permitted_subclasses(ph_class_file *file)
{
    return take_classes(file, open_since(file, "PermittedSubclasses", PH_FIRST_WITH_SEALING));
}

ph_type_list ph_nest_members(ph_class_file *file)
{
    return take_classes(file, open_since(file, "NestMembers", PH_FIRST_WITH_NESTS));
}

static ph_inner_class take_inner_class(ph_class_file *file, ph_cursor *cursor)
{
    ph_inner_class row;
    row.type = ph_pool_type(file, ph_take_u2(cursor));
    row.outer = ph_pool_type(file, ph_take_u2(cursor));
    row.simple_name = ph_pool_name(file, ph_take_u2(cursor));
    row.flags = ph_take_u2(cursor);
    return cursor->overran ? (ph_inner_class){0} : row;
}

/* The rows are kept, since the models of Class ask for them again and again. */
ph_inner_classes ph_inner_classes_of(ph_class_file *file)
{
    if (!file->inner_classes) {
        PH_VECTOR(ph_inner_class) rows = {0};
        ph_cursor cursor = ph_open_attribute(file, file->attributes, "InnerClasses");
        for (uint32_t left = ph_take_u2(&cursor); left > 0 && !cursor.overran; left--) {
            ph_inner_class row = take_inner_class(file, &cursor);
            if (row.type)
                ph_push(file->tables, &rows, row);
        }
        file->inner_classes =
            ph_copy(file->tables, &(ph_inner_classes){rows.items, rows.count}, sizeof(ph_inner_classes));
    }
    return *file->inner_classes;
}

const ph_inner_class *ph_nesting_of(ph_class_file *file)
{
    ph_inner_classes rows = ph_inner_classes_of(file);
    ph_each(row, &rows)
        if (row->type == file->class_->type)
            return row;
    return NULL;
}

const ph_method_ref *ph_enclosing_method(ph_class_file *file)
{
    ph_cursor cursor = ph_open_attribute(file, file->attributes, "EnclosingMethod");
    ph_method_ref method = {ph_pool_type(file, ph_take_u2(&cursor))};
    uint32_t index = ph_take_u2(&cursor);
    if (ph_outline_tag(&file->outline, index) == CONSTANT_NAME_AND_TYPE) {
        const uint8_t *name_and_type = ph_outline_constant(&file->outline, index);
        method.name = ph_pool_name(file, ph_u2(name_and_type));
        method.signature = ph_pool_signature(file, ph_u2(name_and_type + 2));
    }
    return method.owner ? ph_copy(file->tables, &method, sizeof method) : NULL;
}

ph_record_components ph_record_components_of(ph_class_file *file)
{
    PH_VECTOR(ph_record_component) components = {0};
    ph_cursor cursor = open_since(file, "Record", PH_FIRST_WITH_RECORDS);
    bool is_record = cursor.at;
    for (uint32_t left = ph_take_u2(&cursor); left > 0 && !cursor.overran; left--) {
        ph_atom name = ph_pool_name(file, ph_take_u2(&cursor));
        const ph_type *type = ph_pool_field_type(file, ph_take_u2(&cursor));
        ph_bytes table = ph_rest_of(&cursor);
        ph_take_attributes(file, &cursor, "");
        if (name && type && !cursor.overran)
            ph_push(file->tables, &components,
                    (ph_record_component){name, type, ph_field_generics_in(file, table),
                                          ph_annotations_in(file, table)});
    }
    return (ph_record_components){components.items, components.count, is_record};
}
