#include "smap.h"

#include "archive/slices.h"

#include <phial/vector.h>
#include <stdlib.h>

typedef struct smap_file {
    uint32_t id;
    ph_string name, path;
} smap_file;

/* The lines from `first` to before `end` come from `source` and on, `step` of them from each. */
typedef struct range {
    uint32_t first, end, step;
    uint32_t file, source;
} range;

typedef struct stratum {
    PH_VECTOR(smap_file) files;
    PH_VECTOR(range) ranges; /* sorted */
    const smap_file *home;   /* the class's source file, if it is among them */
} stratum;

typedef struct ph_smap {
    stratum origins, calls;
} ph_smap;

/* Numbers are cut off above the greatest line, so that no sum or product of two overflows. */
static uint32_t take_number(ph_string *text)
{
    uint32_t number = 0;
    for (; text->length && *text->chars >= '0' && *text->chars <= '9'; text->chars++, text->length--)
        number = PH_MIN(number * 10 + (uint32_t)(*text->chars - '0'), UINT16_MAX);
    return number;
}

static void add_file(stratum *s, ph_string line, ph_string *rest, ph_arena *arena)
{
    bool has_path = ph_take_prefix(&line, "+");
    line = ph_trim(line);
    smap_file file = {take_number(&line)};
    file.name = ph_trim(line);
    file.path = has_path ? ph_take_line(rest) : file.name;
    ph_push(arena, &s->files, file);
}

/* SOURCE#FILE,COUNT:FIRST,STEP. A row without a file has that of the row before. */
static void add_range(stratum *s, ph_string line, ph_arena *arena)
{
    range r = {.source = take_number(&line), .file = s->ranges.count ? ph_last(&s->ranges).file : 0};
    r.file = ph_take_prefix(&line, "#") ? take_number(&line) : r.file;
    uint32_t count = ph_take_prefix(&line, ",") ? take_number(&line) : 1;
    if (!ph_take_prefix(&line, ":"))
        return;
    r.first = take_number(&line);
    r.step = ph_take_prefix(&line, ",") ? take_number(&line) : 1;
    r.end = r.first + count * r.step;
    ph_push(arena, &s->ranges, r);
}

static int by_first_line(const void *left, const void *right)
{
    const range *a = left;
    const range *b = right;
    return a->first != b->first ? (int)a->first - (int)b->first : (a->end > b->end) - (a->end < b->end);
}

static ph_smap parse(ph_bytes bytes, ph_arena *arena)
{
    ph_smap smap = {.origins.home = NULL};
    ph_string text = ph_bytes_as_string(bytes);
    if (!ph_string_is(ph_take_line(&text), "SMAP"))
        return smap;
    ph_take_line(&text);
    ph_string default_name = ph_trim(ph_take_line(&text));
    stratum *current = NULL;
    ph_string section = {0};
    while (text.length) {
        ph_string line = ph_trim(ph_take_line(&text));
        if (ph_take_prefix(&line, "*S ")) {
            stratum *named = ph_take_suffix(&line, "Debug") ? &smap.calls : &smap.origins;
            current = ph_string_equals(line, default_name) ? named : NULL;
        } else if (ph_take_prefix(&line, "*")) {
            section = line;
        } else if (current && ph_string_is(section, "F")) {
            add_file(current, line, &text, arena);
        } else if (current && ph_string_is(section, "L")) {
            add_range(current, line, arena);
        }
    }
    return smap;
}

static void prepare(stratum *s, ph_atom source_file)
{
    if (s->ranges.count)
        qsort(s->ranges.items, s->ranges.count, sizeof(range), by_first_line);
    ph_each(file, &s->files)
        if (!s->home && source_file && ph_string_equals(file->name, ph_atom_string(source_file)))
            s->home = file;
}

static const ph_smap *smap_of(ph_class_file *file)
{
    if (!file->smap) {
        ph_smap smap = parse(ph_class_attribute(file, "SourceDebugExtension"), file->tables);
        prepare(&smap.origins, file->class_->source_file);
        prepare(&smap.calls, file->class_->source_file);
        file->smap = ph_copy(file->tables, &smap, sizeof smap);
    }
    return file->smap;
}

static const range *range_around(const stratum *s, uint32_t line)
{
    const range *r = s->ranges.items;
    for (uint32_t left = s->ranges.count; left > 1; left -= left / 2)
        r += r[left / 2].first <= line ? left / 2 : 0;
    return r && r->first <= line && line < r->end ? r : NULL;
}

typedef struct origin {
    uint32_t line; /* in the class's file, or 0 if the map does not say */
    bool is_inlined;
} origin;

/* Before version 1.4, Kotlin wrote the length of an inlined stretch as its count, and not as its step. A call
 * is on one line either way. */
static origin origin_of(const ph_smap *smap, uint32_t line)
{
    const range *call = range_around(&smap->calls, line);
    if (call)
        return (origin){smap->calls.home && call->file == smap->calls.home->id ? call->source : 0, true};
    const range *r = range_around(&smap->origins, line);
    if (r && r->file == smap->origins.home->id)
        return (origin){r->source + (line - r->first) / r->step, false};
    return (origin){0, true};
}

/* A map that does not name the class's file, like a JSP's, is about another file than the lines are. */
void ph_map_lines(ph_class_file *file, ph_line *lines, uint32_t count)
{
    const ph_smap *smap = smap_of(file);
    if (!smap->origins.home)
        return;
    /* A row of which the map says nothing takes the line before it or, at the start, the first there is. */
    uint32_t last = 0;
    for (uint32_t i = 0; i < count && !last; i++)
        last = origin_of(smap, lines[i].line).line;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t line = origin_of(smap, lines[i].line).line;
        last = line ? line : last;
        lines[i].line = (uint16_t)PH_MIN(last, UINT16_MAX);
    }
}

bool ph_is_inlined_line(ph_class_file *file, uint32_t line)
{
    const ph_smap *smap = smap_of(file);
    return smap->origins.home && origin_of(smap, line).is_inlined;
}

/* The path of a file is the name of a class in it, and a copy is named after the caller's class. */
ph_atom ph_home_file(ph_class_file *file, ph_bytes smap, ph_atom source_file)
{
    static const char mark[] = "$$inlined$";
    ph_string name = file->outline.name;
    if (!memmem(name.chars, name.length, mark, strlen(mark)))
        return source_file;
    stratum origins = parse(smap, file->tables).origins;
    ph_each(one, &origins.files)
        if (one->path.length < name.length && name.chars[one->path.length] == '$' &&
            memcmp(one->path.chars, name.chars, one->path.length) == 0 &&
            !memchr(one->name.chars, '\0', one->name.length))
            return ph_intern(file->universe, one->name);
    return source_file;
}
