#include "crash.h"
#include "output.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local const ph_activity *watched;

/* The handler needs a stack of its own, since the crash may be an overflow. */
static _Thread_local char handler_stack[64 << 10];
static _Thread_local bool has_handler_stack;

void watch_activity(const ph_activity *activity)
{
    watched = activity;
    if (!has_handler_stack) {
        stack_t old;
        if (sigaltstack(NULL, &old) == 0 && old.ss_flags & SS_DISABLE)
            sigaltstack(&(stack_t){.ss_sp = handler_stack, .ss_size = sizeof handler_stack}, NULL);
        has_handler_stack = true;
    }
}

enum { EXITED = 0 };

static const struct {
    int number;
    const char *name;
} crashes[] = {
    {SIGSEGV, "segmentation fault"},
    {SIGBUS, "bus error, as when an input is cut short while it is read"},
    {SIGFPE, "arithmetic fault"},
    {SIGILL, "illegal instruction"},
    {SIGTRAP, "trap"},
    {SIGABRT, "abort"},
};

/* The text has room for the longest names, all escaped, so that nothing here allocates. */
static void describe_and_die(int number)
{
    static char room[(3 * 6 * 65536) + 4096];
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_taken))
        pause();

    ph_text text = {.chars = room, .capacity = sizeof room};
    ph_put(&text, "phial: error: ");
    ph_put(&text, watched && watched->pass ? "the pass " : "phial");
    ph_put(&text, watched && watched->pass ? watched->pass->name : "");
    ph_put(&text, " crashed");
    if (watched && watched->method) {
        ph_put(&text, " on ");
        ph_put_method(&text, watched->method);
    }
    for (size_t i = 0; i < PH_COUNT(crashes); i++)
        if (crashes[i].number == number) {
            ph_put(&text, ": ");
            ph_put(&text, crashes[i].name);
        }
    ph_put(&text, number == EXITED ? ": it called exit\n" : "\n");
    (void)!write(STDERR_FILENO, text.chars, text.length);
    remove_temporary_outputs();
    int fatal = number == EXITED ? SIGABRT : number;
    signal(fatal, SIG_DFL);
    raise(fatal);
}

/* A pass that exits would leave the run half done, perhaps with the status of success. */
static void refuse_exit(void)
{
    if (watched && watched->pass)
        describe_and_die(EXITED);
}

void report_crashes(void)
{
    atexit(refuse_exit);
    for (size_t i = 0; i < PH_COUNT(crashes); i++)
        handle_signal(crashes[i].number, describe_and_die, SA_ONSTACK);
}
