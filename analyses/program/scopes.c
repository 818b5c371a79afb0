/* The mentions in a nest or a package, by name. */
#include <phial/attributes.h>
#include <phial/mentions.h>

static void add_mention(ph_arena *arena, ph_scope *scope, const ph_mention *m)
{
    ph_atom name = ph_opcodes[m->op].detail == PH_DETAIL_FIELD ? m->named.field->name : m->named.method->name;
    ph_mention_list *list = ph_map_ensure(arena, &scope->mentions, (uintptr_t)name, 0, sizeof *list);
    ph_push(arena, list, m);
}

static void add_constant(ph_arena *arena, ph_scope *scope, ph_constant constant)
{
    if (constant.op == PH_STRING) {
        ph_dictionary_add(arena, &scope->strings, *constant.as.string);
    } else if (constant.op == PH_METHOD_HANDLE) {
        ph_mention handle = ph_mention_of_handle(constant.as.handle, NULL);
        add_mention(arena, scope, ph_copy(arena, &handle, sizeof handle));
    }
}

static ph_class_file *add_class(ph_reader *reader, ph_scope *scope, const ph_type *type)
{
    ph_class_file *file =
        type && type->sort == PH_TYPE_CLASS ? ph_open_class(reader->workspace, type, NULL) : NULL;
    scope->is_complete &= file != NULL;
    if (!file)
        return NULL;
    ph_push(&reader->arena, &scope->classes, ph_class_of(file));
    for (uint32_t i = 1, size = ph_pool_size(file); i < size; i++) {
        ph_constant constant;
        if (ph_pool_constant(file, i, &constant))
            add_constant(&reader->arena, scope, constant);
    }
    ph_each_method(method, ph_class_of(file)) {
        const ph_mentions *list = ph_mentions_in(reader, method);
        scope->is_complete &= list != NULL;
        for (uint32_t i = 0; list && i < list->count; i++)
            if (list->items[i].op != PH_NEW && list->items[i].op != PH_CLASS &&
                list->items[i].op != PH_STRING)
                add_mention(&reader->arena, scope, &list->items[i]);
    }
    return file;
}

static const void *derive_nest(ph_reader *reader, const void *host)
{
    ph_scope scope = {.is_complete = true};
    ph_class_file *file = add_class(reader, &scope, host);
    ph_type_list members = file ? ph_nest_members(file) : (ph_type_list){0};
    ph_each(member, &members) {
        add_class(reader, &scope, *member);
        ph_map_add(&reader->arena, &scope.nestmates, (uintptr_t)*member, 0);
    }
    return ph_copy(&reader->arena, &scope, sizeof scope);
}

const ph_scope *ph_nest_of(ph_reader *reader, const ph_class *class_)
{
    static const ph_scope disowned;
    const ph_type *host = class_->nest_host ? class_->nest_host : class_->type;
    const ph_scope *nest = ph_cached(reader, derive_nest, host);
    return host == class_->type || ph_map_get(&nest->nestmates, (uintptr_t)class_->type, 0) ? nest
                                                                                            : &disowned;
}

static const void *derive_package(ph_reader *reader, const void *prefix)
{
    ph_scope scope = {.is_complete = true};
    ph_string package = ph_atom_string(prefix);
    ph_input_classes inputs =
        ph_classes_beginning(ph_class_path_inputs(ph_program_class_path(reader->program)), package);
    ph_each(input, &inputs)
        if (!memchr(input->name.chars + package.length, '/', input->name.length - package.length))
            add_class(reader, &scope, ph_type_of_input(reader->program, input));
    return ph_copy(&reader->arena, &scope, sizeof scope);
}

const ph_scope *ph_package_of(ph_reader *reader, const ph_class *class_)
{
    const char *slash = strrchr(class_->type->name, '/');
    ph_string package = {class_->type->name, slash ? (size_t)(slash + 1 - class_->type->name) : 0};
    return ph_cached(reader, derive_package, ph_intern(ph_program_universe(reader->program), package));
}
