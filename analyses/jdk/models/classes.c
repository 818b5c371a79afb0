/* The models of Class, Package and the reflected members. */
#include "model.h"
#include <phial/attributes.h>
#include <phial/hierarchy.h>
#include <phial/resolution.h>

bool ph_is_on_class_path(ph_program *program, const ph_type *type)
{
    const ph_type *element = ph_element_type(type);
    return element->sort != PH_TYPE_CLASS || ph_load_if_present(program, element);
}

const ph_class *ph_present_class(ph_program *program, const ph_type *type)
{
    return type && type->sort == PH_TYPE_CLASS ? ph_load_if_present(program, type) : NULL;
}

const ph_method *ph_present_method(ph_program *program, const ph_method_ref *ref, ph_arena *scratch)
{
    return ph_is_on_class_path(program, ref->owner) ? ph_resolve_method(program, ref, scratch).method : NULL;
}

ph_answer ph_is_present_subtype(ph_program *program, const ph_type *sub, const ph_type *super)
{
    bool are_present = ph_is_on_class_path(program, sub) && ph_is_on_class_path(program, super);
    return are_present ? ph_is_subtype(program, sub, super) : PH_UNKNOWN;
}

static const ph_type *type_of(const ph_model_call *call)
{
    return operand(call, 0).as.type;
}

static ph_prediction gives_class(const ph_type *type)
{
    return gives(type ? ph_known_of_type(PH_KNOWN_CLASS, type) : (ph_known){PH_KNOWN_NULL});
}

static ph_prediction gives_classes(const ph_model_call *call, const ph_type *const *types, uint32_t count)
{
    ph_known *items = ph_new(call->finder->arena, ph_known, count);
    for (uint32_t i = 0; i < count; i++)
        items[i] = ph_known_of_type(PH_KNOWN_CLASS, types[i]);
    return gives_array(call, items, count);
}

/* ---- Names ---- */

/* Appends what Class.getName gives. */
static void put_binary_name(ph_text *text, const ph_type *type)
{
    size_t start = text->length;
    if (type->sort == PH_TYPE_ARRAY)
        ph_put_descriptor(text, type);
    else
        ph_put(text, type->name);
    for (size_t i = start; i < text->length; i++)
        if (text->chars[i] == '/')
            text->chars[i] = '.';
}

bool ph_put_class_string(ph_text *text, const ph_finder *finder, const ph_type *type)
{
    const ph_class *class_ = ph_present_class(finder->program, type);
    if (type->kind == PH_KIND_REFERENCE)
        ph_put(text, class_ && class_->flags & PH_ACC_INTERFACE ? "interface " : "class ");
    put_binary_name(text, type);
    return class_ || type->sort != PH_TYPE_CLASS;
}

static ph_prediction with_brackets(const ph_model_call *call, ph_text *text)
{
    for (unsigned i = 0; i < type_of(call)->dimensions; i++)
        ph_put(text, "[]");
    return gives_text(call, text);
}

static ph_prediction get_name(const ph_model_call *call)
{
    ph_text text = new_text(call);
    put_binary_name(&text, type_of(call));
    return gives_text(call, &text);
}

static ph_prediction get_type_name(const ph_model_call *call)
{
    ph_text text = new_text(call);
    put_binary_name(&text, ph_element_type(type_of(call)));
    return with_brackets(call, &text);
}

static const char *without_package(const ph_type *type)
{
    const char *slash = strrchr(type->name, '/');
    return slash ? slash + 1 : type->name;
}

static ph_prediction get_package_name(const ph_model_call *call)
{
    const ph_type *element = ph_element_type(type_of(call));
    if (element->sort != PH_TYPE_CLASS)
        return gives_string(call, ph_string_of("java.lang"));
    ph_text text = new_text(call);
    put_binary_name(&text, element);
    size_t with_dot = (size_t)(without_package(element) - element->name);
    text.length = with_dot ? with_dot - 1 : 0;
    return gives_text(call, &text);
}

/* Where a class stands in its source, by its own row of InnerClasses. */
typedef struct nesting {
    enum { NOT_KNOWN, TOP_LEVEL, MEMBER, LOCAL } place;
    const ph_type *outer; /* of a member */
    ph_string simple_name;
} nesting;

static nesting nesting_of(const ph_finder *finder, const ph_type *type)
{
    nesting top_level = {TOP_LEVEL, NULL, ph_string_of(without_package(type))};
    if (type->sort != PH_TYPE_CLASS)
        return top_level;
    ph_class_file *file =
        ph_present_class(finder->program, type) ? ph_open_class(finder->workspace, type, NULL) : NULL;
    if (!file)
        return (nesting){NOT_KNOWN};
    const ph_inner_class *row = ph_nesting_of(file);
    bool is_in_method = ph_enclosing_method(file);
    if (!row)
        return is_in_method ? (nesting){NOT_KNOWN} : top_level;
    /* Old compilers wrote rows that JDKs read in different ways. */
    if (is_in_method ? row->outer != NULL : !row->outer || !row->simple_name)
        return (nesting){NOT_KNOWN};
    return (nesting){row->outer ? MEMBER : LOCAL, row->outer,
                     ph_string_of(row->simple_name ? row->simple_name : "")};
}

static ph_prediction get_simple_name(const ph_model_call *call)
{
    nesting found = nesting_of(call->finder, ph_element_type(type_of(call)));
    ph_text text = new_text(call);
    ph_put_bytes(&text, found.simple_name.chars, found.simple_name.length);
    return found.place == NOT_KNOWN ? SILENT : with_brackets(call, &text);
}

static ph_prediction get_canonical_name(const ph_model_call *call)
{
    enum { DEEPEST = 32 };
    ph_string names[DEEPEST];
    unsigned depth = 0;
    const ph_type *type = ph_element_type(type_of(call));
    nesting found = nesting_of(call->finder, type);
    for (; found.place == MEMBER && depth < DEEPEST; found = nesting_of(call->finder, type)) {
        names[depth++] = found.simple_name;
        type = found.outer;
    }
    if (found.place != TOP_LEVEL)
        return found.place == LOCAL ? gives_class(NULL) : SILENT;
    ph_text text = new_text(call);
    put_binary_name(&text, type);
    while (depth-- > 0) {
        ph_put_char(&text, '.');
        ph_put_bytes(&text, names[depth].chars, names[depth].length);
    }
    return with_brackets(call, &text);
}

/* ---- Related classes ---- */

static ph_prediction get_declaring_class(const ph_model_call *call)
{
    nesting found =
        type_of(call)->sort == PH_TYPE_CLASS ? nesting_of(call->finder, type_of(call)) : (nesting){TOP_LEVEL};
    bool asks_for_enclosing = strcmp(call->callee->name, "getEnclosingClass") == 0;
    return found.place == NOT_KNOWN || (found.place == LOCAL && asks_for_enclosing)
               ? SILENT
               : gives_class(found.outer);
}

static ph_prediction get_package(const ph_model_call *call)
{
    return type_of(call)->sort == PH_TYPE_CLASS ? gives(ph_known_of_type(PH_KNOWN_PACKAGE, type_of(call)))
                                                : gives_class(NULL);
}

static ph_prediction get_superclass(const ph_model_call *call)
{
    const ph_type *type = type_of(call);
    if (type->sort != PH_TYPE_CLASS)
        return gives_class(type->sort == PH_TYPE_ARRAY
                               ? ph_common(ph_program_universe(call->finder->program))->object
                               : NULL);
    const ph_class *class_ = ph_present_class(call->finder->program, type);
    if (!class_ || class_->is_circular)
        return SILENT;
    return gives_class(class_->superclass && !(class_->flags & PH_ACC_INTERFACE) ? class_->superclass->type
                                                                                 : NULL);
}

static ph_prediction get_interfaces(const ph_model_call *call)
{
    const ph_class *class_ = ph_present_class(call->finder->program, type_of(call));
    if (!class_ || class_->is_circular)
        return SILENT;
    const ph_type **types = ph_new(call->finder->arena, const ph_type *, class_->interface_count);
    for (uint32_t i = 0; i < class_->interface_count; i++)
        types[i] = class_->interfaces[i]->type;
    return gives_classes(call, types, class_->interface_count);
}

static ph_prediction get_component_type(const ph_model_call *call)
{
    return gives_class(type_of(call)->sort == PH_TYPE_ARRAY ? type_of(call)->component : NULL);
}

static ph_prediction array_type(const ph_model_call *call)
{
    const ph_type *array = ph_array_of(ph_program_universe(call->finder->program), type_of(call));
    return array ? gives_class(array) : SILENT;
}

/* ---- Tests ---- */

static ph_prediction is_array(const ph_model_call *call)
{
    return gives_int(type_of(call)->sort == PH_TYPE_ARRAY);
}

static ph_prediction is_primitive(const ph_model_call *call)
{
    return gives_int(type_of(call)->kind != PH_KIND_REFERENCE);
}

static ph_prediction is_interface(const ph_model_call *call)
{
    const ph_class *class_ = ph_present_class(call->finder->program, type_of(call));
    return class_ || type_of(call)->sort != PH_TYPE_CLASS
               ? gives_int(class_ && class_->flags & PH_ACC_INTERFACE)
               : SILENT;
}

static ph_prediction is_assignable_from(const ph_model_call *call)
{
    ph_answer answer = ph_is_present_subtype(call->finder->program, operand(call, 1).as.type, type_of(call));
    return answer == PH_UNKNOWN ? SILENT : gives_int(answer == PH_YES);
}

/* Where a missing class leaves it open, this is still the only result that it can have. */
static ph_prediction as_subclass(const ph_model_call *call)
{
    bool fails =
        ph_is_present_subtype(call->finder->program, type_of(call), operand(call, 1).as.type) == PH_NO;
    return fails ? throws("java/lang/ClassCastException") : gives(operand(call, 0));
}

const ph_model ph_class_models[] = {
    {"getName", "", get_name},
    {"getTypeName", "", get_type_name},
    {"getSimpleName", "", get_simple_name},
    {"getCanonicalName", "", get_canonical_name},
    {"getPackageName", "", get_package_name},
    {"getPackage", "", get_package},
    {"getDeclaringClass", "", get_declaring_class},
    {"getEnclosingClass", "", get_declaring_class},
    {"getSuperclass", "", get_superclass},
    {"getInterfaces", "", get_interfaces},
    {"getComponentType", "", get_component_type},
    {"componentType", "", get_component_type},
    {"arrayType", "", array_type},
    {"isArray", "", is_array},
    {"isPrimitive", "", is_primitive},
    {"isInterface", "", is_interface},
    {"isAssignableFrom", "K", is_assignable_from},
    {"asSubclass", "K", as_subclass},
    {0},
};

/* ---- Packages and members ---- */

static ph_prediction name_of_package(const ph_model_call *call)
{
    return operand(call, 0).kind == PH_KNOWN_PACKAGE ? get_package_name(call) : SILENT;
}

const ph_model ph_package_models[] = {{"getName", "", name_of_package}, {0}};

static const ph_method *method_of(const ph_model_call *call)
{
    return operand(call, 0).kind == PH_KNOWN_METHOD ? operand(call, 0).as.method : NULL;
}

static const ph_field *field_of(const ph_model_call *call)
{
    return operand(call, 0).kind == PH_KNOWN_FIELD ? operand(call, 0).as.field : NULL;
}

static ph_prediction name_of_member(const ph_model_call *call)
{
    ph_atom name = method_of(call) ? method_of(call)->name : field_of(call) ? field_of(call)->name : NULL;
    return name && name[0] != '<' ? gives_string(call, ph_atom_string(name)) : SILENT;
}

static ph_prediction owner_of_member(const ph_model_call *call)
{
    const ph_class *owner = method_of(call)  ? method_of(call)->owner
                            : field_of(call) ? field_of(call)->owner
                                             : NULL;
    return owner ? gives_class(owner->type) : SILENT;
}

static ph_prediction type_of_member(const ph_model_call *call)
{
    const ph_type *type = method_of(call)  ? method_of(call)->signature->result
                          : field_of(call) ? field_of(call)->type
                                           : NULL;
    return type ? gives_class(type) : SILENT;
}

static ph_prediction get_parameter_types(const ph_model_call *call)
{
    const ph_method *method = method_of(call);
    return method ? gives_classes(call, method->signature->parameters, method->signature->parameter_count)
                  : SILENT;
}

const ph_model ph_member_models[] = {
    {"getName", "", name_of_member},
    {"getDeclaringClass", "", owner_of_member},
    {"getReturnType", "", type_of_member},
    {"getType", "", type_of_member},
    {"getParameterTypes", "", get_parameter_types},
    {0},
};
