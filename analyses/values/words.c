/* Sets, losses and decisions in words. */
#include "walk.h"

/* ---- Sets ---- */

void ph_put_pattern(ph_text *text, const ph_possible *possible)
{
    if (!possible->is_open ||
        (!possible->prefix.length && !possible->suffix.length && !possible->infixes.length))
        return;
    if (possible->prefix.length) {
        ph_put_quoted(text, possible->prefix);
        ph_put(text, " + ");
    }
    ph_put_char(text, '?');
    for (ph_string rest = possible->infixes; rest.length;) {
        size_t length = (size_t)((const char *)memchr(rest.chars, PH_END_OF_INFIX, rest.length) - rest.chars);
        ph_put(text, " + ");
        ph_put_quoted(text, (ph_string){rest.chars, length});
        ph_put(text, " + ?");
        rest = (ph_string){rest.chars + length + 1, rest.length - length - 1};
    }
    if (possible->suffix.length) {
        ph_put(text, " + ");
        ph_put_quoted(text, possible->suffix);
    }
}

static void put_others(ph_text *text, const ph_possible *possible)
{
    size_t start = text->length;
    int64_t most = ph_most_of(possible->kind);
    ph_put_pattern(text, possible);
    if (ph_is_integral(possible->kind) && (possible->low > -most - 1 || possible->high < most)) {
        if (possible->low > -most - 1)
            ph_put_int(text, possible->low);
        ph_put(text, "..");
        if (possible->high < most)
            ph_put_int(text, possible->high);
    }
    if (text->length == start && possible->kind == PH_KIND_REFERENCE && !possible->may_be_null)
        ph_put(text, "not null");
    if (text->length == start && possible->count)
        ph_put_char(text, '?');
}

void ph_put_possible(ph_text *text, const ph_possible *possible)
{
    if (ph_is_impossible(possible) && possible->kind != PH_KIND_VOID)
        ph_put(text, "never computed");
    ph_each(item, possible) {
        ph_put_known(text, *item);
        ph_put(text, item == &ph_last(possible) && !possible->is_open ? "" : " | ");
    }
    if (possible->is_open)
        put_others(text, possible);
}

/* ---- Expressions ---- */

/* One level above this, a value is spelled out even if a variable holds it. */
enum { EXPRESSION_DEPTH = 3 };

static bool put_variable(ph_text *text, const ph_ir *ir, ph_value v)
{
    ph_variables variables = ph_variables_of(ph_compute_names(ir, text->arena), v);
    if (variables.count)
        ph_put_visible(text, ph_variable_name(variables.items[0]));
    return variables.count;
}

static const char *operator_of(ph_opcode op)
{
    static const char *const operators[][2] = {{"add", "+"},  {"sub", "-"}, {"mul", "*"}, {"div", "/"},
                                               {"rem", "%"},  {"and", "&"}, {"or", "|"},  {"xor", "^"},
                                               {"shl", "<<"}, {"shr", ">>"}};
    for (size_t i = 0; i < PH_COUNT(operators); i++)
        if (strcmp(ph_opcodes[op].name + 1, operators[i][0]) == 0)
            return operators[i][1];
    return NULL;
}

// NOLINTNEXTLINE(misc-no-recursion): `depth` counts down
static void put_expression(ph_text *text, const ph_ir *ir, ph_value v, unsigned depth)
{
    v = ph_without_pis(ir, v);
    if (!ph_is_constant(ir, v) && depth <= EXPRESSION_DEPTH && put_variable(text, ir, v))
        return;
    if (ph_accessed_field(ir, v)) {
        ph_put_visible(text, ph_atom_string(ph_accessed_field(ir, v)->name));
    } else if (ph_is_constructor_call(ir, v)) {
        ph_put(text, "new ");
        ph_put_type(text, ph_callee(ir, v)->owner);
    } else if (ph_callee(ir, v)) {
        if (depth && ph_dereferenced(ir, v)) {
            put_expression(text, ir, ph_dereferenced(ir, v), depth - 1);
            ph_put_char(text, '.');
        }
        ph_put_visible(text, ph_atom_string(ph_callee(ir, v)->name));
        ph_put(text, ph_callee(ir, v)->signature->parameter_count ? "(...)" : "()");
    } else if (depth && operator_of(ph_op(ir, v))) {
        ph_put_char(text, '(');
        put_expression(text, ir, ph_arg(ir, v, 0), depth - 1);
        ph_put_format(text, " %s ", operator_of(ph_op(ir, v)));
        put_expression(text, ir, ph_arg(ir, v, 1), depth - 1);
        ph_put_char(text, ')');
    } else if (depth && ph_op(ir, v) == PH_ARRAYLENGTH) {
        put_expression(text, ir, ph_arg(ir, v, 0), depth - 1);
        ph_put(text, ".length");
    } else {
        ph_put_value(text, ir, v);
    }
}

/* ---- Decisions ---- */

void ph_put_test(ph_text *text, const ph_ir *ir, const ph_predicate *test)
{
    put_expression(text, ir, test->value, EXPRESSION_DEPTH);
    ph_put_format(text, " %s", ph_rel_name(test->relation));
    if (test->relation == PH_NO_CASE)
        return;
    ph_put_char(text, ' ');
    if (test->bound)
        put_expression(text, ir, test->bound, EXPRESSION_DEPTH);
    else if (test->constant.op == PH_CLASS)
        ph_put_type(text, test->constant.as.type);
    else
        ph_put_constant(text, test->constant);
}

void ph_put_expression(ph_text *text, const ph_ir *ir, ph_value v)
{
    put_expression(text, ir, v, EXPRESSION_DEPTH);
}

void ph_put_instruction_in_words(ph_text *text, const ph_ir *ir, ph_value v)
{
    if (ph_callee(ir, v))
        put_expression(text, ir, v, EXPRESSION_DEPTH + 1);
    else
        ph_put(text, ph_opcodes[ph_op(ir, v)].name);
}

void ph_put_choice(ph_text *text, const ph_decision *decision)
{
    const ph_ir *ir = decision->at.ir;
    ph_value at = decision->at.value;
    ph_predicate tests[PH_MAX_PREDICATES];
    unsigned count = decision->edge == PH_NO_EDGE ? 0 : ph_edge_predicates(ir, at, decision->edge, tests);
    if (count) {
        ph_put_test(text, ir, &tests[count - 1]);
    } else if (decision->edge != PH_NO_EDGE) {
        const ph_type *caught = ph_catch_type(ir, decision->edge);
        ph_put_format(text, "%s is thrown", caught ? ph_type_name(text->arena, caught) : "anything");
    } else if (decision->chosen.kind) {
        put_expression(text, ir, at, EXPRESSION_DEPTH);
        ph_put(text, " is ");
        ph_put_known(text, decision->chosen);
    } else {
        ph_put(text, "called from ");
        ph_put_method(text, ir->method);
    }
}

void ph_put_decision(ph_text *text, const ph_decision *decision)
{
    uint32_t line = ph_line_of(decision->at.ir, decision->at.value);
    ph_put_choice(text, decision);
    if (line)
        ph_put_format(text, " (line %u)", line);
}

/* ---- Losses ---- */

static ph_loss_words describe_parameter(const ph_ir *ir, ph_value v, ph_arena *arena)
{
    uint16_t flags = ir->method->flags;
    ph_text detail = {arena};
    if (ph_op(ir, v) == PH_THIS)
        return (ph_loss_words){"parameter", "this"};
    if (!put_variable(&detail, ir, v))
        ph_put_int(&detail, v - !(flags & PH_ACC_STATIC));
    ph_put_format(&detail, " of a %s %s",
                  flags & PH_ACC_PUBLIC      ? "public"
                  : flags & PH_ACC_PROTECTED ? "protected"
                  : flags & PH_ACC_PRIVATE   ? "private"
                                             : "package-private",
                  ir->method->name[0] == '<' ? "constructor" : "method");
    return (ph_loss_words){"parameter", ph_text_chars(&detail)};
}

static ph_loss_words describe_source(const ph_ir *ir, ph_value v, ph_arena *arena)
{
    ph_text text = {arena};
    if (ph_has(ir, v, PH_IS_PARAMETER))
        return describe_parameter(ir, v, arena);
    if (ph_accessed_field(ir, v)) {
        ph_put_field_ref(&text, ph_accessed_field(ir, v));
        return (ph_loss_words){ph_dereferenced(ir, v) ? "field" : "static field", ph_text_chars(&text)};
    }
    if (ph_callee(ir, v)) {
        ph_put(&text, "result of ");
        ph_put_visible(&text, ph_atom_string(ph_callee(ir, v)->name));
        ph_put(&text, "()");
        return (ph_loss_words){ph_text_chars(&text)};
    }
    ph_concat recipe;
    switch (ph_op(ir, v)) {
    case PH_INVOKEDYNAMIC:
        return (ph_loss_words){ph_concat_recipe(ph_call_site(ir, v), arena, &recipe)
                                   ? "concatenation"
                                   : "result of invokedynamic"};
    case PH_CATCH: return (ph_loss_words){"caught exception"};
    case PH_NEWARRAY: return (ph_loss_words){"array length"};
    case PH_NEW: return (ph_loss_words){"new object"};
    default:
        return (ph_loss_words){ph_has(ir, v, PH_INDEXES)       ? "array element"
                               : ph_has(ir, v, PH_IS_CONSTANT) ? "linked constant"
                                                               : "computed value"};
    }
}

static const char *way_of_escape(const ph_ir *ir, ph_value v)
{
    if (ph_has(ir, v, PH_ALLOCATES))
        return "into the next iteration of a loop";
    return ph_has(ir, v, PH_IS_CALL)   ? "to a call"
           : ph_accessed_field(ir, v)  ? "to a field"
           : ph_has(ir, v, PH_INDEXES) ? "to an array"
                                       : NULL;
}

ph_loss_words ph_describe_loss(ph_loss loss, ph_arena *arena)
{
    const ph_ir *ir = loss.at.ir;
    ph_value v = loss.at.value;
    ph_loss_words words = {0};
    switch (loss.kind) {
    case PH_LOST_AT_SOURCE: words = describe_source(ir, v, arena); break;
    case PH_LOST_WITH_ARRAY: words = (ph_loss_words){"array escapes", way_of_escape(ir, v)}; break;
    case PH_LOST_WITH_BUILDER: words = (ph_loss_words){"builder escapes", way_of_escape(ir, v)}; break;
    case PH_LOST_WITH_OBJECT: words = (ph_loss_words){"object escapes", way_of_escape(ir, v)}; break;
    case PH_LOST_IN_LOOP: words.cause = "value changes in a loop"; break;
    case PH_LOST_TO_SIZE: words.cause = "too many values"; break;
    case PH_LOST_TO_BUDGET: words.cause = "work budget spent"; break;
    }
    if (loss.remark)
        words.detail = words.detail ? ph_format(arena, "%s %s", words.detail, loss.remark) : loss.remark;
    return words;
}
