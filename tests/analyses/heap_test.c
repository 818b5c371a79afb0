/* What the simulation of initializers knows, and that the JVM agrees. */
#include "support/assembler.h"
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/random_programs.h"
#include "support/test.h"

#include <phial/heap.h>
#include <phial/parallel.h>
#include <stdlib.h>

#define CLASSES FIXTURE_CLASSES("heap")

static const ph_field *field_named(fixture *f, const char *class_name, const char *name)
{
    const ph_field *field = ph_declared_field(f->program, ph_find_class(f->program, class_name), name, NULL);
    assert_non_null(field);
    return field;
}

static bool begins(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

typedef PH_VECTOR(const ph_class *) class_list;

static class_list input_classes(fixture *f)
{
    class_list classes = {0};
    ph_input_classes inputs = ph_class_path_inputs(ph_program_class_path(f->program));
    ph_each(input, &inputs)
        ph_push(
            &f->arena, &classes,
            ph_load(f->program, ph_type_named(ph_program_universe(f->program), input->name), PH_SIGNATURES));
    return classes;
}

/* The prefix that the field's name should have. */
static const char *verdict_on(ph_heap *heap, const ph_field *field)
{
    ph_contents contents;
    ph_known value = ph_fold_static(heap, field, NULL);
    if (!value.kind)
        return "LOST";
    return begins(field->name, "KNOWN")               ? "KNOWN"
           : ph_fold_contents(heap, value, &contents) ? "FROZEN"
                                                      : "OPEN";
}

static void the_names_tell_what_is_known(void **state)
{
    fixture *f = fixture_java("heap");
    ph_heap *heap = ph_heap_new(f->program, NULL);
    class_list classes = input_classes(f);
    ph_text wrong = {&f->arena};
    unsigned checked = 0;
    ph_each(class_, &classes) {
        const char *name = (*class_)->type->name;
        ph_simulation simulation = ph_simulate(heap, *class_);
        if (!strchr(name, '$') && begins(name, simulation.is_whole ? "Part" : "Whole"))
            ph_put_format(&wrong, "%s: %s\n", name, simulation.is_whole ? "whole" : simulation.reason);
        for (const ph_field *field = (*class_)->fields;
             field && field < (*class_)->fields + (*class_)->field_count; field++) {
            if (!begins(field->name, "KNOWN") && !begins(field->name, "FROZEN") &&
                !begins(field->name, "OPEN") && !begins(field->name, "LOST"))
                continue;
            checked++;
            if (!begins(field->name, verdict_on(heap, field)))
                ph_put_format(&wrong, "%s.%s is %s\n", name, field->name, verdict_on(heap, field));
        }
    }
    assert_string_equal(ph_text_chars(&wrong), "");
    assert_true(checked > 90);
    ph_heap_free(heap);
    fixture_close(f);
}

static const char *spelled(fixture *f, ph_known value)
{
    ph_text text = {&f->arena};
    ph_put_known(&text, value);
    return ph_text_chars(&text);
}

static void objects_fold_by_their_stable_parts(void **state)
{
    fixture *f = fixture_java("heap");
    ph_heap *heap = ph_heap_new(f->program, NULL);
    ph_known one = ph_fold_static(heap, field_named(f, "PartEnum", "KNOWN_ONE"), NULL);
    assert_string_equal(spelled(f, ph_fold_field(heap, one, field_named(f, "PartEnum", "known"))), "1");
    assert_string_equal(spelled(f, ph_fold_field(heap, one, field_named(f, "PartEnum", "lost"))), "?");
    assert_string_equal(spelled(f, ph_fold_field(heap, one, field_named(f, "PartEnum", "alsoKnown"))), "4");
    assert_string_equal(spelled(f, ph_fold_field(heap, one, field_named(f, "WholeEnum", "code"))), "?");

    ph_contents contents;
    assert_true(ph_fold_contents(
        heap, ph_fold_static(heap, field_named(f, "WholeEnum", "FROZEN_BY_CODE"), NULL), &contents));
    assert_true(contents.count == 2 && !contents.is_ordered);
    assert_string_equal(spelled(f, contents.items[1]), "\"b\"");
    assert_string_equal(ph_enum_constant_of(heap, contents.values[1])->name, "KNOWN_B");
    assert_string_equal(
        spelled(f, ph_fold_field(heap, contents.values[1], field_named(f, "WholeEnum", "code"))), "\"b\"");
    assert_true(ph_fold_contents(
        heap, ph_fold_static(heap, field_named(f, "WholeTables", "FROZEN_SINGLE"), NULL), &contents));
    assert_true(contents.count == 1 && contents.is_ordered && !contents.values);

    ph_known shared = ph_fold_static(heap, field_named(f, "WholeTables", "OPEN_SHARED"), NULL);
    ph_known counter = ph_fold_static(heap, field_named(f, "WholeValues", "KNOWN_COUNTER"), NULL);
    ph_known lambda = ph_fold_static(heap, field_named(f, "WholeValues", "KNOWN_LAMBDA"), NULL);
    assert_string_equal(spelled(f, ph_fold_length(heap, shared)), "1");
    assert_string_equal(
        spelled(f, ph_fold_unboxing(heap,
                                    ph_fold_static(heap, field_named(f, "WholeValues", "KNOWN_BOX"), NULL))),
        "1000");
    assert_string_equal(spelled(f, ph_fold_unboxing(heap, counter)), "?");
    assert_string_equal(ph_lambda_site_of(heap, lambda)->name, "applyAsInt");
    assert_string_equal(spelled(f, ph_snapshot_of(heap, lambda).values[0]), "4");
    ph_heap_free(heap);
    fixture_close(f);
}

static void a_method_that_runs_too_early_folds_nothing(void **state)
{
    fixture *f = fixture_java("heap");
    ph_heap *heap = ph_heap_new(f->program, NULL);
    const ph_field *name = field_named(f, "WholeEarly", "KNOWN_NAME");
    const ph_field *table = field_named(f, "WholeEarly", "FROZEN_TABLE");
    assert_false(ph_fold_static(heap, name, fixture_method(f, "WholeEarly.early")).kind);
    assert_false(ph_fold_static(heap, table, fixture_method(f, "WholeEarly.halfFilled")).kind);
    assert_true(ph_fold_static(heap, name, fixture_method(f, "WholeEarly.late")).kind);
    const ph_field *heard = field_named(f, "Listening$Heard", "NAME");
    assert_false(ph_fold_static(heap, heard, fixture_method(f, "Listening$Heard.early")).kind);
    assert_true(ph_fold_static(heap, heard, fixture_method(f, "Listening$Heard.late")).kind);
    assert_true(ph_fold_static(heap, table, fixture_method(f, "WholeEarly.late")).kind);
    assert_false(ph_fold_static(heap, field_named(f, "PartMayStart", "KNOWN_NAME"),
                                fixture_method(f, "PartStarted.<clinit>"))
                     .kind);
    ph_heap_free(heap);
    fixture_close(f);
}

static void old_classes_may_assign_their_final_fields(void **state)
{
    fixture *f =
        fixture_assemble("static final field once I  static final field twice I "
                         "static method <clinit> ()V  1 putstatic once I  1 putstatic twice I return "
                         "static method again ()V  2 putstatic twice I return");
    ph_heap *heap = ph_heap_new(f->program, NULL);
    assert_true(ph_fold_static(heap, field_named(f, "Test", "once"), NULL).kind);
    assert_false(ph_fold_static(heap, field_named(f, "Test", "twice"), NULL).kind);
    ph_heap_free(heap);
    fixture_close(f);
}

static void a_class_that_cannot_be_loaded_has_a_reason(void **state)
{
    fixture *f =
        fixture_assemble("class Orphan extends no/Such  static final field n I = 1 "
                         "class Broken  static final field n I  static method <clinit> ()V iadd return");
    ph_heap *heap = ph_heap_new(f->program, NULL);
    assert_string_equal(ph_simulate(heap, ph_find_class(f->program, "Orphan")).reason,
                        "class no.Such is missing");
    assert_contains(ph_simulate(heap, ph_find_class(f->program, "Broken")).reason, "cannot be built");
    assert_false(ph_fold_static(heap, field_named(f, "Broken", "n"), NULL).kind);
    ph_heap_free(heap);
    fixture_close(f);
}

static void assertions_are_unknown_unless_given(void **state)
{
    static const char *const expected[] = {
        [PH_ASSERTIONS_UNKNOWN] = "?", [PH_ASSERTIONS_ON] = "1", [PH_ASSERTIONS_OFF] = "0"};
    fixture *f = fixture_java("heap");
    for (ph_assertions assertions = 0; assertions < PH_COUNT(expected); assertions++) {
        ph_heap *heap = ph_heap_new(f->program, &(ph_heap_options){assertions});
        assert_string_equal(spelled(f, ph_fold_static(heap, field_named(f, "Asserting", "ENABLED"), NULL)),
                            expected[assertions]);
        ph_heap_free(heap);
    }
    fixture_close(f);
}

static void a_long_chain_needs_no_stack(void **state)
{
    enum { LENGTH = 3000 };
    ph_arena arena = {0};
    ph_text source = {&arena};
    for (int i = 0; i < LENGTH; i++) {
        ph_put_format(&source, "class C%d static final field n I static method <clinit> ()V ", i);
        ph_put_format(&source, i + 1 < LENGTH ? "getstatic C%d.n I" : "0", i + 1);
        ph_put(&source, " 1 iadd putstatic n I return\n");
    }
    fixture *f = fixture_assemble(ph_text_chars(&source));
    ph_heap *heap = ph_heap_new(f->program, NULL);
    assert_int_equal(ph_fold_static(heap, field_named(f, "C0", "n"), NULL).as.integer, LENGTH);
    ph_heap_free(heap);
    fixture_close(f);
    ph_arena_free(&arena);
}

/* ---- Any order, and any number of threads ---- */

typedef struct sweep {
    ph_heap *heap;
    class_list classes;
} sweep;

static bool simulate_from_the_end(void *user, unsigned worker, size_t index)
{
    const sweep *s = user;
    ph_simulate(s->heap, s->classes.items[s->classes.count - 1 - index]);
    return true;
}

static const char *describe(fixture *f, ph_heap *heap, const ph_class *class_)
{
    ph_text text = {&f->arena};
    const char *reason = ph_simulate(heap, class_).reason;
    ph_put_format(&text, "%s: %s", class_->type->name, reason ? reason : "whole");
    for (uint32_t i = 0; i < class_->field_count; i++) {
        ph_contents contents;
        ph_known value = class_->fields[i].flags & PH_ACC_STATIC ? ph_initial_static(heap, &class_->fields[i])
                                                                 : (ph_known){0};
        ph_put_known(&text, value);
        ph_put_char(&text, ph_fold_contents(heap, value, &contents) ? '!' : ' ');
        ph_snapshot snapshot = ph_snapshot_of(heap, value);
        for (uint32_t j = 0; j < snapshot.count; j++)
            ph_put_known(&text, snapshot.values[j]);
    }
    return ph_text_chars(&text);
}

static void check_any_order(const char *input)
{
    fixture *f = fixture_open(input);
    ph_heap *forward = ph_heap_new(f->program, NULL);
    sweep backward = {ph_heap_new(f->program, NULL), input_classes(f)};
    ph_parallel_for(4, backward.classes.count, simulate_from_the_end, &backward);
    ph_each(class_, &backward.classes)
        assert_string_equal(describe(f, forward, *class_), describe(f, backward.heap, *class_));
    ph_heap_free(forward);
    ph_heap_free(backward.heap);
    fixture_close(f);
}

static void the_order_of_queries_changes_nothing(void **state)
{
    const char *other = getenv("PHIAL_HEAP_INPUT");
    check_any_order(other ? other : CLASSES);
    check_any_order("jrt:java.sql");
}

/* ---- The JVM as the oracle ---- */

/* Returns how many values were compared. `which` is `whole` or `all`. */
static long compare_with_jvm(fixture *f, const char *which, int runs)
{
    const char *records = ph_format(&f->arena, "%s/heap.jsonl", f->folder);
    assert_int_equal(
        run_phial(&f->arena, "heap", "--assertions", "off", "--format", "jsonl", "-o", records, f->input)
            .status,
        0);
    command_result result = {0};
    for (int number = 0; number < runs; number++) {
        result = run_program(&f->arena, "java", "-XX:TieredStopAtLevel=1",
                             ph_format(&f->arena, "-Dnumber=%d", number),
                             "--add-opens=java.base/java.util=ALL-UNNAMED",
                             "--add-opens=java.base/java.util.function=ALL-UNNAMED",
                             "--add-opens=java.base/java.util.regex=ALL-UNNAMED",
                             "--add-opens=java.base/java.util.stream=ALL-UNNAMED", "-cp",
                             (FIXTURE_CLASSES("heap_oracle")), "HeapOracle", which, records, f->input);
        if (!begins(result.out, "0 differences in "))
            fail_msg("%s%s", result.out, result.err);
    }
    print_message("%s", result.out);
    long compared = strtol(result.out + strlen("0 differences in "), NULL, 10);
    fixture_close(f);
    return compared;
}

static void the_jvm_agrees_on_the_fixtures(void **state)
{
    assert_true(compare_with_jvm(fixture_java("heap"), "all", 2) > 500);
}

/* PHIAL_HEAP_INPUT may name a jar, or a list of jars as @FILE. */
static void the_jvm_agrees_on_a_library(void **state)
{
    const char *other = getenv("PHIAL_HEAP_INPUT");
    assert_true(compare_with_jvm(fixture_open(other ? other : "/usr/share/java/guava.jar"), "whole", 1) >
                1000);
}

static void put_replacing(ph_text *text, const char *source, const char *old, const char *new)
{
    for (const char *found; (found = strstr(source, old)); source = found + strlen(old)) {
        ph_put_bytes(text, source, (size_t)(found - source));
        ph_put(text, new);
    }
    ph_put(text, source);
}

/* Each program becomes an initializer, in which the calls to its helper depend on the run. */
static void the_jvm_agrees_on_what_is_left_of_random_programs(void **state)
{
    const char *count = getenv("PHIAL_RANDOM_PROGRAMS");
    ph_arena arena = {0};
    ph_text programs = {&arena};
    ph_text varied = {&arena};
    ph_text source = {&arena};
    put_random_programs(&programs, 1, count ? (uint32_t)strtoul(count, NULL, 10) : 200);
    put_replacing(&varied, ph_text_chars(&programs), "invokestatic helper (I)I",
                  "\"number\" swap invokestatic Integer.getInteger (Ljava/lang/String;I)Ljava/lang/Integer; "
                  "invokevirtual Integer.intValue ()I");
    put_replacing(&source, ph_text_chars(&varied), "public static method run (I)I",
                  "static field result I  static method <clinit> ()V  3 invokestatic run (I)I putstatic "
                  "result I return "
                  "public static method run (I)I");
    /* A JVM finds a class only in a file of its name. */
    const char *folder = make_temporary_folder(&arena);
    assembled_classes classes = assemble(&arena, ph_text_chars(&source));
    ph_each(class_, &classes)
        write_file(&arena, ph_format(&arena, "%s/%s.class", folder, class_->name), class_->bytes);
    assert_true(compare_with_jvm(fixture_open(folder), "all", 2) > 200);
    remove_folder(folder);
    ph_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_names_tell_what_is_known),
        cmocka_unit_test(objects_fold_by_their_stable_parts),
        cmocka_unit_test(a_method_that_runs_too_early_folds_nothing),
        cmocka_unit_test(old_classes_may_assign_their_final_fields),
        cmocka_unit_test(a_class_that_cannot_be_loaded_has_a_reason),
        cmocka_unit_test(assertions_are_unknown_unless_given),
        cmocka_unit_test(a_long_chain_needs_no_stack),
        cmocka_unit_test(the_order_of_queries_changes_nothing),
        cmocka_unit_test(the_jvm_agrees_on_the_fixtures),
        cmocka_unit_test(the_jvm_agrees_on_a_library),
        cmocka_unit_test(the_jvm_agrees_on_what_is_left_of_random_programs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
