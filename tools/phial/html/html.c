/* The page is the output of several runs over one program: one for reflection, and one for each
 * form of the IR. */
#include "../driver.h"
#include "../messages.h"
#include "../sources.h"
#include "page.h"

/* The build makes these of the files in template/. */
extern const char page_html[], page_css[], page_js[];

/* Past this many classes, the page has only the methods with a reflective call, and no derived form that was
 * not asked for. */
enum { FEW_CLASSES = 40 };

typedef struct writer {
    ph_program *program;
    ph_run_options options;
    page p;
    ph_text index;
    ph_json json;
    bool has_stopped;
} writer;

static void emit(writer *w, ph_string text)
{
    w->has_stopped = w->has_stopped || !w->options.sink.write(w->options.sink.user, text.chars, text.length);
}

static void write_head(writer *w)
{
    const char *style = strstr(page_html, "</style>");
    const char *script = strstr(page_html, "</script>");
    emit(w, (ph_string){page_html, (size_t)(style - page_html)});
    emit(w, ph_string_of(page_css));
    emit(w, (ph_string){style, (size_t)(script - style)});
    emit(w, ph_string_of(page_js));
    emit(w, ph_string_of(script));
}

static void add_form(writer *w, const ph_pass *const *derivations, size_t count)
{
    ph_text name = {&w->p.arena};
    for (size_t i = 0; i < count; i++)
        ph_put_format(&name, "%s%s", i ? "," : "", derivations[i]->name);
    ph_json_chars(&w->json, ph_text_chars(&name));

    const ph_pass *pass = &page_method_pass;
    ph_run_options options = w->options;
    options.passes = &pass;
    options.pass_count = 1;
    options.derivations = derivations;
    options.derivation_count = count;
    options.user = &w->p;
    for (int has_pis = 0; has_pis < 2 && !w->has_stopped; has_pis++) {
        /* Pis change no graph, but what is derived with them may differ. */
        w->p.form = ph_format(&w->p.arena, "%s%s", ph_text_chars(&name), has_pis ? "+pi" : "");
        w->p.has_code = !count && !has_pis;
        w->p.has_layout = count || has_pis;
        options.pi = !has_pis ? 0 : w->options.pi ? w->options.pi : PH_PI_ALL;
        w->has_stopped = ph_run(w->program, &options).stopped;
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
    for (size_t i = 0; i < PH_COUNT(usual) && !w->options.derivation_count && !w->p.is_report; i++) {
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
    for (size_t i = 0; i < (w->p.is_report ? 1 : PH_COUNT(usual)); i++)
        add_passes(usual[i], &w->p.annotators);
    ph_each(pass, &w->p.annotators)
        if (!(*pass)->annotate && !(*pass)->run) {
            complain("the pass %s has no facts or findings of a method to show", (*pass)->name);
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

static bool write_page(writer *w)
{
    ph_json_open(&w->json, '{');
    ph_json_chars(ph_json_key(&w->json, "title"), settings.operands.items[0]);
    ph_json_bool(ph_json_key(&w->json, "isReport"), w->p.is_report);
    ph_json_chars(ph_json_key(&w->json, "firstView"),
                  w->p.is_report || is_whole_archive() ? "report" : "methods");
    if (!choose_annotators(w))
        return false;
    if (!put_levels(ph_json_key(&w->json, "levels"), &w->p, w->program, w->options))
        return false;

    write_head(w);
    add_forms(w);
    ph_json_close(&w->json, '}');
    w->has_stopped = w->has_stopped || !write_layouts(&w->p, w->options.sink, w->options.threads);
    ph_text element = {&w->p.arena};
    put_data(&element, "index", ph_text_string(&w->index));
    emit(w, ph_text_string(&element));
    return !w->has_stopped;
}

static status write_for(ph_program *program, const ph_run_options *options)
{
    writer w = {program, *options, {.lock = PTHREAD_MUTEX_INITIALIZER}, {&w.p.arena}, {&w.index}};
    w.p.is_report =
        !options->methods.count && ph_class_path_inputs(ph_program_class_path(program)).count > FEW_CLASSES;
    open_sources(ph_class_path_jdk(ph_program_class_path(program)));
    bool is_written = write_page(&w);
    ph_arena_free(&w.p.arena);
    return is_written ? STATUS_DONE : STATUS_WRONG_CALL;
}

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
                   "methods that make reflective calls.\n\n"
                   "  phial html -o demo.html Demo.java\n"
                   "  phial html -o hash.html -m java.lang.String.hashCode jrt:\n"
                   "  phial html -o report.html app.jar\n",
    .takes = TAKES_INPUTS | TAKES_METHODS | TAKES_PIS,
    .options = options,
    .run = run,
};
