#include "command.h"
#include "messages.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

/* The build makes these of the files in template/. */
extern const char demo_c[], demo_java[], across_c[], across_java[];

static bool goes_across;

static bool is_fit_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return isalpha((unsigned char)name[0]) && !name[strspn(name, allowed)];
}

typedef struct spellings {
    const char *file, *identifier, *class_name; /* null-check, null_check, NullCheck */
} spellings;

static spellings spell(const char *name)
{
    ph_text identifier = {&settings.arena};
    ph_text class_name = {&settings.arena};
    for (const char *c = name; *c; c++) {
        ph_put_char(&identifier, (char)(*c == '-' ? '_' : *c));
        if (isalnum(*c))
            ph_put_char(&class_name, (char)(c == name || !isalnum(c[-1]) ? toupper(*c) : *c));
    }
    return (spellings){name, ph_text_chars(&identifier), ph_text_chars(&class_name)};
}

static bool write_from_template(const char *path, const char *template, spellings names)
{
    FILE *file = fopen(path, "wxe");
    if (!file) {
        complain("cannot create %s: %s", path, strerror(errno));
        return false;
    }
    for (const char *c = template; *c; c++) {
        bool is_class = strncmp(c, "Demo", 4) == 0;
        if (is_class || strncmp(c, "demo", 4) == 0) {
            fputs(is_class ? names.class_name : c[4] == '.' ? names.file : names.identifier, file);
            c += 3;
        } else {
            fputc(*c, file);
        }
    }
    if (fclose(file) == 0)
        return true;
    complain("cannot write %s: %s", path, strerror(errno));
    unlink(path);
    return false;
}

static status run(void)
{
    const char *operand = settings.operands.count == 1 ? settings.operands.items[0] : "";
    const char *name = strrchr(operand, '/') ? strrchr(operand, '/') + 1 : operand;
    int folder = (int)(name - operand);
    if (strlen(name) > 2 && strcmp(name + strlen(name) - 2, ".c") == 0)
        name = ph_copy_string(&settings.arena, (ph_string){name, strlen(name) - 2});
    if (!is_fit_name(name)) {
        complain("new-pass needs one name: a letter, and then letters, digits, _ and -");
        return STATUS_WRONG_CALL;
    }

    spellings names = spell(name);
    const char *pass = ph_format(&settings.arena, "%.*s%s.c", folder, operand, names.file);
    const char *fixture = ph_format(&settings.arena, "%.*s%s.java", folder, operand, names.class_name);
    if (!write_from_template(pass, goes_across ? across_c : demo_c, names))
        return STATUS_WRONG_CALL;
    if (!write_from_template(fixture, goes_across ? across_java : demo_java, names)) {
        unlink(pass);
        return STATUS_WRONG_CALL;
    }
    printf("Wrote %s and %s. Next:\n  phial test %s %s\n  phial run --pass %s app.jar\n", pass, fixture, pass,
           fixture, pass);
    return STATUS_DONE;
}

static const option_spec options[] = {
    {"ifds", NULL, "a pass that follows facts across methods", .flag = &goes_across},
    {0},
};

const command new_pass_command = {
    "new-pass",
    "write a working pass and its fixture, to start from",
    "NAME",
    .description = "Writes NAME.c, a pass that finds certain null dereferences, and a Java fixture\n"
                   "for it. It overwrites nothing.\n\n"
                   "  phial new-pass demo\n"
                   "  phial test demo.c Demo.java\n",
    .options = options,
    .run = run,
};
