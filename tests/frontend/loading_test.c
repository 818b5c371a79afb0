#include "support/fixture.h"
#include "support/test.h"

#include <phial/loading.h>
#include <phial/module.h>
#include <phial/vector.h>

static fixture *f;

static const char *error_of(const char *name)
{
    const char *error = ph_loading_error(f->program, ph_find_class(f->program, name), &f->arena);
    return error ? error : "";
}

static void a_class_that_is_present_may_not_load(void **state)
{
    assert_string_equal(error_of("Plain"), "");
    assert_string_equal(error_of("java.sql.Driver"), "");
    assert_string_equal(error_of("Orphan"), "java/lang/NoClassDefFoundError");
    assert_string_equal(error_of("BelowOrphan"), "java/lang/NoClassDefFoundError");
    assert_string_equal(error_of("BelowFinal"), "java/lang/IncompatibleClassChangeError");
    assert_string_equal(error_of("TooNew"), "java/lang/UnsupportedClassVersionError");
    assert_string_equal(error_of("jdk.incubator.vector.VectorSpecies"), "java/lang/ClassNotFoundException");
}

static void only_the_base_module_is_always_resolved(void **state)
{
    const ph_class *user = ph_find_class(f->program, "Plain");
    assert_true(
        ph_always_loads(f->program, user, ph_find_class(f->program, "java.util.List")->type, &f->arena));
    assert_false(
        ph_always_loads(f->program, user, ph_find_class(f->program, "java.sql.Driver")->type, &f->arena));
    assert_true(
        ph_is_concealed_from(f->program, user, ph_find_class(f->program, "jdk.internal.misc.VM")->type));
    assert_false(ph_is_concealed_from(f->program, user, ph_find_class(f->program, "java.util.List")->type));
}

static void modules_have_their_directives(void **state)
{
    ph_modules modules = ph_jdk_modules(ph_program_class_path(f->program), &f->arena);
    ph_text text = {&f->arena};
    ph_each(module, &modules) {
        if (!ph_string_is(module->name, "java.sql"))
            continue;
        ph_each(name, &module->required)
            ph_put_format(&text, "requires %.*s;", (int)name->length, name->chars);
        ph_each(name, &module->used)
            ph_put_format(&text, "uses %.*s;", (int)name->length, name->chars);
        ph_each(export, &module->exported)
            ph_put_format(&text, "exports %.*s;", (int)export->subject.length, export->subject.chars);
    }
    assert_contains(ph_text_chars(&text), "requires java.logging;");
    assert_contains(ph_text_chars(&text), "uses java/sql/Driver;");
    assert_contains(ph_text_chars(&text), "exports javax/sql;");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_class_that_is_present_may_not_load),
        cmocka_unit_test(only_the_base_module_is_always_resolved),
        cmocka_unit_test(modules_have_their_directives),
    };
    f = fixture_assemble(
        "public class Plain  public class Orphan extends a/Gone  public class BelowOrphan extends Orphan "
        "public class BelowFinal extends String  public class TooNew version 70");
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failures;
}
