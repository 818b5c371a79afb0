/* The models give what the JVM does, or say nothing where it may vary. */
#include "support/command.h"
#include "support/passes.h"
#include "support/test.h"
#include <phial/values.h>

/* Writes a row as Models.java does, for what a lambda returns. */
static void write_row(ph_context *cx, const ph_ir *ir)
{
    ph_value last = find_value(ir, PH_RETURN, 0);
    const ph_possible *result = ph_possible_of(ph_need_values(cx), ph_arg(ir, last, 0));
    ph_known text = ph_sole_value(result);
    ph_text *out = ph_output(cx);
    ph_put_format(out, "%u %s", ph_line_of(ir, last),
                  ph_is_impossible(result) ? "exact throws"
                  : text.kind              ? "exact "
                                           : "silent");
    for (size_t i = 0; text.kind == PH_KNOWN_STRING && i < text.as.string->length; i++)
        ph_put_format(out, "%02x", (uint8_t)text.as.string->chars[i]);
    ph_put_char(out, '\n');
}

static void models_agree_with_the_jvm(void **state)
{
    fixture *f = fixture_java("models");
    const char *rows =
        ph_format(&f->arena, "\n%s", run_pass(f, &(ph_pass){"rows", .run = write_row}, "Models.lambda$*", 0));
    command_result jvm = run_program(&f->arena, "java", "-cp", (FIXTURE_CLASSES("models")), "Models");
    unsigned count = 0;
    for (const char *line = jvm.out; *line; line = strchr(line, '\n') + 1, count++) {
        const char *row = ph_copy_string(&f->arena, (ph_string){line, strcspn(line, "\n")});
        const char *silent = strstr(row, "silent");
        /* A result that is not known may still be one of a few. */
        assert_contains(
            rows, ph_format(&f->arena, "\n%.*s\n",
                            (int)(silent ? silent + strlen("silent") - row : (ptrdiff_t)strlen(row)), row));
    }
    assert_true(count >= 45);
    fixture_close(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(models_agree_with_the_jvm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
