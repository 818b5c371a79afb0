/* Finding and adding the entries of a constant pool (JVMS 4.4). An entry is known by its bytes. */
#include "pool.h"

enum { POOL_START = 10 };

static void remember(ph_pool_writer *pool, ph_dictionary *known, const uint8_t *start, const uint8_t *end,
                     uint32_t number)
{
    void **slot =
        ph_dictionary_slot(pool->arena, known, (ph_string){(const char *)start, (size_t)(end - start)});
    if (!*slot)
        *slot = (void *)(uintptr_t)number;
}

static void remember_entries(ph_pool_writer *pool, const ph_outline *outline)
{
    const uint8_t *bytes = outline->bytes.data;
    pool->indices = ph_dictionary_with_room(pool->arena, outline->constant_count + 16);
    for (uint32_t i = 1, next; i < outline->constant_count; i = next) {
        next = i + 1 < outline->constant_count && !outline->offsets[i + 1] ? i + 2 : i + 1;
        uint32_t end = next < outline->constant_count ? outline->offsets[next] : outline->body;
        remember(pool, &pool->indices, bytes + outline->offsets[i], bytes + end, i);
    }
}

/* A row is remembered by its number plus 1, since the dictionary takes 0 for absence. */
static void remember_bootstraps(ph_pool_writer *pool, ph_bytes attribute)
{
    ph_cursor cursor = ph_cursor_over(attribute);
    pool->bootstrap_count = ph_take_u2(&cursor);
    for (uint32_t i = 0; i < pool->bootstrap_count && !cursor.overran; i++) {
        const uint8_t *start = cursor.at;
        ph_take_u2(&cursor);
        ph_take_bytes(&cursor, 2 * (size_t)ph_take_u2(&cursor));
        remember(pool, &pool->rows, start, cursor.at, i + 1);
    }
}

void ph_pool_writer_init(ph_pool_writer *pool, const ph_class_file *file, ph_arena *arena)
{
    ph_text empty = {arena};
    *pool =
        (ph_pool_writer){arena, file, file ? ph_pool_size(file) : 1, 0, empty, empty, .key = empty, empty};
    if (file) {
        remember_entries(pool, &file->outline);
        remember_bootstraps(pool, ph_class_attribute(file, "BootstrapMethods"));
    }
}

/* The number under the bytes in `key`. If they are new, that is `next`, and they are appended to `out`. */
static uint32_t intern(ph_pool_writer *pool, ph_dictionary *known, const ph_text *key, ph_text *out,
                       uint32_t next, uint32_t width)
{
    uintptr_t number = (uintptr_t)ph_dictionary_get(known, (ph_string){key->chars, key->length});
    if (number)
        return (uint32_t)number;
    pool->has_overflowed |= next + width > UINT16_MAX;
    if (pool->has_overflowed)
        return 0;
    const uint8_t *copy = ph_copy(pool->arena, key->chars, key->length);
    remember(pool, known, copy, copy + key->length, next);
    ph_put_bytes(out, key->chars, key->length);
    return next;
}

static ph_text *begin_entry(ph_pool_writer *pool, uint8_t tag)
{
    pool->key.length = 0;
    ph_put_u1(&pool->key, tag);
    return &pool->key;
}

static uint32_t end_entry(ph_pool_writer *pool)
{
    uint32_t width = *pool->key.chars == CONSTANT_LONG || *pool->key.chars == CONSTANT_DOUBLE ? 2 : 1;
    uint32_t index = intern(pool, &pool->indices, &pool->key, &pool->entries, pool->count, width);
    pool->count += index == pool->count ? width : 0;
    return index;
}

static uint32_t entry_of_one(ph_pool_writer *pool, uint8_t tag, uint32_t index)
{
    ph_put_u2(begin_entry(pool, tag), index);
    return end_entry(pool);
}

static uint32_t entry_of_two(ph_pool_writer *pool, uint8_t tag, uint32_t first, uint32_t second)
{
    ph_put_u4(begin_entry(pool, tag), first << 16 | second);
    return end_entry(pool);
}

uint32_t ph_utf8_entry(ph_pool_writer *pool, ph_string text)
{
    pool->has_overflowed |= text.length > UINT16_MAX;
    ph_put_u2(begin_entry(pool, CONSTANT_UTF8), text.length);
    ph_put_bytes(&pool->key, text.chars, text.length);
    return end_entry(pool);
}

uint32_t ph_descriptor_entry(ph_pool_writer *pool, const ph_type *type)
{
    pool->name.length = 0;
    ph_put_descriptor(&pool->name, type);
    return ph_utf8_entry(pool, ph_text_string(&pool->name));
}

uint32_t ph_class_entry(ph_pool_writer *pool, const ph_type *type)
{
    void **known = ph_map_slot(pool->arena, &pool->known, (uintptr_t)type, 0);
    if (!*known) {
        uint32_t name = type->sort == PH_TYPE_ARRAY ? ph_descriptor_entry(pool, type)
                                                    : ph_utf8_entry(pool, ph_atom_string(type->name));
        *known = (void *)(uintptr_t)entry_of_one(pool, CONSTANT_CLASS, name);
    }
    return (uint32_t)(uintptr_t)*known;
}

/* Just one of `type` and `signature` is set. */
static uint32_t member_entry(ph_pool_writer *pool, uint8_t tag, uint32_t owner, ph_atom name,
                             const ph_type *type, const ph_signature *signature)
{
    uint32_t name_index = ph_utf8_entry(pool, ph_atom_string(name));
    uint32_t descriptor =
        type ? ph_descriptor_entry(pool, type) : ph_utf8_entry(pool, ph_atom_string(signature->descriptor));
    return entry_of_two(pool, tag, owner, entry_of_two(pool, CONSTANT_NAME_AND_TYPE, name_index, descriptor));
}

uint32_t ph_field_entry(ph_pool_writer *pool, const ph_field_ref *field)
{
    return member_entry(pool, CONSTANT_FIELDREF, ph_class_entry(pool, field->owner), field->name, field->type,
                        NULL);
}

uint32_t ph_method_entry(ph_pool_writer *pool, const ph_method_ref *method)
{
    return member_entry(pool, method->owner_is_interface ? CONSTANT_INTERFACE_METHODREF : CONSTANT_METHODREF,
                        ph_class_entry(pool, method->owner), method->name, NULL, method->signature);
}

static uint32_t handle_entry(ph_pool_writer *pool, const ph_handle *handle)
{
    uint32_t member =
        handle->field ? ph_field_entry(pool, handle->field) : ph_method_entry(pool, handle->method);
    ph_put_u1(begin_entry(pool, CONSTANT_METHOD_HANDLE), handle->kind);
    ph_put_u2(&pool->key, member);
    return end_entry(pool);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as dynamic constants nest, which their readers limit
static uint32_t bootstrap_row(ph_pool_writer *pool, const ph_bootstrap *bootstrap)
{
    ph_text row = {pool->arena};
    ph_utf8_entry(pool, ph_string_of("BootstrapMethods")); /* for the attribute that holds the row */
    ph_put_u2(&row, handle_entry(pool, bootstrap->handle));
    ph_put_u2(&row, bootstrap->argument_count);
    for (uint32_t i = 0; i < bootstrap->argument_count; i++)
        ph_put_u2(&row, ph_constant_entry(pool, bootstrap->arguments[i]));
    uint32_t number = intern(pool, &pool->rows, &row, &pool->bootstraps, pool->bootstrap_count + 1, 0);
    pool->bootstrap_count = PH_MAX(pool->bootstrap_count, number);
    return number ? number - 1 : 0;
}

/* One search notes all the dynamic constants that have been read so far. */
static uint32_t old_index_of(ph_pool_writer *pool, const ph_dynamic *dynamic)
{
    const ph_class_file *file = pool->file;
    if (!ph_map_get(&pool->known, (uintptr_t)dynamic, 0))
        for (uintptr_t i = 1; i < ph_pool_size(file); i++)
            if (ph_outline_tag(&file->outline, (uint32_t)i) == CONSTANT_DYNAMIC && file->meanings[i])
                *ph_map_slot(pool->arena, &pool->known, (uintptr_t)file->meanings[i], 0) = (void *)i;
    return (uint32_t)(uintptr_t)ph_map_get(&pool->known, (uintptr_t)dynamic, 0);
}

/* Two entries with the same bytes are two constants, so one of this class file keeps its own index. */
// NOLINTNEXTLINE(misc-no-recursion): as above
uint32_t ph_dynamic_entry(ph_pool_writer *pool, const ph_dynamic *dynamic)
{
    uint32_t index = dynamic->type && pool->file ? old_index_of(pool, dynamic) : 0;
    if (index)
        return index;
    return member_entry(pool, dynamic->type ? CONSTANT_DYNAMIC : CONSTANT_INVOKE_DYNAMIC,
                        bootstrap_row(pool, dynamic->bootstrap), dynamic->name, dynamic->type,
                        dynamic->signature);
}

static uint32_t number_entry(ph_pool_writer *pool, uint8_t tag, uint64_t bits)
{
    ph_text *entry = begin_entry(pool, tag);
    if (tag == CONSTANT_LONG || tag == CONSTANT_DOUBLE)
        ph_put_u4(entry, bits >> 32);
    ph_put_u4(entry, (uint32_t)bits);
    return end_entry(pool);
}

// NOLINTNEXTLINE(misc-no-recursion): as above
uint32_t ph_constant_entry(ph_pool_writer *pool, ph_constant constant)
{
    uint32_t single;
    memcpy(&single, &constant.as.single, sizeof single);
    switch (constant.op) {
    case PH_INT: return number_entry(pool, CONSTANT_INTEGER, constant.as.bits);
    case PH_LONG: return number_entry(pool, CONSTANT_LONG, constant.as.bits);
    case PH_FLOAT: return number_entry(pool, CONSTANT_FLOAT, single);
    case PH_DOUBLE: return number_entry(pool, CONSTANT_DOUBLE, constant.as.bits);
    case PH_STRING: return entry_of_one(pool, CONSTANT_STRING, ph_utf8_entry(pool, *constant.as.string));
    case PH_CLASS: return ph_class_entry(pool, constant.as.type);
    case PH_METHOD_TYPE:
        return entry_of_one(pool, CONSTANT_METHOD_TYPE,
                            ph_utf8_entry(pool, ph_atom_string(constant.as.signature->descriptor)));
    case PH_METHOD_HANDLE: return handle_entry(pool, constant.as.handle);
    case PH_DYNAMIC: return ph_dynamic_entry(pool, constant.as.dynamic);
    default: return 0;
    }
}

void ph_put_pool(ph_text *out, const ph_pool_writer *pool)
{
    ph_put_u2(out, pool->count);
    if (pool->file) {
        const ph_outline *outline = &pool->file->outline;
        ph_put_range(out, outline->bytes.data + POOL_START, outline->bytes.data + outline->body);
    }
    ph_put_bytes(out, pool->entries.chars, pool->entries.length);
}

void ph_put_bootstraps(ph_text *out, const ph_pool_writer *pool)
{
    ph_bytes old = pool->file ? ph_class_attribute(pool->file, "BootstrapMethods") : (ph_bytes){0};
    ph_put_u2(out, pool->bootstrap_count);
    if (old.size > 2)
        ph_put_range(out, old.data + 2, old.data + old.size);
    ph_put_bytes(out, pool->bootstraps.chars, pool->bootstraps.length);
}

size_t ph_begin_attribute(ph_text *out, ph_pool_writer *pool, const char *name)
{
    ph_put_u2(out, ph_utf8_entry(pool, ph_string_of(name)));
    ph_put_u4(out, 0);
    return out->length;
}
