#include "support/command.h"
#include "support/fixture.h"
#include "support/test.h"

#include <phial/attributes.h>
#include <phial/vector.h>

static fixture *f;

static ph_class_file *file_of(const char *name)
{
    return ph_open_class(f->workspace, ph_find_class(f->program, name)->type, NULL);
}

static const char *spelled(ph_annotations annotations)
{
    ph_text text = {&f->arena};
    ph_each(annotation, &annotations) {
        ph_put(&text, annotation->is_visible ? "" : " invisible ");
        ph_put_annotation(&text, annotation);
    }
    assert_false(annotations.is_malformed);
    return ph_text_chars(&text);
}

static const char *listed(ph_type_list types)
{
    ph_text text = {&f->arena};
    ph_each(type, &types)
        ph_put_format(&text, "%s ", ph_type_name(&f->arena, *type));
    return ph_text_chars(&text);
}

static void annotations_have_their_values(void **state)
{
    ph_class_file *file = file_of("Declared");
    assert_string_equal(spelled(ph_class_annotations(file)),
                        "@Declared$Route(path={\"/a\", \"/b\"}, kind=java.lang.annotation.ElementType.FIELD, "
                        "gives=int[].class, tag=@Declared$Tag(value=true)) invisible @Declared$Hidden()");
    const ph_annotation *route = ph_find_annotation(ph_class_annotations(file), "Declared$Route");
    assert_int_equal(ph_find_element(route, "path")->count, 2);
    assert_null(ph_find_element(route, "limit"));
    assert_string_equal(spelled(ph_field_annotations(file, ph_class_of(file)->fields)),
                        "@Declared$Tag(value=true)");

    file = file_of("Declared$Route");
    assert_int_equal(
        ph_annotation_default(file, fixture_method(f, "Declared$Route.limit"))->constant.as.integer, 7);
    assert_int_equal(ph_annotation_default(file, fixture_method(f, "Declared$Route.gives"))->type->sort,
                     PH_TYPE_VOID);
}

static void parameters_are_counted_as_in_the_signature(void **state)
{
    const ph_method *handle = fixture_method(f, "Declared.handle");
    assert_string_equal(spelled(ph_parameter_annotations(file_of("Declared"), handle, 0)), "");
    assert_string_equal(spelled(ph_parameter_annotations(file_of("Declared"), handle, 1)),
                        "@Declared$Tag(value=false)");
    const ph_method *constructor = fixture_method(f, "Declared$Inner.<init>");
    ph_class_file *inner = file_of("Declared$Inner");
    assert_string_equal(spelled(ph_parameter_annotations(inner, constructor, 0)), "");
    assert_string_equal(spelled(ph_parameter_annotations(inner, constructor, 1)),
                        "@Declared$Route(limit=2L)");
}

static void classes_list_their_relatives(void **state)
{
    ph_class_file *file = file_of("Declared");
    assert_string_equal(listed(ph_declared_exceptions(file, fixture_method(f, "Declared.handle"))),
                        "java.io.IOException java.lang.InterruptedException ");
    assert_string_equal(listed(ph_permitted_subclasses(file)), "Declared$Inner ");
    assert_contains(listed(ph_nest_members(file)), "Declared$1Local ");
    assert_string_equal(listed(ph_field_generics(file, ph_class_of(file)->fields)->classes),
                        "java.util.Map java.lang.String java.util.List Declared ");
    assert_null(ph_nesting_of(file));
    assert_string_equal(ph_nesting_of(file_of("Declared$Pair"))->simple_name, "Pair");
    assert_string_equal(ph_enclosing_method(file_of("Declared$1Local"))->name, "handle");

    ph_record_components pair = ph_record_components_of(file_of("Declared$Pair"));
    assert_int_equal(pair.count, 2);
    assert_string_equal(spelled(pair.items[0].annotations), "@Declared$Tag(value=true)");
    assert_string_equal(listed(pair.items[0].generics->classes), "java.util.List java.lang.String ");
    assert_false(ph_record_components_of(file).is_record);
}

static void put_types(ph_text *text, const ph_generic_type *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ph_put_generic_type(text, &types[i]);
        ph_put_char(text, '\n');
    }
}

static void put_signature(ph_text *text, const ph_generic_signature *signature)
{
    if (!signature)
        return;
    ph_each(variable, &signature->variables)
        put_types(text, variable->items, variable->count);
    put_types(text, signature->types.items, signature->types.count);
    put_types(text, signature->result, signature->result != NULL);
    put_types(text, signature->thrown.items, signature->thrown.count);
}

static void generic_types_are_those_of_the_jvm(void **state)
{
    static const char *const names[] = {"Declared", "java.util.stream.Collectors", "java.util.EnumMap",
                                        "java.util.Optional", "java.util.TreeMap$NavigableSubMap"};
    for (size_t i = 0; i < PH_COUNT(names); i++) {
        ph_class_file *file = file_of(names[i]);
        const ph_class *class_ = ph_class_of(file);
        ph_text ours = {&f->arena};
        ph_put_char(&ours, '\n');
        put_signature(&ours, ph_class_generics(file));
        for (uint32_t k = 0; k < class_->field_count; k++)
            put_signature(&ours, ph_field_generics(file, &class_->fields[k]));
        ph_each_method(method, class_)
            put_signature(&ours, ph_method_generics(file, method));
        const char *jvm =
            run_program(&f->arena, "java", "-cp", (FIXTURE_CLASSES("attributes")), "GenericsOracle", names[i])
                .out;
        assert_true(*jvm);
        for (const char *line = jvm; *line; line = strchr(line, '\n') + 1)
            assert_contains(ph_text_chars(&ours),
                            ph_format(&f->arena, "\n%.*s\n", (int)strcspn(line, "\n"), line));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(annotations_have_their_values),
        cmocka_unit_test(parameters_are_counted_as_in_the_signature),
        cmocka_unit_test(classes_list_their_relatives),
        cmocka_unit_test(generic_types_are_those_of_the_jvm),
    };
    f = fixture_java("attributes");
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    fixture_close(f);
    return failed;
}
