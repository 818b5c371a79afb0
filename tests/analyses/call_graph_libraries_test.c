/* Call graphs against the JVM, where a program finds the classes of a library on -cp by reflection. */
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/test.h"
#include "support/touched.h"

#include <phial/named_classes.h>

static fixture *f;
static const char *library;

typedef struct program {
    const char *name, *argument;
    ph_bytes resource;
} program;

#define BYTES(text)                                                                                          \
    {                                                                                                        \
        (const uint8_t *)(text), sizeof(text) - 1                                                            \
    }

static const program programs[] = {
    {"ByProperties", "", BYTES("plugin = lib.Library$Plain\n")},
    {"ByXml", "",
     BYTES("<!DOCTYPE properties SYSTEM 'http://java.sun.com/dtd/properties.dtd'><properties>"
           "<entry key='package'>lib.plugins</entry><entry key='class'>First</entry></properties>")},
    {"ByBinaryList", "", BYTES("\0Alib.Library$FactoryWithANameWhoseLengthIsALetterInAscii0000000000Z")},
    {"ByString", "key"},
    {"ByPrefix", "First"},
    {"ByCastOfJdkType", "lib.Library$Job"},
    {"ByCastInCaller", "lib.Library$Chore"},
    {"ByAnnotationValue", ""},
    {"ByScanning", "lib.Library$Scanned"},
    {"ByBinding", ""},
    {"ByInitializer", "", BYTES("lib.Library$Driver")},
    {"ByStaticField", "", BYTES("lib.Library$Singleton")},
    {"ByTheJdk", "", BYTES("handlers=lib.Library$Sink")},
    {"ByGeneratedCode", "Generated.class"},
    {"ByManagement", ""},
    {"ByLoggingSetup", "", BYTES("config=lib.Library$Setup")},
    {"BySystemProperty", ""},
};

static int pack_library(void **state)
{
    library = ph_format(&f->arena, "%s/library.jar", f->folder);
    return run_program(&f->arena, "jar", "cf", library, "-C", f->input, "lib").status;
}

static void the_graph_has_all_of_the_library_that_runs(void **state)
{
    const program *p = *state;
    const char *resources = ph_format(&f->arena, "%s/%s", f->folder, p->name);
    write_file(&f->arena, ph_format(&f->arena, "%s/names", resources),
               p->resource.size ? p->resource : (ph_bytes)BYTES("\n"));
    touched_methods ran = methods_run_by(
        &f->arena, "lib", "-cp", ph_format(&f->arena, "%s:%s", f->input, resources), p->name, p->argument);
    assert_true(ran.count > 0);
    for (const char *const *algorithm = (const char *const[]){"rta", "points-to", NULL}; *algorithm;
         algorithm++) {
        const char *methods =
            run_phial(&f->arena, "callgraph", "--methods", "--algorithm", *algorithm, "--main", p->name, "-m",
                      "lib.*", ph_format(&f->arena, "%s/%s.class", f->input, p->name), "-cp",
                      ph_format(&f->arena, "%s:%s", library, resources))
                .out;
        ph_each(method, &ran)
            assert_contains(methods, *method);
        assert_lacks(methods, ".never");
    }
}

static void a_library_that_nothing_uses_is_not_reached(void **state)
{
    fixture *own = fixture_assemble("public static method main ([Ljava/lang/String;)V return");
    const char *resources = ph_format(&f->arena, "%s/unused", f->folder);
    write_file(&f->arena, ph_format(&f->arena, "%s/names", resources),
               (ph_bytes)BYTES("lib.Library$Job lib.Library$Sink"));
    const char *methods = run_phial(&f->arena, "callgraph", "--methods", "--main", "Test", own->input, "-cp",
                                    ph_format(&f->arena, "%s:%s", library, resources))
                              .out;
    assert_contains(methods, "Test.main");
    assert_lacks(methods, "lib.Library");
    fixture_close(own);
}

static const char *named_by(ph_bytes content, const char *name)
{
    const char *folder = make_temporary_folder(&f->arena);
    write_file(&f->arena, ph_format(&f->arena, "%s/%s", folder, name), content);
    ph_program *opened = ph_program_open(&(ph_sources){&library, 1, .class_path = folder});
    ph_named_classes named = ph_classes_named_by_resources(opened, 2, &f->arena);
    ph_text names = {&f->arena};
    ph_each(one, &named) {
        assert_false(one->by_input);
        ph_put_format(&names, "%s ", one->class_->type->name);
    }
    ph_program_close(opened);
    remove_folder(folder);
    return ph_text_chars(&names);
}

static void resources_name_classes_in_any_spelling(void **state)
{
    static const struct {
        ph_bytes content;
        const char *name, *classes;
    } cases[] = {
        {BYTES("a=lib.Library.Job#run"), "x", "lib/Library lib/Library$Job "},
        {BYTES("(Llib/plugins/First;)V"), "x", "lib/plugins/First "},
        {BYTES("\xFF\xFEl\0i\0b\0.\0L\0i\0b\0r\0a\0r\0y\0"), "x", "lib/Library "},
        {BYTES("\xE2\x80\x9Clib.plugins.First\xE2\x80\x9D"), "x", "lib/plugins/First "},
        {BYTES("First\n"), "lib/plugins/index", "lib/plugins/First "},
        {BYTES("First lib.plugins.Firstly Name: lib/plugins/First.class"), "x", ""},
    };
    for (size_t i = 0; i < PH_COUNT(cases); i++)
        assert_string_equal(named_by(cases[i].content, cases[i].name), cases[i].classes);
}

int main(void)
{
    struct CMUnitTest tests[2 + PH_COUNT(programs)] = {
        cmocka_unit_test(resources_name_classes_in_any_spelling),
        cmocka_unit_test(a_library_that_nothing_uses_is_not_reached)};
    for (size_t i = 0; i < PH_COUNT(programs); i++)
        tests[i + 2] = (struct CMUnitTest){programs[i].name, the_graph_has_all_of_the_library_that_runs,
                                           .initial_state = (void *)&programs[i]};
    f = fixture_java("callgraph_libraries");
    int failed = cmocka_run_group_tests(tests, pack_library, NULL);
    fixture_close(f);
    return failed;
}
