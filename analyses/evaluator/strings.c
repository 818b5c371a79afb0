/* Strings, laid out as the JDK has them since release 9: bytes of Latin-1 where that will do, else UTF-16. */
#include "machine.h"

static const vm_string_layout *layout(vm *m)
{
    if (!m->strings.class_) {
        vm_class *string = ph_vm_system_class(m, "java/lang/String");
        vm_class *bytes = ph_vm_load(m, ph_array_of(m->universe, m->common->primitive[PH_TYPE_BYTE]));
        uint32_t value = ph_vm_slot_named(m, string, "value");
        if (string->fields[value]->type != bytes->type)
            ph_vm_stop(m, PH_UNMODELLED, "strings need a JDK of release 9 or later");
        uint32_t coder = ph_vm_slot_named(m, string, "coder");
        m->strings = (vm_string_layout){string, bytes, value, coder};
    }
    return &m->strings;
}

static bool view(const vm_string_layout *strings, const ph_object *string, vm_chars *chars)
{
    if (string->class_ != strings->class_)
        return false;
    ph_datum value = string->slots[strings->value];
    ph_datum coder = string->slots[strings->coder];
    if (!value.object || value.bits == PH_UNKNOWN_BITS || coder.bits > 1 ||
        value.object->class_ != strings->bytes)
        return false;
    *chars = (vm_chars){value.object->slots, value.object->length >> coder.bits, coder.bits};
    return true;
}

vm_chars ph_vm_chars(vm *m, const ph_object *string)
{
    vm_chars chars;
    if (!string)
        ph_vm_raise(m, "NullPointerException", NULL);
    if (!view(layout(m), string, &chars))
        ph_vm_stop(m, PH_ILL_TYPED, "a string is needed, and this is none that was constructed");
    ph_check_read(m->supervisor, string->slots[m->strings.value].object, 0);
    ph_vm_spend(m, chars.count / 8);
    return chars;
}

static void put_modified_utf8(ph_text *text, vm_chars chars)
{
    for (uint32_t i = 0; i < chars.count; i++)
        ph_put_unit(text, ph_vm_char_at(chars, i));
}

bool ph_put_object_string(ph_text *text, const ph_evaluator *evaluator, const ph_object *object)
{
    vm_chars chars;
    if (!view(&evaluator->strings, object, &chars))
        return false;
    put_modified_utf8(text, chars);
    return true;
}

ph_string ph_vm_text(vm *m, const ph_object *string)
{
    ph_text text = {&m->scratch};
    put_modified_utf8(&text, ph_vm_chars(m, string));
    return ph_text_string(&text);
}

static ph_object *new_string(vm *m, const vm_chars *parts, uint32_t part_count)
{
    const vm_string_layout *strings = layout(m);
    int64_t length = 0;
    bool is_wide = false;
    for (const vm_chars *part = parts; part < parts + part_count; part++) {
        length += part->count;
        for (uint32_t i = 0; part->is_wide && !is_wide && i < part->count; i++)
            is_wide = ph_vm_char_at(*part, i) > UINT8_MAX;
    }
    if (length << is_wide > INT32_MAX)
        ph_vm_raise(m, "OutOfMemoryError", "Overflow: String length out of range");
    ph_object *value = ph_vm_new_array(m, strings->bytes, length << is_wide);
    value->marks = VM_HOLDS_STRING;
    size_t at = 0;
    for (const vm_chars *part = parts; part < parts + part_count; part++)
        for (uint32_t i = 0; i < part->count; i++)
            ph_vm_set_item(value->slots, is_wide ? PH_TYPE_CHAR : PH_TYPE_BYTE, at++,
                           (ph_datum){ph_vm_char_at(*part, i)});
    ph_object *string = ph_vm_new(m, strings->class_);
    string->slots[strings->value].object = value;
    string->slots[strings->coder].bits = is_wide;
    return string;
}

ph_object *ph_vm_new_string(vm *m, ph_string text)
{
    ph_mark mark = ph_arena_mark(&m->scratch);
    uint16_t *units = ph_new_uninitialized(&m->scratch, uint16_t, text.length);
    uint32_t count = 0;
    while (text.length) {
        uint32_t c = ph_take_code_point(&text);
        if (c > UINT16_MAX)
            units[count++] = (uint16_t)(0xD800 + ((c - 0x10000) >> 10));
        units[count++] = (uint16_t)(c > UINT16_MAX ? 0xDC00 + (c & 0x3FF) : c);
    }
    ph_object *string = new_string(m, &(vm_chars){units, count, true}, 1);
    ph_arena_rewind(&m->scratch, mark);
    return string;
}

ph_object *ph_vm_literal(vm *m, ph_string text)
{
    ph_object *string = ph_dictionary_get(&m->interned, text);
    if (string)
        return string;
    /* A literal is shared, as by ph_vm_new_shared. */
    const vm_string_layout *strings = layout(m);
    int64_t memory_left = m->memory_left;
    m->memory_left = INT64_MAX;
    string = ph_vm_new_string(m, text);
    m->memory_left = memory_left;
    string->owner = string->slots[strings->value].object->owner = 0;
    text.chars = ph_copy_string(&m->arena, text);
    return *ph_dictionary_slot(&m->arena, &m->interned, text) = string;
}

ph_object *ph_vm_join(vm *m, const ph_datum *parts, uint32_t count)
{
    vm_chars *views = ph_new_uninitialized(&m->scratch, vm_chars, count);
    for (uint32_t i = 0; i < count; i++)
        views[i] = parts[i].object ? ph_vm_chars(m, parts[i].object) : (vm_chars){"null", 4};
    return new_string(m, views, count);
}
