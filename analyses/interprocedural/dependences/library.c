/* Calls whose code is not followed. The JDK's tables say what collections do. Any other call gets one model,
 * by its signature: all that is within its operands may end up within its result, within its receiver if it
 * looks like a mutator, and in the callbacks that it is given. */
#include "domain.h"
#include <phial/class_index.h>
#include <phial/library_flows.h>

/* What follows from a method's name and signature. */
typedef struct shape {
    ph_library_flows flows;
    bool is_known, mutates, is_fluent, is_getter, measures, maps, has_state, is_query;
    bool is_left_out;   /* of a library whose code is not followed any more */
    bool gives_no_part; /* of its receiver */
} shape;

static bool has_trait(const ph_type *type, ph_class_trait trait)
{
    return type->sort == PH_TYPE_CLASS && ph_class_has_trait(type->name, trait);
}

/* It has no parts that could change. */
static bool is_atomic(const analysis *a, const ph_type *type)
{
    return type &&
           (type->kind != PH_KIND_REFERENCE || type == a->common->string || type->sort == PH_TYPE_NULL ||
            (has_trait(type, PH_CLASS_HOLDS_TEXT) &&
             strncmp(type->name, "java/lang/StringBu", strlen("java/lang/StringBu")) != 0));
}

static void find_shape(analysis *a, const ph_modelled_call *c, shape *s)
{
    const ph_method_ref *callee = c->callee;
    const ph_type *result = callee->signature->result;
    bool constructs = callee->name[0] == '<';
    bool may_change = !c->is_static && !has_trait(callee->owner, PH_CLASS_IS_VALUE) &&
                      !is_atomic(a, callee->owner) && !has_trait(callee->owner, PH_CLASS_IS_CALLBACK);
    s->is_known = true;
    s->has_state = may_change;
    s->is_query = ph_method_has_trait(callee->owner, callee->name, PH_METHOD_IS_QUERY) &&
                  !ph_method_has_trait(callee->owner, callee->name, PH_METHOD_STORES);
    s->flows = ph_flows_of_library_call(a->program, callee, c->is_static, a->arena);
    s->is_getter = !c->is_static && c->operand_count == 1 && !is_atomic(a, callee->owner) &&
                   strncmp(callee->name, "get", strlen("get")) == 0;
    s->is_fluent = may_change && result == callee->owner &&
                   !ph_is_listed(callee->name,
                                 PH_ONE_OF("copy*", "create*", "find*", "get*", "lookup*", "new*", "next*"));
    s->measures = result->sort == PH_TYPE_BOOLEAN ||
                  ph_method_has_trait(callee->owner, callee->name, PH_METHOD_MEASURES);
    s->maps = ph_method_has_trait(callee->owner, callee->name, PH_METHOD_MAPS);
    const ph_class *owner =
        callee->owner->sort == PH_TYPE_CLASS ? ph_load(a->program, callee->owner, PH_HIERARCHY) : NULL;
    /* All requests share a library's mappers and templates, and those keep nothing of what they work on. */
    bool is_of_library = owner && !owner->is_phantom && !ph_is_in_jdk(owner);
    s->is_left_out = owner && ph_dep_is_left_out(a, owner);
    s->gives_no_part = is_of_library && !ph_is_listed(callee->name, PH_ONE_OF("compute*", "get*"));
    bool converts =
        is_of_library && (result == a->common->string || result->sort == PH_TYPE_ARRAY ||
                          (result->sort != PH_TYPE_VOID && ph_is_listed(callee->name, PH_ONE_OF("update*"))));
    s->mutates =
        constructs || (may_change && !converts &&
                       (s->is_fluent || ph_method_has_trait(callee->owner, callee->name, PH_METHOD_STORES) ||
                        (result->sort <= PH_TYPE_BOOLEAN &&
                         !ph_method_has_trait(callee->owner, callee->name, PH_METHOD_ONLY_TESTS))));
}

static const shape *shape_of(analysis *a, const ph_modelled_call *c)
{
    const void *name = ph_map_ensure(a->arena, &a->shapes, (uintptr_t)c->callee->owner,
                                     (uintptr_t)c->callee->name, sizeof name);
    shape *s = ph_map_ensure(a->arena, &a->shapes, (uintptr_t)name + c->is_static,
                             (uintptr_t)c->callee->signature, sizeof *s);
    if (!s->is_known)
        find_shape(a, c, s);
    return s;
}

bool ph_dep_has_contract(analysis *a, const ph_modelled_call *c)
{
    return shape_of(a, c)->flows.count && strcmp(c->callee->name, "clone") != 0;
}

static const ph_type *declared_type(const ph_modelled_call *c, uint32_t operand)
{
    return operand || c->is_static ? c->callee->signature->parameters[operand - !c->is_static]
                                   : c->callee->owner;
}

/* ---- All within an object ---- */

static selector *plain_selector(procedure_graph *g, selector_kind kind)
{
    return ph_dep_selector(g->analysis, kind, NULL, 0);
}

static void gather(procedure_graph *g, uint32_t holder, uint32_t all, ph_value at)
{
    ph_dep_add(g, ASSIGNS, holder, all, at);
    if (!is_atomic(g->analysis, g->nodes.items[holder].type))
        ph_dep_add_access(g, (dependence){LOADS, holder, all, at, plain_selector(g, NESTED)});
}

uint32_t ph_node_of_all_within(ph_dependence_graph *graph, uint32_t holder, ph_value at)
{
    uint32_t all = ph_add_node(graph);
    gather(graph, holder, all, at);
    return all;
}

static void store(procedure_graph *g, uint32_t from, uint32_t holder, selector *s, ph_value at)
{
    uint32_t effect = ph_dep_effect_node(g, at);
    ph_dep_add(g, ASSIGNS, from, effect, at);
    ph_dep_add_access(g, (dependence){STORES, effect, holder, at, s});
}

/* As text, the data is one element however deep it was. Only an object whose fields hold it must stay an
 * object. */
void ph_store_within(ph_dependence_graph *graph, uint32_t from, uint32_t holder, ph_value at)
{
    const ph_type *type = graph->nodes.items[holder].type;
    if (is_atomic(graph->analysis, type)) {
        ph_dep_add(graph, PH_DERIVES, from, holder, at);
        return;
    }
    uint32_t text = ph_dep_effect_node(graph, at);
    ph_dep_add(graph, PH_DERIVES, from, text, at);
    ph_dep_add_access(graph, (dependence){STORES, text, holder, at, plain_selector(graph, ELEMENT)});
    if (!type || !(has_trait(type, PH_CLASS_HOLDS_NO_OBJECTS) || has_trait(type, PH_CLASS_IS_OUTPUT)))
        ph_dep_add_access(graph, (dependence){STORES, from, holder, at, plain_selector(graph, NESTED),
                                              .needs_field = true});
}

static void add_view(procedure_graph *g, uint32_t from, uint32_t to, ph_value at)
{
    ph_dep_add_access(g, (dependence){ASSIGNS, from, to, at, .is_view = true});
}

/* ---- By the tables ---- */

static uint32_t node_at(const ph_modelled_call *c, ph_flow_end end)
{
    return end.operand == PH_RESULT_OPERAND ? c->result : c->operands[end.operand];
}

/* The name by which a Field was looked up, or NULL. */
static const void *name_of_field(procedure_graph *g, uint32_t field)
{
    const ph_method_ref *lookup = field < g->ir->value_count ? ph_callee(g->ir, field) : NULL;
    bool is_named = lookup && lookup->owner == g->analysis->common->class_ && ph_arg_count(g->ir, field) == 2;
    return is_named ? ph_dep_selector_under(g, ph_arg(g->ir, field, 1))->key : NULL;
}

/* A boxed number is no constant, so only a string is a known key. */
static selector *selector_at(procedure_graph *g, const ph_modelled_call *c, ph_flow_end end)
{
    static const selector_kind kinds[] = {[PH_PART_ELEMENTS] = ELEMENT, [PH_PART_KEYS] = KEY};
    if (end.part == PH_PART_FIELDS)
        return ph_dep_selector(g->analysis, ANY_FIELD, name_of_field(g, c->operands[0]), 0);
    if (end.part != PH_PART_UNDER_KEY && end.part != PH_PART_ATTRIBUTE)
        return plain_selector(g, kinds[end.part]);
    selector *s = ph_dep_selector_under(g, c->operands[end.key]);
    if (end.part == PH_PART_ATTRIBUTE && s->kind == KEYED)
        (s = ph_dep_selector(g->analysis, KEYED, s->key, 1))->is_attribute = true;
    return s;
}

static bool has_only_zeros(const procedure_graph *g, const ph_modelled_call *c)
{
    int64_t number = 0;
    return c->operand_count == 1 ||
           (c->operands[1] < g->ir->value_count && ph_as_integer(g->ir, c->operands[1], &number) && !number);
}

/* As the keys of a map are, which show later changes too. */
static bool is_partial_view(const ph_library_flow *flow)
{
    return flow->from.part && flow->to.part && flow->to.operand == PH_RESULT_OPERAND;
}

static uint32_t value_of_flow(procedure_graph *g, const ph_modelled_call *c, const ph_library_flow *flow)
{
    uint32_t from = node_at(c, flow->from);
    bool is_viewed = flow->how == PH_FLOW_MOVES && !flow->from.part &&
                     flow->to.operand == PH_RESULT_OPERAND &&
                     declared_type(c, flow->from.operand) != g->analysis->common->object;
    if (flow->how != PH_FLOW_DERIVES && !flow->from.part && !is_viewed)
        return from;
    uint32_t value = ph_add_node(g);
    if (is_viewed)
        add_view(g, from, value, c->at);
    else if (flow->how == PH_FLOW_DERIVES)
        ph_dep_add(g, PH_DERIVES, ph_node_of_all_within(g, from, c->at), value, c->at);
    else
        ph_dep_add_access(
            g, (dependence){LOADS, from, value, c->at, selector_at(g, c, flow->from), is_partial_view(flow)});
    return value;
}

static void add_flow(procedure_graph *g, const ph_modelled_call *c, const ph_library_flow *flow)
{
    analysis *a = g->analysis;
    uint32_t to = node_at(c, flow->to);
    bool is_certain = ph_callee(g->ir, c->at);
    bool is_result = flow->to.operand == PH_RESULT_OPERAND;
    if (is_result ? c->callee->signature->result->sort <= PH_TYPE_BOOLEAN
                  : is_atomic(a, g->nodes.items[to].type))
        return;
    if (flow->how == PH_FLOW_CLEARS) {
        if (is_certain && has_only_zeros(g, c))
            ph_dep_note_overwrite(g, c->at, to, NULL);
    } else if (flow->how == PH_FLOW_COPIES) {
        ph_dep_add(g, COPIES, node_at(c, flow->from), to, c->at);
        uint32_t part = ph_add_node(g);
        if (!is_atomic(a, g->nodes.items[node_at(c, flow->from)].type) && node_at(c, flow->from) != to) {
            ph_dep_add(g, PH_DEREFERENCED, node_at(c, flow->from), is_result ? to : part, c->at);
            store(g, part, to, plain_selector(g, ELEMENT), c->at);
        }
    } else if (!flow->to.part) {
        ph_dep_add(g, ASSIGNS, value_of_flow(g, c, flow), to, c->at);
    } else {
        selector *s = selector_at(g, c, flow->to);
        store(g, value_of_flow(g, c, flow), to, s, c->at);
        if (flow->how == PH_FLOW_REPLACES && is_certain && s->kind == KEYED)
            ph_dep_note_overwrite(g, c->at, to, s);
    }
}

/* Which element a call takes, and whether it throws, depends on all that it is given. And a call that adds no
 * data may still change what later ones give, as `next` and `sort` do. */
static void add_influences(procedure_graph *g, const ph_modelled_call *c, const shape *s)
{
    if (!(g->analysis->problem.follows & PH_SELECTS))
        return;
    uint32_t choice = ph_add_node(g);
    bool stores = false;
    for (uint32_t i = 0; i < c->operand_count; i++)
        ph_dep_add(g, PH_SELECTS, c->operands[i], choice, c->at);
    ph_dep_add(g, PH_SELECTS, choice, c->result, c->at);
    ph_dep_add(g, PH_SELECTS, choice, c->exception, c->at);
    ph_each(flow, &s->flows)
        stores |= flow->to.operand == 0 && flow->how != PH_FLOW_CLEARS;
    bool has_state = c->operand_count &&
                     (c->is_static ? c->callee->signature->result->sort == PH_TYPE_VOID : s->has_state);
    if (has_state && !stores && !s->is_query && !is_atomic(g->analysis, g->nodes.items[c->operands[0]].type))
        store(g, choice, c->operands[0], plain_selector(g, ELEMENT), c->at);
    ph_each(flow, &s->flows)
        if (is_partial_view(flow))
            add_view(g, node_at(c, flow->from), c->result, c->at);
}

/* ---- By the signature ---- */

static bool is_callback(const procedure_graph *g, const ph_modelled_call *c, uint32_t operand)
{
    uint32_t n = c->operands[operand];
    bool is_lambda =
        n < g->ir->value_count && ph_call_site(g->ir, n) && ph_lambda_target(ph_call_site(g->ir, n));
    return has_trait(declared_type(c, operand), PH_CLASS_IS_CALLBACK) ||
           (is_lambda && declared_type(c, operand) != g->analysis->common->object);
}

static bool has_callback(const procedure_graph *g, const ph_modelled_call *c)
{
    for (uint32_t i = 0; i < c->operand_count; i++)
        if (is_callback(g, c, i))
            return true;
    return false;
}

/* The nodes of one call. */
typedef struct data {
    uint32_t given;    /* within its arguments */
    uint32_t all;      /* those, and what is within its receiver */
    uint32_t returned; /* by its callbacks, or 0 */
} data;

/* A callback that is made of others, such as a Collector, stands for them, and they may get each other's
 * results. */
static void call_back(procedure_graph *g, const ph_modelled_call *c, uint32_t callback, data *d)
{
    d->returned = d->returned ? d->returned : ph_add_node(g);
    ph_dep_add_access(g, (dependence){STORES, d->all, callback, c->at, plain_selector(g, ARGUMENT)});
    uint32_t result = ph_add_node(g);
    ph_dep_add_access(g,
                      (dependence){LOADS, callback, result, c->at, plain_selector(g, CALLBACK_RESULT), true});
    ph_dep_add_access(
        g, (dependence){LOADS, callback, c->exception, c->at, plain_selector(g, CALLBACK_EXCEPTION), true});
    if (strcmp(c->callee->name, "orElseThrow") == 0)
        ph_dep_add(g, ASSIGNS, result, c->exception, c->at);
    else
        gather(g, result, d->returned, c->at);
    bool is_composed = has_trait(c->callee->signature->result, PH_CLASS_IS_CALLBACK);
    if (is_composed || c->callee->name[0] == '<')
        add_view(g, callback, is_composed ? c->result : c->operands[0], 0);
    if (is_composed)
        ph_dep_add_access(g, (dependence){STORES, d->returned, callback, c->at, plain_selector(g, ARGUMENT)});
}

/* A getter gives the same part each time, so what is put into that stays apart from the other parts. */
static uint32_t part_that_is_read(procedure_graph *g, const ph_modelled_call *c, const shape *s)
{
    if (!s->is_getter)
        return c->operands[0];
    uint32_t part = ph_add_node(g);
    ph_dep_add_access(g, (dependence){LOADS, c->operands[0], part, c->at,
                                      ph_dep_selector(g->analysis, KEYED, c->callee->name, 0)});
    return part;
}

static void take_argument(procedure_graph *g, const ph_modelled_call *c, const shape *s, uint32_t i, data *d)
{
    uint32_t operand = c->operands[i];
    if (is_callback(g, c, i)) {
        call_back(g, c, operand, d);
        /* It may also hold text, as a Collector holds its separator. */
        uint32_t held = ph_add_node(g);
        ph_dep_add_access(g, (dependence){LOADS, operand, held, c->at, plain_selector(g, ELEMENT)});
        ph_dep_add(g, PH_DERIVES, held, d->given, c->at);
        return;
    }
    gather(g, operand, d->given, c->at);
    /* A binder reads the fields of any object. */
    if (s->is_left_out && declared_type(c, i) == g->analysis->common->object) {
        uint32_t part = ph_add_node(g);
        ph_dep_add_access(g, (dependence){LOADS, operand, part, c->at, plain_selector(g, ANY_FIELD)});
        ph_dep_add_access(g, (dependence){LOADS, part, part, c->at, plain_selector(g, ANY_FIELD)});
        gather(g, part, d->given, c->at);
    }
    const ph_type *result = c->callee->signature->result;
    bool constructs = c->callee->name[0] == '<';
    bool is_output = has_trait(declared_type(c, i), PH_CLASS_IS_OUTPUT);
    bool wraps = is_output && (c->is_static ? result->kind == PH_KIND_REFERENCE
                                            : constructs || has_trait(result, PH_CLASS_IS_OUTPUT));
    if (wraps)
        add_view(g, operand, constructs ? c->operands[0] : c->result, 0);
    if ((is_output && i && !(wraps && (c->is_static || constructs))) ||
        (s->is_left_out && !constructs && has_trait(declared_type(c, i), PH_CLASS_IS_FILLED)))
        ph_store_within(g, d->all, operand, c->at);
    /* It may be sorted, or the like. */
    if (declared_type(c, i)->sort == PH_TYPE_ARRAY && c->is_static &&
        c->callee->signature->result->sort == PH_TYPE_VOID)
        ph_dep_add(g, COPIES, operand, operand, c->at);
}

static void give_result(procedure_graph *g, const ph_modelled_call *c, const shape *s, uint32_t from)
{
    const ph_type *result = c->callee->signature->result;
    if (is_atomic(g->analysis, result) || s->measures) {
        ph_dep_add(g, s->measures ? PH_MEASURES : PH_DERIVES, from, c->result, c->at);
        return;
    }
    /* The result of a generic method may be any of the objects. Seeking its origin among all of them would
     * make nearly every object of a library an alias of every other. */
    if (result == g->analysis->common->object || s->is_getter)
        ph_dep_add_access(
            g, (dependence){ASSIGNS, from, c->result, c->at,
                            .is_one_way = !s->is_getter && (s->gives_no_part ||
                                                            !ph_is_own_code(g->procedure->method->owner))});
    if (!s->is_getter)
        ph_store_within(g, from, c->result, c->at);
    /* A binder makes an object of the user's class. */
    if (s->is_left_out && s->gives_no_part && result == g->analysis->common->object)
        ph_add_construction(g, from, c->result, c->at);
}

static bool has_own_subclass(analysis *a, const ph_type *type)
{
    enum { NO = 1, YES };
    void **known = ph_map_slot(a->arena, &a->extended, (uintptr_t)type, 0);
    ph_classes below = *known ? (ph_classes){0} : ph_classes_below(ph_need_subtypes(a->cx), type, a->arena);
    uintptr_t answer = *known ? (uintptr_t)*known : NO;
    ph_each(subclass, &below)
        answer = ph_is_own_code(*subclass) ? YES : answer;
    *known = (void *)answer;
    return answer == YES;
}

/* Code that is not followed may call those of its methods that the user's class overrides, as a parser calls
 * its handler. */
static bool may_be_overridden(const procedure_graph *g, const ph_modelled_call *c, uint32_t operand)
{
    analysis *a = g->analysis;
    const ph_type *declared = declared_type(c, operand);
    if (declared->sort != PH_TYPE_CLASS || is_callback(g, c, operand))
        return false;
    ph_mark mark = ph_arena_mark(a->scratch);
    ph_classes supertypes = ph_supertypes(ph_load(a->program, declared, PH_HIERARCHY), a->scratch);
    bool is_called = false;
    ph_each(super, &supertypes)
        is_called |= ph_dep_is_modelled(a, *super) && (!has_trait((*super)->type, PH_CLASS_IS_GENERAL) ||
                                                       has_trait((*super)->type, PH_CLASS_IS_OUTPUT));
    ph_arena_rewind(a->scratch, mark);
    return is_called && has_own_subclass(a, declared);
}

static void model_by_signature(procedure_graph *g, const ph_modelled_call *c, const shape *s)
{
    data d = {ph_add_node(g), ph_add_node(g)};
    bool is_void = c->callee->signature->result->sort == PH_TYPE_VOID;
    ph_dep_add(g, ASSIGNS, d.given, d.all, 0);
    for (uint32_t i = !c->is_static; i < c->operand_count; i++)
        take_argument(g, c, s, i, &d);
    for (uint32_t i = 0; i < c->operand_count; i++)
        if (may_be_overridden(g, c, i))
            call_back(g, c, c->operands[i], &d);
    uint32_t read = c->is_static || c->callee->name[0] == '<' ? 0 : part_that_is_read(g, c, s);
    if (read && is_callback(g, c, 0))
        call_back(g, c, c->operands[0], &d);
    else if (read && s->is_getter && !is_atomic(g->analysis, c->callee->signature->result))
        ph_dep_add(g, ASSIGNS, read, d.all, c->at);
    else if (read)
        gather(g, read, d.all, c->at);

    if (s->mutates)
        ph_store_within(g, d.given, c->operands[0], c->at);
    if (d.returned && (s->mutates || (c->is_static && is_void)) && !is_callback(g, c, 0))
        ph_store_within(g, d.returned, c->operands[0], c->at);
    /* After replaceAll or setAll, the elements are the very objects that the callback gave. */
    if (d.returned && is_void &&
        ph_is_listed(c->callee->name, PH_ONE_OF("parallelSetAll", "replaceAll", "setAll")))
        store(g, d.returned, c->operands[0], plain_selector(g, ELEMENT), c->at);
    if (s->is_fluent)
        ph_dep_add(g, ASSIGNS, c->operands[0], c->result, c->at);
    if (is_void || s->is_fluent)
        ph_dep_add(g, is_void ? PH_DERIVES : PH_SELECTS, d.given, c->result, c->at);
    else if (!(s->maps && d.returned))
        give_result(g, c, s, d.all);
    if (d.returned && !is_void)
        give_result(g, c, s, d.returned);
}

void ph_dep_model_library_call(procedure_graph *g, const ph_modelled_call *c, bool may_mutate)
{
    if (c->callee->owner == g->analysis->common->object && c->callee->name[0] == '<')
        return;
    shape own = *shape_of(g->analysis, c);
    own.mutates &= may_mutate;
    const shape *s = &own;
    ph_each(flow, &s->flows)
        add_flow(g, c, flow);
    if (!s->flows.count || has_callback(g, c))
        model_by_signature(g, c, s);
    add_influences(g, c, s);
}

void ph_dep_call_back_receiver(procedure_graph *g, const ph_modelled_call *c)
{
    uint32_t arguments = ph_add_node(g);
    for (uint32_t i = 1; i < c->operand_count; i++)
        ph_dep_add(g, ASSIGNS, c->operands[i], arguments, c->at);
    ph_dep_add_access(g, (dependence){STORES, arguments, c->operands[0], c->at, plain_selector(g, ARGUMENT)});
    ph_dep_add_access(
        g, (dependence){LOADS, c->operands[0], c->result, c->at, plain_selector(g, CALLBACK_RESULT), true});
    ph_dep_add_access(g, (dependence){LOADS, c->operands[0], c->exception, c->at,
                                      plain_selector(g, CALLBACK_EXCEPTION), true});
}
