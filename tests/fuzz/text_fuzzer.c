/* The complete text form, and the writing of bytecode from what it accepts. What is read, printed and read
 * again must print the same. */
#include "drive.h"

#include <phial/instrumentation.h>
#include <phial/rewrite.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static bool append(void *text, const char *chars, size_t length)
{
    ph_put_bytes(text, chars, length);
    return true;
}

static void print(ph_context *cx, const ph_ir *ir)
{
    if (!ph_output(cx)->length)
        ph_put_class_declaration(ph_output(cx),
                                 ph_open_class(ph_workspace_of(cx), ir->method->owner->type, NULL));
    if (!ph_put_complete_ir(ph_output(cx), ir, NULL, ph_arena_of(cx)))
        ph_give_up(cx, "it is too large");
    count_verified(1);
}

/* Returns whether every method was read. */
static bool reprint(ph_string input, ph_text *output)
{
    static const ph_pass pass = {"print", .run = print};
    int file = memfd_create("input", 0);
    require(file >= 0 && write(file, input.chars, input.length) == (ssize_t)input.length,
            "cannot store the input");
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    ph_program *program = open_input(path, small_jdk());
    bool is_whole = program;
    if (program) {
        ph_run_options options = {&(const ph_pass *){&pass}, 1, .threads = 1, .verify = true,
                                  .sink = {append, output}};
        is_whole = !ph_run(program, &options).failed;
        options.sink.user = &(ph_text){output->arena};
        ph_rewrite(program, &options, false);
        ph_program_close(program);
    }
    close(file);
    return is_whole;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_arena arena = {0};
    ph_text first = {&arena};
    ph_text second = {&arena};
    bool is_text =
        begins_with((ph_bytes){data, size}, "class ") || begins_with((ph_bytes){data, size}, "method ");
    if (is_text && reprint((ph_string){(const char *)data, size}, &first) && first.length)
        require(reprint(ph_text_string(&first), &second) &&
                    ph_string_equals(ph_text_string(&first), ph_text_string(&second)),
                "the printed text does not read back as itself");
    ph_arena_free(&arena);
    return 0;
}
