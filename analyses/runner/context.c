/* What a pass can ask of its context. */
#include "context.h"

const void *ph_need(ph_context *cx, const ph_pass *pass)
{
    ph_each(known, &cx->facts) {
        if (known->pass == pass && !known->is_done)
            ph_give_up(cx, "the passes %s and %s need each other", pass->name, cx->computing->name);
        if (known->pass == pass)
            return known->facts;
    }
    if (!pass->compute)
        ph_give_up(cx, "the pass %s computes no facts", pass->name);

    uint32_t index = cx->facts.count;
    const ph_pass *asker = cx->computing;
    ph_push(&cx->method_arena, &cx->facts, (ph_facts){pass});
    cx->computing = pass;
    const void *facts = pass->compute(cx, cx->ir);
    cx->computing = asker;
    cx->facts.items[index] = (ph_facts){pass, facts, true};
    return facts;
}

const ph_uses *ph_need_uses(ph_context *cx)
{
    if (!cx->uses) {
        ph_uses uses = ph_compute_uses(cx->ir, &cx->method_arena);
        cx->uses = ph_copy(&cx->method_arena, &uses, sizeof uses);
    }
    return cx->uses;
}

const ph_names *ph_need_names(ph_context *cx)
{
    if (!cx->names)
        cx->names = ph_compute_names(cx->ir, &cx->method_arena);
    return cx->names;
}

const ph_ir *ph_ir_of(const ph_context *cx)
{
    return cx->ir;
}

ph_program *ph_program_of(const ph_context *cx)
{
    return cx->program;
}

ph_workspace *ph_workspace_of(const ph_context *cx)
{
    return cx->workspace;
}

ph_arena *ph_arena_of(ph_context *cx)
{
    return &cx->method_arena;
}

ph_arena *ph_lasting_arena_of(ph_context *cx)
{
    return &cx->lasting_arena;
}

void *ph_state_for(ph_context *cx, const ph_pass *pass)
{
    void **state = ph_map_slot(&cx->lasting_arena, &cx->states, (uintptr_t)pass, 0);
    if (!*state)
        *state = ph_allocate_zeroed(&cx->lasting_arena, pass->state_size);
    return *state;
}

void *ph_state(ph_context *cx)
{
    return ph_state_for(cx, cx->computing);
}

void *ph_user(const ph_context *cx)
{
    return cx->options->user;
}

const ph_run_result *ph_totals(const ph_context *cx)
{
    return &cx->tally;
}

void ph_give_up(ph_context *cx, const char *format, ...)
{
    ph_text cause = {&cx->method_arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&cause, format, arguments);
    va_end(arguments);
    ph_fail(&cx->trap, "%s", ph_text_chars(&cause));
}
