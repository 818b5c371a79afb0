/* The hierarchy level: a class is published after all its supertypes, in a depth-first walk that keeps its
 * own stack.
 *
 * An edge is cut if it leads into a cycle. That holds or fails of an edge wherever the walk began, so threads
 * agree.
 */
#include "classfile/file.h"
#include "state.h"

typedef struct pending {
    ph_class header;
    ph_parents parents;
    uint32_t next_parent;
} pending;

typedef struct walk {
    ph_program *program;
    ph_arena arena, file_arena;
    PH_VECTOR(pending) stack;
    ph_map entered; /* a type that is here and not yet published is on the stack */
} walk;

static ph_class_node *published(const ph_type *type)
{
    return ph_node_of(__atomic_load_n(&type->loaded, __ATOMIC_ACQUIRE));
}

static const ph_entry *entry_of(ph_program *program, const ph_type *type)
{
    const ph_class_node *known = published(type);
    return known ? known->public.entry
                 : ph_find_through(program->class_path, type->loader, ph_atom_string(type->name));
}

ph_class_file *ph_read_class_file(ph_program *program, const ph_type *type, const ph_entry *entry,
                                  ph_arena *arena, ph_arena *tables, ph_error *error)
{
    entry = entry ? entry : entry_of(program, type);
    ph_bytes bytes;
    if (!entry) {
        ph_set_error(error, "the class is missing");
        return NULL;
    }
    ph_class_file *file =
        ph_entry_read(entry, arena, &bytes, error)
            ? ph_class_file_new(bytes, ph_universe_of(program->universe, type->loader), arena, tables, error)
            : NULL;
    if (!file)
        return NULL;
    if (!ph_string_equals(file->outline.name, ph_atom_string(type->name))) {
        ph_set_error(error, "it holds the class %.*s instead", (int)file->outline.name.length,
                     file->outline.name.chars);
        return NULL;
    }
    file->entry = entry;
    return file;
}

static void enter(walk *w, const ph_type *type, ph_class_file *file)
{
    pending p = {{type}};
    ph_error error;
    if (!file)
        file = ph_read_class_file(w->program, type, NULL, &w->file_arena, &w->file_arena, &error);
    if (file && ph_read_parents(file, &w->arena, &p.parents, &error)) {
        p.header.flags = file->outline.flags;
        p.header.major_version = file->outline.major_version;
        p.header.minor_version = file->outline.minor_version;
        p.header.entry = file->entry;
    } else {
        p.parents = (ph_parents){0};
        p.header.is_phantom = true;
        p.header.entry = entry_of(w->program, type);
        p.header.fault = p.header.entry ? ph_copy_string(&w->arena, ph_string_of(error.cause)) : NULL;
    }
    ph_arena_reset(&w->file_arena);
    ph_push(&w->arena, &w->stack, p);
}

static void attach_parents(ph_program *program, ph_class *class_, ph_parents parents)
{
    const ph_class **interfaces =
        ph_new(&program->arena, const ph_class *, parents.count - parents.has_superclass);
    class_->interfaces = interfaces;
    class_->is_complete = !class_->is_phantom;
    for (uint32_t i = 0; i < parents.count; i++) {
        ph_class_node *parent = published(parents.types[i]);
        if (!parent || parent->public.is_circular) {
            class_->is_circular = true;
            class_->is_complete = false;
            continue;
        }
        ph_mark_needed(parent);
        class_->is_complete &= parent->public.is_complete;
        if (i == 0 && parents.has_superclass)
            class_->superclass = &parent->public;
        else
            interfaces[class_->interface_count++] = &parent->public;
    }
}

static void place_in_chain(ph_program *program, ph_class_node *node)
{
    const ph_class_node *super = ph_node_of(node->public.superclass);
    node->implementer = node->public.interface_count ? node : super ? super->implementer : NULL;
    if (!super) {
        node->jump = node;
        node->has_known_chain = node->public.type == ph_common(program->universe)->object;
        return;
    }
    const ph_class_node *far = super->jump;
    bool strides_match =
        super->public.depth - far->public.depth == far->public.depth - far->jump->public.depth;
    node->jump = strides_match ? far->jump : super;
    node->public.depth = super->public.depth + 1;
    node->has_known_chain = super->has_known_chain;
}

static void publish(ph_program *program, const pending *p)
{
    pthread_mutex_lock(&program->lock);
    if (!published(p->header.type)) {
        ph_class_node *node = ph_new(&program->arena, ph_class_node, 1);
        ph_class *class_ = &node->public;
        *class_ = p->header;
        class_->fault = class_->fault ? ph_copy_string(&program->arena, ph_string_of(class_->fault)) : NULL;
        attach_parents(program, class_, p->parents);
        place_in_chain(program, node);
        atomic_init(&node->level, class_->is_phantom ? PH_SIGNATURES : PH_HIERARCHY);
        if (class_->is_phantom || class_->is_circular || class_->major_version > PH_NEWEST_VERSION)
            ph_push(&program->arena, &program->remarkable, node);
        __atomic_store_n(&((ph_type *)class_->type)->loaded, class_, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&program->lock);
}

ph_class_node *ph_link(ph_program *program, const ph_type *type, ph_class_file *file)
{
    if (published(type))
        return published(type);
    walk w = {program, {.allocator = program->allocator}, {.allocator = program->allocator}};
    enter(&w, type, file);
    while (w.stack.count) {
        pending *top = &ph_last(&w.stack);
        if (top->next_parent == top->parents.count) {
            publish(program, &ph_pop(&w.stack));
            continue;
        }
        const ph_type *parent = top->parents.types[top->next_parent++];
        if (published(parent) || parent == type)
            continue;
        void **entered = ph_map_slot(&w.arena, &w.entered, (uintptr_t)parent, 0);
        if (!*entered) {
            *entered = &w;
            enter(&w, parent, NULL);
        }
    }
    ph_arena_free(&w.arena);
    ph_arena_free(&w.file_arena);
    return published(type);
}
