/* The mentions in a nest or a package, by name. */
#include <phial/attributes.h>
#include <phial/mentions.h>

/* A scope that is being made. */
typedef struct listing {
    ph_reader *reader;
    ph_scope *scope;
    ph_mark mark;
    PH_VECTOR(const ph_mention *) mentions; /* in the reader's scratch arena */
} listing;

static listing begin_scope(ph_reader *reader)
{
    return (listing){reader, ph_copy(&reader->arena, &(ph_scope){true}, sizeof(ph_scope)),
                     ph_arena_mark(&reader->scratch)};
}

static void add_constant(listing *l, ph_constant constant)
{
    ph_arena *arena = &l->reader->arena;
    if (constant.op == PH_STRING) {
        ph_dictionary_add(arena, &l->scope->strings, *constant.as.string);
    } else if (constant.op == PH_METHOD_HANDLE) {
        ph_mention handle = ph_mention_of_handle(constant.as.handle, NULL);
        ph_push(&l->reader->scratch, &l->mentions, ph_copy(arena, &handle, sizeof handle));
    }
}

static ph_class_file *add_class(listing *l, const ph_type *type)
{
    ph_class_file *file =
        type && type->sort == PH_TYPE_CLASS ? ph_open_class(l->reader->workspace, type, NULL) : NULL;
    l->scope->is_complete &= file != NULL;
    if (!file)
        return NULL;
    ph_push(&l->reader->arena, &l->scope->classes, ph_class_of(file));
    for (uint32_t i = 1, size = ph_pool_size(file); i < size; i++) {
        ph_constant constant;
        if (ph_pool_constant(file, i, &constant))
            add_constant(l, constant);
    }
    ph_each_method(method, ph_class_of(file)) {
        const ph_mentions *list = ph_mentions_in(l->reader, method);
        l->scope->is_complete &= list != NULL;
        for (uint32_t i = 0; list && i < list->count; i++)
            if (list->items[i].op != PH_NEW && list->items[i].op != PH_CLASS &&
                list->items[i].op != PH_STRING)
                ph_push(&l->reader->scratch, &l->mentions, &list->items[i]);
    }
    return file;
}

static const ph_scope *end_scope(listing *l)
{
    l->scope->chain_count = l->mentions.count / 2 + 1;
    l->scope->chains = ph_new(&l->reader->arena, const ph_listed_mention *, l->scope->chain_count);
    ph_listed_mention *listed = ph_new_uninitialized(&l->reader->arena, ph_listed_mention, l->mentions.count);
    for (uint32_t i = l->mentions.count; i-- > 0;) {
        const ph_mention *m = l->mentions.items[i];
        ph_atom name =
            ph_opcodes[m->op].detail == PH_DETAIL_FIELD ? m->named.field->name : m->named.method->name;
        listed[i] = (ph_listed_mention){name, m, *ph_chain_in(l->scope, name)};
        *ph_chain_in(l->scope, name) = &listed[i];
    }
    ph_arena_rewind(&l->reader->scratch, l->mark);
    return l->scope;
}

static const void *derive_nest(ph_reader *reader, const void *host)
{
    listing l = begin_scope(reader);
    ph_class_file *file = add_class(&l, host);
    ph_type_list members = file ? ph_nest_members(file) : (ph_type_list){0};
    ph_each(member, &members) {
        add_class(&l, *member);
        ph_map_add(&reader->arena, &l.scope->nestmates, (uintptr_t)*member, 0);
    }
    return end_scope(&l);
}

const ph_scope *ph_nest_of(ph_reader *reader, const ph_class *class_)
{
    static const ph_listed_mention *no_chain;
    static const ph_scope disowned = {.chains = &no_chain, 1};
    const ph_type *host = class_->nest_host ? class_->nest_host : class_->type;
    const ph_scope *nest = ph_cached(reader, derive_nest, host);
    return host == class_->type || ph_map_get(&nest->nestmates, (uintptr_t)class_->type, 0) ? nest
                                                                                            : &disowned;
}

static const void *derive_package(ph_reader *reader, const void *prefix)
{
    listing l = begin_scope(reader);
    ph_string package = ph_atom_string(prefix);
    ph_input_classes inputs =
        ph_classes_beginning(ph_class_path_inputs(ph_program_class_path(reader->program)), package);
    ph_each(input, &inputs)
        if (!memchr(input->name.chars + package.length, '/', input->name.length - package.length))
            add_class(&l, ph_type_of_input(reader->program, input));
    return end_scope(&l);
}

const ph_scope *ph_package_of(ph_reader *reader, const ph_class *class_)
{
    const char *slash = strrchr(class_->type->name, '/');
    ph_string package = {class_->type->name, slash ? (size_t)(slash + 1 - class_->type->name) : 0};
    return ph_cached(reader, derive_package, ph_intern(ph_program_universe(reader->program), package));
}
