/* Escaping, shared by the text and JSON writers. */
#ifndef PHIAL_IR_BASE_UNICODE_H
#define PHIAL_IR_BASE_UNICODE_H

#include <phial/text.h>

typedef enum ph_escaping { PH_ESCAPE_NAME, PH_ESCAPE_JAVA, PH_ESCAPE_JSON } ph_escaping;

/* Appends `string` as valid UTF-8 without control characters, and without quotes around it. */
void ph_put_escaped(ph_text *text, ph_string string, ph_escaping escaping);

#endif
