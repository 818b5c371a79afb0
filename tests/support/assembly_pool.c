/* The assembler's constant pool (JVMS 4.4), and the syntax of all that goes into it. */
#include "assembly.h"

#include <phial/constant.h>
#include <stdlib.h>

typedef enum pool_tag {
    TAG_UTF8 = 1,
    TAG_INTEGER = 3,
    TAG_FLOAT,
    TAG_LONG,
    TAG_DOUBLE,
    TAG_CLASS,
    TAG_STRING,
    TAG_FIELD,
    TAG_METHOD,
    TAG_INTERFACE_METHOD,
    TAG_NAME_AND_TYPE,
    TAG_HANDLE = 15,
    TAG_METHOD_TYPE,
    TAG_DYNAMIC,
    TAG_CALL_SITE,
} pool_tag;

void put_big_endian(ph_text *bytes, unsigned size, uint64_t number)
{
    while (size-- > 0)
        ph_put_char(bytes, (char)(number >> 8 * size));
}

void put_table(ph_text *bytes, const table *items)
{
    put_big_endian(bytes, 2, items->count);
    ph_put_bytes(bytes, items->bytes.chars, items->bytes.length);
}

void add_attribute(assembly *as, table *attributes, const char *name, const ph_text *content)
{
    put_big_endian(&attributes->bytes, 2, pool_utf8(as, name));
    put_big_endian(&attributes->bytes, 4, content->length);
    ph_put_bytes(&attributes->bytes, content->chars, content->length);
    attributes->count++;
}

void add_table_attribute(assembly *as, table *attributes, const char *name, const table *rows)
{
    ph_text content = {as->arena};
    put_table(&content, rows);
    if (rows->count)
        add_attribute(as, attributes, name, &content);
}

/* The entry of a tag, a number of `size` bytes and some text. */
static uint32_t pool_entry(assembly *as, pool_tag tag, unsigned size, uint64_t number, const char *text)
{
    ph_text entry = {as->arena};
    put_big_endian(&entry, 1, tag);
    put_big_endian(&entry, size, number);
    ph_put(&entry, text);
    void **index = ph_dictionary_slot(as->arena, &as->pool_indices, ph_text_string(&entry));
    if (!*index) {
        *index = (void *)(uintptr_t)as->pool.count;
        as->pool.count += tag == TAG_LONG || tag == TAG_DOUBLE ? 2 : 1;
        if (as->pool.count > UINT16_MAX)
            reject_assembly(as, "the constant pool is full", as->class_name);
        ph_put_bytes(&as->pool.bytes, entry.chars, entry.length);
    }
    return (uint32_t)(uintptr_t)*index;
}

static uint32_t pool_pair(assembly *as, pool_tag tag, uint32_t first, uint32_t second)
{
    return pool_entry(as, tag, 4, first << 16 | second, "");
}

uint32_t pool_utf8(assembly *as, const char *text)
{
    if (strlen(text) > UINT16_MAX)
        reject_assembly(as, "a word is too long", as->class_name);
    return pool_entry(as, TAG_UTF8, 2, strlen(text), text);
}

uint32_t pool_class(assembly *as, const char *type)
{
    if (!strpbrk(type, "/[") && !ph_dictionary_get(&as->declared_classes, ph_string_of(type)))
        type = ph_format(as->arena, "java/lang/%s", type);
    return pool_entry(as, TAG_CLASS, 2, pool_utf8(as, type), "");
}

static uint32_t pool_name_and_type(assembly *as, const char *name, const char *descriptor)
{
    uint32_t name_index = pool_utf8(as, name);
    return pool_pair(as, TAG_NAME_AND_TYPE, name_index, pool_utf8(as, descriptor));
}

uint32_t pool_constructor(assembly *as, const char *type)
{
    uint32_t owner = pool_class(as, type);
    return pool_pair(as, TAG_METHOD, owner, pool_name_and_type(as, "<init>", "()V"));
}

static uint32_t take_member(assembly *as, pool_tag tag, const char **descriptor)
{
    const char *name = take_word(as);
    const char *dot = strrchr(name, '.');
    uint32_t owner =
        pool_class(as, dot ? ph_copy_string(as->arena, (ph_string){name, dot - name}) : as->class_name);
    if (descriptor)
        *descriptor = peek_word(as).text;
    return pool_pair(as, tag, owner, pool_name_and_type(as, dot ? dot + 1 : name, take_word(as)));
}

uint32_t take_field(assembly *as)
{
    return take_member(as, TAG_FIELD, NULL);
}

uint32_t take_method(assembly *as, bool in_interface, const char **descriptor)
{
    return take_member(as, take_keyword(as, "itf") || in_interface ? TAG_INTERFACE_METHOD : TAG_METHOD,
                       descriptor);
}

static uint32_t take_handle_of_kind(assembly *as, ph_handle_kind kind)
{
    uint32_t member =
        kind <= PH_REF_PUT_STATIC ? take_field(as) : take_method(as, kind == PH_REF_INVOKE_INTERFACE, NULL);
    return pool_entry(as, TAG_HANDLE, 3, kind << 16 | member, "");
}

static uint32_t take_handle(assembly *as)
{
    static const char *const kinds[] = {"getfield",      "getstatic",        "putfield",
                                        "putstatic",     "invokevirtual",    "invokestatic",
                                        "invokespecial", "newinvokespecial", "invokeinterface"};
    for (unsigned i = 0; i < PH_COUNT(kinds); i++)
        if (take_keyword(as, kinds[i]))
            return take_handle_of_kind(as, PH_REF_GET_FIELD + i);
    reject_assembly(as, "not a kind of handle", take_word(as));
}

/* Dynamic constants nest as deeply as the test that writes them. */
static uint32_t take_dynamic(assembly *as, pool_tag tag) // NOLINT(misc-no-recursion)
{
    const char *name = take_word(as);
    uint32_t name_and_type = pool_name_and_type(as, name, take_word(as));
    uint32_t handle = take_handle_of_kind(as, PH_REF_INVOKE_STATIC);
    if (!take_keyword(as, "{"))
        reject_assembly(as, "expected { before the bootstrap arguments", take_word(as));
    table arguments = {{as->arena}};
    for (bool has_two_words; !take_keyword(as, "}"); arguments.count++)
        put_big_endian(&arguments.bytes, 2, take_constant(as, &has_two_words));
    put_big_endian(&as->bootstraps.bytes, 2, handle);
    put_table(&as->bootstraps.bytes, &arguments);
    return pool_pair(as, tag, as->bootstraps.count++, name_and_type);
}

uint32_t take_call_site(assembly *as)
{
    return take_dynamic(as, TAG_CALL_SITE);
}

numeral read_numeral(token from)
{
    char *end;
    int64_t integer = strtoll(from.text, &end, 10);
    if (from.is_quoted)
        return (numeral){0};
    if (end > from.text && (!*end || strcmp(end, "L") == 0))
        return (numeral){*end ? 'J' : 'I', integer};
    double real = strtod(from.text, &end);
    if (end == from.text || (strcmp(end, "F") != 0 && strcmp(end, "D") != 0))
        return (numeral){0};
    return (numeral){*end, .real = *end == 'F' ? strtof(from.text, NULL) : real};
}

static uint32_t pool_numeral(assembly *as, numeral number)
{
    switch (number.type) {
    case 'I': return pool_entry(as, TAG_INTEGER, 4, number.integer, "");
    case 'J': return pool_entry(as, TAG_LONG, 8, number.integer, "");
    case 'F': return pool_entry(as, TAG_FLOAT, 4, (ph_detail){.single = (float)number.real}.bits, "");
    default: return pool_entry(as, TAG_DOUBLE, 8, (ph_detail){.real = number.real}.bits, "");
    }
}

uint32_t take_constant(assembly *as, bool *has_two_words) // NOLINT(misc-no-recursion)
{
    token first = peek_word(as);
    numeral number = read_numeral(first);
    *has_two_words = number.type == 'J' || number.type == 'D';
    if (take_keyword(as, "methodtype"))
        return pool_entry(as, TAG_METHOD_TYPE, 2, pool_utf8(as, take_word(as)), "");
    if (take_keyword(as, "handle"))
        return take_handle(as);
    if (take_keyword(as, "dynamic")) {
        uint32_t descriptor_at = as->next + 1;
        uint32_t index = take_dynamic(as, TAG_DYNAMIC);
        *has_two_words = strspn(as->words.items[descriptor_at].text, "JD");
        return index;
    }

    take_word(as);
    if (first.is_quoted)
        return pool_entry(as, TAG_STRING, 2, pool_utf8(as, first.text), "");
    if (number.type)
        return pool_numeral(as, number);
    const char *suffix = strrchr(first.text, '.');
    if (!suffix || strcmp(suffix, ".class") != 0)
        reject_assembly(as, "unknown word", first.text);
    return pool_class(as, ph_copy_string(as->arena, (ph_string){first.text, suffix - first.text}));
}
