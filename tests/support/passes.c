#include "passes.h"

static bool collect(void *text, const char *chars, size_t length)
{
    ph_put_bytes(text, chars, length);
    return true;
}

const char *run_pass(fixture *f, const ph_pass *pass, const char *methods, unsigned pis)
{
    ph_text output = {&f->arena};
    ph_run(f->program, &(ph_run_options){.passes = &pass,
                                         .pass_count = 1,
                                         .methods = {&methods, methods != NULL},
                                         .pi = pis,
                                         .threads = 1,
                                         .verify = true,
                                         .sink = {collect, &output}});
    return ph_text_chars(&output);
}
