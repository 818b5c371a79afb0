#include "touched.h"
#include "command.h"
#include "test.h"

#include <phial/text.h>

touched_methods methods_run_with(ph_arena *arena, const char *prefix, const char *const *arguments)
{
    static const char *const java[] = {"java", "-Xint", "-XX:+UnlockDiagnosticVMOptions",
                                       "-XX:+LogTouchedMethods", "-XX:+PrintTouchedMethodsAtExit"};
    PH_VECTOR(const char *) words = {0};
    for (size_t i = 0; i < PH_COUNT(java); i++)
        ph_push(arena, &words, java[i]);
    do
        ph_push(arena, &words, *arguments);
    while (*arguments++);
    command_result log = run_arguments(arena, words.items);
    if (strstr(log.err, "Unrecognized VM option"))
        skip();
    if (log.status)
        fail_msg("%s", log.err);

    touched_methods methods = {0};
    const char *start = ph_format(arena, "\n%s", prefix);
    for (const char *line = log.out; (line = strstr(line, start)); line++) {
        const char *colon = strchr(line, ':');
        char *name = ph_copy_string(arena, (ph_string){line + 1, (size_t)(colon - line - 1)});
        for (char *slash = name; (slash = strchr(slash, '/'));)
            *slash = '.';
        const char *method = ph_format(arena, "%s%.*s", name, (int)strcspn(colon + 1, "\n") + 1, colon + 1);
        if (!strstr(method, "$$Lambda"))
            ph_push(arena, &methods, method);
    }
    return methods;
}
