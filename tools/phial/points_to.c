#include "context_option.h"
#include "driver.h"
#include "messages.h"
#include "place_option.h"
#include "points_to_listing.h"

#include <phial/source.h>
#include <stdatomic.h>

static string_list variables;
static bool explains, shows_contexts, asks_alias, asks_casts, asks_effects;
static atomic_bool has_line, has_answer;

/* ---- The variables at a line ---- */

/* A variable, and the values that it has on the line. */
typedef struct named_values {
    const char *name;
    value_list values;
} named_values;

typedef PH_VECTOR(named_values) named_list;

static bool is_asked_for(const char *name)
{
    ph_each(one, &variables)
        if (strcmp(*one, name) == 0)
            return true;
    return !variables.count;
}

static void add_value(ph_context *cx, named_list *all, const char *name, ph_value v)
{
    if (!v || ph_kind_of(ph_ir_of(cx), v) != PH_KIND_REFERENCE || !is_asked_for(name))
        return;
    uint32_t i = 0;
    while (i < all->count && strcmp(all->items[i].name, name) != 0)
        i++;
    if (i == all->count)
        ph_push(ph_arena_of(cx), all, (named_values){name});
    ph_each(known, &all->items[i].values)
        if (*known == v)
            return;
    ph_push(ph_arena_of(cx), &all->items[i].values, v);
}

static const char *name_of(ph_context *cx, const ph_variable *variable)
{
    return ph_copy_string(ph_arena_of(cx), ph_variable_name(variable));
}

/* A class that was compiled without -g has no variables, so the values of its IR stand in. */
static void add_values_at(ph_context *cx, named_list *all, ph_value at)
{
    const ph_ir *ir = ph_ir_of(cx);
    for (uint32_t i = 0; i < ir->source.variable_count; i++)
        if (ph_variable_covers(&ir->source.variables[i], ph_bci(ir, at)))
            add_value(cx, all, name_of(cx, &ir->source.variables[i]),
                      ph_local_before(ir, ir->source.variables[i].slot, at));
    ph_variables assigned = ph_variables_of(ph_need_names(cx), at);
    if (assigned.count)
        add_value(cx, all, name_of(cx, assigned.items[0]), at);
    for (uint32_t i = 0; !ir->source.variable_count && i <= ph_arg_count(ir, at); i++) {
        ph_value v = i < ph_arg_count(ir, at) ? ph_arg(ir, at, i) : at;
        if (!ph_is_constant(ir, v))
            add_value(cx, all, ph_name(cx, v), v);
    }
}

/* In all contexts, unless one is given. */
static ph_points_to_set set_of(ph_context *cx, const named_values *variable,
                               const ph_calling_context *const *context)
{
    const ph_call_graph *graph = ph_need_call_graph(cx);
    ph_points_to_set all = {0};
    ph_map seen = {0};
    ph_each(v, &variable->values) {
        ph_points_to_set one =
            context ? ph_points_to_in(graph, cx, *v, *context) : ph_points_to(graph, cx, *v);
        ph_each(object, &one.objects)
            if (ph_map_add(ph_arena_of(cx), &seen, (uintptr_t)*object, 0))
                ph_push(ph_arena_of(cx), &all.objects, *object);
        all.is_saturated |= one.is_saturated;
        all.is_open |= one.is_open;
        all.may_be_null |= one.may_be_null;
    }
    return all;
}

static void show_variable(ph_context *cx, const named_values *variable,
                          const ph_calling_context *const *context)
{
    answer a = begin_answer(cx, chosen_place.line);
    if (context) {
        ph_text text = {ph_arena_of(cx)};
        ph_put_calling_context(&text, *context);
        put_fact(&a, ph_format(text.arena, "in %s, ", ph_text_chars(&text)), "context", ph_text_chars(&text));
    }
    put_fact(&a, ph_format(ph_arena_of(cx), "%s points to", variable->name), "variable", variable->name);
    ph_points_to_set set = set_of(cx, variable, context);
    end_with_objects(&a, &set, explains ? &variable->values : NULL, shows_contexts);
}

/* Two variables of one activation share its context. */
static void show_alias(ph_context *cx, const named_values *one, const named_values *other,
                       ph_calling_contexts contexts)
{
    bool may_alias = false;
    for (uint32_t i = 0; i < contexts.count && !may_alias; i++) {
        ph_points_to_set sets[] = {set_of(cx, one, &contexts.items[i]),
                                   set_of(cx, other, &contexts.items[i])};
        may_alias = ph_may_alias(&sets[0], &sets[1]);
    }
    answer a = begin_answer(cx, chosen_place.line);
    put_fact(&a, one->name, "variable", one->name);
    put_fact(&a, ph_format(ph_arena_of(cx), " and %s", other->name), "other", other->name);
    end_with_verdict(&a, may_alias ? " may be the same object" : " are never the same object", "may_alias",
                     may_alias);
}

static void show_line(ph_context *cx, const ph_ir *ir)
{
    named_list all = {0};
    for (ph_value at = 0; (at = ph_next_at_line(ir, chosen_place.line, at));)
        if (ph_op(ir, at) != PH_PHI && ph_op(ir, at) != PH_CATCH) {
            has_line = true;
            add_values_at(cx, &all, at);
        }
    if (all.count < 1U + asks_alias)
        return;
    has_answer = true;
    ph_calling_contexts contexts = ph_contexts_of(ph_need_call_graph(cx), cx, ir->method);
    ph_each(variable, &all) {
        if (asks_alias)
            for (const named_values *other = variable + 1; other < all.items + all.count; other++)
                show_alias(cx, variable, other, contexts);
        else if (shows_contexts && contexts.count)
            ph_each(context, &contexts)
                show_variable(cx, variable, context);
        else
            show_variable(cx, variable, NULL);
    }
}

/* ---- Whole methods ---- */

static void show_casts(ph_context *cx, const ph_ir *ir)
{
    ph_each_instruction(v, ir) {
        if (!ph_casts(ir, v) || (chosen_place.file && ph_line_of(ir, v) != chosen_place.line))
            continue;
        ph_points_to_set failures = ph_failures_of_cast(ph_need_call_graph(cx), cx, v);
        if (!failures.objects.count && !failures.is_open)
            continue;
        answer a = begin_answer(cx, ph_line_of(ir, v));
        bool is_lambda = ph_op(ir, v) != PH_CHECKCAST;
        const char *type = ph_type_name(ph_arena_of(cx), is_lambda ? ph_call_site(ir, v)->signature->result
                                                                   : ph_named_type(ir, v));
        put_fact(&a,
                 ph_format(ph_arena_of(cx),
                           is_lambda ? "this %s casts its arguments, which may fail for"
                                     : "the cast to %s may fail for",
                           type),
                 is_lambda ? "lambda" : "cast", type);
        end_with_objects(&a, &failures,
                         explains && !is_lambda ? &(value_list){&(ph_value){ph_arg(ir, v, 0)}, 1} : NULL,
                         shows_contexts);
    }
}

static bool selects(ph_context *cx, const ph_method *method)
{
    return chosen_place.file ? is_in_chosen_file(method->owner, ph_arena_of(cx))
                             : ph_is_reachable_in_run(cx, method);
}

static void report(ph_context *cx, const ph_ir *ir)
{
    bool is_at_line = !chosen_place.file || ph_next_at_line(ir, chosen_place.line, 0);
    if (!is_at_line)
        return;
    if (!asks_casts && !asks_effects) {
        show_line(cx, ir);
        return;
    }
    has_line = has_answer = true;
    if (asks_casts)
        show_casts(cx, ir);
    if (asks_effects && ph_is_reachable_in_run(cx, ir->method)) {
        ph_effects effects = ph_effects_of(ph_need_call_graph(cx), cx, ir->method);
        put_effects(cx, &effects);
    } else if (asks_effects) {
        complain("%s is not reachable", ph_method_name(ph_arena_of(cx), ir->method));
    }
}

/* ---- The command ---- */

static status run(void)
{
    if (!chosen_place.file &&
        (asks_alias || variables.count || !(asks_casts || (asks_effects && settings.methods.count)))) {
        complain("points-to needs --at FILE:LINE, or --casts, or --effects with -m");
        return STATUS_WRONG_CALL;
    }
    ph_setting own[] = {graph_setting(explains ? "explain" : "explain=false"), chosen_context};
    status result =
        run_pass(&(ph_pass){"points_to", .run = report},
                 (ph_run_options){
                     .selects = selects, .settings = own, .setting_count = chosen_context.option ? 2 : 1});
    if (!chosen_place.file || has_answer || result == STATUS_WRONG_CALL)
        return result;
    if (has_line)
        complain("%s:%u has %s", chosen_place.file, chosen_place.line,
                 asks_alias ? "no two such variables that hold references and are used"
                            : "no such variable that holds a reference and is used");
    else
        complain("no input has an instruction at %s:%u; -m chooses the methods of a library",
                 chosen_place.file, chosen_place.line);
    return STATUS_WRONG_CALL;
}

static const option_spec options[] = {
    {"at", "FILE:LINE", "show what the variables on that line point to", .parse = choose_place},
    {"variable", "NAME", "only this one; may be repeated", .list = &variables},
    {"why", NULL, "show a path by which each object gets there", .flag = &explains},
    {"alias", NULL, "say instead which variables may be the same object", .flag = &asks_alias},
    {"casts", NULL, "list the casts that may fail", .flag = &asks_casts},
    {"effects", NULL, "list what the methods of -m or --at may read and\nwrite, with their callees",
     .flag = &asks_effects},
    {"by-context", NULL, "answer for each context apart", .flag = &shows_contexts},
    CONTEXT_OPTION,
    {0},
};

const command points_to_command = {
    "points-to",
    "ask what a variable points to, and what follows",
    .description = "Runs points-to analysis from the entry points that callgraph uses, and answers a\n"
                   "question. Variables have names only in classes that were compiled with -g.\n\n"
                   "  phial points-to --main a.Main --at Main.java:12 --variable pet --why app.jar\n"
                   "  phial points-to --main a.Main --casts app.jar\n"
                   "  phial points-to --main a.Main --effects -m a.Cache.put app.jar\n",
    .takes = TAKES_A_RUN | TAKES_FORMAT | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
