/* How the library tells of trouble. It never prints and never exits. */
#ifndef PHIAL_DIAGNOSTICS_H
#define PHIAL_DIAGNOSTICS_H

#include <phial/base.h>
#include <setjmp.h>

PH_BEGIN_API

typedef enum ph_severity {
    PH_WARNING, /* everything was analysed, but the user should know */
    PH_ERROR,   /* some input was not analysed */
} ph_severity;

/* Receives messages: one line of valid UTF-8 each, alive during the call, never from two threads at once.
 * With no `emit`, they are dropped. */
typedef struct ph_diagnostics {
    void (*emit)(void *user, ph_severity severity, const char *message);
    void *user;
} ph_diagnostics;

/* Formats a message, makes its control characters visible, and emits it. */
void ph_diagnose(const ph_diagnostics *diagnostics, ph_severity severity, const char *format, ...)
    PH_PRINTF(3, 4);

/* Why one operation failed. The caller knows the file and the method, and adds them. */
typedef struct ph_error {
    char cause[400];
} ph_error;

/* Sets the cause, unless `error` is NULL. Returns false, for `return ph_set_error(...)`. */
bool ph_set_error(ph_error *error, const char *format, ...) PH_PRINTF(2, 3);

/* A way out of deep code that meets malformed input. All its memory is in arenas, so nothing needs undoing:
 *
 *     ph_trap trap = {error};
 *     if (setjmp(trap.exit))
 *         return NULL;
 */
typedef struct ph_trap {
    ph_error *error;
    jmp_buf exit;
} ph_trap;

/* Sets the trap's error and jumps to it. */
PH_NORETURN void ph_fail(ph_trap *trap, const char *format, ...) PH_PRINTF(2, 3);

PH_END_API
#endif
