/* How types and members are spelled. */
#include <phial/class.h>

const char *ph_kind_name(ph_kind kind)
{
    static const char *const names[] = {"void", "int", "long", "float", "double", "reference"};
    return names[kind];
}

static void put_dotted(ph_text *text, ph_atom name)
{
    size_t start = text->length;
    ph_put_visible(text, ph_atom_string(name));
    char *end = text->chars + text->length;
    for (char *c = text->chars + start; c < end; c++)
        *c = (char)(*c == '/' ? '.' : *c);
}

static void put_intersection(ph_text *text, const ph_type *type, bool in_parentheses)
{
    ph_put(text, in_parentheses ? "(" : "");
    for (uint32_t i = 0; i < type->part_count; i++) {
        ph_put(text, i ? " & " : "");
        put_dotted(text, type->parts[i]->name);
    }
    ph_put(text, in_parentheses ? ")" : "");
}

void ph_put_type(ph_text *text, const ph_type *type)
{
    const ph_type *element = ph_element_type(type);
    if (element->sort == PH_TYPE_INTERSECTION)
        put_intersection(text, element, type != element);
    else
        put_dotted(text, element->name);
    for (unsigned i = 0; i < type->dimensions; i++)
        ph_put(text, "[]");
}

void ph_put_loader(ph_text *text, const ph_type *type)
{
    if (!ph_loader_of(type))
        return;
    ph_put(text, " in ");
    ph_put_visible(text, ph_string_of(ph_loader_of(type)->name));
}

const char *ph_type_name(ph_arena *arena, const ph_type *type)
{
    ph_text text = {arena};
    ph_put_type(&text, type);
    return ph_text_chars(&text);
}

void ph_put_descriptor(ph_text *text, const ph_type *type)
{
    for (; type->sort == PH_TYPE_ARRAY; type = type->component)
        ph_put_char(text, '[');
    if (type->sort == PH_TYPE_CLASS) {
        ph_put_char(text, 'L');
        ph_put(text, type->name);
        ph_put_char(text, ';');
    } else {
        ph_put_char(text, PH_PRIMITIVE_LETTERS[type->sort]);
    }
}

static void put_member(ph_text *text, const ph_type *owner, ph_atom name)
{
    ph_put_type(text, owner);
    ph_put_char(text, '.');
    ph_put_visible(text, ph_atom_string(name));
}

void ph_put_method_ref(ph_text *text, const ph_method_ref *method)
{
    put_member(text, method->owner, method->name);
    ph_put_visible(text, ph_atom_string(method->signature->descriptor));
}

void ph_put_method(ph_text *text, const ph_method *method)
{
    ph_put_method_ref(text, &(ph_method_ref){method->owner->type, method->name, method->signature});
}

void ph_put_field_ref(ph_text *text, const ph_field_ref *field)
{
    put_member(text, field->owner, field->name);
}

void ph_put_field(ph_text *text, const ph_field *field)
{
    put_member(text, field->owner->type, field->name);
}

const char *ph_method_name(ph_arena *arena, const ph_method *method)
{
    ph_text text = {arena};
    ph_put_method(&text, method);
    return ph_text_chars(&text);
}
