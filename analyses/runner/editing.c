/* What a pass needs to instrument code, besides the rewriter. */
#include "context.h"

ph_context *ph_context_for_insertion(ph_context *cx)
{
    ph_worker *worker = cx->worker;
    if (!cx->ir->try_count)
        return cx;
    const ph_ir *ir =
        ph_build_ir_with_all_handlers(worker->workspace, cx->ir->method, &worker->run->pis, &worker->error);
    if (!ir)
        ph_give_up(cx, "%s", worker->error.cause);

    /* Even without an edit, the rewriter must drop the edges that nothing takes. */
    ph_context *own = ph_context_with(cx, ir);
    ph_editor(own);
    return own;
}

/* A method of another class is derived again in the turn of that class, which then gets the members. */
void ph_add_members(ph_context *cx, const char *text)
{
    ph_worker *worker = cx->worker;
    ph_arena *arena = &worker->class_arena;
    const ph_class *class_ = cx->ir->method->owner;
    if (!worker->activity.method || worker->activity.method->owner != class_ ||
        ph_dictionary_get(&worker->added_texts, ph_string_of(text)))
        return;
    ph_string copy = ph_string_of(ph_copy_string(arena, ph_string_of(text)));
    ph_parsed_members members = worker->added_members;
    ph_error error;
    if (!ph_parse_members(worker->program, class_, copy, arena, &members, &error))
        ph_give_up(cx, "a member that %s adds has a mistake at %s", ph_current_pass(cx)->name, error.cause);
    worker->added_members = members;
    ph_dictionary_add(arena, &worker->added_texts, copy);
}

const ph_parsed_members *ph_added_members(const ph_context *cx)
{
    return &cx->worker->added_members;
}

ph_instruction ph_static_call(ph_context *cx, const char *owner, const char *name, const char *descriptor,
                              const ph_value *args)
{
    ph_program *program = ph_program_of(cx);
    const ph_type *own = cx->ir->method->owner->type;
    ph_universe *universe = ph_universe_of(ph_program_universe(program), own->loader);
    ph_method_ref callee = {owner ? ph_type_named(universe, ph_string_of(owner)) : own,
                            ph_intern(universe, ph_string_of(name)),
                            ph_signature_of(universe, ph_string_of(descriptor))};
    if (!callee.owner || callee.owner->sort != PH_TYPE_CLASS || !callee.signature)
        ph_give_up(cx, "ph_static_call: the class or the descriptor of %s is malformed", name);
    const ph_class *class_ = ph_load_if_present(program, callee.owner);
    callee.owner_is_interface = class_ && class_->flags & PH_ACC_INTERFACE;
    return (ph_instruction){PH_INVOKESTATIC,
                            callee.signature->result->kind,
                            {.method = ph_copy(ph_arena_of(cx), &callee, sizeof callee)},
                            args,
                            callee.signature->parameter_count};
}
