#include "sites.h"

static bool entry_may_reflect(const ph_class_file *file, uint32_t index)
{
    ph_string owner;
    ph_string name;
    return ph_pool_method_names(file, index, &owner, &name) && ph_may_be_reflective(owner, name);
}

static bool handle_may_reflect(const ph_handle *handle, void *user)
{
    const ph_method_ref *method = handle->method;
    return method && method->owner->sort == PH_TYPE_CLASS &&
           ph_may_be_reflective(ph_atom_string(method->owner->name), ph_atom_string(method->name));
}

typedef bool handle_visitor(const ph_handle *handle, void *user);

/* Whether `visit` is true of a handle within a constant. */
// NOLINTNEXTLINE(misc-no-recursion): dynamic constants nest at most 64 deep
static bool has_handle(ph_constant constant, unsigned *work, handle_visitor *visit, void *user)
{
    if (constant.op != PH_DYNAMIC)
        return constant.op == PH_METHOD_HANDLE && visit(constant.as.handle, user);
    const ph_bootstrap *bootstrap = constant.as.dynamic->bootstrap;
    bool has_one = visit(bootstrap->handle, user);
    for (uint32_t i = 0; i < bootstrap->argument_count && !has_one && *work; i++) {
        --*work;
        has_one = has_handle(bootstrap->arguments[i], work, visit, user);
    }
    return has_one;
}

/* Dynamic constants can share their arguments, so a search of them is cut short. */
static bool names_handle(ph_class_file *file, ph_bytecode bytecode, handle_visitor *visit, void *user)
{
    unsigned work = 1000;
    ph_constant constant = {PH_NONE};
    const ph_dynamic *site =
        bytecode.opcode == PH_JVM_INVOKEDYNAMIC ? ph_pool_call_site(file, (uint32_t)bytecode.operand) : NULL;
    if (site)
        constant = (ph_constant){PH_DYNAMIC, {.dynamic = site}};
    else if (bytecode.form != PH_FORM_LDC || !ph_pool_constant(file, (uint32_t)bytecode.operand, &constant))
        return false;
    return has_handle(constant, &work, visit, user);
}

/* Whether an instruction may call a reflective method, or hand one on as a method handle. */
static bool instruction_may_reflect(ph_class_file *file, ph_bytecode bytecode)
{
    return (bytecode.form == PH_FORM_INVOKE && entry_may_reflect(file, (uint32_t)bytecode.operand)) ||
           names_handle(file, bytecode, handle_may_reflect, NULL);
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
    if (!ph_read_code(file, method, &code, NULL))
        return true;
    for (uint32_t bci = 0; bci < code.length;) {
        ph_bytecode bytecode = ph_decode_unchecked(&code, bci);
        if (bytecode.form == PH_FORM_INVALID || instruction_may_reflect(file, bytecode))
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

typedef struct place {
    const ph_method_body *body;
    uint32_t bci;
    ph_reflective_calls *calls;
} place;

static void add_if_reflective(const place *at, const ph_method_ref *callee, bool is_static, bool is_reference)
{
    const ph_finder *finder = &at->body->finder;
    ph_reflective_call call = {.bci = at->bci, .status = PH_CALL_UNRESOLVED, .is_reference = is_reference};
    ph_answer match = ph_match_reflective_api(finder, callee, is_static, &call.api);
    if (match == PH_NO)
        return;
    call.line = ph_line_at(&at->body->code.source, at->bci);
    if (is_reference)
        call.reason = (ph_reason){"method reference"};
    else if (match == PH_UNKNOWN)
        call.reason = (ph_reason){"incomplete class", ph_type_name(finder->arena, callee->owner)};
    else if (call.api->search == PH_SEARCH_DATA)
        call.reason = (ph_reason){call.api->registration == PH_REGISTER_SERIALIZATION
                                      ? "classes that the stream names"
                                      : "lookups that the JDK makes for it"};
    ph_push(finder->arena, at->calls, call);
}

static bool add_reference(const ph_handle *handle, void *at)
{
    if (handle_may_reflect(handle, NULL))
        add_if_reflective(at, handle->method, handle->kind == PH_REF_INVOKE_STATIC, true);
    return false;
}

void ph_add_reflective_calls_at(const ph_method_body *body, uint32_t bci, ph_bytecode bytecode,
                                ph_reflective_calls *calls)
{
    place at = {body, bci, calls};
    if (!instruction_may_reflect(body->file, bytecode))
        return;
    if (ph_method_called(body, bytecode))
        add_if_reflective(&at, ph_method_called(body, bytecode), bytecode.opcode == PH_JVM_INVOKESTATIC,
                          false);
    else
        names_handle(body->file, bytecode, add_reference, &at);
}

ph_reflective_calls *ph_find_reflective_calls(const ph_method_body *body)
{
    ph_reflective_calls *calls = ph_new(body->finder.arena, ph_reflective_calls, 1);
    ph_bytecode bytecode;
    for (uint32_t bci = 0; (bytecode = ph_decode_unchecked(&body->code, bci)).form != PH_FORM_INVALID;
         bci += bytecode.length)
        ph_add_reflective_calls_at(body, bci, bytecode, calls);
    return calls;
}

void ph_heed_open_targets(ph_reflective_call *call, ph_arena *arena)
{
    ph_each(target, &call->targets)
        if (call->api->search == PH_SEARCH_SERIALIZATION && target->kind == PH_TARGET_UNKNOWN &&
            !call->reason.cause) {
            call->status = PH_CALL_PARTIAL;
            call->reason = (ph_reason){"serialized contents of type", ph_type_name(arena, target->type)};
        }
}
