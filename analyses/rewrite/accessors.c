/* The methods that stand for Method.invoke, Constructor.newInstance and Field's accessors, as IR text. They
 * throw what the documentation of those says: NullPointerException for a missing object,
 * IllegalArgumentException for one of another class and for wrong arguments, and InvocationTargetException
 * around what the target throws. */
#include "direct.h"

#define THROW_ILLEGAL_ARGUMENT                                                                               \
    "illegal:\n"                                                                                             \
    " complaint = new java.lang.IllegalArgumentException\n"                                                  \
    " invokespecial java.lang.IllegalArgumentException.<init>(Ljava/lang/String;)V complaint, "              \
    "\"the object or the arguments do not suit the member\"\n"                                               \
    " athrow complaint\n"

/* By ph_sort. JLS 5.1.2 gives the widenings, as the letters of the types from which one comes. */
static const struct {
    const char *wrapper, *widened_from;
} primitives[] = {
    [PH_TYPE_BOOLEAN] = {"Boolean", "Z"},
    {"Byte", "B"},
    {"Character", "C"},
    {"Short", "SB"},
    {"Integer", "ISBC"},
    {"Long", "JISBC"},
    {"Float", "FJISBC"},
    {"Double", "DFJISBC"},
};

typedef struct accessor {
    ph_context *cx;
    ph_text text;
    bool may_refuse;
} accessor;

static const char *spelled(ph_context *cx, const ph_type *type)
{
    ph_text text = {ph_arena_of(cx)};
    ph_put_complete_type(&text, type);
    return ph_text_chars(&text);
}

static bool is_in_interface(const ph_context *cx)
{
    return ph_ir_of(cx)->method->owner->flags & PH_ACC_INTERFACE;
}

/* A class that was rewritten before may have the method. */
static void add_method(ph_context *cx, const char *name, const char *descriptor, const char *body)
{
    if (!ph_declared_method(ph_program_of(cx), ph_ir_of(cx)->method->owner, name, descriptor))
        ph_add_members(cx, ph_format(ph_arena_of(cx), "method private static synthetic %s%s\n%s", name,
                                     descriptor, body));
}

const char *ph_add_null_check(ph_context *cx)
{
    const char *name = "direct$nonNull";
    add_method(
        cx, name, "(Ljava/lang/Object;)V",
        " object = parameter\n invokevirtual java.lang.Object.getClass()Ljava/lang/Class; object\n return\n");
    return name;
}

static void put_unboxing_from(ph_text *text, const ph_type *from, const ph_type *to)
{
    const char *wrapper = primitives[from->sort].wrapper;
    const char *n = from->name;
    ph_put_format(text, " is_%s = instanceof java.lang.%s boxed\n if is_%s == 0 -> not_%s, from_%s\n", n,
                  wrapper, n, n, n);
    ph_put_format(text, "from_%s:\n boxed_%s = checkcast java.lang.%s boxed\n", n, n, wrapper);
    ph_put_format(text, " %s = invokevirtual java.lang.%s.%sValue()%c boxed_%s\n", n, wrapper, n,
                  PH_PRIMITIVE_LETTERS[from->sort], n);
    if (from->kind == to->kind)
        ph_put_format(text, " return %s\n", n);
    else
        ph_put_format(text, " wide_%s = %c2%c %s\n return wide_%s\n", n, *ph_kind_name(from->kind),
                      *ph_kind_name(to->kind), n, n);
    ph_put_format(text, "not_%s:\n", n);
}

/* Returns the name and descriptor of a method that unboxes and widens its argument. */
static const char *add_unboxing(ph_context *cx, const ph_type *type)
{
    ph_arena *arena = ph_arena_of(cx);
    const ph_common_types *common = ph_common(ph_program_universe(ph_program_of(cx)));
    ph_text text = {arena};
    ph_put(&text, " boxed = parameter\n");
    for (const char *from = primitives[type->sort].widened_from; *from; from++)
        put_unboxing_from(
            &text, common->primitive[strchr(PH_PRIMITIVE_LETTERS, *from) - PH_PRIMITIVE_LETTERS], type);
    ph_put(&text, THROW_ILLEGAL_ARGUMENT);
    const char *name = ph_format(arena, "direct$%s", type->name);
    const char *descriptor = ph_format(arena, "(Ljava/lang/Object;)%c", PH_PRIMITIVE_LETTERS[type->sort]);
    add_method(cx, name, descriptor, ph_text_chars(&text));
    return ph_format(arena, "%s%s", name, descriptor);
}

static void put_cast(accessor *a, const char *name, const ph_type *type, bool may_be_null)
{
    const char *to = spelled(a->cx, type);
    if (may_be_null)
        ph_put_format(&a->text, " if %s == null -> cast_%s, test_%s\ntest_%s:\n", name, name, name, name);
    ph_put_format(&a->text, " fits_%s = instanceof %s %s\n if fits_%s == 0 -> illegal, cast_%s\n", name, to,
                  name, name, name);
    ph_put_format(&a->text, "cast_%s:\n typed_%s = checkcast %s %s\n", name, name, to, name);
    a->may_refuse = true;
}

/* Defines typed_NAME as the object NAME in the form of a parameter or a field. */
static void put_conversion(accessor *a, const char *name, const ph_type *type)
{
    if (type->kind == PH_KIND_REFERENCE)
        put_cast(a, name, type, true);
    else
        ph_put_format(&a->text, " typed_%s = invokestatic %s%s %s\n", name,
                      is_in_interface(a->cx) ? "interface " : "", add_unboxing(a->cx, type), name);
}

static void put_receiver(accessor *a, const ph_class *owner)
{
    ph_put(&a->text, " invokevirtual java.lang.Object.getClass()Ljava/lang/Class; object\n");
    put_cast(a, "object", owner->type, false);
}

static void put_boxed_return(accessor *a, const ph_type *type)
{
    if (type->kind == PH_KIND_VOID || type->kind == PH_KIND_REFERENCE) {
        ph_put(&a->text, type->kind == PH_KIND_VOID ? " return null\n" : " return result\n");
        return;
    }
    const char *wrapper = primitives[type->sort].wrapper;
    ph_put_format(&a->text,
                  " boxed = invokestatic java.lang.%s.valueOf(%c)Ljava/lang/%s; result\n return boxed\n",
                  wrapper, PH_PRIMITIVE_LETTERS[type->sort], wrapper);
}

/* The same text gives the same name, so that calls to one member share their method. */
static const char *finish(accessor *a, const ph_method_ref *api)
{
    if (a->may_refuse)
        ph_put(&a->text, THROW_ILLEGAL_ARGUMENT);
    const char *name = ph_format(a->text.arena, "direct$%s$%016llx", api->name,
                                 (unsigned long long)ph_hash(a->text.chars, a->text.length));
    add_method(a->cx, name, api->signature->descriptor, ph_text_chars(&a->text));
    return name;
}

static void put_arguments(accessor *a, const ph_signature *signature)
{
    ph_put_format(&a->text, " if arguments == null -> %s, count\ncount:\n length = arraylength arguments\n",
                  signature->parameter_count ? "illegal" : "counted");
    ph_put_format(&a->text, " if length != %u -> illegal, counted\ncounted:\n", signature->parameter_count);
    a->may_refuse = true;
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        ph_put_format(&a->text, " argument%u = aaload arguments, %u\n", i, i);
        put_conversion(a, ph_format(a->text.arena, "argument%u", i), signature->parameters[i]);
    }
}

static ph_opcode opcode_for(const ph_method *method)
{
    if (method->flags & PH_ACC_STATIC)
        return PH_INVOKESTATIC;
    if (method->name[0] == '<' || method->flags & PH_ACC_PRIVATE)
        return PH_INVOKESPECIAL;
    return method->owner->flags & PH_ACC_INTERFACE ? PH_INVOKEINTERFACE : PH_INVOKEVIRTUAL;
}

static void put_call(accessor *a, const ph_method *method, const char *receiver)
{
    ph_put_format(&a->text, " %s%s %s", method->signature->result->kind == PH_KIND_VOID ? "" : "result = ",
                  ph_opcodes[opcode_for(method)].name,
                  method->owner->flags & PH_ACC_INTERFACE ? "interface " : "");
    ph_put_complete_member(&a->text, method->owner->type, method->name, method->signature, NULL);
    ph_put_format(&a->text, " %s", receiver);
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        ph_put_format(&a->text, "%styped_argument%u", i || *receiver ? ", " : "", i);
    ph_put(&a->text, "\n -> done, catch any wrap\n to wrap: thrown = catch\ndone:\n");
}

const char *ph_add_invoker(ph_context *cx, const ph_method_ref *api, const ph_method *method)
{
    accessor a = {cx, {ph_arena_of(cx)}};
    bool is_constructor = method->name[0] == '<';
    bool has_receiver = !is_constructor && !(method->flags & PH_ACC_STATIC);
    ph_put(&a.text,
           is_constructor ? " arguments = parameter\n" : " object = parameter\n arguments = parameter\n");
    if (has_receiver)
        put_receiver(&a, method->owner);
    put_arguments(&a, method->signature);
    if (is_constructor)
        ph_put_format(&a.text, " result = new %s\n", spelled(cx, method->owner->type));
    put_call(&a, method, is_constructor ? "result" : has_receiver ? "typed_object" : "");
    put_boxed_return(&a, is_constructor ? method->owner->type : method->signature->result);
    ph_put(&a.text,
           "wrap:\n wrapper = new java.lang.reflect.InvocationTargetException\n"
           " invokespecial java.lang.reflect.InvocationTargetException.<init>(Ljava/lang/Throwable;)V "
           "wrapper, thrown\n"
           " athrow wrapper\n");
    return finish(&a, api);
}

const char *ph_add_field_accessor(ph_context *cx, const ph_method_ref *api, const ph_field *field)
{
    accessor a = {cx, {ph_arena_of(cx)}};
    bool is_static = field->flags & PH_ACC_STATIC;
    bool is_setter = api->signature->parameter_count == 2;
    bool is_boxed = strlen(api->name) == strlen("get");
    ph_put(&a.text, is_setter ? " object = parameter\n value = parameter\n" : " object = parameter\n");
    if (!is_static)
        put_receiver(&a, field->owner);
    if (is_setter && is_boxed)
        put_conversion(&a, "value", field->type);
    ph_put_format(&a.text, " %s%s ", is_setter ? "put" : "result = get", is_static ? "static" : "field");
    ph_put_complete_member(&a.text, field->owner->type, field->name, NULL, field->type);
    ph_put(&a.text, is_static ? " " : is_setter ? " typed_object, " : " typed_object");
    ph_put(&a.text, !is_setter ? "\n" : is_boxed ? "typed_value\n" : "value\n");
    if (is_boxed && !is_setter)
        put_boxed_return(&a, field->type);
    else
        ph_put(&a.text, is_setter ? " return\n" : " return result\n");
    return finish(&a, api);
}
