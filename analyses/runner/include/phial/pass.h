/* Writing a pass. This header brings in all that most passes need.
 *
 * A pass is one constant descriptor. The runner calls it for each method, from several threads at once, each
 * with a context of its own, and puts what it reports into a stable order.
 */
#ifndef PHIAL_PASS_H
#define PHIAL_PASS_H

#include <phial/cache.h>
#include <phial/colors.h>
#include <phial/dominators.h>
#include <phial/hierarchy.h>
#include <phial/json.h>
#include <phial/map.h>
#include <phial/plugin.h>
#include <phial/print.h>
#include <phial/solver.h>
#include <phial/source.h>
#include <phial/uses.h>
#include <phial/vector.h>
#include <phial/workspace.h>

PH_BEGIN_API

typedef struct ph_context ph_context;

typedef PH_VECTOR(const ph_method *) ph_methods;

typedef enum ph_option_type { PH_OPTION_INT, PH_OPTION_BOOL, PH_OPTION_TEXT } ph_option_type;

/* Something that users set with --set PASS.NAME=VALUE, and its default. A table of them ends with a zeroed
 * one. */
typedef struct ph_option {
    const char *name, *doc;
    ph_option_type type;
    int64_t number; /* of an int or a bool; of a text, its place among the choices */
    const char *text;
    const char *const *choices; /* all that a text may be, and then NULL; without them, anything */
    const void *object;         /* what the text names, if the client has looked that up */
} ph_option;

/* Every member but `name` may be left out. */
typedef struct ph_pass {
    const char *name;
    const char *doc; /* one line, for `phial passes` */
    const ph_option *options;

    unsigned pi;                   /* the PH_PI_* that it needs, with those of the passes that it asks for */
    const ph_pi_policy *pi_policy; /* and one of its own */

    /* A promise that it, and each pass that it asks for, needs no program pass and keeps no name, type, class
     * or member past the end of the current class, except by ph_recall. If all passes of a run make it, the
     * runner forgets what it has loaded now and then, so that memory does not grow with the input. */
    bool is_local;

    /* Whether a class could matter. If no pass wants it, its IR is not built. */
    bool (*wants_class)(ph_context *cx, ph_class_file *file);
    /* The same for a method of a wanted class. */
    bool (*wants_method)(ph_context *cx, ph_class_file *file, const ph_method *method);

    /* Computes the facts that ph_need gives to other passes, in ph_arena_of(cx). */
    const void *(*compute)(ph_context *cx, const ph_ir *ir);
    /* Appends what those facts say of one value, for the comments of `ir` and `dot`. */
    void (*annotate)(ph_text *text, const void *facts, ph_value v);

    /* Reports on one method, when the pass is one of those that were asked to run. */
    void (*run)(ph_context *cx, const ph_ir *ir);

    /* Makes another form of the method for --derive, in ph_arena_of(cx), or returns `ir` itself. See
     * phial/rewriter.h. */
    const ph_ir *(*derive)(ph_context *cx, const ph_ir *ir);

    /* The same as `compute` and `run`, but once, for the whole program. Their context has no current method;
     * ph_context_for gives one that has. ph_arena_of(cx) lasts until the run is done. `run_program` comes
     * after all methods. */
    const void *(*compute_program)(ph_context *cx);
    void (*run_program)(ph_context *cx);
    /* Frees what the facts of `compute_program` hold outside the arena, when the run is done. */
    void (*release_program)(void *facts);

    /* For totals: each thread has `state_size` zeroed bytes (ph_state). At the end they are all merged into
     * another such state, which `finish` then reports on. The result must not depend on which thread saw
     * which method. */
    size_t state_size;
    void (*merge)(ph_context *cx, void *total, const void *part);
    void (*finish)(ph_context *cx, void *total);

    /* Called after the methods of each class that it wants, with no current method. */
    void (*finish_class)(ph_context *cx, ph_class_file *file);

    /* Colours blocks, edges and values for `dot --color`. */
    void (*color)(ph_context *cx, const ph_ir *ir, ph_colors *colors);
} ph_pass;

/* Defines the pass `ph_NAME_pass`, and lists it for the plug-in loader:
 *
 *     PH_PASS(nullness, .doc = "...", .run = run);
 */
#define PH_PASS(identifier, ...)                                                                             \
    PH_LISTED_IN_PLUGIN static const char *const ph_##identifier##_symbol = "ph_" #identifier "_pass";       \
    PH_EXPORTED_OBJECT const ph_pass ph_##identifier##_pass = {.name = #identifier, __VA_ARGS__}

/* ---- What a pass can ask for ---- */

/* The facts of another pass for the current method, computed at most once. They live until the method is
 * done. If passes need each other in a cycle, the method fails. */
const void *ph_need(ph_context *cx, const ph_pass *pass);

const ph_uses *ph_need_uses(ph_context *cx);
const ph_names *ph_need_names(ph_context *cx);
const ph_dominators *ph_need_dominators(ph_context *cx); /* over all edges */

/* The facts of a program pass, computed at most once in a run; only threads that want the same wait for them.
 * They must not change afterwards, unless they keep a lock of their own. */
const void *ph_need_program(ph_context *cx, const ph_pass *pass);

/* A context whose current method is another one, to ask for its IR and its facts, or to report in it. It
 * lives as long as ph_arena_of(cx), and asking again gives the same one. Its IR has the run's pis, and is
 * derived as the run asks unless a `derive` is asking. Returns NULL, and says why, if the method has no IR.
 * `error` may be NULL. */
ph_context *ph_context_for(ph_context *cx, const ph_method *method, ph_error *error);

/* For a program pass that looks at many methods, and keeps little of each. A visitor has memory of its own,
 * which each visit frees; the run owns it. */
typedef struct ph_worker ph_visitor;
ph_visitor *ph_new_visitor(ph_context *cx);

/* Calls `visit` with a context for the method. Returns false, and says why, if the method has no IR or a pass
 * gives up on it. */
bool ph_visit_method(ph_visitor *visitor, const ph_method *method, void (*visit)(ph_context *cx, void *user),
                     void *user, ph_error *error);

/* A context for an IR that was derived from the current method's, to ask for its facts. It lives as long as
 * ph_arena_of(cx). For the current IR, it is `cx`. */
ph_context *ph_context_with(ph_context *cx, const ph_ir *derived);

/* A rewriter of the context's IR. It is made when it is first asked for, since most methods need no edit. The
 * second function ends it, and gives the derived IR, or the context's own if there was no rewriter. If the
 * edits break the IR, the method fails. */
struct ph_rewriter *ph_editor(ph_context *cx);
const ph_ir *ph_edited(ph_context *cx);

/* The values of the calling pass's own options. */
int64_t ph_int_option(ph_context *cx, const char *name);
bool ph_bool_option(ph_context *cx, const char *name);
const char *ph_text_option(ph_context *cx, const char *name);

/* An option of any pass, with the value that it has in this run. */
const ph_option *ph_option_of(ph_context *cx, const ph_pass *pass, const char *name);

/* The pass that is being called, for a function that serves several. */
const ph_pass *ph_current_pass(const ph_context *cx);

/* The IR of the current method, or NULL if there is none. */
const ph_ir *ph_ir_of(const ph_context *cx);

ph_program *ph_program_of(const ph_context *cx);

/* This thread's workspace. The runner may clear it after each class. */
ph_workspace *ph_workspace_of(const ph_context *cx);

/* Memory that lives until the current method is done. */
ph_arena *ph_arena_of(ph_context *cx);

/* Memory that lives until the current class is done. */
ph_arena *ph_class_arena_of(ph_context *cx);

/* The run's cache, and this thread's reader of it. What that gives lives until the current method is done. */
ph_cache *ph_cache_of(const ph_context *cx);
ph_reader *ph_reader_of(ph_context *cx);

/* Memory that lives until the run is done, for the state of this thread. */
ph_arena *ph_lasting_arena_of(ph_context *cx);

/* This thread's state for the running pass, or for the pass whose facts are being computed. */
void *ph_state(ph_context *cx);

/* A cache of this thread: `size` bytes about a subject, such as a class, which are zeroed if `is_new`. Any
 * address of the caller's own, such as __func__, is the topic. They last at least until the current class is
 * done, and may point to whatever the program owns, even in a local pass. */
void *ph_recall(ph_context *cx, const void *topic, const void *subject, size_t size, bool *is_new);

/* The `user` of the run's options. */
void *ph_user(const ph_context *cx);

/* ---- Results ---- */

/* A value as a person would name it: its variable, the constant itself, or else v7. Lives until the method is
 * done. */
const char *ph_name(ph_context *cx, ph_value v);

/* Reports a finding at an instruction, or at the method if `v` has no definition. */
void ph_report(ph_context *cx, ph_value v, const char *format, ...) PH_PRINTF(3, 4);

typedef struct ph_finding_step {
    const ph_method *method;
    uint32_t line;
    const char *message;
} ph_finding_step;

typedef PH_VECTOR(ph_finding_step) ph_finding_path;

/* A finding in any method. The rule and the path may be left out. */
typedef struct ph_finding {
    const ph_ir *ir;
    ph_value at;
    const char *message;
    const char *rule;     /* which of the pass's kinds of finding it is */
    ph_finding_path path; /* the steps that lead to it, and its own */
} ph_finding;

typedef PH_VECTOR(ph_finding) ph_findings;

/* Reports the findings in the order of their places. Of several with one line, rule and message, only the one
 * with the shortest path counts. */
void ph_report_findings(ph_context *cx, const ph_findings *findings);

/* For a finding that the pass shows in its own text and records: it is counted, and written only in SARIF. */
void ph_note_finding(ph_context *cx, ph_value v, ph_string message);

/* Writes what a pass's `annotate` says of each value, a line or a record each. These are no findings. The
 * second serves as the `run` of a pass that has nothing else to report. */
void ph_report_facts(ph_context *cx, const ph_pass *pass);
void ph_report_own_facts(ph_context *cx, const ph_ir *ir);

/* For the printer: what a pass's `annotate` says of the current method, or if it has none, the findings of
 * its `run`. */
ph_annotator ph_annotation_by(ph_context *cx, const ph_pass *pass);

/* Adds the colours that a pass's `color` gives the current method. If it has none, each value gets a colour
 * for what ph_annotation_by says of it. */
void ph_color_by(ph_context *cx, const ph_pass *pass, ph_colors *colors);

typedef enum ph_format_kind { PH_FORMAT_TEXT, PH_FORMAT_JSONL, PH_FORMAT_SARIF } ph_format_kind;

ph_format_kind ph_format_of(const ph_context *cx);

/* For output that is no finding: what is appended here is written as it is, in the order of the methods.
 * SARIF has no place for it, and leaves it out. */
ph_text *ph_output(ph_context *cx);

/* For `run_program` and `finish`, whose output can be large: writes it out now. Returns false if no more is
 * wanted. */
bool ph_flush(ph_context *cx);

/* Opens a JSON Lines record in that output. End it with ph_json_end_record. */
ph_json ph_begin_record(ph_context *cx);

/* Names the type's loader under this key, unless that is the class path. A record that is opened in a method
 * has the "loader" of its class already. */
void ph_json_loader(ph_json *json, const char *key, const ph_type *type);

/* Appends `java/util/Map.java:12`, the class's package and source file and a line, which is left out if it is
 * 0. */
void ph_put_place(ph_text *text, const ph_class *class_, uint32_t line);

/* Writes the keys "method", "file", and unless it is 0, "line". */
void ph_json_place(ph_json *json, const ph_method *method, uint32_t line, ph_arena *scratch);

/* Gives up on the current method, which is reported as failed with this cause. The run goes on. */
PH_NORETURN void ph_give_up(ph_context *cx, const char *format, ...) PH_PRINTF(2, 3);

PH_END_API
#endif
