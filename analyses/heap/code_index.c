#include "code_index.h"

#include "evaluator/machine.h"

#include <phial/resolution.h>

/* The mentions that have been found so far. */
typedef struct reading {
    ph_arena *arena;
    mention *items;
    uint32_t count, capacity;
} reading;

mention ph_mention_of_handle(const ph_handle *handle, const ph_method *in)
{
    ph_detail named =
        handle->field ? (ph_detail){.field = handle->field} : (ph_detail){.method = handle->method};
    return (mention){ph_vm_opcode_of_handle(handle->kind), true, .named = named, in};
}

static void add_handle(reading *r, const ph_handle *handle, const ph_method *in)
{
    if (handle->kind == PH_REF_NEW_INVOKE_SPECIAL)
        ph_push(r->arena, r, (mention){PH_NEW, true, .named.type = handle->method->owner, .in = in});
    ph_push(r->arena, r, ph_mention_of_handle(handle, in));
}

static void add_bootstrap(reading *r, const ph_bootstrap *bootstrap, const ph_method *in)
{
    add_handle(r, bootstrap->handle, in);
    for (uint32_t i = 0; i < bootstrap->argument_count; i++)
        if (bootstrap->arguments[i].op == PH_METHOD_HANDLE)
            add_handle(r, bootstrap->arguments[i].as.handle, in);
        else if (bootstrap->arguments[i].op == PH_CLASS)
            ph_push(r->arena, r, (mention){PH_CLASS, .named = bootstrap->arguments[i].as, in});
}

static void add_constant(reading *r, ph_constant constant, const ph_method *in)
{
    if (constant.op == PH_METHOD_HANDLE)
        add_handle(r, constant.as.handle, in);
    else if (constant.op == PH_DYNAMIC)
        add_bootstrap(r, constant.as.dynamic->bootstrap, in);
    else if (constant.op == PH_CLASS || constant.op == PH_STRING)
        ph_push(r->arena, r, (mention){constant.op, .named = constant.as, in});
}

static bool add_instruction(reading *r, ph_class_file *file, ph_bytecode bytecode, const ph_method *in)
{
    uint32_t operand = (uint32_t)bytecode.operand;
    mention m = {bytecode.meaning, .in = in};
    ph_constant constant;
    if (bytecode.form == PH_FORM_FIELD) {
        m.named.field = ph_pool_field(file, operand);
    } else if (bytecode.form == PH_FORM_TYPED && m.op == PH_NEW) {
        m.named.type = ph_pool_type(file, operand);
    } else if (bytecode.form == PH_FORM_INVOKE && m.op != PH_INVOKEDYNAMIC) {
        m.named.method = ph_pool_method(file, operand);
    } else {
        const ph_dynamic *site = bytecode.form == PH_FORM_INVOKE ? ph_pool_call_site(file, operand) : NULL;
        if (site && ph_lambda_target(site)) {
            add_handle(r, ph_lambda_target(site), in);
            ph_last(r).lambda = site;
        } else if (site)
            add_bootstrap(r, site->bootstrap, in);
        else if (bytecode.form == PH_FORM_LDC && ph_pool_constant(file, operand, &constant))
            add_constant(r, constant, in);
        return bytecode.form != PH_FORM_INVALID;
    }
    ph_push(r->arena, r, m);
    return m.named.bits;
}

static bool reads_field(ph_opcode op)
{
    return op == PH_GETFIELD || op == PH_GETSTATIC;
}

mention_list ph_read_mentions(code_index *index, ph_class_file *file, const ph_method *method,
                              bool only_field_reads)
{
    ph_code code = {0};
    if (method->code_offset && !(file && ph_read_code(file, method, &code, NULL)))
        return (mention_list){.state = UNREADABLE};
    ph_mark mark = ph_arena_mark(&index->scratch);
    reading r = {&index->scratch};
    bool is_readable = true;
    for (uint32_t bci = 0; is_readable && bci < code.length;) {
        ph_bytecode bytecode = ph_decode(&code, bci);
        if (!only_field_reads || bytecode.form == PH_FORM_INVALID || reads_field(bytecode.meaning))
            is_readable = add_instruction(&r, file, bytecode, method);
        bci += bytecode.length;
    }
    mention_list list = {.state = UNREADABLE};
    if (is_readable)
        list = (mention_list){ph_copy(index->arena, r.items, r.count * sizeof *r.items), r.count, READ};
    ph_arena_rewind(&index->scratch, mark);
    return list;
}

const mention_list *ph_mentions_in(code_index *index, const ph_method *method)
{
    const ph_class *owner = method->owner;
    void **lists = ph_map_slot(index->arena, &index->mentions, (uintptr_t)owner, 0);
    if (!*lists)
        *lists = ph_new(index->arena, mention_list, owner->method_count);
    mention_list *list = (mention_list *)*lists + (method - owner->methods);
    if (list->state == NOT_READ)
        *list = ph_read_mentions(index, ph_open_class(index->workspace, owner->type, NULL), method, false);
    return list->state == READ ? list : NULL;
}

const void *ph_mentioned_member(code_index *index, mention *m)
{
    static const char none;
    if (!m->member) {
        ph_mark mark = ph_arena_mark(&index->scratch);
        const void *found =
            ph_opcodes[m->op].detail == PH_DETAIL_FIELD
                ? (const void *)ph_resolve_field(index->program, m->named.field, &index->scratch).field
                : ph_resolve_method(index->program, m->named.method, &index->scratch).method;
        ph_arena_rewind(&index->scratch, mark);
        m->member = found ? found : &none;
    }
    return m->member == &none ? NULL : m->member;
}
