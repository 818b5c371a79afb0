/* Comparing policies on any pass. A result is one of the records that the pass writes in JSON Lines, and its
 * place is what those keys say that locate it. */
#include "driver.h"
#include "messages.h"
#include "policies.h"

#include <jansson.h>

typedef enum column {
    RESULTS,
    AVOIDED,
    RESOLVED,
    TUPLES,
    DECIDED,
    CONSTANTS,
    PATHS,
    STEPS,
    COLUMN_COUNT
} column;

static const char *const column_names[COLUMN_COUNT] = {"results", "avoided",   "resolved", "tuples",
                                                       "decided", "constants", "paths",    "steps"};

typedef struct row {
    uint64_t counts[COLUMN_COUNT];
    uint64_t nanoseconds;
} row;

typedef struct place {
    const char *key;      /* a JSON object */
    const char **results; /* by policy; NULL where it has none */
} place;

typedef struct comparison {
    ph_arena arena;
    const ph_run_options *options;
    row *rows;
    PH_VECTOR(place *) places;
    ph_dictionary by_key;
    uint32_t current; /* the policy that is running */
    ph_text pending;  /* the start of a line */
} comparison;

/* ---- Collecting ---- */

static const char *dumped(comparison *c, const json_t *value)
{
    size_t flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_ENSURE_ASCII;
    size_t length = json_dumpb(value, NULL, 0, flags);
    char *chars = ph_new(&c->arena, char, length + 1);
    json_dumpb(value, chars, length, flags);
    return chars;
}

/* Takes the keys that locate a record out of it. */
static const char *take_place(comparison *c, json_t *record)
{
    static const char *const keys[] = {"pass", "method", "loader", "file", "line",
                                       "bci",  "value",  "api",    "via"};
    json_t *key = json_object();
    for (size_t i = 0; i < PH_COUNT(keys); i++)
        if (json_object_get(record, keys[i])) {
            json_object_set(key, keys[i], json_object_get(record, keys[i]));
            json_object_del(record, keys[i]);
        }
    const char *text = dumped(c, key);
    json_decref(key);
    return text;
}

/* A witness or a reason may differ where the result does not. */
static const char *result_in(comparison *c, json_t *record)
{
    const char *words =
        json_string_value(json_object_get(record, json_object_get(record, "fact") ? "fact" : "message"));
    const char *status_word = json_string_value(json_object_get(record, "status"));
    const json_t *tuples = json_object_get(record, "values");
    if (words || !status_word)
        return words ? ph_copy_string(&c->arena, ph_string_of(words)) : dumped(c, record);
    if (strcmp(status_word, "resolved") == 0) {
        c->rows[c->current].counts[RESOLVED]++;
        c->rows[c->current].counts[TUPLES] += json_array_size(tuples);
    }
    return ph_format(&c->arena, "%s%s%s", status_word, tuples ? " " : "", tuples ? dumped(c, tuples) : "");
}

static void add_result(comparison *c, ph_string line)
{
    json_t *record = json_loadb(line.chars, line.length, JSON_ALLOW_NUL, NULL);
    const char *key = record ? take_place(c, record) : "{}";
    const char *result = record ? result_in(c, record) : ph_copy_string(&c->arena, line);
    json_decref(record);
    void **slot = ph_dictionary_slot(&c->arena, &c->by_key, ph_string_of(key));
    if (!*slot) {
        *slot =
            ph_copy(&c->arena, &(place){key, ph_new(&c->arena, const char *, policies.count)}, sizeof(place));
        ph_push(&c->arena, &c->places, *slot);
    }
    const char **own = &((place *)*slot)->results[c->current];
    /* The records that have no place are only counted. */
    if (strcmp(key, "{}") != 0)
        *own = *own ? ph_format(&c->arena, "%s; %s", *own, result) : result;
    c->rows[c->current].counts[RESULTS]++;
}

static bool collect(void *user, const char *chars, size_t length)
{
    comparison *c = user;
    for (const char *end; length && (end = memchr(chars, '\n', length));
         length -= (size_t)(end + 1 - chars), chars = end + 1) {
        ph_put_bytes(&c->pending, chars, (size_t)(end - chars));
        add_result(c, ph_text_string(&c->pending));
        c->pending.length = 0;
    }
    ph_put_bytes(&c->pending, chars, length);
    return true;
}

static status run_policy(comparison *c, ph_program *program)
{
    ph_path_counts counts = {0};
    ph_run_options options = *c->options;
    options.format = PH_FORMAT_JSONL;
    options.input_name = NULL;
    options.sink = (ph_sink){collect, c};
    add_setting(&options, ph_path_policy_setting(policies.items[c->current]), &c->arena);
    add_setting(&options, ph_path_counts_setting(&counts), &c->arena);
    status result = run_passes(program, &options);
    row *r = &c->rows[c->current];
    r->counts[DECIDED] = counts.decided;
    r->counts[CONSTANTS] = counts.constants;
    r->counts[PATHS] = counts.paths;
    r->counts[STEPS] = counts.steps;
    r->nanoseconds = counts.nanoseconds;
    return result;
}

/* ---- Writing ---- */

static bool results_differ(const place *p)
{
    for (uint32_t i = 1; i < policies.count; i++)
        if (!p->results[i] != !p->results[0] || (p->results[i] && strcmp(p->results[i], p->results[0]) != 0))
            return true;
    return false;
}

static ph_json begin_record(const comparison *c, ph_text *out)
{
    ph_json record = {out};
    ph_json_open(&record, '{');
    if (c->options->input_name)
        ph_json_chars(ph_json_key(&record, "input"), c->options->input_name);
    return record;
}

static void put_place(ph_text *out, const place *p)
{
    json_t *key = json_loads(p->key, JSON_ALLOW_NUL, NULL);
    const char *method = json_string_value(json_object_get(key, "method"));
    ph_put_visible(out, ph_string_of(method ? method : p->key));
    static const char *const numbers[][2] = {{"line", ", line "}, {"bci", ", bci "}, {"value", ", v"}};
    for (size_t i = 0; i < PH_COUNT(numbers); i++)
        if (json_object_get(key, numbers[i][0]))
            ph_put_format(out, "%s%d", numbers[i][1],
                          (int)json_integer_value(json_object_get(key, numbers[i][0])));
    ph_put_char(out, '\n');
    json_decref(key);
}

static void put_difference(ph_text *out, const comparison *c, const place *p, int width)
{
    if (c->options->format == PH_FORMAT_TEXT) {
        put_place(out, p);
        for (uint32_t i = 0; i < policies.count; i++) {
            ph_put_format(out, "  %-*s  ", width, policies.items[i]->name);
            ph_put_visible(out, ph_string_of(p->results[i] ? p->results[i] : "-"));
            ph_put_char(out, '\n');
        }
        return;
    }
    ph_json record = begin_record(c, out);
    ph_json_raw(ph_json_key(&record, "place"), p->key);
    ph_json_open(ph_json_key(&record, "results"), '[');
    for (uint32_t i = 0; i < policies.count; i++)
        if (p->results[i])
            ph_json_chars(&record, p->results[i]);
        else
            ph_json_raw(&record, "null");
    ph_json_close(&record, ']');
    ph_json_end_record(&record);
}

enum { COLUMN_WIDTH = 9 };

static void put_row(ph_text *out, comparison *c, uint32_t index, int width)
{
    const row *r = &c->rows[index];
    const char *milliseconds =
        ph_format(&c->arena, "%d.%d", (int)(r->nanoseconds / 1000000), (int)(r->nanoseconds / 100000 % 10));
    if (c->options->format == PH_FORMAT_TEXT) {
        ph_put_format(out, "%-*s", width, policies.items[index]->name);
        for (column i = 0; i < COLUMN_COUNT; i++)
            ph_put_format(out, " %*llu", COLUMN_WIDTH, (unsigned long long)r->counts[i]);
        ph_put_format(out, " %*s\n", COLUMN_WIDTH, milliseconds);
        return;
    }
    ph_json record = begin_record(c, out);
    ph_json_chars(ph_json_key(&record, "policy"), policies.items[index]->name);
    for (column i = 0; i < COLUMN_COUNT; i++)
        ph_json_int(ph_json_key(&record, column_names[i]), (int64_t)r->counts[i]);
    ph_json_raw(ph_json_key(&record, "ms"), milliseconds);
    ph_json_end_record(&record);
}

static bool write_comparison(comparison *c)
{
    ph_text out = {&c->arena};
    int width = (int)strlen("policy");
    ph_each(policy, &policies)
        width = PH_MAX(width, (int)strlen((*policy)->name));
    ph_each(p, &c->places) {
        for (uint32_t i = 0; i < policies.count; i++)
            c->rows[i].counts[AVOIDED] += (*p)->results[0] && !(*p)->results[i];
        if (results_differ(*p))
            put_difference(&out, c, *p, width);
    }
    if (c->options->format == PH_FORMAT_TEXT) {
        ph_put_format(&out, "%s%-*s", out.length ? "\n" : "", width, "policy");
        for (column i = 0; i < COLUMN_COUNT; i++)
            ph_put_format(&out, " %*s", COLUMN_WIDTH, column_names[i]);
        ph_put_format(&out, " %*s\n", COLUMN_WIDTH, "ms");
    }
    for (uint32_t i = 0; i < policies.count; i++)
        put_row(&out, c, i, width);
    return c->options->sink.write(c->options->sink.user, out.chars, out.length);
}

static status compare(ph_program *program, const ph_run_options *options)
{
    comparison c = {.options = options};
    c.rows = ph_new(&c.arena, row, policies.count);
    c.pending.arena = &c.arena;
    status result = STATUS_DONE;
    for (; c.current < policies.count && result == STATUS_DONE; c.current++)
        result = run_policy(&c, program);
    if (result == STATUS_DONE && !write_comparison(&c))
        result = STATUS_WRONG_CALL;
    ph_arena_free(&c.arena);
    return result;
}

status compare_policies(ph_run_options options)
{
    if (settings.format == PH_FORMAT_SARIF || settings.fail_on_findings) {
        complain("--compare gives counts, and no findings for SARIF or --fail-on-findings");
        return STATUS_WRONG_CALL;
    }
    if (!policies.count)
        for (const char *const *name = ph_path_policy_names; *name; name++)
            add_policies(*name);
    return for_each_program(compare, options);
}
