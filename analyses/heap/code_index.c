#include "code_index.h"

#include "evaluator/machine.h"

#include <phial/resolution.h>

mention ph_mention_of_handle(const ph_handle *handle, const ph_method *in)
{
    ph_detail named =
        handle->field ? (ph_detail){.field = handle->field} : (ph_detail){.method = handle->method};
    return (mention){ph_vm_opcode_of_handle(handle->kind), true, named, in};
}

static void add_handle(code_index *index, mention_list *list, const ph_handle *handle, const ph_method *in)
{
    if (handle->kind == PH_REF_NEW_INVOKE_SPECIAL)
        ph_push(index->arena, list, (mention){PH_NEW, true, {.type = handle->method->owner}, in});
    ph_push(index->arena, list, ph_mention_of_handle(handle, in));
}

static void add_bootstrap(code_index *index, mention_list *list, const ph_bootstrap *bootstrap,
                          const ph_method *in)
{
    add_handle(index, list, bootstrap->handle, in);
    for (uint32_t i = 0; i < bootstrap->argument_count; i++)
        if (bootstrap->arguments[i].op == PH_METHOD_HANDLE)
            add_handle(index, list, bootstrap->arguments[i].as.handle, in);
        else if (bootstrap->arguments[i].op == PH_CLASS)
            ph_push(index->arena, list, (mention){PH_CLASS, false, bootstrap->arguments[i].as, in});
}

static void add_constant(code_index *index, mention_list *list, ph_constant constant, const ph_method *in)
{
    if (constant.op == PH_METHOD_HANDLE)
        add_handle(index, list, constant.as.handle, in);
    else if (constant.op == PH_DYNAMIC)
        add_bootstrap(index, list, constant.as.dynamic->bootstrap, in);
    else if (constant.op == PH_CLASS || constant.op == PH_STRING)
        ph_push(index->arena, list, (mention){constant.op, false, constant.as, in});
}

static bool add_instruction(code_index *index, mention_list *list, ph_class_file *file, ph_bytecode bytecode,
                            const ph_method *in)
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
            add_handle(index, list, ph_lambda_target(site), in);
            ph_last(list).lambda = site;
        } else if (site)
            add_bootstrap(index, list, site->bootstrap, in);
        else if (bytecode.form == PH_FORM_LDC && ph_pool_constant(file, operand, &constant))
            add_constant(index, list, constant, in);
        return bytecode.form != PH_FORM_INVALID;
    }
    ph_push(index->arena, list, m);
    return m.named.bits;
}

static mention_list *read_mentions(code_index *index, const ph_method *method)
{
    mention_list *list = ph_new(index->arena, mention_list, 1);
    if (!method->code_offset)
        return list;
    ph_class_file *file = ph_open_class(index->workspace, method->owner->type, NULL);
    ph_code code;
    if (!file || !ph_read_code(file, method, &code, NULL))
        return NULL;
    for (uint32_t bci = 0; bci < code.length;) {
        ph_bytecode bytecode = ph_decode(&code, bci);
        if (!add_instruction(index, list, file, bytecode, method))
            return NULL;
        bci += bytecode.length;
    }
    return list;
}

const mention_list *ph_mentions_in(code_index *index, const ph_method *method)
{
    void **list = ph_map_slot(index->arena, &index->mentions, (uintptr_t)method, 0);
    if (!*list)
        *list = read_mentions(index, method);
    return *list;
}

const void *ph_mentioned_member(code_index *index, const mention *m)
{
    /* The map holds no NULL, so the index itself stands for that. */
    void **member = ph_map_slot(index->arena, &index->members, m->named.bits, 0);
    if (!*member) {
        const void *found =
            ph_opcodes[m->op].detail == PH_DETAIL_FIELD
                ? (const void *)ph_resolve_field(index->program, m->named.field, &index->scratch).field
                : ph_resolve_method(index->program, m->named.method, &index->scratch).method;
        *member = found ? (void *)found : index;
    }
    return *member == index ? NULL : *member;
}

/* ---- Scopes ---- */

static void file_under_name(code_index *index, code_scope *scope, const mention *m)
{
    if (m->op == PH_NEW || m->op == PH_CLASS || m->op == PH_STRING)
        return;
    ph_atom name = ph_opcodes[m->op].detail == PH_DETAIL_FIELD ? m->named.field->name : m->named.method->name;
    void **list = ph_map_slot(index->arena, &scope->by_name, (uintptr_t)name, 0);
    if (!*list)
        *list = ph_new(index->arena, mention_list, 1);
    ph_push(index->arena, (mention_list *)*list, *m);
}

static void add_callback(code_index *index, code_scope *scope, ph_atom name, const ph_signature *signature,
                         callback c)
{
    void **list = ph_map_slot(index->arena, &scope->callbacks, (uintptr_t)name, (uintptr_t)signature);
    if (!*list)
        *list = ph_new(index->arena, callback_list, 1);
    ph_push(index->arena, (callback_list *)*list, c);
}

static void add_pool(code_index *index, code_scope *scope, ph_class_file *file)
{
    for (uint32_t i = 1; i < ph_pool_size(file); i++) {
        ph_constant constant;
        if (!ph_pool_constant(file, i, &constant))
            continue;
        if (constant.op == PH_STRING)
            *ph_dictionary_slot(index->arena, &scope->strings, *constant.as.string) = scope;
        else if (constant.op == PH_METHOD_HANDLE)
            file_under_name(index, scope, (const mention[]){ph_mention_of_handle(constant.as.handle, NULL)});
    }
}

static ph_class_file *open_named(code_index *index, const ph_type *type)
{
    return type && type->sort == PH_TYPE_CLASS ? ph_open_class(index->workspace, type, NULL) : NULL;
}

static void add_class(code_index *index, code_scope *scope, ph_class_file *file)
{
    scope->is_complete &= file != NULL;
    if (!file)
        return;
    add_pool(index, scope, file);
    ph_each_method(method, ph_class_of(file)) {
        const mention_list *list = ph_mentions_in(index, method);
        scope->is_complete &= list != NULL;
        if (!(method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE)))
            add_callback(index, scope, method->name, method->signature, (callback){method});
        for (uint32_t i = 0; list && i < list->count; i++) {
            const ph_dynamic *site = list->items[i].lambda;
            file_under_name(index, scope, &list->items[i]);
            if (site)
                add_callback(index, scope, site->name, site->bootstrap->arguments[0].as.signature,
                             (callback){method, ph_lambda_target(site)});
        }
    }
}

static code_scope *new_scope(code_index *index)
{
    return ph_copy(index->arena, &(code_scope){true}, sizeof(code_scope));
}

const code_scope *ph_nest_of(code_index *index, const ph_class *class_)
{
    const ph_type *host = class_->nest_host ? class_->nest_host : class_->type;
    code_scope *scope = ph_map_get(&index->scopes, (uintptr_t)host, 0);
    if (!scope) {
        scope = *ph_map_slot(index->arena, &index->scopes, (uintptr_t)host, 0) = new_scope(index);
        ph_class_file *file = open_named(index, host);
        add_class(index, scope, file);
        ph_bytes members = file ? ph_class_attribute(file, "NestMembers") : (ph_bytes){0};
        for (size_t at = 2; at + 2 <= members.size; at += 2) {
            const ph_type *member =
                ph_pool_type(file, (uint32_t)members.data[at] << 8 | members.data[at + 1]);
            add_class(index, scope, open_named(index, member));
            *ph_map_slot(index->arena, &index->scopes, (uintptr_t)member, (uintptr_t)host) = scope;
        }
    }
    static const code_scope disowned = {false};
    return class_->type == host || ph_map_get(&index->scopes, (uintptr_t)class_->type, (uintptr_t)host)
               ? scope
               : &disowned;
}

/* The place of the first input that does not sort before a prefix. */
static size_t first_from(ph_input_classes inputs, ph_string prefix)
{
    size_t low = 0;
    for (size_t high = inputs.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        ph_string name = inputs.items[middle].name;
        int order = memcmp(name.chars, prefix.chars, PH_MIN(name.length, prefix.length));
        if (order < 0 || (order == 0 && name.length < prefix.length))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const code_scope *ph_package_of(code_index *index, const ph_class *class_)
{
    const char *slash = strrchr(class_->type->name, '/');
    ph_string package = {class_->type->name, slash ? (size_t)(slash + 1 - class_->type->name) : 0};
    ph_atom key = ph_intern(ph_program_universe(index->program), package);
    code_scope *scope = ph_map_get(&index->scopes, (uintptr_t)key, 0);
    if (scope)
        return scope;
    scope = *ph_map_slot(index->arena, &index->scopes, (uintptr_t)key, 0) = new_scope(index);
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(index->program));
    for (size_t i = first_from(inputs, package); i < inputs.count; i++) {
        ph_string name = inputs.items[i].name;
        if (name.length < package.length || memcmp(name.chars, key, package.length) != 0)
            break;
        if (!memchr(name.chars + package.length, '/', name.length - package.length))
            add_class(index, scope, open_named(index, ph_type_of_input(index->program, &inputs.items[i])));
    }
    return scope;
}

mention_list ph_mentions_of(const code_scope *scope, ph_atom name)
{
    const mention_list *list = ph_map_get(&scope->by_name, (uintptr_t)name, 0);
    return list ? *list : (mention_list){0};
}

callback_list ph_callbacks_for(const code_scope *scope, const ph_method *called)
{
    const callback_list *list =
        ph_map_get(&scope->callbacks, (uintptr_t)called->name, (uintptr_t)called->signature);
    return list ? *list : (callback_list){0};
}
