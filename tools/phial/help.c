#include "command.h"

#include <stdio.h>

enum { HELP_COLUMN = 26 };

static const char about_inputs[] =
    "An INPUT is a class file, folder, jar, war, ear, aar, zip, jmod, JDK home or\n"
    "modules image; jrt: or jrt:MODULE for the current JDK; a .java file; or @FILE,\n"
    "a list of inputs. A method is spelled java.util.List.get(I)Ljava/lang/Object;\n";

static void print_option(const option_spec *option)
{
    int column = option->letter ? printf("  -%c, --%s", option->letter, option->name)
                                : printf("      --%s", option->name);
    if (option->argument)
        column += printf(" %s", option->argument);
    for (size_t i = 0; option->words && option->words[i]; i++)
        column += printf("%c%s", i ? '|' : ' ', option->words[i]);
    if (column > HELP_COLUMN - 2) {
        putchar('\n');
        column = 0;
    }
    for (const char *line = option->help; *line; column = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
        line += length + (line[length] == '\n');
    }
}

void print_command_help(const command *c)
{
    const char *operands = c->operands ? c->operands : c->takes & TAKES_INPUTS ? "INPUT..." : "";
    printf("Usage: phial %s [OPTIONS]%s%s\n\n%s\nOptions:\n", c->name, *operands ? " " : "", operands,
           c->description);
    option_list options = options_of(c);
    ph_each(option, &options)
        print_option(*option);
    if (c->takes & TAKES_INPUTS)
        printf("\n%s", about_inputs);
}

void print_overview(const command *const *commands)
{
    puts("Usage: phial COMMAND [OPTIONS] INPUT...\n\n"
         "Turns JVM bytecode into SSA form, and runs analyses on it.\n\n"
         "Commands:");
    for (; *commands; commands++)
        printf("  %-10s %s\n", (*commands)->name, (*commands)->summary);
    printf("\n%s\n"
           "Exit status: 0 done; 1 some input could not be analysed, and the rest was;\n"
           "2 a wrong call, or nothing to read; 3 findings, with --fail-on-findings.\n\n"
           "'phial COMMAND --help' shows a command's options, and 'phial --version' the\n"
           "version.\n",
           about_inputs);
}
