/* Subcommands and their options, as tables from which both the parser and the help are made. */
#ifndef PHIAL_TOOLS_COMMAND_H
#define PHIAL_TOOLS_COMMAND_H

#include <phial/runner.h>

typedef enum status {
    STATUS_DONE,
    STATUS_INCOMPLETE, /* some input could not be analysed, and the rest was */
    STATUS_WRONG_CALL, /* also nothing to read, or nowhere to write */
    STATUS_FINDINGS,
} status;

typedef PH_VECTOR(const char *) string_list;

/* Set just one of the places for the value. A table of options ends with a zeroed one. */
typedef struct option_spec {
    const char *name;
    const char
        *argument; /* its name in the help; NULL for a flag, and for a choice, whose help lists its words */
    const char *help;
    char letter;

    bool *flag;
    const char **text;
    string_list *list; /* the option may be repeated */
    unsigned *number;  /* from 1 to `most` */
    unsigned most;
    unsigned *choice; /* an index into `words`, which end with NULL */
    const char *const *words;
    bool (*parse)(const char *argument); /* complains if it returns false */
} option_spec;

/* The groups of options that commands share. */
enum {
    TAKES_INPUTS = 1 << 0, /* and --class-path, --jdk, --release, -j and -o */
    TAKES_METHODS = 1 << 1,
    TAKES_EACH = 1 << 2,
    TAKES_PIS = 1 << 3, /* and --derive */
    TAKES_FORMAT = 1 << 4,
    TAKES_DISPLAY = 1 << 5,  /* --types, --edges and --annotate */
    TAKES_FINDINGS = 1 << 6, /* --fail-on-findings, --source-path and the format sarif */
    TAKES_ASSERTIONS = 1 << 7,
    TAKES_A_RUN = TAKES_INPUTS | TAKES_METHODS | TAKES_EACH,
};

typedef struct command {
    const char *name;
    const char *summary;     /* one line */
    const char *operands;    /* for the usage line, if they are not inputs */
    const char *description; /* for --help, with examples */
    unsigned takes;
    const option_spec *options; /* its own, or NULL */
    status (*run)(void);
} command;

typedef enum edge_set { EDGES_ALL, EDGES_NORMAL, EDGES_FEASIBLE } edge_set;

/* What the shared options say. */
typedef struct shared_settings {
    ph_arena arena; /* lasts as long as the process */
    string_list operands, methods, annotations, derivations, assignments;
    const char *class_path, *jdk, *output, *source_path, *main_class;
    unsigned release, threads, pi;
    unsigned format;     /* a ph_format_kind */
    unsigned assertions; /* a ph_assertions */
    unsigned edges;      /* an edge_set */
    bool each, types, fail_on_findings, time;
} shared_settings;

extern shared_settings settings;

/* Reads the words after the command's name into `settings` and the command's own places. Returns false if the
 * command is not to run, after a complaint or after its help; `result` is then the status. */
bool parse_arguments(const command *c, int count, char **words, status *result);

/* The options that a command takes, its own first. */
typedef PH_VECTOR(const option_spec *) option_list;
option_list options_of(const command *c);

void print_command_help(const command *c);
void print_overview(const command *const *commands);

extern const command ir_command, dot_command, stats_command, reflect_command, run_command, passes_command;

extern const command html_command, classes_command, callgraph_command, points_to_command;
extern const command taint_command, slice_command;
extern const command new_pass_command, test_command, eval_command, heap_command, rewrite_command;

#endif
