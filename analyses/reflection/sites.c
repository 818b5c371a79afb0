#include "sites.h"

static bool entry_may_reflect(const ph_class_file *file, uint32_t index)
{
    ph_string owner;
    ph_string name;
    return ph_pool_method_names(file, index, &owner, &name) && ph_may_be_reflective(owner, name);
}

static bool call_may_reflect(const ph_class_file *file, ph_bytecode bytecode)
{
    return bytecode.form == PH_FORM_INVOKE && entry_may_reflect(file, (uint32_t)bytecode.operand);
}

bool ph_class_may_reflect(ph_context *cx, ph_class_file *file)
{
    for (uint32_t index = 1, size = ph_pool_size(file); index < size; index++)
        if (entry_may_reflect(file, index))
            return true;
    return false;
}

/* Malformed code is wanted too, so that the attempt to build its IR reports it. */
bool ph_method_may_reflect(ph_context *cx, ph_class_file *file, const ph_method *method)
{
    ph_code code;
    ph_error error;
    if (!ph_read_code(file, method, &code, &error))
        return true;
    for (uint32_t bci = 0; bci < code.length;) {
        ph_bytecode bytecode = ph_decode_unchecked(&code, bci);
        if (bytecode.form == PH_FORM_INVALID || call_may_reflect(file, bytecode))
            return true;
        bci += bytecode.length;
    }
    return false;
}

ph_method_body ph_open_body(ph_context *cx, const ph_method *method)
{
    ph_method_body body = {
        {ph_program_of(cx), ph_workspace_of(cx), ph_arena_of(cx), method->owner->type->loader}, method};
    ph_error error;
    body.file = ph_open_class(body.finder.workspace, method->owner->type, &error);
    if (!body.file || !ph_read_code(body.file, method, &body.code, &error))
        ph_give_up(cx, "%s", error.cause);
    return body;
}

static void add_if_reflective(const ph_method_body *body, uint32_t bci, ph_bytecode bytecode,
                              ph_reflective_calls *calls)
{
    const ph_method_ref *callee = ph_method_called(body, bytecode);
    ph_reflective_call call = {.bci = bci, .status = PH_CALL_UNRESOLVED};
    bool is_static = bytecode.opcode == PH_JVM_INVOKESTATIC;
    ph_answer match = callee ? ph_match_reflective_api(&body->finder, callee, is_static, &call.api) : PH_NO;
    if (match == PH_NO)
        return;
    call.line = ph_line_at(&body->code.source, bci);
    if (match == PH_UNKNOWN)
        call.reason = (ph_reason){"incomplete class", ph_type_name(body->finder.arena, callee->owner)};
    ph_push(body->finder.arena, calls, call);
}

ph_reflective_calls *ph_find_reflective_calls(const ph_method_body *body)
{
    ph_reflective_calls *calls = ph_new(body->finder.arena, ph_reflective_calls, 1);
    ph_bytecode bytecode;
    for (uint32_t bci = 0; (bytecode = ph_decode_unchecked(&body->code, bci)).form != PH_FORM_INVALID;
         bci += bytecode.length)
        if (call_may_reflect(body->file, bytecode))
            add_if_reflective(body, bci, bytecode, calls);
    return calls;
}
