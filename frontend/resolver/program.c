/* Opening a program, and raising classes to the signatures level. */
#include "classfile/file.h"
#include "state.h"

static ph_program *new_program(ph_class_path *class_path, const ph_allocator *allocator,
                               ph_diagnostics diagnostics, ph_program *parent)
{
    ph_arena arena = {.allocator = allocator};
    ph_program *program = ph_new(&arena, ph_program, 1);
    *program =
        (ph_program){ph_universe_new(allocator), class_path, allocator, diagnostics, parent, .arena = arena};
    pthread_mutex_init(&program->lock, NULL);
    return program;
}

ph_program *ph_program_open(const ph_sources *sources)
{
    ph_class_path *class_path = ph_class_path_open(sources);
    return class_path ? new_program(class_path, sources->allocator, sources->diagnostics, NULL) : NULL;
}

ph_program *ph_program_fork(ph_program *program)
{
    return new_program(program->class_path, program->allocator, program->diagnostics, program);
}

void ph_program_close(ph_program *program)
{
    if (!program)
        return;
    pthread_mutex_destroy(&program->lock);
    if (program->parent)
        ph_pass_on_gaps(program);
    else
        ph_class_path_close(program->class_path);
    ph_universe_free(program->universe);
    ph_arena arena = program->arena;
    ph_arena_free(&arena);
}

ph_universe *ph_program_universe(const ph_program *program)
{
    return program->universe;
}

ph_class_path *ph_program_class_path(const ph_program *program)
{
    return program->class_path;
}

const ph_allocator *ph_program_allocator(const ph_program *program)
{
    return program->allocator;
}

const ph_diagnostics *ph_program_diagnostics(const ph_program *program)
{
    return &program->diagnostics;
}

size_t ph_program_size(const ph_program *program)
{
    return ph_arena_size(&program->arena) + ph_universe_size(program->universe);
}

/* `first` is the name of the first of `count` members, each of which takes `size` bytes. */
static const uint16_t *chain_by_name(ph_arena *arena, const ph_atom *first, size_t size, uint16_t count)
{
    uint16_t *chains = ph_new_uninitialized(arena, uint16_t, 2 * count);
    for (uint32_t i = 0; i < count; i++)
        chains[i] = count;
    for (uint16_t i = count; i-- > 0;) {
        ph_atom name = *(const ph_atom *)((const char *)first + i * size);
        uint16_t *start = &chains[ph_hash(name, strlen(name)) % count];
        chains[count + i] = *start;
        *start = i;
    }
    return chains;
}

static void copy_members(ph_arena *arena, ph_class *class_, const ph_class *read)
{
    ph_field *fields = ph_copy(arena, read->fields, read->field_count * sizeof *fields);
    ph_method *methods = ph_copy(arena, read->methods, read->method_count * sizeof *methods);
    for (uint32_t i = 0; i < read->field_count; i++)
        fields[i].owner = class_;
    for (uint32_t i = 0; i < read->method_count; i++)
        methods[i].owner = class_;
    enum { FEW = 256 };
    if (read->field_count > FEW)
        class_->field_chains = chain_by_name(arena, &fields->name, sizeof *fields, read->field_count);
    if (read->method_count > FEW)
        class_->method_chains = chain_by_name(arena, &methods->name, sizeof *methods, read->method_count);
    class_->fields = fields;
    class_->methods = methods;
    class_->field_count = read->field_count;
    class_->method_count = read->method_count;
    class_->source_file = read->source_file;
    class_->has_smap = read->has_smap;
    class_->nest_host = read->nest_host;
    class_->is_sealed = read->is_sealed;
}

/* Publishes the members that were read, or else the fault. */
static void publish_members(ph_program *program, ph_class_node *node, const ph_class *read,
                            size_t attributes_offset, const char *fault)
{
    pthread_mutex_lock(&program->lock);
    if (atomic_load(&node->level) < PH_SIGNATURES) {
        if (read) {
            copy_members(&program->arena, &node->public, read);
            node->attributes_offset = (uint32_t)attributes_offset;
        } else {
            node->public.fault = ph_copy_string(&program->arena, ph_string_of(fault));
            ph_push(&program->arena, &program->remarkable, node);
        }
        atomic_store_explicit(&node->level, PH_SIGNATURES, memory_order_release);
    }
    pthread_mutex_unlock(&program->lock);
}

bool ph_define_members(ph_program *program, ph_class_node *node, ph_class_file *file, ph_error *error)
{
    ph_bytes bytes = file->outline.bytes;
    file->class_ = &node->public;
    if (atomic_load_explicit(&node->level, memory_order_acquire) < PH_SIGNATURES) {
        ph_class read = {0};
        ph_error fault = {{0}};
        if (ph_read_members(file, &read, &fault))
            publish_members(program, node, &read, (size_t)(file->attributes.data - bytes.data), NULL);
        else
            publish_members(program, node, NULL, 0, fault.cause);
    }
    if (node->public.fault)
        return ph_set_error(error, "%s", node->public.fault);
    size_t offset = PH_MIN(node->attributes_offset, bytes.size);
    file->attributes = (ph_bytes){bytes.data + offset, bytes.size - offset};
    return true;
}

static ph_class_node *load_signatures(ph_program *program, const ph_type *type)
{
    ph_arena arena = {.allocator = program->allocator};
    ph_error error;
    ph_class_file *file = ph_read_class_file(program, type, NULL, &arena, &arena, &error);
    ph_class_node *node = ph_link(program, type, file);
    if (file)
        ph_define_members(program, node, file, NULL);
    else
        publish_members(program, node, NULL, 0, error.cause);
    ph_arena_free(&arena);
    return node;
}

const ph_class *ph_load(ph_program *program, const ph_type *type, ph_level level)
{
    ph_class_node *node = ph_node_of(__atomic_load_n(&type->loaded, __ATOMIC_ACQUIRE));
    if (!node || atomic_load_explicit(&node->level, memory_order_acquire) < (int)level)
        node = level == PH_HIERARCHY ? ph_link(program, type, NULL) : load_signatures(program, type);
    ph_mark_needed(node);
    return &node->public;
}

const ph_class *ph_load_if_present(ph_program *program, const ph_type *type)
{
    const ph_class *class_ = &ph_link(program, type, NULL)->public;
    return class_->is_phantom ? NULL : class_;
}

bool ph_is_input(const ph_class *class_)
{
    return class_->entry && ph_entry_role(class_->entry) == PH_FROM_INPUT;
}

bool ph_is_own_code(const ph_class *class_)
{
    static const char launcher[] = "org/springframework/boot/loader/";
    return ph_is_input(class_) && !ph_entry_is_bundled(class_->entry) &&
           strncmp(class_->type->name, launcher, strlen(launcher)) != 0;
}

bool ph_is_in_jdk(const ph_class *class_)
{
    return class_->entry && (ph_entry_role(class_->entry) == PH_FROM_JDK ||
                             strncmp(class_->type->name, "java/", strlen("java/")) == 0 ||
                             ph_entry_is_in_image(class_->entry));
}
