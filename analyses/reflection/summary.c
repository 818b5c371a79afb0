/* The totals of a reflection level: a table by call, and the reasons for the calls that are not resolved. */
#include <phial/reflective_calls.h>

enum { REASONS_IN_TEXT = 15, LABEL_WIDTH = 68 };

typedef struct {
    size_t all, of[PH_CALL_STATUS_COUNT];
} counts;

typedef struct {
    const char *cause;
    size_t core, all;
} reason_count;

typedef struct {
    counts *by_api; /* in the order of the table; NULL until it is needed */
    counts through_wrappers;
    PH_VECTOR(reason_count *) reasons;
    ph_dictionary reason_by_cause;
} tally;

/* ---- Counting ---- */

static counts *counts_of(ph_context *cx, tally *t, const ph_reflective_api *api)
{
    ph_reflective_apis apis = ph_all_reflective_apis();
    if (!t->by_api)
        t->by_api = ph_new(ph_lasting_arena_of(cx), counts, apis.count);
    return &t->by_api[api - apis.items];
}

static void add_counts(counts *sum, const counts *part)
{
    sum->all += part->all;
    for (size_t status = 0; status < PH_CALL_STATUS_COUNT; status++)
        sum->of[status] += part->of[status];
}

static void add_reason(ph_context *cx, tally *t, reason_count part)
{
    ph_arena *arena = ph_lasting_arena_of(cx);
    reason_count *sum = ph_dictionary_get(&t->reason_by_cause, ph_string_of(part.cause));
    if (!sum) {
        sum = ph_new(arena, reason_count, 1);
        sum->cause = ph_copy_string(arena, ph_string_of(part.cause));
        *ph_dictionary_slot(arena, &t->reason_by_cause, ph_string_of(sum->cause)) = sum;
        ph_push(arena, &t->reasons, sum);
    }
    sum->core += part.core;
    sum->all += part.all;
}

static const ph_reflection_level *level_of(const ph_context *cx)
{
    return ph_user(cx);
}

static bool wants_class(ph_context *cx, ph_class_file *file)
{
    return level_of(cx)->pass->wants_class(cx, file);
}

static bool wants_method(ph_context *cx, ph_class_file *file, const ph_method *method)
{
    return level_of(cx)->pass->wants_method(cx, file, method);
}

static void run(ph_context *cx, const ph_ir *ir)
{
    const ph_reflective_calls *calls = ph_need(cx, level_of(cx)->pass);
    tally *t = ph_state(cx);
    ph_each(call, calls) {
        counts *row = call->via.count ? &t->through_wrappers : counts_of(cx, t, call->api);
        row->all++;
        row->of[call->status]++;
        if (call->reason.cause && !call->via.count)
            add_reason(cx, t, (reason_count){call->reason.cause, !!(call->api->flags & PH_API_CORE), 1});
    }
}

static void merge(ph_context *cx, void *total, const void *part)
{
    const tally *other = part;
    ph_reflective_apis apis = ph_all_reflective_apis();
    for (uint32_t i = 0; other->by_api && i < apis.count; i++)
        add_counts(counts_of(cx, total, &apis.items[i]), &other->by_api[i]);
    add_counts(&((tally *)total)->through_wrappers, &other->through_wrappers);
    ph_each(reason, &other->reasons)
        add_reason(cx, total, **reason);
}

static int by_rank(const void *left, const void *right)
{
    const reason_count *a = *(reason_count *const *)left;
    const reason_count *b = *(reason_count *const *)right;
    if (a->core != b->core)
        return a->core > b->core ? -1 : 1;
    if (a->all != b->all)
        return a->all > b->all ? -1 : 1;
    return strcmp(a->cause, b->cause);
}

/* ---- Writing ---- */

static bool is_text(const ph_context *cx)
{
    return ph_format_of(cx) == PH_FORMAT_TEXT;
}

static void write_heading(ph_context *cx)
{
    ph_text *text = ph_output(cx);
    const char *title = ph_format(ph_arena_of(cx), "call, at level %s", level_of(cx)->name);
    ph_put_format(text, "%-*s %6s", LABEL_WIDTH, title, "calls");
    for (ph_call_status status = 0; status < PH_CALL_STATUS_COUNT; status++)
        ph_put_format(text, "  %s", ph_call_status_name(status));
    ph_put_char(text, '\n');
}

/* In JSON, `key` tells the kinds of row apart. */
static void write_row(ph_context *cx, const char *key, const char *label, const counts *row)
{
    if (is_text(cx)) {
        ph_text *text = ph_output(cx);
        ph_put_format(text, "%-*s %6zu", LABEL_WIDTH, label, row->all);
        for (ph_call_status status = 0; status < PH_CALL_STATUS_COUNT; status++)
            ph_put_format(text, "  %*zu", (int)strlen(ph_call_status_name(status)), row->of[status]);
        ph_put_char(text, '\n');
        return;
    }
    ph_json record = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&record, key), label);
    ph_json_int(ph_json_key(&record, "calls"), (int64_t)row->all);
    for (ph_call_status status = 0; status < PH_CALL_STATUS_COUNT; status++)
        ph_json_int(ph_json_key(&record, ph_call_status_name(status)), (int64_t)row->of[status]);
    ph_json_end_record(&record);
}

/* Writes a row for each core call, or for each other call that occurs, and adds them to `sum`. */
static void write_apis(ph_context *cx, tally *t, bool is_core, counts *sum)
{
    ph_reflective_apis apis = ph_all_reflective_apis();
    ph_each(api, &apis) {
        const counts *row = counts_of(cx, t, api);
        if (is_core != !!(api->flags & PH_API_CORE) || !(is_core || row->all))
            continue;
        ph_text label = {ph_arena_of(cx)};
        (is_text(cx) ? ph_put_short_api : ph_put_api)(&label, api);
        write_row(cx, "api", ph_text_chars(&label), row);
        add_counts(sum, row);
    }
}

static void write_reason(ph_context *cx, const reason_count *reason)
{
    if (is_text(cx)) {
        ph_put_format(ph_output(cx), "%-*s %6zu  %8zu\n", LABEL_WIDTH, reason->cause, reason->core,
                      reason->all);
        return;
    }
    ph_json record = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&record, "reason"), reason->cause);
    ph_json_int(ph_json_key(&record, "core"), (int64_t)reason->core);
    ph_json_int(ph_json_key(&record, "all"), (int64_t)reason->all);
    ph_json_end_record(&record);
}

static void write_reasons(ph_context *cx, tally *t)
{
    if (!t->reasons.count)
        return;
    ph_sort_items(&t->reasons, by_rank);
    if (is_text(cx))
        ph_put_format(ph_output(cx), "\n%-*s %6s  %8s\n", LABEL_WIDTH, "why not resolved", "core", "all");
    reason_count rest = {"other reasons"};
    for (uint32_t i = 0; i < t->reasons.count; i++) {
        const reason_count *reason = t->reasons.items[i];
        if (i < REASONS_IN_TEXT || !is_text(cx)) {
            write_reason(cx, reason);
        } else {
            rest.core += reason->core;
            rest.all += reason->all;
        }
    }
    if (rest.all)
        write_reason(cx, &rest);
}

static void finish(ph_context *cx, void *total)
{
    counts sum = {0};
    if (is_text(cx))
        write_heading(cx);
    write_apis(cx, total, true, &sum);
    write_row(cx, "total", is_text(cx) ? "total of the core calls" : "core", &sum);
    if (is_text(cx))
        ph_put_char(ph_output(cx), '\n');
    write_apis(cx, total, false, &sum);
    write_row(cx, "total", is_text(cx) ? "total of all calls" : "all", &sum);
    const counts *through_wrappers = &((tally *)total)->through_wrappers;
    if (through_wrappers->all)
        write_row(cx, "total", is_text(cx) ? "besides, calls to wrappers" : "via", through_wrappers);
    write_reasons(cx, total);
}

PH_PASS(reflection_summary, .doc = "totals of reflective calls", .wants_class = wants_class,
        .wants_method = wants_method, .run = run, .state_size = sizeof(tally), .merge = merge,
        .finish = finish);
