/* Taint analysis as a forward problem of phial/dependences.h. A source is a seed, a sanitizer adds to the
 * labels, and a sink is a node that is watched. */
#include "feasibility.h"
#include "sinks.h"
#include <phial/attributes.h>
#include <phial/dependences.h>
#include <phial/jdk.h>

typedef struct analysis {
    ph_context *cx;
    ph_arena *arena;
    const ph_taint_rules *rules;
    matcher *matcher;
    feasibility feasibility;
    ph_map sinks; /* by instruction and rule, so that they last when the solver starts again */
    sink_list reached;
} analysis;

/* Adding a rule's dependences to one graph. */
typedef struct builder {
    analysis *analysis;
    ph_dependence_graph *graph;
    const ph_procedure *procedure;
} builder;

static uint32_t labels_of_source(const rule *r)
{
    return r->mark ? r->mark << MOST_KINDS : ALL_KINDS & ~r->kinds;
}

static sink *sink_at(const builder *b, const rule *r, ph_value at, const ph_method_ref *callee)
{
    analysis *a = b->analysis;
    sink *s = ph_map_ensure(a->arena, &a->sinks, (uintptr_t)&b->procedure->ir->records[at], (uintptr_t)r,
                            sizeof *s);
    if (!s->rule)
        *s = (sink){r, b->procedure, at, callee, .has_mark = !r->mark, {s}, {s, true}};
    return s;
}

/* ---- Calls ---- */

typedef PH_VECTOR(uint32_t) node_list;

static node_list nodes_at(const builder *b, const ph_modelled_call *call, int position)
{
    node_list nodes = {0};
    bool is_made = position == RESULT && call->callee->name[0] == '<';
    for (uint32_t i = 0; i < call->operand_count; i++) {
        int own = (int)i - !call->is_static;
        if (own < 0 ? position == RECEIVER || is_made : position == own || position == ALL_ARGUMENTS)
            ph_push(b->analysis->arena, &nodes, call->operands[i]);
    }
    if ((position == RESULT && !is_made) || position == EXCEPTION)
        ph_push(b->analysis->arena, &nodes, position == RESULT ? call->result : call->exception);
    return nodes;
}

static void put_at(const builder *b, const ph_modelled_call *call, uint32_t data, const rule *r)
{
    node_list nodes = nodes_at(b, call, r->role == SANITIZER ? RESULT : r->to);
    const ph_signature *signature = call->callee->signature;
    bool is_any_object = r->to >= 0 && (uint32_t)r->to < signature->parameter_count &&
                         ph_type_is(signature->parameters[r->to], "java/lang/Object");
    ph_each(node, &nodes)
        if (r->role == TRANSFER && (*node == call->result || is_any_object))
            ph_add_construction(b->graph, data, *node, call->at);
        else if (*node == call->result || *node == call->exception)
            ph_add_derivation(b->graph, data, *node, call->at, 0, 0);
        else
            ph_store_within(b->graph, data, *node, call->at);
}

static void take_from(const builder *b, const ph_modelled_call *call, int position, uint32_t data,
                      uint32_t gained, uint32_t lost)
{
    node_list nodes = nodes_at(b, call, position);
    ph_each(node, &nodes)
        ph_add_derivation(b->graph, ph_node_of_all_within(b->graph, *node, call->at), data, call->at, gained,
                          lost);
}

static void watch(const builder *b, const ph_modelled_call *call, int position, const watcher *w)
{
    node_list nodes = nodes_at(b, call, position);
    ph_each(node, &nodes)
        ph_watch_node(b->graph, ph_node_of_all_within(b->graph, *node, call->at), w);
}

static bool has_constant_with_prefix(const ph_ir *ir, const char *prefix)
{
    size_t length = strlen(prefix);
    ph_each_value(v, ir) {
        const ph_bootstrap *bootstrap = ph_call_site(ir, v) ? ph_call_site(ir, v)->bootstrap : NULL;
        ph_constant text =
            bootstrap && bootstrap->argument_count ? bootstrap->arguments[0] : ph_constant_of(ir, v);
        if (text.op == PH_STRING && text.as.string->length >= length &&
            memcmp(text.as.string->chars, prefix, length) == 0)
            return true;
    }
    return false;
}

/* A sink that needs a mark is as common as println, and libraries that write to a response escape what they
 * write. */
static ph_call_treatment add_sink(const builder *b, const rule *r, const ph_modelled_call *call)
{
    if (((r->mark || r->prefix) && !ph_is_own_code(b->procedure->method->owner)) ||
        (r->prefix && !has_constant_with_prefix(b->procedure->ir, r->prefix)))
        return PH_FOLLOW_CALL;
    const sink *s = sink_at(b, r, call->at, call->callee);
    watch(b, call, r->from, &s->data);
    if (r->mark)
        watch(b, call, r->from == RECEIVER || call->is_static ? ALL_ARGUMENTS : RECEIVER, &s->receiver);
    return r->mark ? PH_FOLLOW_CALL : PH_TREAT_AS_LIBRARY;
}

static ph_call_treatment apply(const builder *b, const rule *r, const ph_modelled_call *call)
{
    if (r->role == SINK)
        return add_sink(b, r, call);
    if (r->role == TRANSFER && r->to == NOWHERE)
        return PH_TREAT_AS_LIBRARY;
    if (r->role == SOURCE && r->mark) {
        node_list nodes = nodes_at(b, call, r->to);
        ph_each(node, &nodes)
            ph_seed_node(b->graph, *node, call->at, labels_of_source(r));
        return PH_SKIP_CALL;
    }
    uint32_t data = ph_add_node(b->graph);
    if (r->role == SOURCE) {
        ph_seed_node(b->graph, data, call->at, labels_of_source(r));
    } else if (r->role == TRANSFER) {
        take_from(b, call, r->from, data, 0, r->restores ? ALL_KINDS : 0);
    } else {
        take_from(b, call, ALL_ARGUMENTS, data, r->kinds, 0);
        take_from(b, call, call->callee->name[0] == '<' ? NOWHERE : RECEIVER, data, r->kinds, 0);
    }
    put_at(b, call, data, r);
    return r->to == EXCEPTION ? PH_TREAT_AS_LIBRARY : PH_SKIP_CALL;
}

static ph_call_treatment model(ph_dependence_graph *graph, const ph_procedure *procedure,
                               const ph_modelled_call *call, void *user)
{
    builder b = {user, graph, procedure};
    rule_list rules = ph_taint_rules_of_method(b.analysis->matcher, CALLS, call->callee);
    ph_call_treatment strongest = PH_FOLLOW_CALL;
    ph_each(r, &rules) {
        ph_call_treatment own = apply(&b, *r, call);
        strongest = PH_MAX(strongest, own);
    }
    return strongest;
}

/* ---- Parameters, results and fields ---- */

static void watch_results(const builder *b, const rule *r)
{
    const ph_ir *ir = b->procedure->ir;
    if (!ph_type_is(ir->method->signature->result, "java/lang/String") ||
        (r->prefix && !has_constant_with_prefix(ir, r->prefix)))
        return;
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_RETURN)
            ph_watch_node(b->graph, ph_node_of_all_within(b->graph, ph_arg(ir, v, 0), v),
                          &sink_at(b, r, v, NULL)->data);
}

static void seed_parameter(const builder *b, const rule *r, uint32_t index)
{
    ph_value v = 1 + index + !(b->procedure->method->flags & PH_ACC_STATIC);
    ph_seed_node(b->graph, v, v, labels_of_source(r));
}

/* A framework fills a handler's parameters from the request, but for those of its own types. */
static bool may_be_bound(ph_program *program, const ph_type *type)
{
    type = ph_element_type(type);
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load(program, type, PH_HIERARCHY) : NULL;
    return class_ ? ph_is_own_code(class_) ||
                        ph_is_listed(type->name,
                                     PH_ONE_OF("java/lang/String", "java/io/InputStream", "java/io/Reader",
                                               "java/util/List", "java/util/Optional", "java/util/Set",
                                               "org/springframework/http/HttpEntity",
                                               "org/springframework/http/RequestEntity"))
                  : type->sort == PH_TYPE_BYTE;
}

static bool may_hold_text(ph_program *program, const ph_type *type)
{
    return type->kind == PH_KIND_REFERENCE && !ph_unboxed_type(ph_program_universe(program), type) &&
           !(type->sort == PH_TYPE_CLASS &&
             ph_is_listed(type->name,
                          PH_ONE_OF("java/math/*", "java/time/*", "java/util/Date", "java/util/UUID"))) &&
           !(type->sort == PH_TYPE_CLASS && ph_load(program, type, PH_HIERARCHY)->flags & PH_ACC_ENUM);
}

enum { ON_METHOD = 256, ON_CLASS }; /* after the numbers of parameters */

static void apply_annotations(const builder *b, ph_annotations annotations, uint32_t bearer)
{
    ph_program *program = ph_program_of(b->analysis->cx);
    const ph_method *method = b->procedure->method;
    ph_each(annotation, &annotations) {
        rule_list rules = ph_taint_rules_of_annotation(b->analysis->matcher, annotation->type);
        ph_each(r, &rules) {
            if ((*r)->role == SINK && bearer >= ON_METHOD)
                watch_results(b, *r);
            for (uint32_t i = 0; (*r)->role == SOURCE && i < method->signature->parameter_count; i++) {
                const ph_type *type = method->signature->parameters[i];
                bool is_output =
                    type->sort == PH_TYPE_CLASS && ph_class_has_trait(type->name, PH_CLASS_IS_OUTPUT);
                if ((*r)->mark ? is_output
                               : may_hold_text(program, type) &&
                                     (bearer == i || (bearer == ON_METHOD && may_be_bound(program, type))))
                    seed_parameter(b, *r, i);
            }
        }
    }
}

/* A controller may have its annotations on the interface that it implements. A class's count for its
 * annotated methods. */
static void apply_annotations_of_method(const builder *b)
{
    analysis *a = b->analysis;
    const ph_method *method = b->procedure->method;
    bool inherits = !(method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE)) && method->name[0] != '<';
    ph_classes supertypes = inherits ? ph_supertypes(method->owner, ph_lasting_arena_of(a->cx))
                                     : (ph_classes){&b->procedure->method->owner, 1};
    bool is_handler = false;
    for (uint32_t k = supertypes.count; k-- > 0;) {
        const ph_class *super = supertypes.items[k];
        const ph_method *declared = ph_is_in_jdk(super)
                                        ? NULL
                                        : ph_declared_method(ph_program_of(a->cx), super, method->name,
                                                             method->signature->descriptor);
        ph_class_file *file =
            declared ? ph_open_class(ph_reader_of(a->cx)->workspace, super->type, NULL) : NULL;
        if (!file)
            continue;
        ph_annotations own = ph_method_annotations(file, declared);
        ph_each(annotation, &own)
            is_handler |= ph_taint_rules_of_annotation(a->matcher, annotation->type).count > 0;
        apply_annotations(b, own, ON_METHOD);
        if (is_handler)
            apply_annotations(b, ph_class_annotations(file), ON_CLASS);
        for (uint32_t i = 0; i < method->signature->parameter_count; i++)
            apply_annotations(b, ph_parameter_annotations(file, declared, i), i);
    }
}

static void prepare(ph_dependence_graph *graph, const ph_procedure *procedure, void *user)
{
    builder b = {user, graph, procedure};
    const ph_method *method = procedure->method;
    if (!ph_is_own_code(method->owner))
        return;
    if (!(method->flags & PH_ACC_BRIDGE))
        apply_annotations_of_method(&b);
    rule_list rules =
        ph_taint_rules_of_method(b.analysis->matcher, PARAMETERS,
                                 &(ph_method_ref){method->owner->type, method->name, method->signature});
    ph_each(r, &rules)
        for (uint32_t i = 0; i < method->signature->parameter_count; i++)
            if ((*r)->to == ALL_ARGUMENTS || (*r)->to == (int)i)
                seed_parameter(&b, *r, i);
    ph_each_instruction(v, procedure->ir) {
        const ph_field_ref *field =
            ph_has(procedure->ir, v, PH_READS) ? ph_accessed_field(procedure->ir, v) : NULL;
        rules = field ? ph_taint_rules_of_field(b.analysis->matcher, field) : (rule_list){0};
        ph_each(r, &rules)
            ph_seed_node(graph, v, v, labels_of_source(*r));
    }
}

/* ---- Solving ---- */

/* Whether a value is declared as a number, a date or an enum, as a part of an object that a framework has
 * filled may be. */
static bool is_parsed(const analysis *a, const ph_ir *ir, ph_value v)
{
    const ph_type *type = ph_callee(ir, v)           ? ph_callee(ir, v)->signature->result
                          : ph_accessed_field(ir, v) ? ph_accessed_field(ir, v)->type
                                                     : ph_named_type(ir, v);
    return type && type->sort == PH_TYPE_CLASS && ph_kind_of(ir, v) == PH_KIND_REFERENCE &&
           !ph_type_is(type, "java/lang/Character") && !ph_type_is(type, "java/lang/Byte") &&
           !may_hold_text(ph_program_of(a->cx), type);
}

/* Data that is safe for every kind of sink is followed no further. */
static bool allows(const ph_procedure *procedure, ph_value v, ph_value at, uint32_t *labels, void *user)
{
    analysis *a = user;
    uint32_t all_kinds = (1U << a->rules->kinds.count) - 1;
    if (*labels > ALL_KINDS)
        return true;
    if (ph_taint_is_spelled_number(procedure->ir, v, at) || is_parsed(a, procedure->ir, v))
        *labels |= a->rules->built_in_kinds;
    ph_each(r, &a->rules->escapes)
        if (ph_taint_lacks_character(&a->feasibility, procedure, v, at, (*r)->patterns.items[0][0]))
            *labels |= (*r)->kinds;
    return (*labels & all_kinds) != all_kinds && ph_taint_may_be_input(&a->feasibility, procedure, v, at);
}

static void reaches(const ph_path_edge *edge, uint32_t labels, const void *watched, void *user)
{
    analysis *a = user;
    const watcher *w = watched;
    if (w && w->is_of_receiver) {
        w->sink->has_mark |= labels >> MOST_KINDS == w->sink->rule->mark;
    } else if (w && !w->sink->reached_by && labels <= ALL_KINDS && !(labels & w->sink->rule->kinds)) {
        w->sink->reached_by = edge;
        ph_push(a->arena, &a->reached, w->sink);
    }
}

ph_findings ph_find_taint(ph_context *cx, const ph_taint_rules *rules, bool lists_all)
{
    analysis a = {cx, ph_arena_of(cx), rules, ph_taint_new_matcher(cx, rules), {cx}};
    ph_supergraph *graph = ph_new_supergraph(cx, ph_is_outside_jdk);
    const ph_tabulation *solved =
        ph_solve_dependences(cx, graph, ph_all_procedures(graph, ph_is_own_method),
                             &(ph_dependence_problem){.follows = PH_DERIVES | PH_DEREFERENCED,
                                                      prepare,
                                                      model,
                                                      allows,
                                                      .reaches = reaches,
                                                      .identity_labels = ~(uint32_t)ALL_KINDS,
                                                      .user = &a});
    ph_taint_report_unmatched(a.matcher);
    return ph_taint_findings(cx, rules, solved, a.reached, lists_all);
}
