/* A pass whose output is the entries of a jar, so the runner's threads write and compress the classes, and
 * the runner puts them in order. */
#include <phial/class_writer.h>
#include <phial/instrumentation.h>
#include <phial/jar_writer.h>
#include <phial/rewrite.h>

typedef struct rewriting {
    ph_jar_writer *jar;
    ph_rewrite_result result;
} rewriting;

typedef struct state {
    ph_rewrite_result total;
    PH_VECTOR(const char *) warnings;

    /* Of the current class. */
    ph_class_file *file;
    ph_class_writer *writer;
    ph_rewrite_result counts;
} state;

static bool begin_class(ph_context *cx, ph_class_file *file)
{
    state *s = ph_state(cx);
    s->file = file;
    s->writer = NULL;
    s->counts = (ph_rewrite_result){.written = 0};
    return ph_jar_takes_class(((const rewriting *)ph_user(cx))->jar, ph_class_of(file));
}

static void warn(ph_context *cx, const ph_method *method, const char *text)
{
    state *s = ph_state(cx);
    ph_arena *arena = ph_arena_of(cx);
    const char *warning =
        ph_format(ph_lasting_arena_of(cx), "%s: %s %s", ph_entry_location(method->owner->entry, arena),
                  ph_method_name(arena, method), text);
    ph_push(ph_lasting_arena_of(cx), &s->warnings, warning);
}

static ph_class_writer *writer_of(ph_context *cx)
{
    state *s = ph_state(cx);
    if (!s->writer)
        s->writer = ph_class_writer_new(ph_program_of(cx), s->file, ph_class_arena_of(cx));
    return s->writer;
}

static void write_method(ph_context *cx, const ph_ir *ir)
{
    state *s = ph_state(cx);
    ph_arena *arena = ph_arena_of(cx);
    ph_written_code code;
    ph_error error;
    if (!ph_write_method(writer_of(cx), ir, arena, &code, &error)) {
        s->counts.kept++;
        warn(cx, ir->method, ph_format(arena, "keeps its old code: %s", error.cause));
        return;
    }
    s->counts.written++;
    s->counts.old_length += code.old_length;
    s->counts.new_length += code.length;
    if (code.dropped_attribute.chars)
        warn(cx, ir->method,
             ph_format(arena, "loses all or part of its %.*s attribute, which is about the old code",
                       (int)code.dropped_attribute.length, code.dropped_attribute.chars));
}

static void add_counts(ph_rewrite_result *sum, const ph_rewrite_result *more)
{
    sum->written += more->written;
    sum->kept += more->kept;
    sum->old_length += more->old_length;
    sum->new_length += more->new_length;
}

/* The new code needs the new members, so without them the whole class stays as it was. */
static void write_added_members(ph_context *cx, ph_class_writer *writer)
{
    ph_error error;
    ph_each(field, &ph_added_members(cx)->fields)
        if (!ph_write_field(writer, *field, &error))
            ph_give_up(cx, "the class stays as it was, since %s cannot be added: %s", (*field)->name,
                       error.cause);
    ph_each(ir, &ph_added_members(cx)->methods)
        if (!ph_write_method(writer, *ir, ph_arena_of(cx), NULL, &error))
            ph_give_up(cx, "the class stays as it was, since %s cannot be added: %s", (*ir)->method->name,
                       error.cause);
}

/* A class without new code is copied with the other files. One from text is whole only if all its code is
 * new. */
static void finish_class(ph_context *cx, ph_class_file *file)
{
    state *s = ph_state(cx);
    if (ph_entry_is_ir_text(ph_class_of(file)->entry) ? !ph_has_written_all(writer_of(cx)) : !s->writer)
        return;
    write_added_members(cx, s->writer);
    ph_pack_class(ph_output(cx), ((const rewriting *)ph_user(cx))->jar, ph_class_of(file),
                  ph_written_class(s->writer));
    add_counts(&s->total, &s->counts);
}

static void merge(ph_context *cx, void *total, const void *part)
{
    state *sum = total;
    const state *more = part;
    add_counts(&sum->total, &more->total);
    ph_each(warning, &more->warnings)
        ph_push(ph_lasting_arena_of(cx), &sum->warnings, *warning);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void finish(ph_context *cx, void *total)
{
    state *all = total;
    ph_sort_items(&all->warnings, by_text);
    ph_each(warning, &all->warnings)
        ph_diagnose(ph_program_diagnostics(ph_program_of(cx)), PH_WARNING, "%s", *warning);
    ((rewriting *)ph_user(cx))->result = all->total;
}

static bool add_entries(void *jar, const char *chars, size_t length)
{
    return ph_jar_add(jar, (ph_string){chars, length});
}

ph_rewrite_result ph_rewrite(ph_program *program, const ph_run_options *options, bool compresses)
{
    static const ph_pass pass = {"rewrite",
                                 .is_local = true,
                                 .wants_class = begin_class,
                                 .run = write_method,
                                 .state_size = sizeof(state),
                                 .merge = merge,
                                 .finish = finish,
                                 .finish_class = finish_class};
    ph_arena arena = {.allocator = ph_program_allocator(program)};
    rewriting r = {ph_jar_begin(ph_program_class_path(program),
                                (ph_jar_options){options->sink.write, options->sink.user, !compresses},
                                &arena)};
    ph_run_options own = *options;
    own.passes = &(const ph_pass *){&pass};
    own.pass_count = 1;
    own.with_libraries = false;
    own.format = PH_FORMAT_TEXT;
    own.sink = (ph_sink){add_entries, r.jar};
    own.user = &r;
    ph_run_result run = ph_run(program, &own);
    run.stopped = run.stopped || !ph_jar_end(r.jar);
    r.result.run = run;
    ph_arena_free(&arena);
    return r.result;
}
