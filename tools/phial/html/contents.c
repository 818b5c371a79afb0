/* Which methods a page has, and which of them call which. A run writes the methods that it selects. The
 * extras follow: methods that a path or a call leads to, which may be in a library or the JDK. */
#include "../messages.h"
#include "page.h"

#include <phial/resolution.h>

enum { MOST_ADDED_CALLEES = 200 };

static void want(page *p, const ph_method *method)
{
    if (method && method->code_offset && ph_map_add(&p->arena, &p->is_wanted, (uintptr_t)method, 0))
        ph_push(&p->arena, &p->wanted, method);
}

void want_method(page *p, const ph_method *method)
{
    pthread_mutex_lock(&p->lock);
    want(p, method);
    pthread_mutex_unlock(&p->lock);
}

static int order_of_methods(const ph_method *a, const ph_method *b)
{
    int order = ph_order_of_types(a->owner->type, b->owner->type);
    return order ? order : (a > b) - (a < b);
}

static int by_method(const void *left, const void *right)
{
    return order_of_methods(*(const ph_method *const *)left, *(const ph_method *const *)right);
}

static int by_place(const void *left, const void *right)
{
    const page_call *a = left;
    const page_call *b = right;
    int order = order_of_methods(a->caller, b->caller);
    return order ? order : (a->bci > b->bci) - (a->bci < b->bci);
}

/* ---- Writing the methods ---- */

/* The making of a lambda counts as a call of its body. */
static page_call call_at(ph_context *cx, const ph_ir *ir, ph_value v)
{
    const ph_handle *lambda = ph_call_site(ir, v) ? ph_lambda_target(ph_call_site(ir, v)) : NULL;
    const ph_method_ref *callee = lambda ? lambda->method : ph_callee(ir, v);
    if (!callee)
        return (page_call){0};
    const ph_method *resolved = ph_resolve_method(ph_program_of(cx), callee, ph_arena_of(cx)).method;
    return (page_call){ir->method, resolved, ph_bci(ir, v), ph_line_of(ir, v),
                       ph_op(ir, v) != PH_INVOKESPECIAL};
}

static void note_written(page *p, ph_context *cx)
{
    const ph_ir *ir = ph_ir_of(cx);
    PH_VECTOR(page_call) calls = {0};
    ph_each_instruction(v, ir) {
        page_call call = call_at(cx, ir, v);
        if (call.callee)
            ph_push(ph_arena_of(cx), &calls, call);
    }
    pthread_mutex_lock(&p->lock);
    ph_map_add(&p->arena, &p->is_written, (uintptr_t)ir->method, 0);
    ph_push(&p->arena, &p->written, ir->method);
    ph_each(call, &calls)
        ph_push(&p->arena, &p->calls, *call);
    pthread_mutex_unlock(&p->lock);
}

static void write_method(ph_context *cx, void *out)
{
    page *p = ph_user(cx);
    put_method_entries(out, p, cx);
    if (p->is_original)
        note_written(p, cx);
}

static void choose_extras(page *p)
{
    ph_sort_items(&p->calls, by_place);
    uint32_t limit = p->adds_callees ? p->wanted.count + MOST_ADDED_CALLEES : 0;
    ph_each(call, &p->calls)
        if (p->wanted.count < limit && !ph_map_get(&p->is_written, (uintptr_t)call->callee, 0))
            want(p, call->callee);
    ph_each(method, &p->wanted)
        if (!ph_map_get(&p->is_written, (uintptr_t)*method, 0))
            ph_push(&p->arena, &p->extras, *method);
    ph_sort_items(&p->extras, by_method);
}

static void write_extras(ph_context *cx)
{
    page *p = ph_user(cx);
    if (p->is_original)
        choose_extras(p);
    ph_visitor *visitor = ph_new_visitor(cx);
    ph_error error;
    for (uint32_t i = 0; i < p->extras.count && ph_flush(cx); i++)
        if (!ph_visit_method(visitor, p->extras.items[i], write_method, ph_output(cx), &error))
            warn("the page lacks %s: %s", ph_method_name(ph_arena_of(cx), p->extras.items[i]), error.cause);
}

static bool is_wanted(ph_context *cx, ph_class_file *file, const ph_method *method)
{
    const page *p = ph_user(cx);
    return !p->shows_only_wanted || ph_map_get(&p->is_wanted, (uintptr_t)method, 0);
}

static void run(ph_context *cx, const ph_ir *ir)
{
    write_method(cx, ph_output(cx));
}

const ph_pass page_methods_pass = {"html", .wants_method = is_wanted, .run = run,
                                   .run_program = write_extras};
const ph_pass page_extras_pass = {"html", .run_program = write_extras};

/* ---- The calls between them ---- */

typedef PH_VECTOR(uint32_t) number_list;

static void add_number(ph_arena *arena, ph_map *lists, const ph_method *key, uint32_t number)
{
    number_list *list = ph_map_ensure(arena, lists, (uintptr_t)key, 0, sizeof *list);
    ph_push(arena, list, number);
}

/* By method: the numbers of the page's methods that override it. */
static ph_map find_overriders(page *p, ph_program *program)
{
    ph_map overriders = {0};
    for (uint32_t i = 0; i < p->written.count; i++) {
        const ph_method *method = p->written.items[i];
        ph_classes supertypes = ph_supertypes(method->owner, &p->arena);
        ph_each(class_, &supertypes) {
            const ph_method *other =
                ph_declared_method(program, *class_, method->name, method->signature->descriptor);
            if (other && other != method && !ph_is_bound(other) &&
                ph_can_override(program, method, other) != PH_NO)
                add_number(&p->arena, &overriders, other, i);
        }
    }
    return overriders;
}

static void put_numbers(ph_json *json, const number_list *list)
{
    for (uint32_t i = 0; list && i < list->count; i++)
        ph_json_int(json, list->items[i]);
}

/* Many calls have the same targets, so each list of them is written once. */
void put_contents(ph_json *methods, store *s, page *p, ph_program *program)
{
    ph_sort_items(&p->written, by_method);
    ph_sort_items(&p->calls, by_place);
    ph_map numbers = {0};
    ph_json_open(methods, '[');
    for (uint32_t i = 0; i < p->written.count; i++) {
        add_number(&p->arena, &numbers, p->written.items[i], i);
        ph_json_open(methods, '[');
        ph_json_chars(methods, key_of_method(&p->arena, p->written.items[i]));
        ph_json_bool(methods, p->extras.count &&
                                  bsearch((const void *)&p->written.items[i], (const void *)p->extras.items,
                                          p->extras.count, sizeof *p->extras.items, by_method));
        ph_json_close(methods, ']');
    }
    ph_json_close(methods, ']');

    ph_map overriders = find_overriders(p, program);
    ph_map lists = {0};
    uint32_t list_count = 0;
    ph_json sites = {&(ph_text){&p->arena}};
    ph_json targets = {&(ph_text){&p->arena}};
    ph_each(call, &p->calls) {
        const number_list *own = ph_map_get(&numbers, (uintptr_t)call->callee, 0);
        const number_list *others =
            call->is_virtual ? ph_map_get(&overriders, (uintptr_t)call->callee, 0) : NULL;
        if (!own && !others)
            continue;
        uint32_t *list = ph_map_ensure(&p->arena, &lists, (uintptr_t)own, (uintptr_t)others, sizeof *list);
        if (!*list) {
            *list = ++list_count;
            ph_json_open(&targets, '[');
            put_numbers(&targets, own);
            put_numbers(&targets, others);
            ph_json_close(&targets, ']');
        }
        const number_list *caller = ph_map_get(&numbers, (uintptr_t)call->caller, 0);
        ph_json_raw(&sites, ph_format(&p->arena, "[%u,%u,%u,%u]", caller->items[0], call->bci, call->line,
                                      *list - 1));
    }
    add_entry(s, "calls",
              ph_string_of(ph_format(&p->arena, "{\"sites\":[%s],\"targets\":[%s]}",
                                     ph_text_chars(sites.text), ph_text_chars(targets.text))));
}
