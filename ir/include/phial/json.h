/* A streaming JSON writer. It places the commas and always writes valid UTF-8. */
#ifndef PHIAL_JSON_H
#define PHIAL_JSON_H

#include <phial/text.h>

PH_BEGIN_API

/* Start with `ph_json json = {text}`. */
typedef struct ph_json {
    ph_text *text;
    bool needs_comma;
} ph_json;

/* `bracket` is one of {}[]. */
void ph_json_open(ph_json *json, char bracket);
void ph_json_close(ph_json *json, char bracket);

/* Closes the outermost object and ends the line, for JSON Lines. */
void ph_json_end_record(ph_json *json);

/* Writes a key and returns `json`, so that `ph_json_int(ph_json_key(json, "line"), 3)` writes a member. */
ph_json *ph_json_key(ph_json *json, const char *key);

/* These take UTF-8 or modified UTF-8. A lone surrogate, which many readers refuse, becomes the six visible
 * characters \uXXXX. */
void ph_json_string(ph_json *json, ph_string string);
void ph_json_chars(ph_json *json, const char *chars);

void ph_json_int(ph_json *json, int64_t number);
void ph_json_bool(ph_json *json, bool truth);

/* Writes a value that is JSON already, such as "null". */
void ph_json_raw(ph_json *json, const char *value);

PH_END_API
#endif
