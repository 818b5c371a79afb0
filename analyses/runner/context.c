/* What a pass can ask of its context, besides facts. */
#include "context.h"

const ph_pass *ph_current_pass(const ph_context *cx)
{
    return cx->worker->activity.pass;
}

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

ph_cache *ph_cache_of(const ph_context *cx)
{
    return cx->worker->cache;
}

ph_reader *ph_reader_of(ph_context *cx)
{
    ph_worker *worker = cx->worker;
    return worker->reader ? worker->reader : (worker->reader = ph_open_reader(worker->cache));
}

ph_arena *ph_class_arena_of(ph_context *cx)
{
    return &cx->worker->class_arena;
}

ph_arena *ph_lasting_arena_of(ph_context *cx)
{
    return &cx->worker->lasting_arena;
}

/* Also for a small input, which needs no fork, so that the mistake shows at once. */
void ph_refuse_if_local(ph_context *cx, const char *what)
{
    if (cx->worker->run->is_local)
        ph_give_up(cx, "the pass %s is marked is_local, but needs %s", cx->worker->running->name, what);
}

void *ph_state(ph_context *cx)
{
    const ph_pass *owner = ph_current_pass(cx);
    if (!owner->is_local)
        ph_refuse_if_local(cx, "the state of a pass that is not");
    return ph_state_for(cx->worker, owner);
}

void *ph_recall(ph_context *cx, const void *topic, const void *subject, size_t size, bool *is_new)
{
    ph_arena *arena = &cx->worker->cache_arena;
    void **slot = ph_map_slot(arena, &cx->worker->recalled, (uintptr_t)subject, (uintptr_t)topic);
    *is_new = !*slot;
    if (*is_new)
        *slot = ph_allocate_zeroed(arena, size);
    return *slot;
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
