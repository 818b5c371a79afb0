/* Where results go: standard output, or a file that is replaced only when it is complete. */
#ifndef PHIAL_TOOLS_OUTPUT_H
#define PHIAL_TOOLS_OUTPUT_H

#include <phial/runner.h>
#include <stdio.h>

typedef struct output {
    FILE *stream;
    const char *name;        /* for messages */
    const char *destination; /* NULL if the stream is the destination itself, as for a device or a pipe */
    const char *temporary;   /* beside the destination; a fatal signal removes it */
    int error;               /* the errno of the first failure */
    bool is_terminal, has_content;
} output;

/* Opens `path`, or standard output for NULL or "-". Complains if it cannot, or if the file is one that
 * protection.h keeps. */
bool output_open(output *out, const char *path);

ph_sink output_sink(output *out);

/* A sink that appends to a text. */
ph_sink text_sink(ph_text *text);

/* Puts the file in place if `is_complete`, and otherwise drops it. Returns false, after a complaint, if
 * anything could not be written. */
bool output_close(output *out, bool is_complete);

/* Makes the missing folders that lead to a file. A failure shows when the file is opened. */
void make_folders_for(const char *path, unsigned mode);

/* Removes the temporary files of all open outputs. Safe in a signal handler. */
void remove_temporary_outputs(void);

/* Leaves alone a signal that is ignored, or that a sanitizer handles. */
void handle_signal(int number, void (*handler)(int), unsigned flags);

#endif
