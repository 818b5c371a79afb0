/* The lines that declare a class, a field or a method. */
#include "syntax.h"

enum { DEFAULT_VERSION = 61, OLDEST_VERSION = 45, STRICT = 0x0800, OF_MEMBER = PH_OF_FIELD | PH_OF_METHOD };

const ph_modifier ph_modifiers[] = {
    {"public", PH_ACC_PUBLIC, PH_OF_CLASS | OF_MEMBER},
    {"private", PH_ACC_PRIVATE, OF_MEMBER},
    {"protected", PH_ACC_PROTECTED, OF_MEMBER},
    {"static", PH_ACC_STATIC, OF_MEMBER},
    {"final", PH_ACC_FINAL, PH_OF_CLASS | OF_MEMBER},
    {"synchronized", PH_ACC_SYNCHRONIZED, PH_OF_METHOD},
    {"volatile", PH_ACC_VOLATILE, PH_OF_FIELD},
    {"bridge", PH_ACC_BRIDGE, PH_OF_METHOD},
    {"transient", PH_ACC_TRANSIENT, PH_OF_FIELD},
    {"varargs", PH_ACC_VARARGS, PH_OF_METHOD},
    {"native", PH_ACC_NATIVE, PH_OF_METHOD},
    {"interface", PH_ACC_INTERFACE, PH_OF_CLASS},
    {"abstract", PH_ACC_ABSTRACT, PH_OF_CLASS | PH_OF_METHOD},
    {"strictfp", STRICT, PH_OF_METHOD},
    {"synthetic", PH_ACC_SYNTHETIC, PH_OF_CLASS | OF_MEMBER},
    {"annotation", PH_ACC_ANNOTATION, PH_OF_CLASS},
    {"enum", PH_ACC_ENUM, PH_OF_CLASS | PH_OF_FIELD},
    {NULL},
};

/* JVMS 4.1, 4.5 and 4.6 forbid these pairs. */
static uint16_t excluded_by(uint16_t flag, ph_declared sort)
{
    enum { ACCESS = PH_ACC_PUBLIC | PH_ACC_PRIVATE | PH_ACC_PROTECTED };
    if (flag & ACCESS)
        return ACCESS & ~flag;
    if (flag == PH_ACC_FINAL)
        return sort == PH_OF_FIELD ? PH_ACC_VOLATILE : PH_ACC_ABSTRACT | PH_ACC_INTERFACE;
    return flag == PH_ACC_ABSTRACT ? PH_ACC_PRIVATE | PH_ACC_STATIC | PH_ACC_NATIVE | PH_ACC_SYNCHRONIZED : 0;
}

static void check_modifier(ph_scanner *s, ph_text_place place, const ph_modifier *added, uint16_t flags,
                           ph_declared sort)
{
    for (const ph_modifier *old = ph_modifiers; old->word; old++)
        if (old->applies_to & sort && old->flag & flags &&
            (excluded_by(old->flag, sort) & added->flag || excluded_by(added->flag, sort) & old->flag))
            ph_mistake(s, place, "'%s' conflicts with '%s'", added->word, old->word);
}

static uint16_t scan_modifiers(ph_scanner *s, ph_declared sort)
{
    uint16_t flags = 0;
    for (const ph_modifier *modifier = ph_modifiers; modifier->word;) {
        ph_text_place place = ph_next_place(s);
        bool is_there = modifier->applies_to & sort && ph_accept_word(s, modifier->word);
        if (is_there)
            check_modifier(s, place, modifier, flags, sort);
        flags |= is_there ? modifier->flag : 0;
        modifier = is_there ? ph_modifiers : modifier + 1;
    }
    return flags;
}

bool ph_is_at_declaration(ph_scanner *s)
{
    return ph_is_at_word(s, "method") || ph_is_at_word(s, "field") || ph_is_at_word(s, "class");
}

ph_class_declaration ph_default_declaration(const ph_scanner *s, const ph_type *type)
{
    const ph_type *object = ph_common(s->universe)->object;
    return (ph_class_declaration){type, type == object ? NULL : object, .flags = PH_ACC_PUBLIC | PH_ACC_SUPER,
                                  DEFAULT_VERSION};
}

ph_class_declaration ph_parse_class_declaration(ph_scanner *s)
{
    uint16_t flags = scan_modifiers(s, PH_OF_CLASS);
    ph_class_declaration class_ = ph_default_declaration(s, ph_parse_class(s));
    class_.flags = flags | (flags & PH_ACC_INTERFACE ? PH_ACC_ABSTRACT : PH_ACC_SUPER);
    if (ph_accept_word(s, "extends"))
        class_.superclass = ph_parse_class(s);
    while (class_.interfaces.count < UINT16_MAX &&
           (class_.interfaces.count ? ph_accept(s, ",") : ph_accept_word(s, "implements"))) {
        const ph_type *interface = ph_parse_class(s);
        ph_push(s->arena, &class_.interfaces, interface);
    }
    if (ph_accept_word(s, "nest"))
        class_.nest_host = ph_parse_class(s);
    while (class_.nest_members.count < UINT16_MAX && !class_.nest_host &&
           (class_.nest_members.count ? ph_accept(s, ",") : ph_accept_word(s, "hosts"))) {
        const ph_type *member = ph_parse_class(s);
        ph_push(s->arena, &class_.nest_members, member);
    }
    if (ph_accept_word(s, "version")) {
        class_.major_version = (uint16_t)ph_parse_integer(s, OLDEST_VERSION, UINT16_MAX, "a version");
        class_.minor_version =
            (uint16_t)(ph_accept(s, ".") ? ph_parse_integer(s, 0, UINT16_MAX, "a version") : 0);
    }
    if (ph_accept_word(s, "source"))
        class_.source_file = ph_parse_string(s);
    ph_end_line(s);
    return class_;
}

static bool fits(ph_constant value, const ph_type *type)
{
    int64_t number = value.as.integer;
    switch (type->sort) {
    case PH_TYPE_BOOLEAN: return number == 0 || number == 1;
    case PH_TYPE_BYTE: return number == (int8_t)number;
    case PH_TYPE_CHAR: return number == (uint16_t)number;
    case PH_TYPE_SHORT: return number == (int16_t)number;
    default: return value.op != PH_STRING || ph_type_is(type, "java/lang/String");
    }
}

ph_field ph_parse_field_declaration(ph_scanner *s, const ph_type **owner, ph_constant *value)
{
    uint16_t flags = scan_modifiers(s, PH_OF_FIELD);
    const ph_field_ref *field = ph_parse_field(s);
    *owner = field->owner;
    *value = (ph_constant){PH_NONE};
    if (ph_accept(s, "=")) {
        ph_text_place place = ph_next_place(s);
        *value = ph_parse_constant(s);
        if (value->op < PH_INT || value->op > PH_STRING || ph_constant_kind(*value) != field->type->kind ||
            !(flags & PH_ACC_STATIC))
            ph_mistake(s, place,
                       "only a static field has a value here, and that is a number or a string of its type");
        if (!fits(*value, field->type))
            ph_mistake(s, place, "the value does not fit the type %s", ph_type_name(s->arena, field->type));
    }
    ph_end_line(s);
    return (ph_field){NULL, field->name, field->type, flags};
}

ph_method ph_parse_method_declaration(ph_scanner *s, const ph_type **owner)
{
    uint16_t flags = scan_modifiers(s, PH_OF_METHOD);
    const ph_method_ref *method = ph_parse_method(s, false);
    *owner = method->owner;
    ph_end_line(s);
    return (ph_method){NULL, method->name, method->signature,
                       .flags = strcmp(method->name, "<clinit>") == 0 ? flags | PH_ACC_STATIC : flags};
}

static void scan_member(ph_scanner *s, const ph_class *class_, ph_parsed_members *members)
{
    ph_text_place place = s->here;
    const ph_type *owner;
    ph_constant value = {PH_NONE};
    if (ph_accept_word(s, "field")) {
        ph_field field = ph_parse_field_declaration(s, &owner, &value);
        field.owner = class_;
        ph_push(s->arena, &members->fields, ph_copy(s->arena, &field, sizeof field));
    } else if (ph_accept_word(s, "method")) {
        ph_method method = ph_parse_method_declaration(s, &owner);
        method.owner = class_;
        const ph_ir *ir = ph_parse_ir(s, ph_copy(s->arena, &method, sizeof method), NULL);
        ph_push(s->arena, &members->methods, ir);
    } else {
        ph_expected(s, "'field' or 'method'");
    }
    if (owner != class_->type || value.op != PH_NONE)
        ph_mistake(s, place, "a new member belongs to %s, and a new field has no value",
                   ph_type_name(s->arena, class_->type));
}

static void scan_members(ph_scanner s, const ph_class *class_, ph_parsed_members *members)
{
    if (ph_peek(&s) == '\n')
        ph_skip_line(&s);
    while (ph_has_more(&s))
        scan_member(&s, class_, members);
}

bool ph_parse_members(ph_program *program, const ph_class *class_, ph_string text, ph_arena *arena,
                      ph_parsed_members *members, ph_error *error)
{
    ph_trap trap = {error};
    if (setjmp(trap.exit))
        return false;
    scan_members((ph_scanner){{text.chars, text.chars, 1},
                              text.chars + text.length,
                              ph_universe_of(ph_program_universe(program), class_->type->loader),
                              program,
                              arena,
                              class_->type,
                              &trap},
                 class_, members);
    return true;
}
