/* The floor: the least that any tool must do to look at every instruction. On one thread, it steps over each
 * opcode of its inputs and counts. It takes the bytes from phial's class path and shares no other code with
 * phial, so a slower parser or decoder cannot raise the floor with it. */
#include <phial/class_path.h>
#include <stdio.h>

enum { UTF8 = 1, LONG = 5, DOUBLE = 6 };
enum { IINC = 0x84, TABLESWITCH = 0xAA, LOOKUPSWITCH = 0xAB, WIDE = 0xC4 };

/* By tag, with the tag; for Utf8, without the text. */
static const uint8_t constant_sizes[256] = {0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3};

/* By opcode. 0 is for an instruction whose length varies, or none. */
static const uint8_t instruction_sizes[256] = {
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 0x00 */
    2, 3, 2, 3, 3, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, /* 0x10 */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 0x20 */
    1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, /* 0x30 */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 0x40 */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 0x50 */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 0x60 */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 0x70 */
    1, 1, 1, 1, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, /* 0x80 */
    1, 1, 1, 1, 1, 1, 1, 1, 1, 3, 3, 3, 3, 3, 3, 3, /* 0x90 */
    3, 3, 3, 3, 3, 3, 3, 3, 3, 2, 0, 0, 1, 1, 1, 1, /* 0xA0 */
    1, 1, 3, 3, 3, 3, 3, 3, 3, 5, 5, 3, 2, 3, 1, 1, /* 0xB0 */
    3, 3, 1, 1, 0, 4, 3, 3, 5, 5,                   /* 0xC0 */
};

typedef struct totals {
    size_t classes, methods, opcodes;
} totals;

/* Reading past the end gives 0 and leaves `at` past the end. */
typedef struct reader {
    ph_bytes bytes;
    size_t at;
} reader;

static inline uint32_t take(reader *r, size_t size)
{
    uint32_t value = 0;
    if (r->at + size <= r->bytes.size)
        for (size_t i = 0; i < size; i++)
            value = value << 8 | r->bytes.data[r->at + i];
    r->at += size;
    return value;
}

/* Returns the index of the constant "Code". */
static uint32_t skip_constants(reader *r)
{
    uint32_t code = 0;
    for (uint32_t i = 1, count = take(r, 2); i < count && r->at + 7 <= r->bytes.size; i++) {
        const uint8_t *constant = r->bytes.data + r->at;
        if (constant[0] == UTF8) {
            code = memcmp(constant + 1, "\0\4Code", 6) == 0 ? i : code;
            r->at += 3 + (size_t)(constant[1] << 8 | constant[2]);
        } else {
            r->at += constant_sizes[constant[0]];
            i += constant[0] == LONG || constant[0] == DOUBLE;
        }
    }
    return code;
}

static size_t skip_varying_instruction(ph_bytes code, size_t at)
{
    reader r = {code, at};
    uint32_t opcode = take(&r, 1);
    if (opcode == WIDE)
        return at + (take(&r, 1) == IINC ? 6 : 4);
    if (opcode != TABLESWITCH && opcode != LOOKUPSWITCH)
        return SIZE_MAX;
    r.at = (at + 4) / 4 * 4 + 4;
    uint32_t first = take(&r, 4);
    size_t table = opcode == LOOKUPSWITCH ? (size_t)first * 8 : ((size_t)(take(&r, 4) - first) + 1) * 4;
    return r.at + table;
}

static bool count_opcodes(ph_bytes code, totals *total)
{
    size_t at = 0;
    size_t count = 0;
    for (; at < code.size; count++) {
        size_t size = instruction_sizes[code.data[at]];
        at = size ? at + size : skip_varying_instruction(code, at);
    }
    total->methods++;
    total->opcodes += count;
    return at == code.size;
}

static bool scan_members(reader *r, uint32_t code_name, totals *total)
{
    for (uint32_t members = take(r, 2); members > 0; members--) {
        r->at += 6;
        for (uint32_t attributes = take(r, 2); attributes > 0; attributes--) {
            uint32_t name = take(r, 2);
            size_t size = take(r, 4);
            reader body = {r->bytes, r->at + 4};
            r->at += size;
            if (name != code_name)
                continue;
            size_t length = take(&body, 4);
            if (body.at + length > r->bytes.size ||
                !count_opcodes((ph_bytes){r->bytes.data + body.at, length}, total))
                return false;
        }
    }
    return r->at <= r->bytes.size;
}

static bool scan_class(ph_bytes bytes, totals *total, ph_error *error)
{
    reader r = {bytes, 8};
    uint32_t code_name = skip_constants(&r);
    r.at += 6;
    size_t interfaces = take(&r, 2);
    r.at += 2 * interfaces;
    total->classes++;
    return (scan_members(&r, UINT32_MAX, total) && scan_members(&r, code_name, total)) ||
           ph_set_error(error, "the class file is malformed");
}

static void print_message(void *failed, ph_severity severity, const char *message)
{
    *(bool *)failed |= severity == PH_ERROR;
    fprintf(stderr, "phial-floor: %s\n", message);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: phial-floor INPUT...\n", stderr);
        return 2;
    }
    bool failed = false;
    ph_sources sources = {.inputs = (const char *const *)argv + 1,
                          .input_count = (size_t)argc - 1,
                          .threads = 1,
                          .diagnostics = {print_message, &failed}};
    ph_class_path *path = ph_class_path_open(&sources);
    if (!path)
        return 2;

    totals total = {0};
    ph_arena arena = {0};
    ph_input_classes classes = ph_class_path_inputs(path);
    for (size_t i = 0; i < classes.count; i++) {
        const ph_entry *entry = classes.items[i].entry;
        ph_bytes bytes;
        ph_error error;
        if (!ph_entry_read(entry, &arena, &bytes, &error) || !scan_class(bytes, &total, &error))
            ph_diagnose(&sources.diagnostics, PH_ERROR, "%s: %s", ph_entry_location(entry, &arena),
                        error.cause);
        ph_arena_reset(&arena);
    }
    printf("%zu classes, %zu methods, %zu opcodes\n", total.classes, total.methods, total.opcodes);
    ph_arena_free(&arena);
    ph_class_path_close(path);
    return failed;
}
