/* "@FILE": one input a line. */
#include "bounds.h"
#include "encoding.h"
#include "file.h"
#include "slices.h"

#include <phial/class_path.h>
#include <phial/text.h>
#include <unistd.h>

typedef struct expansion {
    ph_arena *arena;
    const ph_diagnostics *diagnostics;
    ph_mappings mappings;
    ph_paths inputs, lists;
    ph_map visited;
} expansion;

static ph_string unquote(ph_string line)
{
    bool is_quoted = line.length >= 2 && (line.chars[0] == '"' || line.chars[0] == '\'') &&
                     line.chars[line.length - 1] == line.chars[0];
    return is_quoted ? (ph_string){line.chars + 1, line.length - 2} : line;
}

/* A relative path starts at the working directory, as for javac, or if nothing is there, beside the list. */
static const char *resolve(ph_arena *arena, const char *list, ph_string line)
{
    const char *mark = ph_take_prefix(&line, "@") ? "@" : "";
    const char *path = ph_copy_string(arena, line);
    if (path[0] != '/' && access(path, F_OK) != 0) {
        const char *beside = ph_join_path(arena, ph_folder_of(arena, list), path);
        path = access(beside, F_OK) == 0 ? beside : path;
    }
    return ph_format(arena, "%s%s", mark, path);
}

static bool read_list(expansion *e, const char *list, int depth, ph_string *text, ph_error *error)
{
    ph_bytes bytes;
    if (depth > MAX_NESTING)
        return ph_set_error(error, "lists nest deeper than the limit of %d", MAX_NESTING);
    if (!ph_map_file(e->arena, &e->mappings, list, &bytes, error) ||
        !ph_decode_text(bytes, e->arena, text, error))
        return false;
    return !memchr(text->chars, '\0', text->length) ||
           ph_set_error(error, "not a list of inputs in UTF-8, or in UTF-16 with a byte order mark");
}

// NOLINTNEXTLINE(misc-no-recursion): at most MAX_NESTING deep
static void expand(expansion *e, const char *input, int depth)
{
    if (input[0] != '@') {
        ph_push(e->arena, &e->inputs, input);
        return;
    }
    const char *list = input + 1;
    struct stat status;
    if (stat(list, &status) == 0 && !ph_is_first_visit(e->arena, &e->visited, &status))
        return;
    ph_push(e->arena, &e->lists, list);
    ph_string text = {0};
    ph_error error;
    if (!read_list(e, list, depth, &text, &error)) {
        ph_diagnose(e->diagnostics, PH_ERROR, "%s: %s", input, error.cause);
        return;
    }
    bool is_empty = true;
    while (text.length) {
        ph_string line = ph_trim(ph_take_line(&text));
        if (!unquote(line).length || line.chars[0] == '#')
            continue;
        is_empty = false;
        expand(e, resolve(e->arena, list, unquote(line)), depth + 1);
    }
    if (is_empty)
        ph_diagnose(e->diagnostics, PH_WARNING, "%s: the list is empty", input);
}

ph_sources ph_expand_and_name_lists(const ph_sources *sources, ph_arena *arena, ph_list_files *lists)
{
    expansion e = {arena, &sources->diagnostics};
    for (size_t i = 0; i < sources->input_count; i++)
        expand(&e, sources->inputs[i], 0);
    ph_unmap_files(&e.mappings);
    ph_sources expanded = *sources;
    expanded.inputs = e.inputs.items;
    expanded.input_count = e.inputs.count;
    *lists = (ph_list_files){e.lists.items, e.lists.count};
    return expanded;
}

ph_sources ph_expand_lists(const ph_sources *sources, ph_arena *arena)
{
    ph_list_files lists;
    return ph_expand_and_name_lists(sources, arena, &lists);
}
