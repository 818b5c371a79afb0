/* The levels side by side: the calls that each gains, and then counts and times. */
#include "driver.h"

#include <phial/reflection.h>
#include <time.h>

enum { MOST_LEVELS = 4 };

typedef enum column {
    RESOLVED,
    PARTIAL,
    UNRESOLVED,
    UNREACHABLE,
    CORE_RESOLVED,
    GAINED,
    VIA_RESOLVED,
    COLUMN_COUNT
} column;

static const char *const column_names[COLUMN_COUNT] = {
    "resolved", "partial", "unresolved", "unreachable", "core_resolved", "gained", "via_resolved"};

/* The pass's state is one for each level. */
typedef struct row {
    size_t counts[COLUMN_COUNT];
    int64_t nanoseconds; /* in this level itself */
} row;

static int64_t thread_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void write_gain(ph_context *cx, const char *level, const ph_reflective_call *call)
{
    if (ph_format_of(cx) == PH_FORMAT_TEXT) {
        ph_put_format(ph_output(cx), "%s gains ", level);
        ph_put_call(ph_output(cx), cx, call);
        ph_put_char(ph_output(cx), '\n');
        return;
    }
    ph_json record = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&record, "gained_by"), level);
    ph_json_call(&record, cx, call);
    ph_json_end_record(&record);
}

/* A call without a reason is settled: it is resolved or unreachable. A level gains those that it settles, or
 * leaves fewer values. */
static void count_calls(ph_context *cx, const char *level, row *r, const ph_reflective_calls *calls,
                        const ph_reflective_calls *lower)
{
    uint32_t direct = 0;
    ph_each(call, calls) {
        if (call->via.count) {
            r->counts[VIA_RESOLVED] += call->status == PH_CALL_RESOLVED;
            continue;
        }
        r->counts[call->status]++;
        r->counts[CORE_RESOLVED] += call->status == PH_CALL_RESOLVED && call->api->flags & PH_API_CORE;
        if (lower && !call->reason.cause &&
            (lower->items[direct].reason.cause || call->values.count < lower->items[direct].values.count)) {
            r->counts[GAINED]++;
            write_gain(cx, level, call);
        }
        direct++;
    }
}

static void run(ph_context *cx, const ph_ir *ir)
{
    row *rows = ph_state(cx);
    ph_reflection_levels levels = ph_all_reflection_levels();
    const ph_reflective_calls *lower = NULL;
    for (uint32_t i = 0; i < levels.count; i++) {
        int64_t start = thread_time();
        const ph_reflective_calls *calls = ph_need(cx, levels.items[i].pass);
        rows[i].nanoseconds += thread_time() - start;
        count_calls(cx, levels.items[i].name, &rows[i], calls, lower);
        lower = calls;
    }
}

static void merge(ph_context *cx, void *total, const void *part)
{
    for (uint32_t i = 0; i < MOST_LEVELS; i++) {
        row *sum = (row *)total + i;
        const row *other = (const row *)part + i;
        sum->nanoseconds += other->nanoseconds;
        for (column c = 0; c < COLUMN_COUNT; c++)
            sum->counts[c] += other->counts[c];
    }
}

static void write_row(ph_context *cx, const char *level, const row *r)
{
    const char *milliseconds = ph_format(ph_arena_of(cx), "%d.%d", (int)(r->nanoseconds / 1000000),
                                         (int)(r->nanoseconds / 100000 % 10));
    if (ph_format_of(cx) == PH_FORMAT_TEXT) {
        ph_put_format(ph_output(cx), "%-8s", level);
        for (column c = 0; c < COLUMN_COUNT; c++)
            ph_put_format(ph_output(cx), "  %*zu", (int)strlen(column_names[c]), r->counts[c]);
        ph_put_format(ph_output(cx), "  %8s\n", milliseconds);
        return;
    }
    ph_json record = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&record, "level"), level);
    for (column c = 0; c < COLUMN_COUNT; c++)
        ph_json_int(ph_json_key(&record, column_names[c]), (int64_t)r->counts[c]);
    ph_json_raw(ph_json_key(&record, "ms"), milliseconds);
    ph_json_end_record(&record);
}

static void finish(ph_context *cx, void *total)
{
    if (ph_format_of(cx) == PH_FORMAT_TEXT) {
        ph_put_format(ph_output(cx), "\n%-8s", "level");
        for (column c = 0; c < COLUMN_COUNT; c++)
            ph_put_format(ph_output(cx), "  %s", column_names[c]);
        ph_put_format(ph_output(cx), "  %8s\n", "ms");
    }
    ph_reflection_levels levels = ph_all_reflection_levels();
    for (uint32_t i = 0; i < levels.count; i++)
        write_row(cx, levels.items[i].name, (const row *)total + i);
}

PH_PASS(reflection_comparison, .doc = "the levels of reflection side by side",
        .wants_class = ph_class_may_reach_reflection, .wants_method = ph_method_may_reach_reflection,
        .run = run, .state_size = sizeof(row[MOST_LEVELS]), .merge = merge, .finish = finish);
