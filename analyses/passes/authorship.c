#include <phial/attributes.h>
#include <phial/authorship.h>

static bool ends_with(const char *text, const char *suffix)
{
    return strlen(text) >= strlen(suffix) && strcmp(text + strlen(text) - strlen(suffix), suffix) == 0;
}

static ph_class_file *class_file_of(ph_context *cx)
{
    return ph_open_class(ph_workspace_of(cx), ph_ir_of(cx)->method->owner->type, NULL);
}

static bool is_java(ph_context *cx)
{
    ph_atom source = ph_ir_of(cx)->method->owner->source_file;
    if (source)
        return ends_with(source, ".java");
    ph_class_file *file = class_file_of(cx);
    return !file || !(ph_class_attribute(file, "Scala").data || ph_class_attribute(file, "ScalaSig").data ||
                      ph_find_annotation(ph_class_annotations(file), "kotlin/Metadata"));
}

/* Scala adds $mIc$sp to the copy of a method with a specialized type parameter, and $mcI$sp to that of a
 * class. A method whose name ends like a class's may be the only one that has the code. */
static bool is_specialized_copy(const ph_method *method)
{
    return ends_with(method->owner->type->name, "$sp") ||
           (ends_with(method->name, "$sp") && !strstr(method->name, "$mc"));
}

/* Kotlin's inliner replaces these calls, and the nulls that stand beside them. */
static bool marks_a_template(const ph_method_ref *callee)
{
    return ph_type_is(callee->owner, "kotlin/jvm/internal/InlineMarker") ||
           ph_method_ref_is(callee, "kotlin/jvm/internal/Intrinsics", "reifiedOperationMarker", NULL);
}

static const void *find_generated_method(ph_context *cx, const ph_ir *ir)
{
    static const bool answers[] = {false, true};
    bool is_generated = is_specialized_copy(ir->method) || ends_with(ir->method->name, "$$forInline");
    ph_each_instruction(v, ir)
        is_generated = is_generated || (ph_callee(ir, v) && marks_a_template(ph_callee(ir, v)));
    return &answers[is_generated];
}

static bool is_in_generated_method(ph_context *cx)
{
    static const ph_pass pass = {"generated", .compute = find_generated_method};
    return *(const bool *)ph_need(cx, &pass);
}

static bool fails_a_match(const ph_ir *ir, ph_value v)
{
    return ph_op(ir, v) == PH_NEW && ph_named_type(ir, v)->sort == PH_TYPE_CLASS &&
           ph_is_listed(ph_named_type(ir, v)->name, PH_ONE_OF("java/lang/MatchException", "scala/MatchError",
                                                              "kotlin/NoWhenBranchMatchedException"));
}

/* Every null is one value, so only the bytecode tells the literal from a variable that holds it. */
static bool throws_literal_null(ph_context *cx, ph_class_file *file, ph_value v)
{
    const ph_ir *ir = ph_ir_of(cx);
    uint32_t bci = ph_bci(ir, v);
    ph_code code;
    return ph_op(ir, v) == PH_ATHROW && ph_read_code(file, ir->method, &code, NULL) && bci > 0 &&
           bci < code.length && code.bytes[bci - 1] == PH_JVM_ACONST_NULL;
}

bool ph_is_generated(ph_context *cx, ph_value v)
{
    const ph_ir *ir = ph_ir_of(cx);
    if (fails_a_match(ir, v))
        return true;
    ph_class_file *file = is_java(cx) ? NULL : class_file_of(cx);
    return file && (is_in_generated_method(cx) || ph_is_inlined(file, ir->method, ph_bci(ir, v)) ||
                    throws_literal_null(cx, file, v));
}

bool ph_is_generated_test(ph_context *cx, ph_value test, ph_value untaken)
{
    const ph_ir *ir = ph_ir_of(cx);
    if (ph_is_generated(cx, test))
        return true;
    if ((ph_op(ir, test) != PH_IF && ph_op(ir, test) != PH_SWITCH) || is_java(cx))
        return false;
    bool tests_constants = true;
    for (uint32_t i = 0; i < ph_arg_count(ir, test); i++)
        tests_constants = tests_constants && ph_is_constant(ir, ph_arg(ir, test, i));
    ph_value tested = ph_without_pis(ir, ph_arg(ir, test, 0));
    bool tests_reference = ph_kind_of(ir, tested) == PH_KIND_REFERENCE || ph_op(ir, tested) == PH_INSTANCEOF;
    return tests_constants || (tests_reference && ph_line_of(ir, test) == ph_line_of(ir, untaken));
}
