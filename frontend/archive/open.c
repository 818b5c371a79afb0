/* The life of a class path: the order in which its sources are opened, and its end. */
#include "loaders.h"
#include "opener.h"
#include "slices.h"

/* Sources are compiled last, against everything else, but rank where the first of them stood. */
typedef struct java_sources {
    ph_paths paths;
    uint64_t position;
} java_sources;

static size_t count_input_parts(const ph_class_path *path)
{
    return (size_t)path->input_members.count + path->tiers[PH_FROM_INPUT].probed.count;
}

bool ph_class_path_has_inputs(const ph_class_path *path)
{
    return count_input_parts(path) > 0;
}

static bool open_input(ph_opener *opener, const char *input)
{
    ph_string name = ph_string_of(input);
    if (ph_take_prefix(&name, "jrt:"))
        return ph_open_jrt(opener, input);
    size_t before = count_input_parts(opener->path);
    if (!ph_open_path(opener, input))
        return false;
    if (count_input_parts(opener->path) == before && !ph_has_extension(name, "module-info.class"))
        ph_diagnose(&opener->path->diagnostics, PH_WARNING, "%s: holds no classes", input);
    return true;
}

static bool open_inputs(ph_opener *opener, const ph_sources *sources, java_sources *java)
{
    bool is_any_open = false;
    for (size_t i = 0; i < sources->input_count; i++) {
        const char *input = sources->inputs[i];
        opener->position += INPUT_SPACING;
        /* It is no class, and with it javac would look for dependencies on a module path. */
        if (ph_string_is(ph_last_segment(ph_string_of(input)), "module-info.java") &&
            sources->input_count > 1)
            continue;
        if (ph_has_extension(ph_string_of(input), ".java") && ph_is_file(input)) {
            java->position = java->paths.count ? java->position : opener->position;
            ph_push(&opener->scratch, &java->paths, input);
        } else {
            is_any_open |= open_input(opener, input);
        }
    }
    return is_any_open;
}

/* The JDK comes first, because it decides what "jrt:" is and which entries of a multi-release jar count. */
static bool open_all(ph_opener *opener, const ph_sources *sources)
{
    opener->role = PH_FROM_JDK;
    if (!ph_open_jdk(opener, sources))
        return false;

    java_sources java = {0};
    opener->role = PH_FROM_INPUT;
    bool is_any_open = open_inputs(opener, sources, &java);
    opener->role = PH_FROM_LIBRARY;
    ph_follow_inputs(opener);
    if (sources->class_path)
        ph_open_libraries(opener, sources->class_path);
    opener->role = PH_FROM_INPUT;
    opener->position = java.position;
    if (java.paths.count)
        is_any_open |= ph_open_java_sources(opener, &java.paths);
    return is_any_open;
}

ph_class_path *ph_class_path_open(const ph_sources *sources)
{
    ph_arena arena = {.allocator = sources->allocator};
    ph_class_path *path = ph_new(&arena, ph_class_path, 1);
    path->arena = arena;
    path->listing_arena.allocator = sources->allocator;
    path->diagnostics = sources->diagnostics;
    path->threads = sources->threads;
    path->keeps_class_files = sources->keeps_class_files;
    pthread_mutex_init(&path->lock, NULL);
    pthread_mutex_init(&path->listing_lock, NULL);

    ph_opener opener = {path, &path->arena, {.allocator = sources->allocator}, .release = sources->release};
    ph_sources expanded = ph_expand_lists(sources, &opener.scratch);
    bool is_any_open = open_all(&opener, &expanded);
    ph_arena_free(&opener.scratch);
    if (!is_any_open) {
        ph_class_path_close(path);
        return NULL;
    }
    if (!path->jdk)
        ph_diagnose(&path->diagnostics, PH_WARNING,
                    "no JDK was found, so its classes count as missing; set JAVA_HOME or give --jdk");
    ph_assign_loaders(path);
    return path;
}

void ph_class_path_close(ph_class_path *path)
{
    if (!path)
        return;
    ph_each(arena, &path->scan_arenas)
        ph_arena_free(arena);
    ph_arena_free(&path->listing_arena);
    ph_unmap_files(&path->mappings);
    pthread_mutex_destroy(&path->lock);
    pthread_mutex_destroy(&path->listing_lock);
    /* The class path lies in its own arena. */
    ph_arena arena = path->arena;
    ph_arena_free(&arena);
}
