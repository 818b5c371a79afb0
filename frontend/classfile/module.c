/* The attributes of module-info (JVMS 4.7.25 and 4.7.26), and the JDK's own ModuleResolution. */
#include "attributes.h"

enum { ACC_OPEN = 0x20, DO_NOT_RESOLVE_BY_DEFAULT = 1 };

/* Class, Module and Package entries all hold the index of a name. */
static ph_string take_name(const ph_class_file *file, ph_cursor *cursor)
{
    uint32_t index = ph_take_u2(cursor);
    uint8_t tag = ph_outline_tag(&file->outline, index);
    ph_string name = tag == CONSTANT_CLASS || tag == CONSTANT_MODULE || tag == CONSTANT_PACKAGE
                         ? ph_pool_text(file, ph_u2(ph_outline_constant(&file->outline, index)))
                         : (ph_string){0};
    cursor->overran |= !name.chars;
    return name;
}

/* `rest` is the size of what follows the name in each row. */
static ph_strings take_names(const ph_class_file *file, ph_cursor *cursor, size_t rest)
{
    PH_VECTOR(ph_string) names = {0};
    for (uint32_t left = ph_take_u2(cursor); left > 0 && !cursor->overran; left--) {
        ph_push(file->tables, &names, take_name(file, cursor));
        ph_take_bytes(cursor, rest);
    }
    return (ph_strings){names.items, names.count};
}

static ph_directives take_directives(const ph_class_file *file, ph_cursor *cursor, size_t flags_size)
{
    PH_VECTOR(ph_directive) directives = {0};
    for (uint32_t left = ph_take_u2(cursor); left > 0 && !cursor->overran; left--) {
        ph_string subject = take_name(file, cursor);
        ph_take_bytes(cursor, flags_size);
        ph_push(file->tables, &directives, (ph_directive){subject, take_names(file, cursor, 0)});
    }
    return (ph_directives){directives.items, directives.count};
}

bool ph_read_module(ph_bytes bytes, ph_arena *arena, ph_module *module, ph_error *error)
{
    const ph_class_file *file = ph_class_file_new(bytes, NULL, arena, arena, error);
    if (!file)
        return false;
    /* A module has no members, so its attributes follow two counts. */
    ph_cursor cursor = ph_cursor_at_members(file);
    ph_take_u4(&cursor);
    ph_bytes table = ph_rest_of(&cursor);

    cursor = ph_open_attribute(file, table, "ModuleResolution");
    module->is_resolved_only_on_request = ph_take_u2(&cursor) & DO_NOT_RESOLVE_BY_DEFAULT;
    cursor = ph_open_attribute(file, table, "ModulePackages");
    module->packages = take_names(file, &cursor, 0);
    cursor = ph_open_attribute(file, table, "Module");
    module->name = take_name(file, &cursor);
    module->is_open = ph_take_u2(&cursor) & ACC_OPEN;
    ph_take_u2(&cursor); /* its version */
    module->required = take_names(file, &cursor, 4);
    module->exported = take_directives(file, &cursor, 2);
    module->opened = take_directives(file, &cursor, 2);
    module->used = take_names(file, &cursor, 0);
    module->provided = take_directives(file, &cursor, 0);
    return !cursor.overran || ph_set_error(error, "its Module attribute is missing or malformed");
}
