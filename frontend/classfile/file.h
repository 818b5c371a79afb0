/* The inside of a ph_class_file, and the cursor with which its tables are read. */
#ifndef PHIAL_FRONTEND_CLASSFILE_FILE_H
#define PHIAL_FRONTEND_CLASSFILE_FILE_H

#include "outline.h"
#include <phial/class_file.h>
#include <phial/module.h>

/* The JVM ignores an attribute in a class file from before it knew the attribute. */
enum { PH_FIRST_WITH_NESTS = 55, PH_FIRST_WITH_RECORDS = 60, PH_FIRST_WITH_SEALING = 61 };

struct ph_class_file {
    ph_outline outline;
    ph_universe *universe;
    ph_arena *arena;              /* for all that an IR may point to */
    ph_arena *tables;             /* for the file itself, which may be closed sooner */
    const struct ph_entry *entry; /* set by the resolver, like the next */
    const ph_class *class_;
    const void **meanings; /* by pool index: what was made of the entry */
    uint8_t *roles;        /* by pool index: the ph_reading that a Utf8 entry has there, or 0 */
    uint32_t methods_built;
    ph_bytes attributes;         /* the class's own table, once the members have been read */
    ph_bytes *member_attributes; /* the table of each field and then each method, once one was asked for */
    const struct ph_inner_classes *inner_classes; /* likewise */
    const struct ph_smap *smap;                   /* likewise */
    struct ph_bootstrap_row *bootstraps;
    uint32_t bootstrap_count;
};

/* A class file over these bytes, in the arena; or NULL. */
ph_class_file *ph_class_file_new(ph_bytes bytes, ph_universe *universe, ph_arena *arena, ph_arena *tables,
                                 ph_error *error);

/* The meanings of a Utf8 entry; NULL if it is malformed. */
ph_atom ph_pool_name(ph_class_file *file, uint32_t index);
const ph_type *ph_pool_field_type(ph_class_file *file, uint32_t index);
const ph_signature *ph_pool_signature(ph_class_file *file, uint32_t index);

/* Texts of the pool that will all be needed, and are read faster together. */
typedef struct ph_pool_batch {
    ph_class_file *file;
    ph_text_to_read *texts; /* with room for PH_BATCH_SIZE */
    uint32_t count;
} ph_pool_batch;

enum { PH_BATCH_SIZE = 64 };

/* Any index will do. Nothing may be asked of the pool from the first of these calls to the end of the batch.
 */
void ph_add_to_batch(ph_pool_batch *batch, uint32_t index, ph_reading reading);
void ph_end_batch(ph_pool_batch *batch);

/* Reads the names and types of all that code may refer to, in a batch. */
void ph_read_references(ph_class_file *file);

/* The indices in a member reference or a dynamic entry, whose `owner` is a row of BootstrapMethods. */
typedef struct ph_pool_reference {
    uint32_t owner, name, descriptor;
} ph_pool_reference;

/* The entry's tag must have been checked. If its NameAndType is malformed, those two indices are 0. */
ph_pool_reference ph_split_reference(const ph_class_file *file, uint32_t index);

/* The superclass, if there is one, and then the interfaces. */
typedef struct ph_parents {
    const ph_type **types;
    uint32_t count;
    bool has_superclass;
} ph_parents;

bool ph_read_parents(ph_class_file *file, ph_arena *arena, ph_parents *parents, ph_error *error);

/* Fills the signatures level of `class_`, but for the members' owner, among the file's tables. */
bool ph_read_members(ph_class_file *file, ph_class *class_, ph_error *error);

/* The source map of some code with the lines of its LineNumberTable, which ph_read_code maps by JSR 45. */
ph_source_map ph_unmapped_source(ph_class_file *file, const ph_code *code);

/* Fills all of `module` but its role from a module-info, in the arena. */
bool ph_read_module(ph_bytes bytes, ph_arena *arena, ph_module *module, ph_error *error);

/* Reads forward. Past the end it gives zeros and remembers, so that one check can follow many reads. */
typedef struct ph_cursor {
    const uint8_t *at, *end;
    bool overran;
} ph_cursor;

static inline ph_cursor ph_cursor_over(ph_bytes bytes)
{
    return bytes.data ? (ph_cursor){bytes.data, bytes.data + bytes.size} : (ph_cursor){0};
}

/* Empty if there are not that many. */
static inline ph_bytes ph_take_bytes(ph_cursor *cursor, size_t size)
{
    if (PH_UNLIKELY(!cursor->at || size > (size_t)(cursor->end - cursor->at))) {
        *cursor = (ph_cursor){cursor->end, cursor->end, true};
        return (ph_bytes){0};
    }
    cursor->at += size;
    return (ph_bytes){cursor->at - size, size};
}

static inline ph_bytes ph_rest_of(const ph_cursor *cursor)
{
    return (ph_bytes){cursor->at, (size_t)(cursor->end - cursor->at)};
}

static inline uint16_t ph_take_u2(ph_cursor *cursor)
{
    ph_bytes bytes = ph_take_bytes(cursor, 2);
    return bytes.data ? ph_u2(bytes.data) : 0;
}

static inline uint32_t ph_take_u4(ph_cursor *cursor)
{
    ph_bytes bytes = ph_take_bytes(cursor, 4);
    return bytes.data ? ph_u4(bytes.data) : 0;
}

/* A cursor before the count of fields. */
ph_cursor ph_cursor_at_members(const ph_class_file *file);

typedef struct ph_attribute {
    ph_string name;
    ph_bytes contents;
} ph_attribute;

static inline ph_attribute ph_take_attribute(const ph_class_file *file, ph_cursor *cursor)
{
    ph_string name = ph_outline_utf8(&file->outline, ph_take_u2(cursor));
    return (ph_attribute){name, ph_take_bytes(cursor, ph_take_u4(cursor))};
}

/* Takes a whole table of attributes, with its count, and gives the contents of the first with this name. */
static inline ph_bytes ph_take_attributes(const ph_class_file *file, ph_cursor *cursor, const char *name)
{
    ph_bytes found = {0};
    for (uint32_t left = ph_take_u2(cursor); left > 0 && !cursor->overran; left--) {
        ph_attribute attribute = ph_take_attribute(file, cursor);
        if (!found.data && ph_string_is(attribute.name, name))
            found = attribute.contents;
    }
    return found;
}

#endif
