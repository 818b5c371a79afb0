#include "unicode.h"
#include <phial/json.h>

static void begin_value(ph_json *json)
{
    if (json->needs_comma)
        ph_put_char(json->text, ',');
    json->needs_comma = true;
}

void ph_json_open(ph_json *json, char bracket)
{
    begin_value(json);
    ph_put_char(json->text, bracket);
    json->needs_comma = false;
}

void ph_json_close(ph_json *json, char bracket)
{
    ph_put_char(json->text, bracket);
    json->needs_comma = true;
}

void ph_json_end_record(ph_json *json)
{
    ph_put(json->text, "}\n");
    json->needs_comma = false;
}

ph_json *ph_json_key(ph_json *json, const char *key)
{
    ph_json_chars(json, key);
    ph_put_char(json->text, ':');
    json->needs_comma = false;
    return json;
}

void ph_json_string(ph_json *json, ph_string string)
{
    begin_value(json);
    ph_put_char(json->text, '"');
    ph_put_escaped(json->text, string, PH_ESCAPE_JSON);
    ph_put_char(json->text, '"');
}

void ph_json_chars(ph_json *json, const char *chars)
{
    ph_json_string(json, ph_string_of(chars));
}

void ph_json_int(ph_json *json, int64_t number)
{
    begin_value(json);
    ph_put_int(json->text, number);
}

void ph_json_bool(ph_json *json, bool truth)
{
    ph_json_raw(json, truth ? "true" : "false");
}

void ph_json_raw(ph_json *json, const char *value)
{
    begin_value(json);
    ph_put(json->text, value);
}
