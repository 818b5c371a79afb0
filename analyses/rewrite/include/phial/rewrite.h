/* Writing a program back as a jar, with each method's code made from its IR. See docs/rewrite.md. */
#ifndef PHIAL_REWRITE_H
#define PHIAL_REWRITE_H

#include <phial/runner.h>

PH_BEGIN_API

typedef struct ph_rewrite_result {
    ph_run_result run;
    size_t written;                /* methods with new code */
    size_t kept;                   /* methods that have IR, but keep their old code; each gets a warning */
    size_t old_length, new_length; /* of the instructions of those that were written, in bytes */
} ph_rewrite_result;

/* Sends a jar of the inputs to `options->sink`. The methods that `options` selects get the code of the IR
 * that its derivations make, and all else is copied. Its passes, format and user are not used. */
ph_rewrite_result ph_rewrite(ph_program *program, const ph_run_options *options, bool compresses);

/* Derives a method with plain bytecode in the place of the reflection that is proved. */
extern const ph_pass ph_direct_pass;

PH_END_API
#endif
