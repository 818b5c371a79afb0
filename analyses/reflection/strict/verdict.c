/* Resolving a call by the words that it takes, and saying why one of them is no constant. */
#include "strict.h"

bool ph_read_strict_operands(ph_strict *strict, const ph_word *const *operands, ph_reflective_call *call,
                             uint32_t *culprit)
{
    const ph_finder *finder = &strict->body->finder;
    const char *roles = call->api->operands;
    ph_known *items = ph_new(finder->arena, ph_known, strlen(roles));
    ph_tuple tuple = {items};
    /* An operand that decides the target is a better reason than one that does not. */
    for (uint32_t i = 0; roles[i]; i++) {
        if (!ph_operand_matters(roles[i]))
            continue;
        *culprit = i;
        ph_known value = ph_known_of_word(&strict->frames, operands[i]);
        if (!ph_fits_operand(roles[i], value))
            return false;
        items[tuple.count++] = ph_as_operand(finder, roles[i], value);
    }
    for (uint32_t i = 0; roles[i]; i++) {
        *culprit = i;
        if (roles[i] == PH_OPERAND_CONTEXT && operands[i]->loss)
            return false;
    }
    call->status = PH_CALL_RESOLVED;
    ph_push(finder->arena, &call->values, tuple);
    ph_look_up(finder, call->api, tuple, &call->targets);
    ph_heed_open_targets(call, finder->arena);
    return true;
}

/* ---- Reasons ---- */

static const char *parameter_name(const ph_method_body *body, uint32_t number)
{
    if (!number)
        return "this";
    uint32_t slot = !(body->method->flags & PH_ACC_STATIC);
    for (uint32_t i = 0; i + 1 < number; i++)
        slot += ph_kind_words(body->method->signature->parameters[i]->kind);
    ph_text name = {body->finder.arena};
    const ph_source_map *source = &body->code.source;
    for (uint32_t i = 0; i < source->variable_count && !name.length; i++)
        if (source->variables[i].slot == slot && source->variables[i].start == 0)
            ph_put_visible(&name, ph_variable_name(&source->variables[i]));
    if (!name.length)
        ph_put_int(&name, number);
    return ph_text_chars(&name);
}

static bool concatenates(const ph_method_ref *callee)
{
    return ph_method_ref_is(callee, "java/lang/StringBuilder", "toString", NULL) ||
           ph_method_ref_is(callee, "java/lang/StringBuffer", "toString", NULL) ||
           ph_method_ref_is(callee, "java/lang/String", "concat", NULL);
}

static ph_reason result_of_call(const ph_method_body *body, ph_bytecode bytecode)
{
    ph_arena *arena = body->finder.arena;
    const ph_method_ref *callee = ph_method_called(body, bytecode);
    ph_concat recipe;
    if (callee ? concatenates(callee)
               : ph_concat_recipe(ph_pool_call_site(body->file, (uint32_t)bytecode.operand), arena, &recipe))
        return (ph_reason){"concatenation"};
    if (!callee)
        return (ph_reason){"result of invokedynamic"};
    ph_text cause = {arena};
    ph_put(&cause, "result of ");
    ph_put_visible(&cause, ph_atom_string(callee->name));
    ph_put(&cause, "()");
    return (ph_reason){ph_text_chars(&cause)};
}

static ph_reason result_of(const ph_method_body *body, ph_bytecode bytecode)
{
    ph_text field = {body->finder.arena};
    switch (bytecode.form) {
    case PH_FORM_INVOKE: return result_of_call(body, bytecode);
    case PH_FORM_FIELD:
        ph_put_field_ref(&field, ph_pool_field(body->file, (uint32_t)bytecode.operand));
        return (ph_reason){bytecode.opcode == PH_JVM_GETSTATIC ? "static field" : "field",
                           ph_text_chars(&field)};
    case PH_FORM_LDC: return (ph_reason){"linked constant"};
    case PH_FORM_NEWARRAY:
        return (ph_reason){bytecode.opcode == PH_JVM_ANEWARRAY ? "array length"
                                                               : "array of primitives or arrays"};
    }
    if (bytecode.opcode == PH_JVM_CHECKCAST || bytecode.opcode == PH_JVM_NEW)
        return (ph_reason){bytecode.opcode == PH_JVM_NEW ? "new object" : "cast"};
    bool is_element = bytecode.form == PH_FORM_PLAIN && ph_opcodes[bytecode.meaning].flags & PH_INDEXES;
    return (ph_reason){is_element ? "array element" : "computed number"};
}

static const char *way_of_escape(ph_bytecode bytecode)
{
    switch (bytecode.form) {
    case PH_FORM_STORE: return "to a variable";
    case PH_FORM_FIELD: return "to a field";
    case PH_FORM_INVOKE: return "to a call";
    case PH_FORM_TYPED: return "by a cast";
    default: return "to an array";
    }
}

static ph_reason reason_at(const ph_method_body *body, const ph_word *word)
{
    ph_text name = {body->finder.arena};
    switch (word->loss) {
    case PH_LOSS_RESULT: return result_of(body, ph_decode(&body->code, word->source));
    case PH_LOSS_ESCAPE:
        return (ph_reason){"array escapes", way_of_escape(ph_decode(&body->code, word->source))};
    case PH_LOSS_ABSENT_CLASS:
        ph_put_known(&name, word->known);
        return (ph_reason){"absent class", ph_text_chars(&name)};
    case PH_LOSS_MERGE: return (ph_reason){"merge"};
    case PH_LOSS_CAUGHT: return (ph_reason){"caught exception"};
    case PH_LOSS_BAD_STORE: return (ph_reason){"array store that may fail"};
    default: return (ph_reason){"constant of the wrong type"};
    }
}

static ph_reason reason_for(ph_strict *strict, const ph_word *word)
{
    const ph_method_body *body = strict->body;
    if (word->loss == PH_LOSS_PARAMETER) {
        void **name = ph_map_slot(body->finder.arena, &strict->parameter_names, word->source, 0);
        if (!*name)
            *name = (void *)parameter_name(body, word->source);
        return (ph_reason){"parameter", *name};
    }
    if (word->loss == PH_LOSS_UNSET)
        return (ph_reason){"unset variable"};
    ph_reason reason = reason_at(body, word);
    reason.line = ph_line_at(&body->code.source, word->source);
    return reason;
}

void ph_judge_strictly(ph_strict *strict, const ph_strict_site *site)
{
    ph_reflective_call *call = site->call;
    uint32_t culprit = 0;
    if (!site->operands) {
        call->status = PH_CALL_UNREACHABLE;
        call->reason = (ph_reason){0};
    } else if (!call->reason.cause && !ph_read_strict_operands(strict, site->operands, call, &culprit)) {
        call->reason = reason_for(strict, site->operands[culprit]);
        call->reason.operand = ph_operand_name(call->api, culprit);
    }
}
