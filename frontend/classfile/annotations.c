/* Annotations and their values (JVMS 4.7.16 to 4.7.19 and 4.7.22). */
#include "attributes.h"

typedef struct parser {
    ph_class_file *file;
    ph_cursor cursor;
    bool is_visible;
} parser;

typedef PH_VECTOR(ph_annotation) annotation_list;

static bool take_annotation(parser *p, unsigned depth, ph_annotation *annotation);
static bool take_element(parser *p, unsigned depth, ph_element *element);

/* `tag` is the descriptor of a primitive, or 's' for a String, whose index is that of its text. */
static bool take_constant(parser *p, char tag, ph_element *element)
{
    ph_class_file *file = p->file;
    uint32_t index = ph_take_u2(&p->cursor);
    if (tag == 's') {
        ph_string text = ph_pool_text(file, index);
        element->type = ph_common(file->universe)->string;
        element->constant = (ph_constant){PH_STRING, {.string = ph_copy(file->tables, &text, sizeof text)}};
        return text.chars;
    }
    element->type = ph_type_of_descriptor(file->universe, (ph_string){&tag, 1});
    uint8_t pool_tag = ph_outline_tag(&file->outline, index);
    return element->type && pool_tag >= CONSTANT_INTEGER && pool_tag <= CONSTANT_DOUBLE &&
           ph_pool_constant(file, index, &element->constant) &&
           ph_constant_kind(element->constant) == element->type->kind;
}

/* The items of an array, or with their names those of an annotation. */
// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static bool take_elements(parser *p, unsigned depth, bool are_named, const ph_element **items,
                          uint32_t *count)
{
    PH_VECTOR(ph_element) elements = {0};
    for (uint32_t left = ph_take_u2(&p->cursor); left > 0; left--) {
        ph_element element = {.name = are_named ? ph_pool_name(p->file, ph_take_u2(&p->cursor)) : NULL};
        if ((are_named && !element.name) || !take_element(p, depth + 1, &element))
            return false;
        ph_push(p->file->tables, &elements, element);
    }
    *items = elements.items;
    *count = elements.count;
    return !p->cursor.overran;
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static bool take_element(parser *p, unsigned depth, ph_element *element)
{
    ph_class_file *file = p->file;
    ph_bytes tag = ph_take_bytes(&p->cursor, 1);
    if (!tag.data || depth > PH_MAX_ATTRIBUTE_DEPTH)
        return false;
    switch (*tag.data) {
    case 'e':
        element->sort = PH_ELEMENT_ENUM;
        element->type = ph_pool_field_type(file, ph_take_u2(&p->cursor));
        element->enum_name = ph_pool_name(file, ph_take_u2(&p->cursor));
        return element->type && element->enum_name;
    case 'c': {
        uint32_t index = ph_take_u2(&p->cursor);
        element->sort = PH_ELEMENT_CLASS;
        element->type = ph_string_is(ph_pool_text(file, index), "V")
                            ? ph_common(file->universe)->primitive[PH_TYPE_VOID]
                            : ph_pool_field_type(file, index);
        return element->type;
    }
    case '@': {
        ph_annotation *annotation = ph_new(file->tables, ph_annotation, 1);
        element->sort = PH_ELEMENT_ANNOTATION;
        element->annotation = annotation;
        return take_annotation(p, depth, annotation);
    }
    case '[':
        element->sort = PH_ELEMENT_ARRAY;
        return take_elements(p, depth, false, &element->items, &element->count);
    default: return take_constant(p, (char)*tag.data, element);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static bool take_annotation(parser *p, unsigned depth, ph_annotation *annotation)
{
    *annotation =
        (ph_annotation){ph_pool_field_type(p->file, ph_take_u2(&p->cursor)), .is_visible = p->is_visible};
    return annotation->type && annotation->type->sort == PH_TYPE_CLASS &&
           take_elements(p, depth, true, &annotation->items, &annotation->count);
}

static bool take_annotations(parser *p, annotation_list *list)
{
    for (uint32_t left = ph_take_u2(&p->cursor); left > 0; left--) {
        ph_annotation annotation;
        if (!take_annotation(p, 0, &annotation))
            return false;
        ph_push(p->file->tables, list, annotation);
    }
    return !p->cursor.overran;
}

ph_annotations ph_annotations_in(ph_class_file *file, ph_bytes table)
{
    static const char *const names[] = {"RuntimeVisibleAnnotations", "RuntimeInvisibleAnnotations"};
    annotation_list list = {0};
    bool is_malformed = false;
    for (size_t i = 0; i < PH_COUNT(names); i++) {
        parser p = {file, ph_open_attribute(file, table, names[i]), i == 0};
        is_malformed |= p.cursor.at && !take_annotations(&p, &list);
    }
    return (ph_annotations){list.items, list.count, is_malformed};
}

ph_annotations ph_class_annotations(ph_class_file *file)
{
    return ph_annotations_in(file, file->attributes);
}

ph_annotations ph_field_annotations(ph_class_file *file, const ph_field *field)
{
    return ph_annotations_in(file, ph_field_attributes(file, field));
}

ph_annotations ph_method_annotations(ph_class_file *file, const ph_method *method)
{
    return ph_annotations_in(file, ph_method_attributes(file, method));
}

/* Adds those of the parameter that has `later` others after it. */
static bool take_row(parser *p, uint32_t later, annotation_list *list)
{
    ph_bytes rows = ph_take_bytes(&p->cursor, 1);
    uint32_t before = list->count;
    for (uint32_t left = rows.data ? *rows.data : 0; left > later; left--) {
        list->count = before;
        if (!take_annotations(p, list)) {
            list->count = before;
            return false;
        }
    }
    return rows.data;
}

ph_annotations ph_parameter_annotations(ph_class_file *file, const ph_method *method, uint32_t parameter)
{
    static const char *const names[] = {"RuntimeVisibleParameterAnnotations",
                                        "RuntimeInvisibleParameterAnnotations"};
    annotation_list list = {0};
    bool is_malformed = false;
    uint32_t count = method->signature->parameter_count;
    for (size_t i = 0; i < PH_COUNT(names) && parameter < count; i++) {
        parser p = {file, ph_open_attribute(file, ph_method_attributes(file, method), names[i]), i == 0};
        is_malformed |= p.cursor.at && !take_row(&p, count - 1 - parameter, &list);
    }
    return (ph_annotations){list.items, list.count, is_malformed};
}

const ph_element *ph_annotation_default(ph_class_file *file, const ph_method *method)
{
    parser p = {file, ph_open_attribute(file, ph_method_attributes(file, method), "AnnotationDefault"), true};
    ph_element element = {.name = method->name};
    return take_element(&p, 0, &element) ? ph_copy(file->tables, &element, sizeof element) : NULL;
}

const ph_annotation *ph_find_annotation(ph_annotations annotations, const char *name)
{
    ph_each(annotation, &annotations)
        if (ph_type_is(annotation->type, name))
            return annotation;
    return NULL;
}

const ph_element *ph_find_element(const ph_annotation *annotation, const char *name)
{
    ph_each(element, annotation)
        if (strcmp(element->name, name) == 0)
            return element;
    return NULL;
}

static void put_elements(ph_text *text, const ph_element *elements, uint32_t count);

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static void put_element(ph_text *text, const ph_element *element)
{
    switch (element->sort) {
    case PH_ELEMENT_CONSTANT:
        if (element->type->sort == PH_TYPE_BOOLEAN)
            ph_put(text, element->constant.as.integer ? "true" : "false");
        else
            ph_put_constant(text, element->constant);
        break;
    case PH_ELEMENT_ENUM:
    case PH_ELEMENT_CLASS:
        ph_put_type(text, element->type);
        ph_put_char(text, '.');
        ph_put_visible(text, ph_string_of(element->sort == PH_ELEMENT_ENUM ? element->enum_name : "class"));
        break;
    case PH_ELEMENT_ANNOTATION: ph_put_annotation(text, element->annotation); break;
    case PH_ELEMENT_ARRAY:
        ph_put_char(text, '{');
        put_elements(text, element->items, element->count);
        ph_put_char(text, '}');
    }
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
static void put_elements(ph_text *text, const ph_element *elements, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ph_put(text, i ? ", " : "");
        if (elements[i].name) {
            ph_put_visible(text, ph_atom_string(elements[i].name));
            ph_put_char(text, '=');
        }
        put_element(text, &elements[i]);
    }
}

// NOLINTNEXTLINE(misc-no-recursion): at most PH_MAX_ATTRIBUTE_DEPTH deep
void ph_put_annotation(ph_text *text, const ph_annotation *annotation)
{
    ph_put_char(text, '@');
    ph_put_type(text, annotation->type);
    ph_put_char(text, '(');
    put_elements(text, annotation->items, annotation->count);
    ph_put_char(text, ')');
}
