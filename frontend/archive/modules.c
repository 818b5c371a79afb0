/* A modules image, or one module of it, as a container. Opening it reads no more than one class. */
#include "bounds.h"
#include "opener.h"

typedef struct modules {
    ph_container container;
    ph_image image;
    const char *only_module; /* NULL for all */
    ph_entry *entries;       /* one for each slot, untouched until it is found */
} modules;

static const ph_entry *entry_at(modules *m, uint32_t slot)
{
    atomic_store_explicit(&m->entries[slot].container, &m->container, memory_order_relaxed);
    return &m->entries[slot];
}

static bool read_resource(const ph_entry *entry, ph_arena *arena, ph_bytes *bytes, ph_error *error)
{
    const modules *m = (const modules *)ph_container_of(entry);
    return ph_image_read(&m->image, (uint32_t)(entry - m->entries), arena, bytes, error);
}

static const char *locate_resource(const ph_entry *entry, ph_arena *arena)
{
    const modules *m = (const modules *)ph_container_of(entry);
    ph_text text = {arena};
    ph_put(&text, m->container.location);
    ph_image_file resource;
    if (ph_image_resource(&m->image, (uint32_t)(entry - m->entries), &resource))
        ph_put_resource_name(&text, &resource);
    return ph_text_chars(&text);
}

static const ph_entry *probe(ph_container *container, ph_string name)
{
    modules *m = (modules *)container;
    ph_arena scratch = {.allocator = container->path->arena.allocator};
    uint32_t slot = ph_image_find_class(&m->image, m->only_module, name, &scratch);
    ph_arena_free(&scratch);
    return slot == PH_NO_SLOT ? NULL : entry_at(m, slot);
}

/* The modules "modules" and "packages" describe the image itself; META-INF holds preview classes. */
static bool is_listed(const modules *m, const ph_image_file *r)
{
    if (strcmp(r->extension, "class") != 0 || strncmp(r->parent, "META-INF/", strlen("META-INF/")) == 0)
        return false;
    if (!r->parent[0] && strcmp(r->base, "module-info") == 0)
        return false;
    return m->only_module ? strcmp(r->module, m->only_module) == 0
                          : strcmp(r->module, "modules") != 0 && strcmp(r->module, "packages") != 0;
}

static ph_string class_name(const ph_image_file *resource, ph_arena *arena)
{
    size_t parent = strlen(resource->parent);
    ph_string base = ph_string_of(resource->base);
    if (!parent)
        return base;
    char *name = ph_allocate(arena, parent + 1 + base.length);
    memcpy(name, resource->parent, parent);
    name[parent] = '/';
    memcpy(name + parent + 1, base.chars, base.length);
    return (ph_string){name, parent + 1 + base.length};
}

/* Returns why the listing stopped early, or NULL. Slots can share names and data, hence the budget. */
static const char *list_slots(modules *m, ph_arena *arena, ph_class_list *classes)
{
    uint64_t budget = INFLATION_ALLOWANCE + (uint64_t)INFLATION_RATIO * m->image.data.size;
    ph_reserve(arena, classes, m->only_module ? 0 : m->image.slot_count);
    for (uint32_t slot = 0; slot < m->image.slot_count; slot++) {
        ph_image_file resource;
        if (!ph_image_resource(&m->image, slot, &resource))
            return "the index of the modules image is damaged";
        if (!is_listed(m, &resource))
            continue;
        ph_string name = class_name(&resource, arena);
        uint64_t cost = name.length + PH_MIN(resource.size, MAX_CLASS_SIZE);
        if (cost > budget)
            return "would inflate past the limit for a file of this size";
        budget -= cost;
        ph_push(arena, classes, (ph_input_class){name, entry_at(m, slot)});
    }
    return NULL;
}

static void list(ph_container *container, ph_arena *arena, ph_class_list *classes)
{
    uint32_t count = classes->count;
    const char *cause = list_slots((modules *)container, arena, classes);
    if (!cause)
        return;
    classes->count = count;
    ph_diagnose(&container->path->diagnostics, PH_ERROR, "%.*s: %s", (int)strlen(container->location) - 1,
                container->location, cause);
}

/* A handle is the entry of the slot. */
static void list_descriptors(const ph_container *container, ph_arena *arena, ph_files *files)
{
    const modules *m = (const modules *)container;
    ph_image_file r;
    for (uint32_t slot = 0; slot < m->image.slot_count && ph_image_resource(&m->image, slot, &r); slot++)
        if (!r.parent[0] && strcmp(r.base, "module-info") == 0)
            ph_push(arena, files, (ph_file){ph_string_of("module-info.class"), &m->entries[slot]});
}

static void list_all(const ph_container *container, ph_arena *arena, ph_files *files)
{
    const modules *m = (const modules *)container;
    ph_image_file r;
    for (uint32_t slot = 0; slot < m->image.slot_count && ph_image_resource(&m->image, slot, &r); slot++) {
        bool is_wanted = m->only_module
                             ? strcmp(r.module, m->only_module) == 0
                             : r.module[0] && !ph_is_listed(r.module, PH_ONE_OF("modules", "packages"));
        if (!is_wanted ||
            (strcmp(r.extension, "class") == 0 && (!m->only_module || strcmp(r.base, "module-info") != 0)))
            continue;
        const char *path = ph_format(arena, "%s%s%s%s%s", r.parent, r.parent[0] ? "/" : "", r.base,
                                     r.extension[0] ? "." : "", r.extension);
        ph_push(arena, files, (ph_file){ph_string_of(path), &m->entries[slot]});
    }
}

static bool read_file(const ph_container *container, const void *handle, ph_arena *arena, ph_bytes *bytes,
                      ph_error *error)
{
    const modules *m = (const modules *)container;
    return ph_image_read(&m->image, (uint32_t)((const ph_entry *)handle - m->entries), arena, bytes, error);
}

static const ph_container_kind modules_kind = {
    read_resource, locate_resource, list_descriptors, read_file, probe, list, list_all};

/* `prefix` stands before a resource's name in messages, and ends with a separator. */
static const modules *add_modules(ph_opener *opener, const char *prefix, const ph_image *image,
                                  const char *module)
{
    modules *m = ph_new(opener->arena, modules, 1);
    *m = (modules){ph_new_container(opener, &modules_kind, prefix), *image,
                   module ? ph_copy_string(opener->arena, ph_string_of(module)) : NULL,
                   ph_new_uninitialized(opener->arena, ph_entry, image->slot_count)};
    m->container.is_module = true;
    ph_add_probed(opener, &m->container);
    return m;
}

/* One message for an image whose compression is unknown is better than one for each class. */
static bool check_readable(const ph_image *image, ph_arena *scratch, ph_error *error)
{
    uint32_t slot = ph_image_find_class(image, "java.base", ph_string_of("java/lang/Object"), scratch);
    ph_bytes bytes;
    return slot == PH_NO_SLOT || ph_image_read(image, slot, scratch, &bytes, error);
}

bool ph_open_image(ph_opener *opener, const char *location, ph_bytes bytes)
{
    ph_image image;
    ph_error error;
    if (!ph_image_open(bytes, &image, &error) || !check_readable(&image, &opener->scratch, &error))
        return ph_refuse(opener, location, error.cause);
    if (opener->role == PH_FROM_JDK)
        opener->jdk_image = &add_modules(opener, "jrt:", &image, NULL)->image;
    else
        add_modules(opener, ph_format(&opener->scratch, "%s!", location), &image, NULL);
    return true;
}

bool ph_open_jdk_modules(ph_opener *opener, const char *module)
{
    if (module && !ph_image_has_module(opener->jdk_image, module, &opener->scratch))
        return false;
    add_modules(opener, "jrt:", opener->jdk_image, module);
    return true;
}

bool ph_entry_is_in_image(const ph_entry *entry)
{
    return ph_container_of(entry)->kind == &modules_kind;
}
