/* The newvalue pass: which classes could be value classes, and which objects could live on the stack. */
#include <phial/escape.h>
#include <phial/newvalue.h>

static bool is_constructor(const ph_method *method)
{
    return strcmp(method->name, "<init>") == 0 && method->code_offset;
}

static ph_obstacle obstacle_in_code(ph_context *cx, const ph_class *class_)
{
    ph_obstacle obstacle = ph_obstacle_to_immutability(cx, class_);
    ph_each_method(method, class_)
        if (!obstacle.kind && is_constructor(method))
            obstacle = ph_leak_in_constructor(cx, method);
    return obstacle;
}

/* What else JEP 401 asks of a value class. Returns whether it appended a reason. */
static bool put_need_for_identity(ph_text *text, ph_program *program, const ph_class *class_)
{
    for (const ph_class *c = class_; c->superclass; c = c->superclass) {
        if (c != class_ && !(c->flags & PH_ACC_ABSTRACT)) {
            ph_put(text, "its superclass ");
            ph_put_type(text, c->type);
            ph_put(text, " is not abstract");
            return true;
        }
        ph_each_method(method, ph_load(program, c->type, PH_SIGNATURES))
            if ((method->flags & (PH_ACC_SYNCHRONIZED | PH_ACC_STATIC)) == PH_ACC_SYNCHRONIZED) {
                ph_put_method(text, method);
                ph_put(text, " is synchronized");
                return true;
            }
    }
    return false;
}

static void report_class(ph_context *cx, const ph_class *class_)
{
    const char *name = ph_type_name(ph_arena_of(cx), class_->type);
    ph_text reason = {ph_arena_of(cx)};
    ph_obstacle obstacle = obstacle_in_code(cx, class_);
    if (class_->flags & PH_ACC_ENUM)
        ph_put(&reason, "it is an enum");
    else if (obstacle.kind)
        ph_put_obstacle(&reason, obstacle);

    if (ph_is_value_class(class_))
        ph_report(cx, 0, "%s is a value class", name);
    else if (reason.length || put_need_for_identity(&reason, ph_program_of(cx), class_))
        ph_report(cx, 0, "%s cannot be a value class: %s", name, ph_text_chars(&reason));
    else
        ph_report(cx, 0, "%s could be a value class%s", name,
                  class_->flags & (PH_ACC_FINAL | PH_ACC_ABSTRACT) ? "" : ", if it were final");
}

static void report_allocation(ph_context *cx, const ph_ir *ir, ph_value v)
{
    ph_text text = {ph_arena_of(cx)};
    ph_put(&text, "this ");
    ph_put_type(&text, ph_named_type(ir, v));
    ph_value escape = ph_escapes_at(ph_need_escapes(cx), v);
    ph_put(&text, escape ? " escapes: " : " never escapes, and could live on the stack");
    if (escape)
        ph_put_escape(&text, ir, escape);
    ph_obstacle obstacle = ph_op(ir, v) == PH_NEW ? ph_obstacle_to_fusion(cx, v) : (ph_obstacle){0};
    if (obstacle.kind) {
        ph_put(&text, "; it is no newvalue, as ");
        ph_put_obstacle(&text, obstacle);
    }
    ph_report(cx, v, "%s", ph_text_chars(&text));
}

/* A class is reported on with its first constructor. */
static void run(ph_context *cx, const ph_ir *ir)
{
    const ph_class *class_ = ir->method->owner;
    if (is_constructor(ir->method) && class_->superclass &&
        ir->method == ph_declared_method(ph_program_of(cx), class_, "<init>", NULL))
        report_class(cx, class_);
    ph_each_instruction(v, ir)
        if (ph_has(ir, v, PH_ALLOCATES))
            report_allocation(cx, ir, v);
}

PH_PASS(newvalue, .doc = "immutable objects as values: which classes and allocations qualify, and why not",
        .is_local = true, .run = run, .derive = ph_fuse_newvalues);
