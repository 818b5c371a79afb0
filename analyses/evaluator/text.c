/* Values as users type and read them. Both ways are stubs, so that the JDK's own code has the last word. */
#include "machine.h"
#include "natives/natives.h"

#include <errno.h>
#include <stdlib.h>

/* ---- Reading ---- */

typedef struct reading {
    const ph_type *type;
    const char *text;
} reading;

static PH_NORETURN void refuse(vm *m, const ph_type *type, const char *text)
{
    ph_vm_stop(m, PH_ILL_TYPED, "'%s' is no %s", text, ph_type_name(&m->scratch, type));
}

static bool is_suffix(const char *rest, const char *letters)
{
    return !rest[0] || (!rest[1] && strchr(letters, rest[0]));
}

static ph_datum read_integer(vm *m, const ph_type *type, const char *text)
{
    char *end;
    errno = 0;
    bool is_hexadecimal = strpbrk(text, "xX");
    ph_detail number = ph_long_number(strtoll(text, &end, is_hexadecimal ? 16 : 10));
    ph_detail kept =
        type->sort == PH_TYPE_LONG ? number : ph_narrowed(type->sort, ph_int_number(number.bits));
    if (errno || end == text || !is_suffix(end, type->sort == PH_TYPE_LONG ? "lL" : "") ||
        kept.bits != number.bits)
        refuse(m, type, text);
    return (ph_datum){.number = number};
}

static ph_datum read_primitive(vm *m, const ph_type *type, const char *text)
{
    char *end = NULL;
    ph_string rest = ph_string_of(text);
    ph_datum value = {0};
    switch (type->sort) {
    case PH_TYPE_BOOLEAN:
        value.bits = strcmp(text, "true") == 0;
        if (!value.bits && strcmp(text, "false") != 0)
            refuse(m, type, text);
        return value;
    case PH_TYPE_CHAR:
        value.bits = rest.length ? ph_take_code_point(&rest) : UINT32_MAX;
        if (rest.length || value.bits > UINT16_MAX)
            refuse(m, type, text);
        return value;
    case PH_TYPE_FLOAT: value.number = ph_float_number(strtof(text, &end)); break;
    case PH_TYPE_DOUBLE: value.real = strtod(text, &end); break;
    default: return read_integer(m, type, text);
    }
    if (end == text || !is_suffix(end, "fFdD"))
        refuse(m, type, text);
    return value;
}

static uint32_t put_string(vm_writer *w, const char *text)
{
    return ph_vm_put_datum(w, (ph_datum){.object = ph_vm_new_string(w->m, ph_string_of(text))});
}

static uint32_t put_scalar(vm_writer *w, const ph_type *type, const char *text)
{
    vm *m = w->m;
    if (type->kind == PH_KIND_REFERENCE && strcmp(text, "null") == 0)
        return ph_vm_put_datum(w, (ph_datum){0});
    const ph_type *primitive = type->kind == PH_KIND_REFERENCE ? ph_unboxed_type(m->universe, type) : type;
    if (primitive)
        return ph_vm_put_conversion(w, ph_vm_put_datum(w, read_primitive(m, primitive, text)), primitive,
                                    type);
    vm_class *class_ = ph_vm_load(m, type);
    if (ph_vm_is_subclass(m, ph_vm_class(m, m->common->string), class_))
        return put_string(w, text);
    if (type == m->common->class_)
        return ph_vm_put_call(w, PH_INVOKESTATIC, type->name, "forName",
                              "(Ljava/lang/String;)Ljava/lang/Class;", VM_ARGS(put_string(w, text)));
    if (!class_->definition || !(class_->definition->flags & PH_ACC_ENUM))
        ph_vm_stop(m, PH_ILL_TYPED, "only null can be given for a %s", ph_type_name(&m->scratch, type));
    uint32_t mirror = ph_vm_put_datum(w, (ph_datum){.object = ph_vm_mirror(m, class_)});
    return ph_vm_put_call(w, PH_INVOKESTATIC, "java/lang/Enum", "valueOf",
                          "(Ljava/lang/Class;Ljava/lang/String;)Ljava/lang/Enum;",
                          VM_ARGS(mirror, put_string(w, text)));
}

typedef PH_VECTOR(const char *) item_list;

/* Splits [a, b] or a,b at the commas that are in no inner brackets. */
static item_list split(vm *m, const char *text)
{
    size_t length = strlen(text);
    if (text[0] == '[' && text[length - 1] == ']')
        text = ph_copy_string(&m->scratch, (ph_string){text + 1, length - 2});
    item_list items = {0};
    int depth = 0;
    for (const char *at = text, *start = text; *text; at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at && (*at != ',' || depth))
            continue;
        start += strspn(start, " ");
        ph_push(&m->scratch, &items, ph_copy_string(&m->scratch, (ph_string){start, (size_t)(at - start)}));
        if (!*at)
            break;
        start = at + 1;
    }
    return items;
}

/* NOLINTNEXTLINE(misc-no-recursion): each level has one dimension less. */
static uint32_t put_value(vm_writer *w, const ph_type *type, const char *text)
{
    if (type->sort != PH_TYPE_ARRAY || strcmp(text, "null") == 0)
        return put_scalar(w, type, text);
    item_list items = split(w->m, text);
    vm_class *class_ = ph_vm_load(w->m, type);
    uint32_t array = ph_vm_put_datum(w, (ph_datum){.object = ph_vm_new_array(w->m, class_, items.count)});
    for (uint32_t i = 0; i < items.count; i++) {
        uint32_t index = ph_vm_put_datum(w, (ph_datum){i});
        uint32_t item = put_value(w, type->component, items.items[i]);
        ph_vm_put(w, ph_vm_load_opcode(class_->storage) + PH_IASTORE - PH_IALOAD, (ph_detail){0},
                  VM_ARGS(array, index, item));
    }
    return array;
}

static void begin_reading(vm *m, void *user)
{
    const reading *r = user;
    vm_writer w = ph_vm_begin_stub(m, 0);
    ph_vm_push(m, ph_vm_end_stub(&w, put_value(&w, r->type, r->text)));
}

bool ph_parse_datum(ph_evaluator *evaluator, const ph_type *type, const char *text, ph_datum *datum,
                    ph_error *error)
{
    ph_outcome outcome = ph_vm_run(evaluator, begin_reading, &(reading){type, text});
    *datum = outcome.value;
    if (outcome.ending == PH_THREW)
        return ph_set_error(error, "'%s' is no %s", text, ph_type_name(&evaluator->scratch, type));
    return outcome.ending == PH_RETURNED || ph_set_error(error, "%s", outcome.reason);
}

/* ---- Writing ---- */

typedef struct writing {
    const ph_type *type;
    ph_datum value;
} writing;

static void begin_writing(vm *m, void *user)
{
    const writing *what = user;
    const ph_type *type =
        what->type->kind == PH_KIND_REFERENCE ? what->value.object->class_->type : what->type;
    vm_writer w = ph_vm_begin_stub(m, 0);
    uint32_t value = ph_vm_put_datum(&w, what->value);
    if (type->sort != PH_TYPE_ARRAY) {
        value = ph_vm_put_value_of(&w, value, type);
    } else if (type->component->kind == PH_KIND_REFERENCE) {
        value = ph_vm_put_call(&w, PH_INVOKESTATIC, "java/util/Arrays", "deepToString",
                               "([Ljava/lang/Object;)Ljava/lang/String;", VM_ARGS(value));
    } else {
        const char *descriptor =
            ph_format(&m->scratch, "([%c)Ljava/lang/String;", PH_PRIMITIVE_LETTERS[type->component->sort]);
        value =
            ph_vm_put_call(&w, PH_INVOKESTATIC, "java/util/Arrays", "toString", descriptor, VM_ARGS(value));
    }
    ph_vm_push(m, ph_vm_end_stub(&w, value));
}

/* Java writes a lone surrogate as a question mark. */
static void put_code_point(ph_text *text, uint32_t c)
{
    ph_put_code_point(text, c >= 0xD800 && c <= 0xDFFF ? '?' : c);
}

static const char *put_by_java(ph_text *text, vm *m, const ph_type *type, ph_datum value)
{
    ph_outcome outcome = ph_vm_run(m, begin_writing, &(writing){type, value});
    if (outcome.ending == PH_THREW)
        return ph_format(&m->arena, "toString() of the result throws %s",
                         ph_type_name(&m->scratch, outcome.value.object->class_->type));
    if (outcome.ending != PH_RETURNED)
        return outcome.reason;
    ph_text spelled = {&m->scratch};
    if (!outcome.value.object || !ph_put_object_string(&spelled, m, outcome.value.object))
        ph_put(&spelled, "null");
    for (ph_string rest = ph_text_string(&spelled); rest.length;)
        put_code_point(text, ph_take_code_point(&rest));
    return NULL;
}

const char *ph_put_outcome(ph_text *text, ph_evaluator *evaluator, const ph_type *type, ph_outcome outcome)
{
    ph_datum value = outcome.value;
    if (outcome.ending == PH_THREW) {
        ph_put(text, "throws:");
        ph_put_type(text, value.object->class_->type);
    } else if (outcome.ending != PH_RETURNED) {
        return outcome.reason;
    } else if (type->sort == PH_TYPE_BOOLEAN) {
        ph_put(text, value.bits ? "true" : "false");
    } else if (type->sort == PH_TYPE_CHAR) {
        put_code_point(text, (uint32_t)value.bits);
    } else if (type->kind == PH_KIND_INT || type->kind == PH_KIND_LONG) {
        ph_put_int(text, value.integer);
    } else if (type->kind == PH_KIND_REFERENCE && !value.object) {
        ph_put(text, "null");
    } else if (type->kind != PH_KIND_VOID) {
        return put_by_java(text, evaluator, type, value);
    }
    return NULL;
}
