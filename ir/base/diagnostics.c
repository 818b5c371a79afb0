#include <phial/diagnostics.h>
#include <phial/text.h>
#include <stdio.h>

void ph_diagnose(const ph_diagnostics *diagnostics, ph_severity severity, const char *format, ...)
{
    if (!diagnostics || !diagnostics->emit)
        return;
    ph_arena arena = {0};
    ph_text raw = {&arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&raw, format, arguments);
    va_end(arguments);

    ph_text message = {&arena};
    ph_put_visible(&message, ph_text_string(&raw));
    diagnostics->emit(diagnostics->user, severity, ph_text_chars(&message));
    ph_arena_free(&arena);
}

PH_PRINTF(2, 0) static void set_cause(ph_error *error, const char *format, va_list arguments)
{
    if (!error)
        return;
    /* An argument may be the cause that is being replaced. */
    ph_error fresh;
    vsnprintf(fresh.cause, sizeof fresh.cause, format, arguments);
    *error = fresh;
}

bool ph_set_error(ph_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_cause(error, format, arguments);
    va_end(arguments);
    return false;
}

void ph_fail(ph_trap *trap, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_cause(trap->error, format, arguments);
    va_end(arguments);
    longjmp(trap->exit, 1);
}
