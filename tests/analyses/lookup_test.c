/* Lookups against the real JVM, and where missing classes leave them open. */
#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"

#include <phial/reflective_api.h>
#include <stdio.h>
#include <stdlib.h>

/* Takes what comes before the next `separator` off the front of the text. */
static ph_string take_until(ph_string *text, char separator)
{
    const char *end = memchr(text->chars, separator, text->length);
    ph_string part = {text->chars, end ? (size_t)(end - text->chars) : text->length};
    size_t taken = part.length + (end != NULL);
    *text = (ph_string){text->chars + taken, text->length - taken};
    return part;
}

/* The operands are spelled as LookupOracle.java spells them. */
static ph_known parse_scalar(fixture *f, ph_string word)
{
    ph_universe *universe = ph_program_universe(f->program);
    ph_string rest = {word.chars + 1, word.length - 1};
    switch (word.chars[0]) {
    case 'S': return (ph_known){PH_KNOWN_STRING, {.string = ph_copy(&f->arena, &rest, sizeof rest)}};
    case 'T': return (ph_known){PH_KNOWN_METHOD_TYPE, {.signature = ph_signature_of(universe, rest)}};
    case 'L': return ph_known_of_type(PH_KNOWN_LOOKUP, ph_type_of_descriptor(universe, rest));
    case 'C':
        return ph_known_of_type(PH_KNOWN_CLASS, ph_string_is(rest, "V")
                                                    ? ph_common(universe)->primitive[PH_TYPE_VOID]
                                                    : ph_type_of_descriptor(universe, rest));
    default: return (ph_known){PH_KNOWN_NULL};
    }
}

static ph_known parse_operand(fixture *f, ph_string word)
{
    if (word.chars[0] != 'A')
        return parse_scalar(f, word);
    PH_VECTOR(ph_known) items = {0};
    for (ph_string rest = {word.chars + 1, word.length - 1}; rest.length;)
        ph_push(&f->arena, &items, parse_scalar(f, take_until(&rest, ' ')));
    ph_known_array array = {NULL, items.items, items.count};
    return (ph_known){PH_KNOWN_ARRAY, {.array = ph_copy(&f->arena, &array, sizeof array)}};
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The sorted targets of the first method in the table with the owner and name that `question` starts with. */
static const char *answer(fixture *f, ph_string question)
{
    ph_string owner = take_until(&question, '\t');
    ph_string name = take_until(&question, '\t');
    const ph_reflective_api *api = ph_all_reflective_apis().items;
    while (!ph_string_is(owner, api->owner) || !ph_string_is(name, api->name))
        api++;
    PH_VECTOR(ph_known) operands = {0};
    while (question.length)
        ph_push(&f->arena, &operands, parse_operand(f, take_until(&question, '\t')));
    ph_targets targets = {0};
    ph_look_up(&(ph_finder){f->program, f->workspace, &f->arena}, api,
               (ph_tuple){operands.items, operands.count}, &targets);

    const char **spelled = ph_new(&f->arena, const char *, targets.count);
    for (uint32_t i = 0; i < targets.count; i++) {
        ph_text text = {&f->arena};
        ph_put_target(&text, targets.items[i]);
        spelled[i] = ph_text_chars(&text);
    }
    qsort(spelled, targets.count, sizeof *spelled, by_text);
    ph_text all = {&f->arena};
    for (uint32_t i = 0; i < targets.count; i++)
        ph_put_format(&all, "%s%s", i ? " " : "", spelled[i]);
    return ph_text_chars(&all);
}

static void lookups_find_what_the_jvm_finds(void **state)
{
    fixture *f = fixture_java("reflection");
    const char *java =
        ph_format(&f->arena, "%s/bin/java", ph_class_path_jdk(ph_program_class_path(f->program)));
    command_result oracle = run_program(&f->arena, java, "--add-opens=java.base/java.lang.invoke=ALL-UNNAMED",
                                        "-cp", f->input, "LookupOracle");
    assert_int_equal(oracle.status, 0);
    unsigned asked = 0;
    unsigned wrong = 0;
    for (ph_string rest = ph_string_of(oracle.out); rest.length; asked++) {
        ph_string expected = take_until(&rest, '\n');
        ph_string question = take_until(&expected, '=');
        const char *found = answer(f, question);
        if (!ph_string_is(expected, found) && wrong++ < 40)
            fprintf(stderr, "%.*s\n  JVM:   %.*s\n  phial: %s\n", (int)question.length, question.chars,
                    (int)expected.length, expected.chars, found);
    }
    print_message("%u lookups\n", asked);
    assert_in_range(asked, 10000, UINT32_MAX);
    assert_int_equal(wrong, 0);
    fixture_close(f);
}

#define assert_finds(question, expected) assert_string_equal(answer(f, ph_string_of(question)), expected)

static void missing_classes_leave_lookups_open(void **state)
{
    fixture *f =
        fixture_assemble("public class a/Orphan extends a/Gone\n"
                         "  public field own I  public native method own ()Ljava/lang/Object;\n"
                         "public class a/Base  public field x I\n"
                         "  public native method size ()I  public native method get ()Ljava/lang/Object;\n"
                         "public class a/Sub extends a/Base implements a/Lost\n"
                         "public class a/Bridged\n"
                         "  public native method get ()La/Base;  public native method get ()La/Orphan;");
    assert_finds("java/lang/Class\tgetField\tCLa/Orphan;\tSown", "a.Orphan.own");
    assert_finds("java/lang/Class\tgetField\tCLa/Orphan;\tSother", "unknown:a.Gone");
    assert_finds("java/lang/Class\tgetDeclaredField\tCLa/Orphan;\tSother",
                 "throws:java.lang.NoSuchFieldException");
    assert_finds("java/lang/Class\tgetFields\tCLa/Orphan;", "a.Orphan.own unknown:a.Gone");
    assert_finds("java/lang/Class\tgetMethod\tCLa/Orphan;\tSown\tA", "a.Orphan.own()Ljava/lang/Object;");
    assert_finds("java/lang/Class\tgetMethod\tCLa/Orphan;\tSother\tA", "unknown:a.Gone");
    assert_finds("java/lang/Class\tgetConstructor\tCLa/Gone;\tA", "unknown:a.Gone");
    assert_finds("java/lang/Class\tgetDeclaredClasses\tCLa/Gone;", "unknown:a.Gone");
    /* An interface's field comes before a superclass's, and its method may have a narrower result. */
    assert_finds("java/lang/Class\tgetField\tCLa/Sub;\tSx", "unknown:a.Lost");
    assert_finds("java/lang/Class\tgetMethod\tCLa/Sub;\tSsize\tA", "a.Base.size()I");
    assert_finds("java/lang/Class\tgetMethod\tCLa/Sub;\tSget\tA",
                 "a.Base.get()Ljava/lang/Object; unknown:a.Lost");
    assert_finds("java/lang/Class\tgetMethod\tCLa/Bridged;\tSget\tA",
                 "a.Bridged.get()La/Base; throws:java.lang.NoClassDefFoundError unknown:a.Gone");
    assert_finds("java/lang/invoke/MethodHandles$Lookup\tfindVirtual\tLLa/Base;\tCLa/Orphan;\tSother\tT()V",
                 "unknown:a.Gone");
    fixture_close(f);
}

static void resources_get_their_whole_path(void **state)
{
    fixture *f = fixture_assemble("class Plain");
    assert_finds("java/lang/Class\tgetResource\tCLa/b/C;\tSx.txt", "a/b/x.txt");
    assert_finds("java/lang/Class\tgetResource\tC[[La/b/C;\tSd/x.txt", "a/b/d/x.txt");
    assert_finds("java/lang/Class\tgetResource\tCLa/b/C;\tS/x.txt", "x.txt");
    assert_finds("java/lang/Class\tgetResource\tCLPlain;\tSx.txt", "x.txt");
    assert_finds("java/lang/Class\tgetResource\tCI\tSx.txt", "java/lang/x.txt");
    assert_finds("java/lang/ClassLoader\tgetResource\tS/x.txt", "/x.txt");
    assert_finds("java/util/ResourceBundle\tgetBundle\tSa.Messages", "a.Messages");
    fixture_close(f);
}

static void every_row_is_a_method_of_the_jdk(void **state)
{
    fixture *f = fixture_assemble("class Plain");
    ph_universe *universe = ph_program_universe(f->program);
    ph_reflective_apis apis = ph_all_reflective_apis();
    unsigned core = 0;
    ph_each(api, &apis) {
        const ph_class *owner =
            ph_load(f->program, ph_type_named(universe, ph_string_of(api->owner)), PH_SIGNATURES);
        const ph_method *method = ph_declared_method(f->program, owner, api->name, api->descriptor);
        assert_non_null(method);
        bool is_static = method->flags & PH_ACC_STATIC;
        assert_int_equal(is_static, !!(api->flags & PH_API_STATIC));
        assert_int_equal(strlen(api->operands), method->signature->parameter_count + !is_static);
        assert_true(ph_may_be_reflective(ph_string_of(api->owner), ph_string_of(api->name)));
        core += api->flags & PH_API_CORE;
    }
    assert_int_equal(core, 19);
    fixture_close(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lookups_find_what_the_jvm_finds),
        cmocka_unit_test(missing_classes_leave_lookups_open),
        cmocka_unit_test(resources_get_their_whole_path),
        cmocka_unit_test(every_row_is_a_method_of_the_jdk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
