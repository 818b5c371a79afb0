/* The entries of the constant pool that can be loaded (JVMS 4.4, table C), and call sites. */
#include "file.h"

/* Dynamic constants take others as arguments. Compilers nest them two or three deep. */
enum { MAX_NESTING = 64 };

typedef struct ph_bootstrap_row {
    const uint8_t *at;
    const ph_bootstrap *parsed;
    /* The longest chain of rows that this one needs, with itself. It is the same from whichever row the parse
     * began. */
    uint32_t height;
    bool is_malformed;
} row;

static bool load(ph_class_file *file, uint32_t index, unsigned depth, ph_constant *constant);

static const ph_handle *handle_at(ph_class_file *file, uint32_t index)
{
    if (ph_outline_tag(&file->outline, index) != CONSTANT_METHOD_HANDLE)
        return NULL;
    if (!file->meanings[index]) {
        const uint8_t *entry = ph_outline_constant(&file->outline, index);
        ph_handle handle = {entry[0]};
        if (entry[0] >= PH_REF_GET_FIELD && entry[0] <= PH_REF_PUT_STATIC)
            handle.field = ph_pool_field(file, ph_u2(entry + 1));
        else if (entry[0] >= PH_REF_INVOKE_VIRTUAL && entry[0] <= PH_REF_INVOKE_INTERFACE)
            handle.method = ph_pool_method(file, ph_u2(entry + 1));
        if (handle.field || handle.method)
            file->meanings[index] = ph_copy(file->arena, &handle, sizeof handle);
    }
    return file->meanings[index];
}

static void find_rows(ph_class_file *file)
{
    ph_cursor cursor = ph_cursor_over(ph_class_attribute(file, "BootstrapMethods"));
    uint32_t count = ph_take_u2(&cursor);
    file->bootstraps = ph_new(file->arena, row, count);
    for (; file->bootstrap_count < count; file->bootstrap_count++) {
        file->bootstraps[file->bootstrap_count].at = cursor.at;
        ph_take_u2(&cursor);
        ph_take_bytes(&cursor, 2 * (size_t)ph_take_u2(&cursor));
        if (cursor.overran)
            break;
    }
}

static row *row_of(ph_class_file *file, uint32_t dynamic_index)
{
    if (!file->bootstraps)
        find_rows(file);
    uint32_t number = ph_split_reference(file, dynamic_index).owner;
    return number < file->bootstrap_count ? &file->bootstraps[number] : NULL;
}

/* A cycle ends at the limit on nesting. */
// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static const ph_bootstrap *parse_row(ph_class_file *file, row *r, unsigned depth)
{
    if (r->parsed || r->is_malformed || depth == MAX_NESTING)
        return r->parsed;
    uint32_t count = ph_u2(r->at + 2);
    const ph_handle *handle = handle_at(file, ph_u2(r->at));
    ph_constant argument;
    bool is_valid = handle;
    r->height = 1;
    for (uint32_t i = 0; i < count && is_valid; i++) {
        uint32_t index = ph_u2(r->at + 4 + 2 * (size_t)i);
        is_valid = load(file, index, depth + 1, &argument);
        if (is_valid && argument.op == PH_DYNAMIC)
            r->height = PH_MAX(r->height, row_of(file, index)->height + 1);
    }
    if (!is_valid || r->height > MAX_NESTING) {
        /* Deeper down, the cause may be only the depth at which this parse began. */
        r->is_malformed = depth == 0;
        return NULL;
    }

    ph_constant *arguments = ph_new(file->arena, ph_constant, count);
    for (uint32_t i = 0; i < count; i++)
        load(file, ph_u2(r->at + 4 + 2 * (size_t)i), depth + 1, &arguments[i]);
    return r->parsed = ph_copy(file->arena, &(ph_bootstrap){handle, arguments, count}, sizeof(ph_bootstrap));
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static const ph_dynamic *dynamic_at(ph_class_file *file, uint32_t index, unsigned depth)
{
    if (file->meanings[index])
        return file->meanings[index];
    ph_pool_reference parts = ph_split_reference(file, index);
    row *r = row_of(file, index);
    ph_dynamic dynamic = {r ? parse_row(file, r, depth) : NULL, ph_pool_name(file, parts.name)};
    if (ph_outline_tag(&file->outline, index) == CONSTANT_DYNAMIC)
        dynamic.type = ph_pool_field_type(file, parts.descriptor);
    else
        dynamic.signature = ph_pool_signature(file, parts.descriptor);
    if (dynamic.bootstrap && dynamic.name && (dynamic.type || dynamic.signature))
        file->meanings[index] = ph_copy(file->arena, &dynamic, sizeof dynamic);
    return file->meanings[index];
}

const ph_dynamic *ph_pool_call_site(ph_class_file *file, uint32_t index)
{
    return ph_outline_tag(&file->outline, index) == CONSTANT_INVOKE_DYNAMIC ? dynamic_at(file, index, 0)
                                                                            : NULL;
}

static const ph_string *string_at(ph_class_file *file, uint32_t index)
{
    if (!file->meanings[index]) {
        ph_string text = ph_pool_text(file, ph_u2(ph_outline_constant(&file->outline, index)));
        file->meanings[index] = text.chars ? ph_copy(file->arena, &text, sizeof text) : NULL;
    }
    return file->meanings[index];
}

static ph_constant number_at(const uint8_t *bytes, uint8_t tag)
{
    uint32_t first = ph_u4(bytes);
    if (tag == CONSTANT_INTEGER)
        return ph_int_constant((int32_t)first);
    if (tag != CONSTANT_FLOAT)
        return (ph_constant){tag == CONSTANT_LONG ? PH_LONG : PH_DOUBLE,
                             {(uint64_t)first << 32 | ph_u4(bytes + 4)}};
    ph_constant constant = {PH_FLOAT};
    memcpy(&constant.as.single, &first, sizeof first);
    return constant;
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static bool load(ph_class_file *file, uint32_t index, unsigned depth, ph_constant *constant)
{
    uint8_t tag = ph_outline_tag(&file->outline, index);
    *constant = (ph_constant){PH_NONE};
    switch (tag) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE: *constant = number_at(ph_outline_constant(&file->outline, index), tag); return true;
    case CONSTANT_STRING: constant->op = PH_STRING; return (constant->as.string = string_at(file, index));
    case CONSTANT_CLASS: constant->op = PH_CLASS; return (constant->as.type = ph_pool_type(file, index));
    case CONSTANT_METHOD_HANDLE:
        constant->op = PH_METHOD_HANDLE;
        return (constant->as.handle = handle_at(file, index));
    case CONSTANT_DYNAMIC:
        constant->op = PH_DYNAMIC;
        return (constant->as.dynamic = dynamic_at(file, index, depth));
    case CONSTANT_METHOD_TYPE:
        constant->op = PH_METHOD_TYPE;
        return (constant->as.signature =
                    ph_pool_signature(file, ph_u2(ph_outline_constant(&file->outline, index))));
    default: return false;
    }
}

bool ph_pool_constant(ph_class_file *file, uint32_t index, ph_constant *constant)
{
    return load(file, index, 0, constant);
}
