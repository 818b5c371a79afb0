/* The mentions in a nest or a package, by name. */
#include "code_index.h"
#include <phial/attributes.h>

/* A scope that is being made. */
typedef struct filing {
    code_index *index;
    code_scope *scope;
    ph_mark mark;
    PH_VECTOR(mention *) mentions; /* in the index's scratch arena */
} filing;

static ph_atom name_in(const mention *m)
{
    return ph_opcodes[m->op].detail == PH_DETAIL_FIELD ? m->named.field->name : m->named.method->name;
}

static const filed_mention **head_for(const code_scope *scope, ph_atom name)
{
    return &scope->chains[ph_hash((const void *)&name, sizeof name) % scope->chain_count];
}

const filed_mention *ph_chain_for(const code_scope *scope, ph_atom name)
{
    return scope->chain_count ? *head_for(scope, name) : NULL;
}

const filed_mention *ph_skip_to_name(const filed_mention *chain, ph_atom name)
{
    while (chain && name_in(chain->mention) != name)
        chain = chain->next;
    return chain;
}

static filing begin_filing(code_index *index, const void *key)
{
    code_scope *scope = ph_copy(index->arena, &(code_scope){true}, sizeof *scope);
    *ph_map_slot(index->arena, &index->scopes, (uintptr_t)key, 0) = scope;
    return (filing){index, scope, ph_arena_mark(&index->scratch)};
}

static void file_mention(filing *f, mention *m)
{
    if (m->op != PH_NEW && m->op != PH_CLASS && m->op != PH_STRING)
        ph_push(&f->index->scratch, &f->mentions, m);
}

static mention *file_handle(filing *f, const ph_handle *handle)
{
    mention *m = ph_new_uninitialized(f->index->arena, mention, 1);
    *m = ph_mention_of_handle(handle, NULL);
    file_mention(f, m);
    return m;
}

static code_scope *end_filing(filing *f)
{
    code_scope *scope = f->scope;
    scope->chain_count = f->mentions.count / 2 + 1;
    scope->chains = ph_new(f->index->arena, const filed_mention *, scope->chain_count);
    filed_mention *filed = ph_new_uninitialized(f->index->arena, filed_mention, f->mentions.count);
    for (uint32_t i = f->mentions.count; i-- > 0;) {
        const filed_mention **head = head_for(scope, name_in(f->mentions.items[i]));
        filed[i] = (filed_mention){f->mentions.items[i], *head};
        *head = &filed[i];
    }
    ph_arena_rewind(&f->index->scratch, f->mark);
    return scope;
}

static ph_class_file *open_named(filing *f, ph_workspace *workspace, const ph_type *type)
{
    ph_class_file *file = type && type->sort == PH_TYPE_CLASS ? ph_open_class(workspace, type, NULL) : NULL;
    f->scope->is_complete &= file != NULL;
    return file;
}

/* ---- Nests ---- */

static ph_class_file *add_nestmate(filing *f, const ph_type *type)
{
    code_index *index = f->index;
    ph_class_file *file = open_named(f, index->workspace, type);
    if (!file)
        return NULL;
    ph_push(index->arena, &f->scope->classes, ph_class_of(file));
    for (uint32_t i = 1, size = ph_pool_size(file); i < size; i++) {
        ph_constant constant;
        if (!ph_pool_constant(file, i, &constant))
            continue;
        if (constant.op == PH_STRING)
            *ph_dictionary_slot(index->arena, &f->scope->strings, *constant.as.string) = f->scope;
        else if (constant.op == PH_METHOD_HANDLE)
            file_handle(f, constant.as.handle);
    }
    ph_each_method(method, ph_class_of(file)) {
        const mention_list *list = ph_mentions_in(index, method);
        f->scope->is_complete &= list != NULL;
        for (uint32_t i = 0; list && i < list->count; i++)
            file_mention(f, &list->items[i]);
    }
    return file;
}

/* NULL if its host disowns the class. */
static code_scope *find_nest(code_index *index, const ph_class *class_)
{
    const ph_type *host = class_->nest_host ? class_->nest_host : class_->type;
    if (!ph_map_get(&index->scopes, (uintptr_t)host, 0)) {
        filing f = begin_filing(index, host);
        ph_class_file *file = add_nestmate(&f, host);
        ph_type_list members = file ? ph_nest_members(file) : (ph_type_list){0};
        ph_each(member, &members) {
            add_nestmate(&f, *member);
            *ph_map_slot(index->arena, &index->scopes, (uintptr_t)*member, (uintptr_t)host) = f.scope;
        }
        end_filing(&f);
    }
    return ph_map_get(&index->scopes, (uintptr_t)class_->type, class_->type == host ? 0 : (uintptr_t)host);
}

const code_scope *ph_nest_of(code_index *index, const ph_class *class_)
{
    static const code_scope disowned = {false};
    const code_scope *nest = find_nest(index, class_);
    return nest ? nest : &disowned;
}

static void add_callback(code_index *index, code_scope *scope, ph_atom name, const ph_signature *signature,
                         callback c)
{
    void **list = ph_map_slot(index->arena, &scope->callbacks, (uintptr_t)name, (uintptr_t)signature);
    if (!*list)
        *list = ph_new(index->arena, callback_list, 1);
    ph_push(index->arena, (callback_list *)*list, c);
}

static void add_callbacks(code_index *index, code_scope *scope, const ph_method *method)
{
    const mention_list *list = ph_mentions_in(index, method);
    if (!(method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE)))
        add_callback(index, scope, method->name, method->signature, (callback){method});
    for (uint32_t i = 0; list && i < list->count; i++) {
        const ph_dynamic *site = list->items[i].lambda;
        if (site)
            add_callback(index, scope, site->name, site->bootstrap->arguments[0].as.signature,
                         (callback){method, ph_lambda_target(site)});
    }
}

callback_list ph_callbacks_for(code_index *index, const ph_class *class_, const ph_method *called)
{
    code_scope *nest = find_nest(index, class_);
    if (!nest)
        return (callback_list){0};
    for (uint32_t i = 0; !nest->has_callbacks && i < nest->classes.count; i++)
        ph_each_method(method, nest->classes.items[i])
            add_callbacks(index, nest, method);
    nest->has_callbacks = true;
    const callback_list *list =
        ph_map_get(&nest->callbacks, (uintptr_t)called->name, (uintptr_t)called->signature);
    return list ? *list : (callback_list){0};
}

/* ---- Packages. They may be large, so their class files are not kept. ---- */

static void outlive_file(code_index *index, mention *m)
{
    m->named.field = ph_copy(index->arena, m->named.field, sizeof *m->named.field);
}

static void add_field_reads(filing *f, ph_class_file *file)
{
    for (uint32_t i = 1, size = ph_pool_size(file); i < size; i++) {
        ph_constant constant;
        if (ph_pool_constant(file, i, &constant) && constant.op == PH_METHOD_HANDLE &&
            constant.as.handle->field)
            outlive_file(f->index, file_handle(f, constant.as.handle));
    }
    ph_each_method(method, ph_class_of(file)) {
        mention_list list = ph_read_mentions(f->index, file, method, true);
        f->scope->is_complete &= list.state == READ;
        ph_each(m, &list) {
            outlive_file(f->index, m);
            file_mention(f, m);
        }
    }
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
    const code_scope *known = ph_map_get(&index->scopes, (uintptr_t)key, 0);
    if (known)
        return known;
    filing f = begin_filing(index, key);
    ph_workspace *workspace = ph_workspace_new(index->program);
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(index->program));
    for (size_t i = first_from(inputs, package); i < inputs.count; i++) {
        ph_string name = inputs.items[i].name;
        if (name.length < package.length || memcmp(name.chars, key, package.length) != 0)
            break;
        if (memchr(name.chars + package.length, '/', name.length - package.length))
            continue;
        ph_class_file *file = open_named(&f, workspace, ph_type_of_input(index->program, &inputs.items[i]));
        if (file)
            add_field_reads(&f, file);
        ph_workspace_clear(workspace);
    }
    ph_workspace_free(workspace);
    return end_filing(&f);
}
