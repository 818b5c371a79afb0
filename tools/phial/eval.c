#include "driver.h"
#include "messages.h"

#include <limits.h>
#include <phial/evaluator.h>

enum { MOST_MEBIBYTES = 1 << 20 };

static string_list arguments;
static unsigned steps, depth, mebibytes;
static status result;

static bool takes_receiver(const ph_method *method)
{
    return !(method->flags & PH_ACC_STATIC) && strcmp(method->name, "<init>") != 0;
}

static bool fits_arguments(const ph_method *method)
{
    uint32_t count = method->signature->parameter_count;
    return arguments.count == count || (takes_receiver(method) && arguments.count == count + 1);
}

typedef PH_VECTOR(const ph_method *) method_list;

static void complain_about(const char *trouble, method_list methods)
{
    enum { MOST_SHOWN = 8 };
    ph_text names = {&settings.arena};
    for (uint32_t i = 0; i < PH_MIN(methods.count, MOST_SHOWN); i++) {
        ph_put(&names, i ? ", " : "");
        ph_put_method(&names, methods.items[i]);
    }
    complain("%s: %s%s", trouble, ph_text_chars(&names), methods.count > MOST_SHOWN ? ", ..." : "");
}

/* Among overloads, the number of arguments chooses. */
static const ph_method *choose_method(ph_program *program, ph_arena *arena)
{
    const char *glob = settings.methods.items[0];
    method_list matching = {0};
    method_list fitting = {0};
    ph_input_classes classes = ph_candidate_classes(program, (ph_globs){&glob, 1}, arena);
    const char *previous = NULL; /* of namesakes in several loaders, the class path's comes first */
    ph_each(input, &classes) {
        const ph_type *type = ph_type_of_input(program, input);
        if (!type || (previous && strcmp(previous, type->name) == 0))
            continue;
        previous = type->name;
        const ph_class *class_ = ph_load(program, type, PH_SIGNATURES);
        ph_each_method(method, class_) {
            if (method->flags & PH_ACC_ABSTRACT || !ph_method_matches(method, glob, arena))
                continue;
            ph_push(arena, &matching, method);
            if (fits_arguments(method) && (!(method->flags & PH_ACC_BRIDGE) || strchr(glob, '(')))
                ph_push(arena, &fitting, method);
        }
    }
    if (!matching.count)
        ph_report_no_match(program, glob);
    else if (!fitting.count)
        complain_about(ph_format(arena, "--arg is given %u times, which does not fit", arguments.count),
                       matching);
    else if (fitting.count > 1)
        complain_about("-m must choose one method, with its descriptor", fitting);
    return fitting.count == 1 ? fitting.items[0] : NULL;
}

static bool parse_values(ph_evaluator *evaluator, const ph_method *method, ph_datum *values)
{
    uint32_t first = arguments.count - method->signature->parameter_count;
    for (uint32_t i = 0; i < arguments.count; i++) {
        const ph_type *type = i < first ? method->owner->type : method->signature->parameters[i - first];
        ph_error error;
        if (!ph_parse_datum(evaluator, type, arguments.items[i], &values[i], &error)) {
            complain("argument %u: %s", i + 1, error.cause);
            return false;
        }
    }
    return true;
}

/* Without a receiver among the arguments, the constructor that takes nothing makes one. */
static bool evaluate(ph_context *cx, ph_evaluator *evaluator, const ph_method *method, ph_outcome *outcome)
{
    bool makes_receiver = takes_receiver(method) && arguments.count == method->signature->parameter_count;
    const ph_method *constructor = ph_declared_method(ph_program_of(cx), method->owner, "<init>", "()V");
    ph_datum *values = ph_new(ph_arena_of(cx), ph_datum, arguments.count + 1);
    if (makes_receiver && !constructor) {
        complain("%s needs a receiver, and its class has no constructor without parameters",
                 ph_method_name(ph_arena_of(cx), method));
        return false;
    }
    if (!parse_values(evaluator, method, values + makes_receiver))
        return false;
    if (makes_receiver) {
        *outcome = ph_construct(evaluator, constructor, NULL);
        if (outcome->ending != PH_RETURNED)
            return true;
        values[0] = outcome->value;
    }
    *outcome = strcmp(method->name, "<init>") == 0 ? ph_construct(evaluator, method, values)
                                                   : ph_evaluate(evaluator, method, values);
    return true;
}

static void print_outcome(ph_context *cx, ph_evaluator *evaluator, const ph_method *method,
                          ph_outcome outcome)
{
    const ph_type *type =
        strcmp(method->name, "<init>") == 0 ? method->owner->type : method->signature->result;
    const char *reason = ph_put_outcome(ph_output(cx), evaluator, type, outcome);
    if (reason)
        complain("%s: %s: %s", ph_entry_location(method->owner->entry, ph_arena_of(cx)),
                 ph_method_name(ph_arena_of(cx), method), reason);
    else if (outcome.ending == PH_THREW || type->kind != PH_KIND_VOID)
        ph_put_char(ph_output(cx), '\n');
}

static void run_program(ph_context *cx)
{
    const ph_method *method = choose_method(ph_program_of(cx), ph_arena_of(cx));
    ph_evaluator_options options = {{steps, depth, (size_t)mebibytes << 20},
                                    ph_run_options_of(cx)->assertions,
                                    .supplier = ph_supplier_of(cx)};
    ph_evaluator *evaluator = ph_evaluator_new(ph_program_of(cx), &options);
    ph_outcome outcome;
    if (method && evaluate(cx, evaluator, method, &outcome))
        print_outcome(cx, evaluator, method, outcome);
    else
        result = STATUS_WRONG_CALL;
    ph_evaluator_free(evaluator);
}

static status evaluate_program(ph_program *program, const ph_run_options *options)
{
    status own = run_passes(program, options);
    return result ? result : own;
}

static status run(void)
{
    static const ph_pass pass = {"eval", .run_program = run_program};
    static const ph_pass *const passes[] = {&pass};
    if (settings.methods.count != 1) {
        complain("eval needs one method, as in 'phial eval -m Demo.twice --arg=21 Demo.java'");
        return STATUS_WRONG_CALL;
    }
    return for_each_program(evaluate_program, (ph_run_options){passes, 1});
}

static const option_spec options[] = {
    {"arg", "VALUE",
     "the next argument: a number, true, a character, text,\nnull, the name of a class or an enum constant, "
     "or\nan "
     "array as [1,2,3]",
     .list = &arguments},
    {"steps", "N", "stop after N instructions; default: 1000000000", .number = &steps, UINT_MAX},
    {"depth", "N", "stop at N nested calls; default: 100000", .number = &depth, UINT_MAX},
    {"memory", "MIB", "stop once so much is allocated; default: 512", .number = &mebibytes, MOST_MEBIBYTES},
    {0},
};

const command eval_command = {
    "eval",
    "run a method's IR",
    .description = "Runs one method, and all that it calls, through the IR. Prints the result as\n"
                   "Java would, or throws:java.lang.X. It touches no file, clock or network: if the\n"
                   "code needs one, or spends a budget, the reason goes to standard error and the\n"
                   "status is 1. An instance method runs on its first argument, or on a new object.\n\n"
                   "  phial eval -m Demo.twice --arg=21 Demo.java\n"
                   "  phial eval -m 'java.lang.Long.toString(JI)*' --arg=255 --arg=16 jrt:\n"
                   "  phial eval --pi all -m Demo.sum --arg=[1,2,3] app.jar\n",
    .takes = TAKES_INPUTS | TAKES_METHODS | TAKES_PIS | TAKES_ASSERTIONS,
    .options = options,
    .run = run,
};
