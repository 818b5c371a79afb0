#include <phial/counts.h>

static void put_record(ph_context *cx, const ph_pass *pass, const ph_count *counts)
{
    ph_json json = ph_begin_record(cx);
    ph_json_chars(ph_json_key(&json, "pass"), pass->name);
    ph_json_chars(ph_json_key(&json, "method"), ph_method_name(ph_arena_of(cx), ph_ir_of(cx)->method));
    for (const ph_count *count = counts; count->name; count++)
        ph_json_int(ph_json_key(&json, count->name), (int64_t)count->number);
    ph_json_end_record(&json);
}

static void put_line(ph_text *text, const ph_method *method, const ph_count *counts)
{
    ph_put_method(text, method);
    for (const ph_count *count = counts; count->name; count++) {
        ph_put(text, count == counts ? ": " : ", ");
        ph_put(text, count->name);
        ph_put_char(text, ' ');
        ph_put_int(text, (int64_t)count->number);
    }
    ph_put_char(text, '\n');
}

void ph_report_counts(ph_context *cx, const ph_pass *pass, const ph_count *counts)
{
    if (ph_format_of(cx) == PH_FORMAT_JSONL)
        put_record(cx, pass, counts);
    else
        put_line(ph_output(cx), ph_ir_of(cx)->method, counts);
}
