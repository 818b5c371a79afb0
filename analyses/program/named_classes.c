/* Each word of each resource is looked up among the names of the classes. Names are kept with dots in place
 * of slashes and dollar signs, so that one look-up serves every spelling. */
#include <phial/class_index.h>
#include <phial/map.h>
#include <phial/named_classes.h>
#include <phial/parallel.h>
#include <phial/resources.h>
#include <phial/survey.h>
#include <phial/vector.h>
#include <stdatomic.h>

/* In a binary file, a tag and a length may look like letters. */
enum { MOST_BYTES_BEFORE = 2 };

enum { BY_LIBRARY = 1, BY_INPUT = 2 };

typedef struct candidate {
    const ph_input_class *file;
    const void *package; /* its value in `packages`, or NULL */
    struct candidate *same_name, *same_simple_name;
    atomic_uint named_by;
} candidate;

typedef struct ph_class_names {
    ph_resources resources;
    ph_dictionary names, simple_names, packages;
    size_t longest;
    bool begins_unnamed[UINT8_MAX + 1]; /* by the first byte of a class that is in no package */
    const ph_allocator *allocator;
    bool *has_failed; /* by resource */
    ph_program *program;
} search;

/* Of one resource. */
typedef struct scan {
    const search *search;
    ph_arena *arena;
    unsigned role;
    bool is_binary;
    char *spelling;                     /* has room for the longest name */
    ph_map packages;                    /* that it names */
    PH_VECTOR(const candidate *) found; /* with repeats; only if it has no role */
} scan;

static void note_class(scan *r, candidate *c)
{
    if (r->role)
        c->named_by |= r->role;
    else
        ph_push(r->arena, &r->found, c);
}

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '$' || c == '.' || c == '/' || (unsigned char)c >= 0x80;
}

ph_string ph_take_qualified_name(ph_string *text)
{
    size_t start = 0;
    while (start < text->length && !is_in_word(text->chars[start]))
        start++;
    size_t end = start;
    while (end < text->length && is_in_word(text->chars[end]))
        end++;
    if (!end)
        return *text;
    ph_string word = {text->chars + start, end - start};
    *text = (ph_string){text->chars + end, text->length - end};
    return word;
}

static ph_string with_dots(char *room, ph_string name)
{
    for (size_t i = 0; i < name.length; i++)
        room[i] = (char)(name.chars[i] == '/' || name.chars[i] == '$' ? '.' : name.chars[i]);
    return (ph_string){room, name.length};
}

static void index_class(search *s, candidate *c, ph_arena *arena)
{
    ph_string name = with_dots(ph_new(arena, char, c->file->name.length), c->file->name);
    void **first = ph_dictionary_slot(arena, &s->names, name);
    c->same_name = *first;
    *first = c;
    s->longest = PH_MAX(s->longest, name.length);

    const char *slash = memrchr(c->file->name.chars, '/', name.length);
    if (!slash) {
        s->begins_unnamed[(unsigned char)name.chars[0]] = true;
        return;
    }
    size_t length = (size_t)(slash - c->file->name.chars);
    void **package = ph_dictionary_slot(arena, &s->packages, (ph_string){name.chars, length});
    c->package = *package = *package ? *package : c;
    first = ph_dictionary_slot(arena, &s->simple_names,
                               (ph_string){name.chars + length + 1, name.length - length - 1});
    c->same_simple_name = *first;
    *first = c;
}

static bool look_up(scan *r, ph_string name)
{
    candidate *first = ph_dictionary_get(&r->search->names, name);
    for (candidate *c = first; c; c = c->same_name)
        note_class(r, c);
    return first;
}

static void note_package(scan *r, ph_string name)
{
    const void *package = name.length <= r->search->longest
                              ? ph_dictionary_get(&r->search->packages, with_dots(r->spelling, name))
                              : NULL;
    if (package)
        ph_map_add(r->arena, &r->packages, (uintptr_t)package, 0);
}

/* A member may follow the name. In a binary file anything may, and then the longest name is meant. */
static void look_up_beginnings(scan *r, ph_string word)
{
    ph_string name = with_dots(r->spelling, (ph_string){word.chars, PH_MIN(word.length, r->search->longest)});
    const char *dot = memchr(name.chars, '.', name.length);
    size_t too_short = name.length && r->search->begins_unnamed[(unsigned char)name.chars[0]] ? 0
                       : dot ? (size_t)(dot - name.chars)
                             : name.length;
    bool ends_anywhere = r->is_binary;
    for (size_t end = name.length; end > too_short; end--)
        if (ends_anywhere || end == word.length || word.chars[end] == '.' ||
            (unsigned char)word.chars[end] >= 0x80)
            ends_anywhere &= !look_up(r, (ph_string){name.chars, end});
}

/* A path counts only as a whole, since signatures and indexes list every file as a/B.class. */
static void read_word(scan *r, ph_string word)
{
    size_t before = r->is_binary ? MOST_BYTES_BEFORE : word.chars[0] == 'L';
    bool is_path = memchr(word.chars, '/', word.length);
    for (size_t i = 0; is_path && i <= before && i < word.length; i++)
        if (word.length - i <= r->search->longest)
            look_up(r, with_dots(r->spelling, (ph_string){word.chars + i, word.length - i}));
    for (size_t start = 0, end = 0; start < word.length; start = ++end) {
        while (end < word.length && word.chars[end] != '/')
            end++;
        for (size_t i = start; i < end; i++)
            if (i - start <= before || (unsigned char)word.chars[i - 1] >= 0x80)
                look_up_beginnings(r, (ph_string){word.chars + i, end - i});
        if (!r->is_binary && end > start)
            note_package(r, (ph_string){word.chars + start, end - start - (word.chars[end - 1] == '.')});
    }
}

static void read_simple_name(scan *r, ph_string word, ph_dictionary *seen)
{
    size_t dot = word.chars[0] == '.';
    word = (ph_string){word.chars + dot, word.length - dot};
    candidate *c = word.length <= r->search->longest
                       ? ph_dictionary_get(&r->search->simple_names, with_dots(r->spelling, word))
                       : NULL;
    if (!c || !ph_dictionary_add(r->arena, seen, word))
        return;
    for (; c; c = c->same_simple_name)
        if (ph_map_get(&r->packages, (uintptr_t)c->package, 0))
            note_class(r, c);
}

static void read_text(scan *r, ph_string path, ph_string text)
{
    r->is_binary = text.length && memchr(text.chars, '\0', text.length);
    const char *slash = memrchr(path.chars, '/', path.length);
    if (slash && !r->is_binary)
        note_package(r, (ph_string){path.chars, (size_t)(slash - path.chars)});
    for (ph_string rest = text, word; (word = ph_take_qualified_name(&rest)).length;)
        read_word(r, word);
    ph_dictionary seen = {0};
    for (ph_string rest = text, word; r->packages.count && (word = ph_take_qualified_name(&rest)).length;)
        read_simple_name(r, word, &seen);
}

/* A project's folder also holds sources, reports and the like, which are not packed with its classes. */
static bool is_packed_with_input(const ph_resource *resource)
{
    return resource->role == PH_FROM_INPUT &&
           (resource->is_in_root ||
            memmem(resource->path.chars, resource->path.length, "-INF/", strlen("-INF/")));
}

static bool ends_with(ph_string name, const char *ending)
{
    size_t length = strlen(ending);
    return name.length >= length && memcmp(name.chars + name.length - length, ending, length) == 0;
}

/* No JVM reads an input's metadata. If it counted, each run that writes it would change the next. */
static bool is_for_build(const ph_resource *resource)
{
    return ends_with(resource->name, ".java") ||
           (resource->role == PH_FROM_INPUT && ends_with(resource->name, "reachability-metadata.json"));
}

static bool read_resource(void *user, unsigned worker, size_t index)
{
    const search *s = user;
    const ph_resource *resource = &s->resources.items[index];
    ph_arena arena = {.allocator = s->allocator};
    ph_string text = {0};
    s->has_failed[index] = !is_for_build(resource) && !ph_resource_read_text(resource, &arena, &text, NULL);
    if (text.length)
        read_text(&(scan){s, &arena, is_packed_with_input(resource) ? BY_INPUT : BY_LIBRARY,
                          .spelling = ph_new(&arena, char, s->longest)},
                  resource->name, text);
    ph_arena_free(&arena);
    return true;
}

/* The warnings come in the order of the class path, whichever thread met each fault. */
static void read_all(search *s, ph_program *program, unsigned threads, ph_arena *scratch)
{
    s->has_failed = ph_new(scratch, bool, s->resources.count);
    s->allocator = scratch->allocator;
    ph_parallel_for(threads, s->resources.count, read_resource, s);
    for (uint32_t i = 0; i < s->resources.count; i++) {
        ph_error error;
        if (s->has_failed[i] &&
            !ph_resource_read_text(&s->resources.items[i], scratch, &(ph_string){0}, &error))
            ph_diagnose(ph_program_diagnostics(program), PH_WARNING,
                        "%s: %s, so the classes that it names are not known",
                        ph_resource_location(&s->resources.items[i], scratch), error.cause);
    }
}

static candidate *index_classes(search *s, ph_input_classes files, ph_arena *arena)
{
    candidate *candidates = ph_new(arena, candidate, files.count);
    for (size_t i = 0; i < files.count; i++) {
        candidates[i].file = &files.items[i];
        index_class(s, &candidates[i], arena);
    }
    return candidates;
}

const ph_class_names *ph_index_class_names(ph_program *program, ph_arena *arena)
{
    search *s = ph_new(arena, search, 1);
    s->program = program;
    index_classes(s, ph_application_class_files(ph_program_class_path(program), arena), arena);
    return s;
}

ph_classes ph_classes_named_in(const ph_class_names *names, ph_string path, ph_string text, ph_arena *arena)
{
    scan r = {names, arena, .spelling = ph_new(arena, char, names->longest)};
    read_text(&r, path, text);
    PH_VECTOR(const ph_class *) named = {0};
    ph_map met = {0};
    ph_each(c, &r.found) {
        const ph_class *class_ = ph_map_add(arena, &met, (uintptr_t)*c, 0)
                                     ? ph_class_defined_by(names->program, (*c)->file)
                                     : NULL;
        if (class_)
            ph_push(arena, &named, class_);
    }
    return (ph_classes){named.items, named.count};
}

ph_named_classes ph_classes_named_by_resources(ph_program *program, unsigned threads, ph_arena *arena)
{
    ph_arena scratch = {.allocator = ph_program_allocator(program)};
    search s = {ph_list_resources(ph_program_class_path(program), "", &scratch)};
    ph_input_classes files = s.resources.count
                                 ? ph_application_class_files(ph_program_class_path(program), &scratch)
                                 : (ph_input_classes){0};
    candidate *candidates = index_classes(&s, files, &scratch);
    if (files.count)
        read_all(&s, program, threads, &scratch);

    PH_VECTOR(ph_named_class) named = {0};
    for (size_t i = 0; i < files.count; i++) {
        const ph_class *class_ =
            candidates[i].named_by ? ph_class_defined_by(program, candidates[i].file) : NULL;
        if (class_)
            ph_push(arena, &named, (ph_named_class){class_, candidates[i].named_by & BY_INPUT});
    }
    ph_arena_free(&scratch);
    return (ph_named_classes){named.items, named.count};
}
