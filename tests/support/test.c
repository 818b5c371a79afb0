#include "test.h"

#include <stdio.h>
#include <string.h>

void check_contains(const char *text, const char *part, int wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "expected %s \"%s\" in:\n%s\n", wanted ? "to find" : "no", part, text ? text : "(null)");
    _fail(file, line);
}
