/* A binder takes an Object or a Class, and fills whatever it finds there. So it can reach only objects that
 * have lost their static type on the way, and those that their fields lead to:
 *
 *     class Config { private Pool pool; }     Config escapes as the argument of `bind`,
 *     bind(new Config());                     and Pool as the type of a field of Config.
 *     new Loader().load();                    Loader does not: it is never held as a type of the JDK.
 *
 * This is an escape analysis on types. A type escapes where a value of it is stored, passed or returned as a
 * type of the JDK or as a missing one, where it is cast from one, and where its Class is handed on. Its
 * subtypes escape with it. A binder then sees the members of their supertypes too, and goes on through the
 * types of those members.
 */
#include <phial/class_index.h>
#include <phial/inference.h>
#include <phial/jdk.h>
#include <phial/members.h>
#include <phial/parallel.h>
#include <phial/resolution.h>
#include <phial/runner.h>

/* What one class shows. These are indices of the indexed classes. */
typedef struct evidence {
    PH_VECTOR(uint32_t) escaping;

    PH_VECTOR(uint32_t) member_types;
} evidence;

typedef struct scanner {
    ph_program *program;
    const ph_class_index *all;
    ph_workspace *workspace;
    ph_arena kept, scratch;
    evidence *found;
    const ph_ir *ir;
    const ph_types *types;
} scanner;

typedef struct analysis {
    scanner *scanners;  /* by worker */
    evidence *by_class; /* by index */
} analysis;

static const uint32_t UNTRACKED = UINT32_MAX;

/* The index of the class that a type or its elements are of. */
static uint32_t index_of(const scanner *s, const ph_type *type)
{
    return (uint32_t)(uintptr_t)ph_map_get(&s->all->own_indices, (uintptr_t)ph_element_type(type), 0) - 1;
}

#define NOTE(s, list, type)                                                                                  \
    (index_of(s, type) == UNTRACKED ? (void)0 : ph_push(&(s)->kept, &(s)->found->list, index_of(s, type)))

static void escape(scanner *s, const ph_type *type)
{
    const ph_type *element = ph_element_type(type);
    if (element->sort != PH_TYPE_INTERSECTION)
        NOTE(s, escaping, element);
    for (uint32_t i = 0; element->sort == PH_TYPE_INTERSECTION && i < element->part_count; i++)
        NOTE(s, escaping, element->parts[i]);
}

/* ---- Code ---- */

/* The type that a call gives its operand, which for a receiver is the class whose code gets it. */
static const ph_type *type_in_call(scanner *s, ph_value call, uint32_t index)
{
    const ph_method_ref *callee = ph_callee(s->ir, call);
    const ph_method *method = index_of(s, callee->owner) == UNTRACKED
                                  ? NULL
                                  : ph_resolve_method(s->program, callee, &s->scratch).method;
    uint32_t receivers = ph_arg_count(s->ir, call) - callee->signature->parameter_count;
    if (!method || method->flags & PH_ACC_NATIVE)
        return NULL;
    return index < receivers ? method->owner->type : callee->signature->parameters[index - receivers];
}

/* Whether the JDK does nothing with the operand but call its methods, or give its Class to a use that is
 * judged by itself. */
static bool is_only_asked(const ph_ir *ir, ph_value call, uint32_t index)
{
    const ph_method_ref *callee = ph_callee(ir, call);
    return ph_method_has_trait(callee->owner, callee->name,
                               index == 0 && ph_dereferenced(ir, call) ? PH_METHOD_ONLY_ASKS_OBJECT
                                                                       : PH_METHOD_STRINGIFIES);
}

/* Whether the operand keeps a type of the program's own where the instruction puts it. */
static bool keeps_type(scanner *s, ph_value v, uint32_t index)
{
    const ph_ir *ir = s->ir;
    const ph_type *held = NULL;
    switch (ph_op(ir, v)) {
    case PH_PHI: held = ph_type_of(s->types, v); break;
    case PH_CHECKCAST: held = ph_named_type(ir, v); break;
    case PH_RETURN: held = ir->method->signature->result; break;
    case PH_AASTORE: held = ph_type_of(s->types, ph_arg(ir, v, 0)); break;
    case PH_ATHROW: break;
    case PH_PUTFIELD:
    case PH_PUTSTATIC:
        return index + 1 < ph_arg_count(ir, v) || index_of(s, ph_accessed_field(ir, v)->type) != UNTRACKED;
    case PH_INVOKEDYNAMIC: return true; /* scan_call_site judges it */
    default:
        if (!ph_callee(ir, v) || is_only_asked(ir, v, index))
            return true;
        held = type_in_call(s, v, index);
    }
    return held && index_of(s, held) != UNTRACKED;
}

/* The type whose Class or Lookup a value is, or that of the object which was asked for its Class; or NULL. */
static const ph_type *type_described_by(const scanner *s, ph_value v)
{
    if (ph_op(s->ir, v) == PH_CLASS)
        return ph_constant_of(s->ir, v).as.type;
    if (ph_callee(s->ir, v) &&
        ph_method_ref_is(ph_callee(s->ir, v), "java/lang/invoke/MethodHandles", "lookup", NULL))
        return s->ir->method->owner->type;
    bool asks = ph_callee(s->ir, v) && ph_dereferenced(s->ir, v) &&
                strcmp(ph_callee(s->ir, v)->name, "getClass") == 0;
    return asks ? ph_type_of(s->types, ph_arg(s->ir, v, 0)) : NULL;
}

static bool hands_class_on(const ph_ir *ir, ph_value v, uint32_t index)
{
    if (!ph_callee(ir, v))
        return ph_op(ir, v) != PH_RESOLVE && ph_op(ir, v) != PH_IF && ph_op(ir, v) != PH_MONITORENTER &&
               ph_op(ir, v) != PH_MONITOREXIT;
    return index > 0 || !ph_dereferenced(ir, v) ||
           !ph_method_has_trait(ph_callee(ir, v)->owner, ph_callee(ir, v)->name, PH_METHOD_ONLY_ASKS_CLASS);
}

static void escape_signature(scanner *s, const ph_signature *signature)
{
    escape(s, signature->result);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        escape(s, signature->parameters[i]);
}

static void escape_constant(scanner *s, ph_constant constant)
{
    const ph_handle *handle = constant.op == PH_METHOD_HANDLE ? constant.as.handle : NULL;
    if (constant.op == PH_CLASS)
        escape(s, constant.as.type);
    else if (constant.op == PH_METHOD_TYPE)
        escape_signature(s, constant.as.signature);
    else if (handle && (handle->field || handle->kind != PH_REF_INVOKE_STATIC))
        escape(s, handle->field ? handle->field->owner : handle->method->owner);
}

/* A lambda's class converts between the types of its interface and those of its target, out of sight. */
static void scan_call_site(scanner *s, const ph_dynamic *site)
{
    const ph_handle *target = ph_lambda_target(site);
    const ph_method_ref *bootstrap = site->bootstrap->handle->method;
    ph_concat recipe;
    if (ph_concat_recipe(site, &s->scratch, &recipe) ||
        (bootstrap && ph_type_is(bootstrap->owner, "java/lang/runtime/ObjectMethods")))
        return;
    const ph_method *body = target ? ph_resolve_method(s->program, target->method, &s->scratch).method : NULL;
    bool captures_as_declared = body && index_of(s, body->owner->type) != UNTRACKED;
    if (!captures_as_declared)
        escape_signature(s, site->signature);
    for (uint32_t i = 0; i < site->bootstrap->argument_count; i++)
        if (i != 1 || !captures_as_declared || target->kind == PH_REF_NEW_INVOKE_SPECIAL)
            escape_constant(s, site->bootstrap->arguments[i]);
    if (target)
        escape(s, target->method->signature->result);
}

static void scan_instruction(scanner *s, ph_value v)
{
    const ph_ir *ir = s->ir;
    if (ph_callee(ir, v) && strcmp(ph_callee(ir, v)->name, "getCallerClass") == 0)
        ph_each_of(caller, ph_classes_naming(s->all, ir->method))
            escape(s, s->all->classes.items[caller]);
    else if (ph_op(ir, v) == PH_CHECKCAST && index_of(s, ph_type_of(s->types, ph_arg(ir, v, 0))) == UNTRACKED)
        escape(s, ph_named_type(ir, v));
    else if (ph_call_site(ir, v))
        scan_call_site(s, ph_call_site(ir, v));
    for (uint32_t i = 0; i < ph_arg_count(ir, v); i++) {
        ph_value operand = ph_arg(ir, v, i);
        if (ph_kind_of(ir, operand) != PH_KIND_REFERENCE)
            continue;
        const ph_type *type = ph_type_of(s->types, operand);
        const ph_type *described = type_described_by(s, operand);
        if (described && hands_class_on(ir, v, i))
            escape(s, described);
        else if ((index_of(s, type) != UNTRACKED || ph_element_type(type)->sort == PH_TYPE_INTERSECTION) &&
                 !keeps_type(s, v, i))
            escape(s, type);
    }
}

/* Code that cannot be read may hand on any class that its pool has. */
static void scan_code(scanner *s, ph_class_file *file, const ph_method *method)
{
    if (!(s->ir = ph_build_ir(s->workspace, method, NULL, NULL))) {
        for (uint32_t i = 1; i < ph_pool_size(file); i++)
            if (ph_pool_type(file, i))
                escape(s, ph_pool_type(file, i));
        return;
    }
    s->types = ph_infer_types(s->program, s->ir, &s->scratch);
    ph_each_instruction(v, s->ir)
        scan_instruction(s, v);
    ph_arena_reset(&s->scratch);
}

/* ---- Declarations ---- */

// NOLINTNEXTLINE(misc-no-recursion): annotations nest at most 64 deep
static void escape_elements(scanner *s, const ph_element *elements, uint32_t count)
{
    for (const ph_element *element = elements; count && element < elements + count; element++)
        if (element->sort == PH_ELEMENT_CLASS)
            escape(s, element->type);
        else if (element->sort == PH_ELEMENT_ARRAY)
            escape_elements(s, element->items, element->count);
        else if (element->sort == PH_ELEMENT_ANNOTATION)
            escape_elements(s, element->annotation->items, element->annotation->count);
}

/* A framework that scans the class path finds a class by its annotations. */
static void scan_declaration(scanner *s, const ph_class *owner, ph_annotations annotations,
                             const ph_generic_signature *generics)
{
    if (ph_may_interest_framework(annotations))
        escape(s, owner->type);
    ph_each(annotation, &annotations)
        escape_elements(s, annotation->items, annotation->is_visible ? annotation->count : 0);
    for (uint32_t i = 0; generics && i < generics->classes.count; i++)
        NOTE(s, member_types, generics->classes.items[i]);
}

/* `values` and `valueOf` cast what they get from the JDK, which keeps none of it. */
static bool is_implicit_in_enum(const ph_method *method)
{
    const ph_signature *signature = method->signature;
    if (!(method->owner->flags & PH_ACC_ENUM) || !(method->flags & PH_ACC_STATIC))
        return false;
    return signature->parameter_count == 1
               ? strcmp(method->name, "valueOf") == 0 &&
                     ph_type_is(signature->parameters[0], "java/lang/String")
               : !signature->parameter_count && strcmp(method->name, "values") == 0;
}

static void scan_method(scanner *s, ph_class_file *file, const ph_method *method)
{
    scan_declaration(s, method->owner, ph_method_annotations(file, method), ph_method_generics(file, method));
    if (!(method->flags & PH_ACC_SYNTHETIC)) {
        NOTE(s, member_types, method->signature->result);
        for (uint32_t i = 0; i < method->signature->parameter_count; i++)
            NOTE(s, member_types, method->signature->parameters[i]);
    }
    if (method->code_offset && !is_implicit_in_enum(method))
        scan_code(s, file, method);
}

static bool scan_class(void *user, unsigned worker, size_t index)
{
    analysis *a = user;
    scanner *s = &a->scanners[worker];
    const ph_type *type = s->all->classes.items[index];
    ph_class_file *file = index_of(s, type) == UNTRACKED ? NULL : ph_open_class(s->workspace, type, NULL);
    if (!file)
        return true;
    const ph_class *class_ = ph_class_of(file);
    s->found = &a->by_class[index];
    scan_declaration(s, class_, ph_class_annotations(file), ph_class_generics(file));
    ph_each_field(field, class_) {
        scan_declaration(s, class_, ph_field_annotations(file, field), ph_field_generics(file, field));
        NOTE(s, member_types, field->type);
    }
    ph_each_method(method, class_)
        scan_method(s, file, method);
    ph_inner_classes nested = ph_inner_classes_of(file);
    ph_each(row, &nested)
        if (row->outer == type)
            NOTE(s, member_types, row->type);
    ph_workspace_clear(s->workspace);
    return true;
}

/* ---- The closure ---- */

/* Each class is two nodes: the type that escapes, and the class whose members are seen. */
static uint32_t members_node(const ph_class_index *all, uint32_t index)
{
    return all->classes.count + index;
}

/* A binder may make a class by a name that comes from outside. Without a cast, which counts by itself, its
 * code can then run only through a method of the JDK that it overrides. */
static bool is_of_use_without_cast(const scanner *s, const ph_class *class_)
{
    if (class_->flags & PH_ACC_ENUM)
        return false;
    bool is_below_jdk = class_->depth > 1 && index_of(s, class_->superclass->type) == UNTRACKED;
    for (uint32_t i = 0; i < class_->interface_count; i++)
        is_below_jdk |= index_of(s, class_->interfaces[i]->type) == UNTRACKED;
    return is_below_jdk;
}

/* The node after all those leads to what escapes for a reason of its own. */
static ph_graph implications(const analysis *a, ph_arena *arena)
{
    const scanner *s = a->scanners;
    const ph_class_index *all = s->all;
    uint32_t root = members_node(all, all->classes.count);

    PH_VECTOR(ph_arc) arcs = {0};
    for (uint32_t i = 0; i < all->classes.count; i++) {
        const ph_class *class_ = ph_load(s->program, all->classes.items[i], PH_HIERARCHY);
        ph_push(arena, &arcs, (ph_arc){i, members_node(all, i)});
        for (uint32_t k = 0; k <= class_->interface_count; k++) {
            const ph_class *parent = k ? class_->interfaces[k - 1] : class_->superclass;
            uint32_t above = parent ? index_of(s, parent->type) : UNTRACKED;
            if (above == UNTRACKED)
                continue;
            ph_push(arena, &arcs, (ph_arc){above, i});
            ph_push(arena, &arcs, (ph_arc){members_node(all, i), members_node(all, above)});
        }
        ph_each(type, &a->by_class[i].escaping)
            ph_push(arena, &arcs, (ph_arc){root, *type});
        ph_each(type, &a->by_class[i].member_types)
            ph_push(arena, &arcs, (ph_arc){members_node(all, i), *type});
        if (index_of(s, class_->type) != UNTRACKED &&
            (is_of_use_without_cast(s, class_) || ph_bitset_has(all->named, i)))
            ph_push(arena, &arcs, (ph_arc){root, i});
    }
    return ph_graph_of_arcs(arena, root + 1, arcs.items, arcs.count);
}

ph_bitset ph_find_escaping_classes(ph_context *cx, const ph_class_index *all)
{
    ph_program *program = ph_program_of(cx);
    ph_arena empty = {.allocator = ph_program_allocator(program)};
    ph_arena scratch = empty;
    unsigned threads = ph_thread_count(ph_run_options_of(cx)->threads);
    analysis a = {ph_new(&scratch, scanner, threads), ph_new(&scratch, evidence, all->classes.count)};
    for (unsigned i = 0; i < threads; i++)
        a.scanners[i] = (scanner){program, all, ph_workspace_new(program), empty, empty};
    ph_parallel_for(threads, all->classes.count, scan_class, &a);

    ph_graph graph = implications(&a, &scratch);
    uint32_t *reached = ph_new_uninitialized(&scratch, uint32_t, graph.node_count);
    uint32_t root = graph.node_count - 1;
    ph_bitset escaping = ph_bitset_new(ph_arena_of(cx), all->classes.count);
    ph_each_of(node, ((ph_span){reached, ph_reverse_postorder(&scratch, &graph, root, reached)}))
        if (node >= members_node(all, 0) && node != root)
            ph_bitset_add(escaping, node - members_node(all, 0));
    for (unsigned i = 0; i < threads; i++) {
        ph_workspace_free(a.scanners[i].workspace);
        ph_arena_free(&a.scanners[i].kept);
        ph_arena_free(&a.scanners[i].scratch);
    }
    ph_arena_free(&scratch);
    return escaping;
}
