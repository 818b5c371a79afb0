/* The page is the output of several runs over one program: one for reflection, and one for each
 * form of the IR. */
#include "../messages.h"
#include "../results.h"
#include "../sources.h"
#include "page.h"

/* Past this many classes, the page has only the methods with a reflective call, and no derived form that was
 * not asked for. */
enum { FEW_CLASSES = 40 };

typedef struct writer {
    ph_program *program;
    ph_run_options options;
    page p;
    store s;
    ph_arena arena; /* of the thread that writes; the page's own is under its lock */
    ph_text index;
    ph_json json;
    const ph_pass *pass; /* that writes the methods */
} writer;

static void add_form(writer *w, const ph_pass *const *derivations, size_t count)
{
    ph_text name = {&w->p.arena};
    for (size_t i = 0; i < count; i++)
        ph_put_format(&name, "%s%s", i ? "," : "", derivations[i]->name);
    ph_json_chars(&w->json, ph_text_chars(&name));

    ph_run_options options = w->options;
    options.passes = &w->pass;
    options.sink = store_sink(&w->s);
    options.pass_count = 1;
    options.derivations = derivations;
    options.derivation_count = count;
    options.user = &w->p;
    /* The run for the original form also writes that without pis. What is derived may differ with them. */
    for (int has_pis = !count; has_pis < 2 && !w->s.has_stopped; has_pis++) {
        w->p.form = ph_format(&w->p.arena, "%s%s", ph_text_chars(&name), has_pis ? "+pi" : "");
        w->p.is_original = !count;
        options.pi = !has_pis ? 0 : w->options.pi ? w->options.pi : PH_PI_ALL;
        ph_run(w->program, &options);
    }
}

static void add_forms(writer *w)
{
    ph_json_open(ph_json_key(&w->json, "forms"), '[');
    add_form(w, NULL, 0);
    for (size_t i = 1; i <= w->options.derivation_count; i++)
        add_form(w, w->options.derivations, i);
    static const char *const usual[] = {"fold", "newvalue", "lower"};
    const ph_pass **passes = ph_new(&w->p.arena, const ph_pass *, PH_COUNT(usual));
    for (size_t i = 0; i < PH_COUNT(usual) && !w->options.derivation_count && !w->p.shows_only_wanted; i++) {
        bool builds_on_last = strcmp(usual[i], "lower") == 0;
        if ((passes[i] = known_pass(ph_string_of(usual[i]))))
            add_form(w, passes + i - builds_on_last, 1 + (size_t)builds_on_last);
    }
    ph_json_close(&w->json, ']');
}

static bool choose_annotators(writer *w)
{
    static const char *const usual[] = {"types", "constants", "nullness", "ranges"};
    ph_json_open(ph_json_key(&w->json, "shown"), '[');
    ph_each(name, &settings.annotations)
        if (!add_passes(*name, &w->p.annotators))
            return false;
    ph_each(pass, &w->p.annotators)
        ph_json_chars(&w->json, (*pass)->name);
    ph_json_close(&w->json, ']');
    for (size_t i = 0; i < (w->p.shows_only_wanted ? 1 : PH_COUNT(usual)); i++)
        add_passes(usual[i], &w->p.annotators);
    ph_each(pass, &w->p.annotators)
        if (!(*pass)->annotate && !(*pass)->run) {
            complain("the pass %s has no facts or findings of a method to show; try run --html",
                     (*pass)->name);
            return false;
        }
    return true;
}

static bool is_whole_archive(void)
{
    const char *dot = strrchr(settings.operands.items[0], '.');
    return !settings.methods.count && dot && strlen(dot) == strlen(".jar") &&
           strstr(".jar.war.ear.aar.zip", dot);
}

/* Opens the index. */
static bool begin_page(writer *w, const char *first_view)
{
    w->s = (store){w->options.sink, {&w->arena}, {&w->arena}, {&w->arena}};
    w->index = (ph_text){&w->arena};
    w->json = (ph_json){&w->index};
    ph_json_open(&w->json, '{');
    const string_list *inputs = &settings.operands;
    ph_json_chars(ph_json_key(&w->json, "title"),
                  inputs->count == 1
                      ? inputs->items[0]
                      : ph_format(&w->arena, "%s and %u more", inputs->items[0], inputs->count - 1));
    ph_json_chars(ph_json_key(&w->json, "firstView"), first_view);
    return choose_annotators(w);
}

static bool end_page(writer *w, bool has_begun)
{
    if (has_begun) {
        add_forms(w);
        put_contents(ph_json_key(&w->json, "methods"), &w->s, &w->p, w->program);
        if (!w->s.has_stopped)
            add_layouts(&w->p, &w->s, w->options.threads);
        ph_json_bool(ph_json_key(&w->json, "hasErrors"), error_count());
        write_index(&w->s, &w->json);
    }
    ph_arena_free(&w->p.arena);
    ph_arena_free(&w->arena);
    return has_begun && !w->s.has_stopped;
}

static status write_for(ph_program *program, const ph_run_options *options)
{
    writer w = {program, *options, {.lock = PTHREAD_MUTEX_INITIALIZER}, .pass = &page_methods_pass};
    w.p.adds_callees = options->methods.count;
    w.p.shows_only_wanted =
        !options->methods.count && ph_class_path_inputs(ph_program_class_path(program)).count > FEW_CLASSES;
    open_sources(ph_class_path_jdk(ph_program_class_path(program)));
    const char *records = begin_page(&w, w.p.shows_only_wanted || is_whole_archive() ? "report" : "methods")
                              ? find_reflection(&w.p, program, *options, &w.arena)
                              : NULL;
    if (records) {
        write_head(&w.s);
        put_levels(ph_json_key(&w.json, "levels"), &w.s, records, &w.arena);
    }
    return end_page(&w, records) ? STATUS_DONE : STATUS_WRONG_CALL;
}

/* ---- The results of other commands ---- */

static void put_step(ph_json *json, writer *w, const result_step *step)
{
    ph_text message = {&w->arena};
    ph_put(&message, step->message);
    want_method(&w->p, step->method);
    ph_json_open(json, '{');
    ph_json_chars(ph_json_key(json, "method"), step->method_key);
    ph_json_int(ph_json_key(json, "line"), step->line);
    if (step->bci != PH_NO_BCI)
        ph_json_int(ph_json_key(json, "bci"), step->bci);
    flush_short(ph_json_key(json, "message"), &message);
    ph_json_close(json, '}');
}

static void put_steps(ph_json *json, writer *w, const result_steps *steps)
{
    ph_json_open(ph_json_key(json, "steps"), '[');
    ph_each(step, steps)
        put_step(json, w, step);
    ph_json_close(json, ']');
}

static void put_findings(ph_json *json, writer *w, const results *all)
{
    ph_json_open(json, '[');
    ph_each(finding, &all->findings) {
        ph_json_open(json, '{');
        ph_json_chars(ph_json_key(json, "rule"), finding->rule);
        put_step(ph_json_key(json, "place"), w, &finding->place);
        put_steps(json, w, &finding->path);
        ph_json_close(json, '}');
    }
    ph_json_close(json, ']');
}

static void put_slice(ph_json *json, writer *w, const results *all)
{
    ph_json_open(json, '{');
    ph_json_chars(ph_json_key(json, "title"), all->slice_title);
    put_steps(json, w, &all->slice);
    ph_json_close(json, '}');
}

bool write_page_of_results(ph_program *program, const ph_run_options *options, const results *all)
{
    writer w = {program,
                *options,
                {.lock = PTHREAD_MUTEX_INITIALIZER, .shows_only_wanted = true},
                .pass = &page_extras_pass};
    const char *key = all->slice_title ? "slice" : "findings";
    bool has_begun = begin_page(&w, key);
    if (has_begun) {
        ph_text text = {&w.arena};
        (all->slice_title ? put_slice : put_findings)(&(ph_json){&text}, &w, all);
        write_head(&w.s);
        add_entry(&w.s, key, ph_text_string(&text));
    }
    return end_page(&w, has_begun);
}

/* ---- The command ---- */

static status run(void)
{
    mute_repeats();
    if (known_pass(ph_string_of("values")))
        ph_push(&settings.arena, &settings.assignments, "values.explain");
    return for_each_program(write_for, (ph_run_options){0});
}

static const option_spec options[] = {
    {"annotate", "PASS", "show a pass's facts beside the values; may be repeated",
     .list = &settings.annotations},
    {"source-path", "PATH",
     "folders and jars of sources; X-sources.jar beside an\ninput and the JDK's src.zip are found anyway",
     .text = &settings.source_path},
    {0},
};

const command html_command = {
    "html",
    "write a page that links source, bytecode, IR and graph",
    .description = "Writes one page that needs no server. It shows the methods of -m, or all those\n"
                   "of a small input. For a large one, it shows the reflection report and the\n"
                   "methods that make reflective calls. For a page of findings or of a slice, give\n"
                   "--html to taint, run or slice.\n\n"
                   "  phial html -o demo.html Demo.java\n"
                   "  phial html -o hash.html -m java.lang.String.hashCode jrt:\n"
                   "  phial html -o report.html app.jar\n",
    .takes = TAKES_INPUTS | TAKES_METHODS | TAKES_PIS,
    .options = options,
    .run = run,
};
