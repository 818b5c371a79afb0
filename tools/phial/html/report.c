/* The reflection records of all levels, from one run, since each level builds on the one below. */
#include "page.h"

#include <phial/reflection.h>

static const ph_pass *highest_level(void)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    return ph_last(&levels).pass;
}

static bool wants_class(ph_context *cx, ph_class_file *file)
{
    return highest_level()->wants_class(cx, file);
}

static bool wants_method(ph_context *cx, ph_class_file *file, const ph_method *method)
{
    return highest_level()->wants_method(cx, file, method);
}

/* An empty line ends the records of each level. */
static void run(ph_context *cx, const ph_ir *ir)
{
    ph_reflection_levels levels = ph_all_reflection_levels();
    bool has_calls = false;
    ph_each(level, &levels) {
        const ph_reflective_calls *calls = ph_need(cx, level->pass);
        has_calls |= calls->count > 0;
        ph_write_reflective_calls(cx, calls);
        ph_put_char(ph_output(cx), '\n');
    }
    if (!has_calls)
        return;
    page *p = ph_user(cx);
    pthread_mutex_lock(&p->lock);
    *ph_map_slot(&p->arena, &p->reflective, (uintptr_t)ir->method, 0) = p;
    pthread_mutex_unlock(&p->lock);
}

static bool collect(void *user, const char *chars, size_t length)
{
    ph_put_bytes(user, chars, length);
    return true;
}

static void put_level(ph_json *json, const char *records, uint32_t wanted, ph_arena *arena)
{
    ph_text record = {arena};
    uint32_t level = 0;
    ph_json_open(json, '[');
    for (const char *line = records, *end; (end = strchr(line, '\n')); line = end + 1) {
        if (line == end) {
            level = (level + 1) % ph_all_reflection_levels().count;
        } else if (level == wanted) {
            record.length = 0;
            ph_put_bytes(&record, line, (size_t)(end - line));
            ph_json_raw(json, ph_text_chars(&record));
        }
    }
    ph_json_close(json, ']');
}

bool put_levels(ph_json *json, page *p, ph_program *program, ph_run_options options)
{
    static const ph_pass pass = {"reflection_report", .wants_class = wants_class,
                                 .wants_method = wants_method, .run = run};
    ph_arena arena = {0};
    ph_text records = {&arena};
    options.passes = &(const ph_pass *){&pass};
    options.pass_count = 1;
    options.derivation_count = 0;
    options.format = PH_FORMAT_JSONL;
    options.sink = (ph_sink){collect, &records};
    options.user = p;
    bool has_matched = !ph_run(program, &options).unmatched;

    ph_reflection_levels levels = ph_all_reflection_levels();
    ph_json_open(json, '{');
    for (uint32_t i = 0; i < levels.count; i++)
        put_level(ph_json_key(json, levels.items[i].name), ph_text_chars(&records), i, &arena);
    ph_json_close(json, '}');
    ph_arena_free(&arena);
    return has_matched;
}
