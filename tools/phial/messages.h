/* What the command says on standard error. Colour and progress appear only on a terminal. */
#ifndef PHIAL_TOOLS_MESSAGES_H
#define PHIAL_TOOLS_MESSAGES_H

#include <phial/diagnostics.h>

/* Prints the library's diagnostics, and counts the errors. */
extern const ph_diagnostics messages;

/* Prints what is neither an error nor a warning. */
extern const ph_diagnostics plain_messages;

#define complain(...) ph_diagnose(&messages, PH_ERROR, __VA_ARGS__)
#define warn(...) ph_diagnose(&messages, PH_WARNING, __VA_ARGS__)

size_t error_count(void);

/* For a command that runs over its inputs several times: from now on, each message is shown once. */
void mute_repeats(void);

/* For ph_run_options. It shows nothing in a run's first second. */
void show_progress(void *user, size_t done, size_t total);
void show_count(size_t done, size_t total, const char *of_what);
void hide_progress(void);

#endif
