/* The assembler's classes, fields and methods. */
#include "assembler.h"

#include "assembly.h"

#include <phial/class.h>

typedef struct class_parts {
    uint32_t flags, version;
    const char *superclass;
    table interfaces, fields, methods, attributes;
} class_parts;

static const struct {
    const char *keyword;
    uint32_t flag;
} modifiers[] = {
    {"public", PH_ACC_PUBLIC},       {"private", PH_ACC_PRIVATE}, {"protected", PH_ACC_PROTECTED},
    {"static", PH_ACC_STATIC},       {"final", PH_ACC_FINAL},     {"synchronized", PH_ACC_SYNCHRONIZED},
    {"volatile", PH_ACC_VOLATILE},   {"bridge", PH_ACC_BRIDGE},   {"transient", PH_ACC_TRANSIENT},
    {"varargs", PH_ACC_VARARGS},     {"native", PH_ACC_NATIVE},   {"abstract", PH_ACC_ABSTRACT},
    {"synthetic", PH_ACC_SYNTHETIC}, {"enum", PH_ACC_ENUM},
};

static bool is_keyword(token candidate, const char *keyword)
{
    return !candidate.is_quoted && strcmp(candidate.text, keyword) == 0;
}

static bool starts_class(token candidate)
{
    return is_keyword(candidate, "class") || is_keyword(candidate, "interface");
}

static uint32_t flag_of(token candidate)
{
    for (size_t i = 0; i < PH_COUNT(modifiers); i++)
        if (is_keyword(candidate, modifiers[i].keyword))
            return modifiers[i].flag;
    return 0;
}

bool at_declaration(const assembly *as)
{
    token next = peek_word(as);
    return flag_of(next) || starts_class(next) || is_keyword(next, "field") || is_keyword(next, "method");
}

static bool at_class(const assembly *as)
{
    const token *next = &as->words.items[as->next];
    while (flag_of(*next))
        next++;
    return starts_class(*next);
}

static uint32_t take_flags(assembly *as)
{
    uint32_t flags = 0;
    for (; flag_of(peek_word(as)); take_word(as))
        flags |= flag_of(peek_word(as));
    return flags;
}

static void add_index_attribute(assembly *as, table *attributes, const char *name, uint32_t index)
{
    ph_text content = {as->arena};
    put_big_endian(&content, 2, index);
    add_attribute(as, attributes, name, &content);
}

static void take_member_declaration(assembly *as, class_parts *parts)
{
    uint32_t flags = take_flags(as);
    bool is_field = take_keyword(as, "field");
    if (!is_field && !take_keyword(as, "method"))
        reject_assembly(as, "expected a field or a method", take_word(as));
    const char *name = take_word(as);
    const char *descriptor = take_word(as);

    table attributes = {{as->arena}};
    if (is_field && take_keyword(as, "=")) {
        bool has_two_words;
        add_index_attribute(as, &attributes, "ConstantValue", take_constant(as, &has_two_words));
    } else if (!is_field && !(flags & (PH_ACC_ABSTRACT | PH_ACC_NATIVE))) {
        ph_text code = take_code(as, descriptor, flags & PH_ACC_STATIC);
        add_attribute(as, &attributes, "Code", &code);
    }

    table *members = is_field ? &parts->fields : &parts->methods;
    put_big_endian(&members->bytes, 2, flags);
    put_big_endian(&members->bytes, 2, pool_utf8(as, name));
    put_big_endian(&members->bytes, 2, pool_utf8(as, descriptor));
    put_table(&members->bytes, &attributes);
    members->count++;
}

static void take_declaration(assembly *as, class_parts *parts)
{
    if (take_keyword(as, "extends")) {
        parts->superclass = take_word(as);
    } else if (take_keyword(as, "implements")) {
        put_big_endian(&parts->interfaces.bytes, 2, pool_class(as, take_word(as)));
        parts->interfaces.count++;
    } else if (take_keyword(as, "source")) {
        add_index_attribute(as, &parts->attributes, "SourceFile", pool_utf8(as, take_word(as)));
    } else if (take_keyword(as, "smap")) {
        ph_text content = {as->arena};
        ph_put(&content, take_word(as));
        add_attribute(as, &parts->attributes, "SourceDebugExtension", &content);
    } else if (take_keyword(as, "identityless")) {
        parts->version = 0xFFFF0000U | 72;
        parts->flags &= ~(uint32_t)PH_ACC_SUPER;
    } else if (take_keyword(as, "version")) {
        parts->version = (uint32_t)take_integer(as);
    } else {
        take_member_declaration(as, parts);
    }
}

static ph_bytes class_file_of(assembly *as, class_parts *parts)
{
    uint32_t this_class = pool_class(as, as->class_name);
    uint32_t superclass =
        strcmp(as->class_name, "java/lang/Object") == 0 ? 0 : pool_class(as, parts->superclass);
    add_table_attribute(as, &parts->attributes, "BootstrapMethods", &as->bootstraps);

    ph_text file = {as->arena};
    put_big_endian(&file, 4, 0xCAFEBABE);
    put_big_endian(&file, 4, parts->version);
    put_table(&file, &as->pool);
    put_big_endian(&file, 2, parts->flags);
    put_big_endian(&file, 2, this_class);
    put_big_endian(&file, 2, superclass);
    put_table(&file, &parts->interfaces);
    put_table(&file, &parts->fields);
    put_table(&file, &parts->methods);
    put_table(&file, &parts->attributes);
    return (ph_bytes){(const uint8_t *)file.chars, file.length};
}

static void declare_class(assembly *as, const char *name)
{
    *ph_dictionary_slot(as->arena, &as->declared_classes, ph_string_of(name)) = as;
}

static assembled_class take_class(assembly *as)
{
    table empty = {{as->arena}};
    class_parts parts = {PH_ACC_PUBLIC | PH_ACC_SUPER, 49, "java/lang/Object", empty, empty, empty, empty};
    as->class_name = "Test";
    as->pool = as->bootstraps = empty;
    as->pool.count = 1;
    as->pool_indices = (ph_dictionary){0};
    if (at_class(as)) {
        parts.flags = take_flags(as);
        parts.flags |=
            strcmp(take_word(as), "class") == 0 ? PH_ACC_SUPER : PH_ACC_INTERFACE | PH_ACC_ABSTRACT;
        as->class_name = take_word(as);
    }
    declare_class(as, as->class_name);
    while (has_words(as) && !at_class(as))
        take_declaration(as, &parts);
    return (assembled_class){as->class_name, class_file_of(as, &parts)};
}

assembled_classes assemble(ph_arena *arena, const char *source)
{
    assembly as = {arena};
    index_mnemonics(&as);
    split_into_words(&as, source);
    ph_each(candidate, &as.words)
        if (starts_class(*candidate))
            declare_class(&as, candidate[1].text);

    assembled_classes classes = {0};
    while (has_words(&as))
        ph_push(arena, &classes, take_class(&as));
    return classes;
}
