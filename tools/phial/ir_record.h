/* A method's IR as one JSON record. docs/ir-text.md lists its keys. */
#ifndef PHIAL_TOOLS_IR_RECORD_H
#define PHIAL_TOOLS_IR_RECORD_H

#include <phial/pass.h>

/* Writes what the display options select and annotate. */
void put_ir_record(ph_context *cx, const ph_ir *ir);

#endif
