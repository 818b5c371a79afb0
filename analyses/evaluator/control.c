/* Every way in which control leaves a step other than by completing it. */
#include "machine.h"

#include <phial/source.h>

enum { RESUME = 1, STOP };

static void abandon_frames(vm *m)
{
    for (; m->frame; ph_vm_pop(m))
        if (m->frame->routine->initializes)
            m->frame->routine->initializes->state = VM_ABANDONED;
}

ph_outcome ph_vm_run(vm *m, void (*begin)(vm *m, void *user), void *user)
{
    m->steps_left = (int64_t)m->options.budgets.steps;
    m->outcome = (ph_outcome){PH_RETURNED};
    ph_arena_reset(&m->scratch);
    switch (setjmp(m->exit)) {
    case 0: begin(m, user); break;
    case STOP:
        if (m->supervisor && m->frame)
            ph_recover(m->supervisor);
        else
            abandon_frames(m);
    }
    if (m->frame) {
        ph_arena_reset(&m->scratch);
        ph_vm_interpret(m);
    }
    return m->outcome;
}

static void put_place(ph_text *text, const char *lead, const vm_frame *frame)
{
    const ph_ir *ir = frame->routine->ir;
    uint32_t line = ph_line_of(ir, frame->step->v);
    ph_put(text, lead);
    ph_put_method(text, ir->method);
    ph_put_format(text, line ? ", line %u" : ", bytecode %u", line ? line : ph_bci(ir, frame->step->v));
}

void ph_vm_put_places(ph_text *text, const vm *m, const vm_frame *origin)
{
    const vm_frame *innermost = ph_vm_frame_with_ir(m->frame);
    if (!innermost)
        return;
    put_place(text, " (in ", innermost);
    if (origin && origin != innermost)
        put_place(text, "; from ", origin);
    ph_put_char(text, ')');
}

/* If the innermost method is the JDK's, this is the user's code that led there. */
static const vm_frame *frame_outside_jdk(const vm_frame *frame)
{
    while ((frame = ph_vm_frame_with_ir(frame)) && ph_is_in_jdk(frame->routine->method->owner))
        frame = frame->caller;
    return frame;
}

void ph_vm_stop(vm *m, ph_ending ending, const char *format, ...)
{
    ph_text text = {m->supervisor ? &m->scratch : &m->arena};
    va_list arguments;
    va_start(arguments, format);
    ph_put_vformat(&text, format, arguments);
    va_end(arguments);
    if (!m->supervisor)
        ph_vm_put_places(&text, m, frame_outside_jdk(m->frame));
    m->outcome = (ph_outcome){ending, .reason = ph_text_chars(&text)};
    longjmp(m->exit, STOP);
}

void ph_vm_stop_over_budget(vm *m)
{
    const ph_budgets *budgets = &m->options.budgets;
    if (m->steps_left < 0)
        ph_vm_stop(m, PH_OVER_BUDGET, "the budget of %llu steps is spent",
                   (unsigned long long)budgets->steps);
    if (m->depth_left <= 0)
        ph_vm_stop(m, PH_OVER_BUDGET, "the budget of %u nested calls is spent", budgets->depth);
    ph_vm_stop(m, PH_OVER_BUDGET, "the budget of %zu bytes of memory is spent", budgets->memory);
}

void ph_vm_resume(vm *m)
{
    longjmp(m->exit, RESUME);
}

void ph_vm_run_first(vm *m, vm_routine *routine)
{
    routine->runs_first = true;
    ph_vm_push(m, routine);
    if (routine->initializes)
        routine->initializes->state = VM_INITIALIZING;
    ph_vm_resume(m);
}

/* The JDK's own constructor makes the exception, from a message or a cause. */
static PH_NORETURN void throw_new(vm *m, const char *name, const char *descriptor, ph_datum argument)
{
    const ph_type *type = ph_vm_system_class(m, ph_format(&m->scratch, "java/lang/%s", name))->type;
    vm_routine *thrower = *ph_vm_memo(m, type, (uintptr_t)descriptor);
    if (!thrower) {
        vm_writer w = ph_vm_begin_stub(m, 1);
        uint32_t exception = ph_vm_put(&w, PH_NEW, (ph_detail){.type = type}, NULL, 0);
        ph_vm_put_call(&w, PH_INVOKESPECIAL, type->name, "<init>", descriptor, VM_ARGS(exception, 1));
        ph_vm_add(&w, (vm_step){VM_THROW, .a = exception});
        thrower = *ph_vm_memo(m, type, (uintptr_t)descriptor) = ph_vm_end_stub(&w, exception);
    }
    ph_vm_push(m, thrower)->values[1] = argument;
    ph_vm_resume(m);
}

void ph_vm_raise(vm *m, const char *name, const char *format, ...)
{
    /* Each JVM words its messages in its own way. */
    ph_datum message = {m->supervisor ? PH_UNKNOWN_BITS : 0};
    if (format && !m->supervisor) {
        ph_text text = {&m->scratch};
        va_list arguments;
        va_start(arguments, format);
        ph_put_vformat(&text, format, arguments);
        va_end(arguments);
        message.object = ph_vm_new_string(m, ph_text_string(&text));
    }
    throw_new(m, name, "(Ljava/lang/String;)V", message);
}

static bool catches(vm *m, const ph_type *type, const ph_object *exception)
{
    return !type || ph_vm_is_subclass(m, exception->class_, ph_vm_class(m, type));
}

/* Only a block's last instruction has the block's handlers. */
static ph_edge edge_for(vm *m, const ph_ir *ir, ph_value thrower, const ph_object *exception)
{
    ph_block block = ph_block_of(ir, thrower);
    ph_vm_spend(m, thrower - ir->blocks[block].first_phi + ph_out_count(ir, block));
    if (thrower == ph_last_instruction(ir, block))
        ph_each_out_edge(e, ir, block)
            if (ph_exception_on(ir, e) && catches(m, ph_catch_type(ir, e), exception))
                return e;
    ph_edge out = ph_way_out(ir, block);
    if (ph_op(ir, thrower) != PH_RETURN && (out == PH_NO_EDGE || !ph_has(ir, thrower, PH_THROWS)))
        ph_vm_stop(m, PH_FAULTY_IR, "the IR is faulty: v%u throws %s, for which b%u has no edge", thrower,
                   ph_type_name(&m->scratch, exception->class_->type), block);
    return out;
}

static bool enter_handler(vm *m, vm_frame *frame, ph_object *exception)
{
    const vm_routine *routine = frame->routine;
    const ph_observer *observer = &m->options.observer;
    ph_edge e = edge_for(m, routine->ir, frame->step->v, exception);
    if (e == PH_NO_EDGE)
        return false;
    ph_value caught = ph_exception_on(routine->ir, e);
    if (caught) {
        frame->values[caught].object = exception;
        frame->step = routine->steps + routine->edge_starts[e];
    } else if (routine->is_observed && observer->on_edge) {
        observer->on_edge(observer->user, routine->ir, e, frame->values);
    }
    return caught;
}

void ph_vm_unwind(vm *m, ph_object *exception)
{
    if (!ph_is_instance(m, exception, m->common->throwable))
        ph_vm_stop(m, PH_ILL_TYPED, "what is thrown is no Throwable");
    while (m->frame) {
        const vm_routine *routine = m->frame->routine;
        if (routine->ir && enter_handler(m, m->frame, exception))
            return;
        if (routine->initializes && m->supervisor)
            ph_end_initializer(m->supervisor, exception);
        bool holds_locks = m->locks.count > m->frame->first_lock;
        if (routine->initializes)
            routine->initializes->state = VM_ERRONEOUS;
        ph_vm_pop(m);
        if (holds_locks)
            ph_vm_raise(m, "IllegalMonitorStateException", NULL);
        if (routine->wrapper && (routine->wraps_errors || !ph_is_instance(m, exception, m->common->error)))
            throw_new(m, routine->wrapper, "(Ljava/lang/Throwable;)V", (ph_datum){.object = exception});
    }
    m->outcome = (ph_outcome){PH_THREW, {.object = exception}};
}
