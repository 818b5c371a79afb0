#include "messages.h"

#include <phial/map.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static const double first_progress_delay = 1.0;
static const double progress_interval = 0.1;

static atomic_size_t errors;
static atomic_bool progress_is_visible;

static bool is_on_terminal(void)
{
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool mutes_repeats;

void mute_repeats(void)
{
    mutes_repeats = true;
}

static bool is_repeat(const char *message)
{
    static ph_arena arena;
    static ph_dictionary shown;
    if (ph_dictionary_get(&shown, ph_string_of(message)))
        return true;
    *ph_dictionary_slot(&arena, &shown, ph_string_of(ph_copy_string(&arena, ph_string_of(message)))) = &shown;
    return false;
}

static void emit(void *user, ph_severity severity, const char *message)
{
    if (mutes_repeats && is_repeat(message))
        return;
    const char *no_colour = getenv("NO_COLOR");
    const char *word = severity == PH_ERROR ? "error" : "warning";
    errors += severity == PH_ERROR;
    hide_progress();
    if (is_on_terminal() && !(no_colour && *no_colour))
        fprintf(stderr, "phial: \033[1;%dm%s:\033[0m %s\n", severity == PH_ERROR ? 31 : 33, word, message);
    else
        fprintf(stderr, "phial: %s: %s\n", word, message);
}

static void emit_note(void *user, ph_severity severity, const char *message)
{
    if (mutes_repeats && is_repeat(message))
        return;
    hide_progress();
    fprintf(stderr, "phial: %s\n", message);
}

const ph_diagnostics messages = {emit};
const ph_diagnostics plain_messages = {emit_note};

size_t error_count(void)
{
    return errors;
}

void show_progress(void *user, size_t done, size_t total)
{
    show_count(done, total, "classes");
}

void show_count(size_t done, size_t total, const char *of_what)
{
    static double due;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &clock);
    double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
    if (due == 0)
        due = now + first_progress_delay;
    if (now < due)
        return;
    due = now + progress_interval;
    if (is_on_terminal()) {
        fprintf(stderr, "\r\033[K%zu of %zu %s", done, total, of_what);
        progress_is_visible = true;
    }
}

void hide_progress(void)
{
    if (progress_is_visible && atomic_exchange(&progress_is_visible, false))
        fputs("\r\033[K", stderr);
}
