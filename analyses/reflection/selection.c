/* A survey reads the whole program, which is out of proportion for a few methods. They have no record unless
 * they lead to a reflective call through methods that could be wrappers, and a short search often rules that
 * out. */
#include "sites.h"
#include <phial/models.h>
#include <phial/runner.h>

enum { MOST_SEARCHED = 2000 };

typedef struct search {
    ph_context *cx;
    PH_VECTOR(const ph_method *) methods;
    ph_map met;
} search;

static void add(search *s, const ph_method *method)
{
    if (ph_map_add(ph_arena_of(s->cx), &s->met, (uintptr_t)method, 0) && method->code_offset)
        ph_push(ph_arena_of(s->cx), &s->methods, method);
}

static void add_selected(search *s, ph_globs globs)
{
    ph_program *program = ph_program_of(s->cx);
    ph_input_classes inputs = ph_candidate_classes(program, globs, ph_arena_of(s->cx));
    for (size_t i = 0; i < inputs.count && s->methods.count <= MOST_SEARCHED; i++) {
        const ph_type *type = ph_type_of_input(program, &inputs.items[i]);
        if (!type)
            continue;
        const ph_class *class_ = ph_load(program, type, PH_SIGNATURES);
        ph_each_method(method, class_)
            ph_each(glob, &globs)
                if (ph_method_matches(method, *glob, ph_arena_of(s->cx)))
                    add(s, method);
    }
}

/* A wrapper has parameters, and the survey reads the JDK only if that is an input. */
static void add_if_possible_wrapper(search *s, const ph_method_ref *callee)
{
    if (!callee || !callee->signature->parameter_count)
        return;
    const ph_method *resolved = ph_present_method(ph_program_of(s->cx), callee, ph_arena_of(s->cx));
    if (resolved && (ph_is_input(resolved->owner) || !ph_is_in_jdk(resolved->owner)))
        add(s, resolved);
}

/* Returns false if the method may reflect, or cannot be read. */
static bool add_callees(search *s, const ph_method *method)
{
    ph_method_body body = {.file = ph_open_class(ph_workspace_of(s->cx), method->owner->type, NULL)};
    if (!body.file || ph_method_may_reflect(s->cx, body.file, method))
        return false;
    ph_read_code(body.file, method, &body.code, NULL);
    ph_bytecode bytecode;
    for (uint32_t bci = 0; (bytecode = ph_decode_unchecked(&body.code, bci)).form != PH_FORM_INVALID;
         bci += bytecode.length)
        add_if_possible_wrapper(s, ph_method_called(&body, bytecode));
    return true;
}

static const void *compute(ph_context *cx)
{
    static const bool yes = true;
    static const bool no = false;
    search s = {cx};
    add_selected(&s, ph_run_options_of(cx)->methods);
    for (uint32_t i = 0; i < s.methods.count; i++)
        if (s.methods.count > MOST_SEARCHED || !add_callees(&s, s.methods.items[i]))
            return &yes;
    return &no;
}

bool ph_selection_may_reach_reflection(ph_context *cx)
{
    static const ph_pass pass = {"reflection_nearby", .compute_program = compute};
    return !ph_run_options_of(cx)->methods.count || *(const bool *)ph_need_program(cx, &pass);
}
