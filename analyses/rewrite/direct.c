/* The rules of `direct`. Each takes a call that is proved to find one target, and replaces it or leaves it
 * alone. docs/rewrite.md lists them. */
#include "direct.h"
#include <phial/attributes.h>
#include <phial/reflection.h>
#include <phial/resolution.h>
#include <phial/rewrite.h>

enum { FIRST_WITH_CLASS_CONSTANTS = 49, FIRST_WITH_INTERFACE_CODE = 52 };

typedef struct site {
    ph_context *cx;
    const ph_ir *ir;
    ph_value v;
    const ph_reflective_api *api;
    ph_target target;
    const ph_map *proved;
} site;

static ph_value source_of(const ph_ir *ir, ph_value v)
{
    while (ph_op(ir, v) == PH_PI || ph_op(ir, v) == PH_CHECKCAST)
        v = ph_arg(ir, v, 0);
    return v;
}

static bool calls_class(const ph_ir *ir, ph_value v, const char *const *names)
{
    const ph_method_ref *callee = ph_callee(ir, v);
    return callee && ph_type_is(callee->owner, "java/lang/Class") && ph_is_listed(callee->name, names);
}

static bool is_member_lookup(const ph_ir *ir, ph_value v)
{
    return calls_class(ir, v,
                       PH_ONE_OF("getMethod", "getDeclaredMethod", "getField", "getDeclaredField",
                                 "getConstructor", "getDeclaredConstructor"));
}

static bool is_plain_for_name(const ph_ir *ir, ph_value v)
{
    return calls_class(ir, v, PH_ONE_OF("forName")) && ph_arg_count(ir, v) == 1;
}

/* The analysis knows a class by its name, but another loader may have a namesake. So the class must come from
 * the current one's loader, unless it is in java.*, which only the JDK can define. */
static bool is_of_own_loader(const site *s, const ph_class *owner)
{
    ph_value v = source_of(s->ir, ph_arg(s->ir, s->v, 0));
    if (is_member_lookup(s->ir, v))
        v = source_of(s->ir, ph_arg(s->ir, v, 0));
    return ph_op(s->ir, v) == PH_CLASS || is_plain_for_name(s->ir, v) ||
           strncmp(owner->type->name, "java/", 5) == 0;
}

/* The class that is named or found by a Class.forName, or NULL. */
static const ph_type *known_class(const site *s, ph_value v)
{
    if (ph_op(s->ir, v) == PH_CLASS)
        return ph_constant_of(s->ir, v).as.type;
    const ph_reflective_call *call = is_plain_for_name(s->ir, v) && !ph_is_inserted(s->ir, v)
                                         ? ph_map_get(s->proved, ph_bci(s->ir, v) + 1, 0)
                                         : NULL;
    return call && call->targets.items[0].kind == PH_TARGET_CLASS ? call->targets.items[0].type : NULL;
}

/* Another version of a subclass could hide the member that was found. */
static bool searches_a_fixed_class(const site *s)
{
    ph_value v = source_of(s->ir, ph_arg(s->ir, s->v, 0));
    const ph_type *type =
        is_member_lookup(s->ir, v) ? known_class(s, source_of(s->ir, ph_arg(s->ir, v, 0))) : NULL;
    return !type || ph_may_name_directly(s->cx, type);
}

static bool can_use(const site *s, const ph_class *owner, uint16_t flags)
{
    return is_of_own_loader(s, owner) && searches_a_fixed_class(s) &&
           ph_may_use_directly(s->cx, owner, flags);
}

static bool initialize(const site *s, const ph_class *class_)
{
    ph_instruction instruction;
    if (!ph_find_initialization(s->cx, class_, &instruction))
        return false;
    if (instruction.op != PH_NONE)
        ph_insert_before(ph_editor(s->cx), s->v, instruction);
    return true;
}

static void replace_with(const site *s, ph_value result)
{
    ph_replace_value(ph_editor(s->cx), s->v, result);
    ph_remove_instruction(ph_editor(s->cx), s->v);
}

static bool replace_for_name(const site *s)
{
    const ph_type *type = s->target.type;
    if (s->ir->method->owner->major_version < FIRST_WITH_CLASS_CONSTANTS ||
        !ph_may_name_directly(s->cx, type) ||
        (type->sort == PH_TYPE_CLASS && !initialize(s, ph_load(ph_program_of(s->cx), type, PH_SIGNATURES))))
        return false;
    ph_value constant = ph_rewriter_constant(ph_editor(s->cx), (ph_constant){PH_CLASS, {.type = type}});
    ph_insert_before(ph_editor(s->cx), s->v, (ph_instruction){PH_RESOLVE, .args = &constant, 1});
    replace_with(s, constant);
    return true;
}

/* Such a method would see another caller. */
static bool is_caller_sensitive(const site *s, const ph_method *method)
{
    ph_class_file *file = ph_open_class(ph_workspace_of(s->cx), method->owner->type, NULL);
    if (!file)
        return true;
    ph_annotations annotations = ph_method_annotations(file, method);
    return ph_find_annotation(annotations, "jdk/internal/reflect/CallerSensitive") ||
           ph_find_annotation(annotations, "sun/reflect/CallerSensitive");
}

static bool can_call(const site *s, const ph_method *method)
{
    const ph_class *owner = method->owner;
    if (method->name[0] == '<' && owner->flags & (PH_ACC_ABSTRACT | PH_ACC_ENUM))
        return false;
    if (owner->flags & PH_ACC_INTERFACE && method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE) &&
        s->ir->method->owner->major_version < FIRST_WITH_INTERFACE_CODE)
        return false;
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        if (!ph_may_name_directly(s->cx, method->signature->parameters[i]))
            return false;
    return can_use(s, owner, method->flags) && !ph_is_signature_polymorphic(method) &&
           !is_caller_sensitive(s, method);
}

/* Class.newInstance wraps no exception. */
static bool replace_new_instance(const site *s)
{
    const ph_method *constructor = s->target.method;
    if (!can_call(s, constructor) || !ph_surely_links(s->cx, constructor->owner->type))
        return false;
    ph_rewriter *r = ph_editor(s->cx);
    ph_method_ref ref = {constructor->owner->type, constructor->name, constructor->signature};
    ph_value object =
        ph_insert_before(r, s->v, (ph_instruction){PH_NEW, PH_KIND_REFERENCE, {.type = ref.owner}});
    ph_insert_before(r, s->v,
                     (ph_instruction){PH_INVOKESPECIAL,
                                      .as.method = ph_copy(ph_arena_of(s->cx), &ref, sizeof ref), &object,
                                      1});
    replace_with(s, object);
    return true;
}

/* getInt and its kin widen, which is left to reflection, as is a store into a final field. */
static bool can_access(const site *s, const ph_field *field)
{
    const ph_signature *signature = ph_callee(s->ir, s->v)->signature;
    bool is_setter = signature->parameter_count == 2;
    const ph_type *passed = is_setter ? signature->parameters[1] : signature->result;
    return (passed->kind == PH_KIND_REFERENCE || passed == field->type) &&
           can_use(s, field->owner, field->flags) &&
           (!is_setter || (!(field->flags & PH_ACC_FINAL) && ph_may_name_directly(s->cx, field->type)));
}

/* Reflection rejects a null receiver before it initialises the class, but afterwards if setAccessible was
 * called. That is ruled out only if nothing else uses the result of the lookup. */
static bool initialize_for_receiver(const site *s, const ph_class *class_, const uint32_t *use_counts)
{
    ph_instruction instruction;
    if (!ph_find_initialization(s->cx, class_, &instruction))
        return false;
    if (instruction.op == PH_NONE)
        return true;
    ph_value member = ph_without_pis(s->ir, ph_arg(s->ir, s->v, 0));
    if (!is_member_lookup(s->ir, member) || use_counts[member] != 1)
        return false;
    ph_insert_before(ph_editor(s->cx), s->v,
                     ph_static_call(s->cx, NULL, ph_add_null_check(s->cx), "(Ljava/lang/Object;)V",
                                    ph_args(s->ir, s->v) + 1));
    ph_insert_before(ph_editor(s->cx), s->v, instruction);
    return true;
}

static bool replace_use_of_member(const site *s, const uint32_t *use_counts)
{
    const ph_class *own = s->ir->method->owner;
    const ph_method_ref *api = ph_callee(s->ir, s->v);
    bool is_field = s->target.kind == PH_TARGET_FIELD;
    if ((own->flags & PH_ACC_INTERFACE && own->major_version < FIRST_WITH_INTERFACE_CODE) ||
        !(is_field ? can_access(s, s->target.field) : can_call(s, s->target.method)))
        return false;
    const ph_class *owner = is_field ? s->target.field->owner : s->target.method->owner;
    bool has_receiver = !((is_field ? s->target.field->flags : s->target.method->flags) & PH_ACC_STATIC) &&
                        (is_field || s->target.method->name[0] != '<');
    if (!(has_receiver ? initialize_for_receiver(s, owner, use_counts) : initialize(s, owner)))
        return false;
    const char *name = is_field ? ph_add_field_accessor(s->cx, api, s->target.field)
                                : ph_add_invoker(s->cx, api, s->target.method);
    ph_replace_instruction(
        ph_editor(s->cx), s->v,
        ph_static_call(s->cx, NULL, name, api->signature->descriptor, ph_args(s->ir, s->v) + 1));
    return true;
}

/* A lookup links the class that it searches, which may be below the member's, and loads the classes in the
 * signatures of other members too. */
static bool lookup_cannot_fail(const site *s)
{
    const ph_type *searched = known_class(s, source_of(s->ir, ph_arg(s->ir, s->v, 0)));
    return searched && ph_surely_links(s->cx, searched);
}

/* A lookup of a member goes once nothing uses what it finds. */
static bool apply_rule(const site *s, uint32_t *use_counts)
{
    bool finds_member = s->target.kind == PH_TARGET_FIELD || s->target.kind == PH_TARGET_METHOD;
    if (is_plain_for_name(s->ir, s->v))
        return s->target.kind == PH_TARGET_CLASS && replace_for_name(s);
    if (calls_class(s->ir, s->v, PH_ONE_OF("newInstance")))
        return s->target.kind == PH_TARGET_METHOD && replace_new_instance(s);
    if (finds_member && is_member_lookup(s->ir, s->v) && !use_counts[s->v] && lookup_cannot_fail(s)) {
        ph_remove_instruction(ph_editor(s->cx), s->v);
        return true;
    }
    if (!finds_member || s->api->search != PH_SEARCH_OPERAND ||
        !ph_is_listed(s->api->owner, PH_ONE_OF("java/lang/reflect/Method", "java/lang/reflect/Constructor",
                                               "java/lang/reflect/Field")) ||
        !replace_use_of_member(s, use_counts))
        return false;
    use_counts[ph_without_pis(s->ir, ph_arg(s->ir, s->v, 0))]--;
    return true;
}

static uint32_t *count_uses(const ph_ir *ir, ph_arena *arena)
{
    uint32_t *counts = ph_new(arena, uint32_t, ir->value_count);
    ph_each_instruction(v, ir)
        for (uint32_t i = 0; i < ph_arg_count(ir, v) && ph_op(ir, v) != PH_PI; i++)
            counts[ph_without_pis(ir, ph_arg(ir, v, i))]++;
    return counts;
}

/* By bytecode index plus 1. */
static ph_map proved_calls(ph_context *cx)
{
    ph_map proved = {0};
    ph_each(call, ph_need_reflection(cx))
        if (call->status == PH_CALL_RESOLVED && call->values.count == 1 && call->targets.count == 1 &&
            !call->via.count && !call->is_reference && !call->may_be_half_made)
            *ph_map_slot(ph_arena_of(cx), &proved, call->bci + 1, 0) = call;
    return proved;
}

/* Reflection is resolved on the bytecode's own IR. Going backwards meets each use before its lookup. */
static const ph_ir *derive(ph_context *cx, const ph_ir *ir)
{
    ph_class_file *file = ph_open_class(ph_workspace_of(cx), ir->method->owner->type, NULL);
    if (!file || !ph_method_may_reflect(cx, file, ir->method))
        return ir;
    const ph_ir *original = ir;
    while (original->origin)
        original = original->origin->ir;
    ph_map proved = proved_calls(original->has_all_handlers ? ph_context_for(cx, ir->method, NULL)
                                                            : ph_context_with(cx, original));
    uint32_t *use_counts = count_uses(ir, ph_arena_of(cx));
    for (ph_value v = ir->value_count; v-- > 1;) {
        const ph_method_ref *callee = ph_callee(ir, v);
        const ph_reflective_call *call = callee ? ph_map_get(&proved, ph_bci(ir, v) + 1, 0) : NULL;
        if (call && !ph_is_inserted(ir, v) &&
            ph_method_ref_is(callee, call->api->owner, call->api->name, call->api->descriptor))
            apply_rule(&(site){cx, ir, v, call->api, call->targets.items[0], &proved}, use_counts);
    }
    return ph_edited(cx);
}

PH_PASS(direct, .doc = "proved reflection as class constants, allocations, calls and field accesses",
        .derive = derive);
