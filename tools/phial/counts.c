#include "counts.h"

void put_counts(ph_context *cx, const count_row *rows, size_t count)
{
    if (ph_format_of(cx) == PH_FORMAT_TEXT) {
        for (size_t i = 0; i < count; i++)
            ph_put_format(ph_output(cx), "%-14s %10zu\n", rows[i].name, rows[i].number);
        return;
    }
    ph_json json = ph_begin_record(cx);
    for (size_t i = 0; i < count; i++)
        ph_json_int(ph_json_key(&json, rows[i].name), (int64_t)rows[i].number);
    ph_json_end_record(&json);
}
