/* What a pass can ask of its context, besides facts. */
#include "context.h"

const ph_ir *ph_ir_of(const ph_context *cx)
{
    return cx->ir;
}

ph_program *ph_program_of(const ph_context *cx)
{
    return cx->worker->program;
}

ph_workspace *ph_workspace_of(const ph_context *cx)
{
    return cx->worker->workspace;
}

ph_arena *ph_arena_of(ph_context *cx)
{
    return &cx->worker->method_arena;
}

uint64_t ph_arena_generation(const ph_context *cx)
{
    return cx->worker->generation;
}

ph_arena *ph_lasting_arena_of(ph_context *cx)
{
    return &cx->worker->lasting_arena;
}

void *ph_state(ph_context *cx)
{
    return ph_state_for(cx->worker, cx->worker->activity.pass);
}

const ph_run_options *ph_run_options_of(const ph_context *cx)
{
    return cx->worker->run->options;
}

void *ph_user(const ph_context *cx)
{
    return ph_run_options_of(cx)->user;
}

const ph_run_result *ph_totals(const ph_context *cx)
{
    return &cx->worker->tally;
}

void ph_give_up(ph_context *cx, const char *format, ...)
{
    ph_text cause = {ph_arena_of(cx)};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&cause, format, arguments);
    va_end(arguments);
    ph_fail(&cx->worker->trap, "%s", ph_text_chars(&cause));
}
