/* Making an evaluator, and starting evaluations. */
#include "machine.h"

ph_evaluator *ph_evaluator_new(ph_program *program, const ph_evaluator_options *options)
{
    ph_arena empty = {.allocator = ph_program_allocator(program)};
    ph_arena arena = empty;
    vm *m = ph_new(&arena, vm, 1);
    m->arena = arena;
    m->stack = m->heap = m->scratch = empty;
    m->program = program;
    m->universe = ph_program_universe(program);
    m->common = ph_common(m->universe);
    m->workspace = ph_workspace_new(program);
    if (options)
        m->options = *options;

    ph_budgets *budgets = &m->options.budgets;
    budgets->steps = budgets->steps ? PH_MIN(budgets->steps, INT64_MAX) : PH_DEFAULT_STEPS;
    budgets->depth = budgets->depth ? budgets->depth : PH_DEFAULT_DEPTH;
    budgets->memory = budgets->memory ? PH_MIN(budgets->memory, INT64_MAX) : PH_DEFAULT_MEMORY;
    m->depth_left = budgets->depth;
    m->memory_left = (int64_t)budgets->memory;
    /* The stack keeps its first chunk, so that the outermost frame's return need not give that up. */
    ph_allocate(&m->stack, 1);
    return m;
}

void ph_evaluator_free(ph_evaluator *evaluator)
{
    if (!evaluator)
        return;
    ph_arena arena = evaluator->arena;
    ph_workspace_free(evaluator->workspace);
    ph_arena_free(&evaluator->stack);
    ph_arena_free(&evaluator->heap);
    ph_arena_free(&evaluator->scratch);
    ph_arena_free(&arena);
}

typedef struct request {
    const ph_method *method;
    const ph_datum *arguments;
    bool constructs;
} request;

static uint32_t argument_count(const request *r)
{
    return r->method->signature->parameter_count + (!(r->method->flags & PH_ACC_STATIC) && !r->constructs);
}

static vm_routine *write_entry(vm *m, const request *r)
{
    const ph_method *method = r->method;
    uint32_t count = argument_count(r);
    uint32_t *args = ph_new(&m->scratch, uint32_t, count + 1);
    for (uint32_t i = 1; i <= count; i++)
        args[i] = i;
    vm_writer w = ph_vm_begin_stub(m, count);
    ph_vm_add(&w, (vm_step){VM_INITIALIZE, .class_ = ph_vm_load(m, method->owner->type)});
    if (r->constructs)
        args[0] = ph_vm_put(&w, PH_NEW, (ph_detail){.type = method->owner->type}, NULL, 0);
    else if (!(method->flags & PH_ACC_STATIC))
        ph_vm_put_call(&w, PH_INVOKESTATIC, "java/util/Objects", "requireNonNull",
                       "(Ljava/lang/Object;)Ljava/lang/Object;", VM_ARGS(1));
    /* Initialising the class has run its initializer. */
    if (strcmp(method->name, "<clinit>") == 0)
        return ph_vm_end_stub(&w, 0);
    uint32_t result =
        ph_vm_put_routine(&w, ph_vm_routine(m, method), args + !r->constructs, count + r->constructs);
    return ph_vm_end_stub(&w, r->constructs ? args[0] : result);
}

static void begin(vm *m, void *user)
{
    const request *r = user;
    uintptr_t maker = (uintptr_t)m + r->constructs;
    vm_routine *entry = *ph_vm_memo(m, r->method, maker);
    if (!entry) {
        entry = write_entry(m, r);
        *ph_vm_memo(m, r->method, maker) = entry;
    }
    vm_frame *frame = ph_vm_push(m, entry);
    for (uint32_t i = 0; i < argument_count(r); i++)
        frame->values[1 + i] = r->arguments[i];
}

vm_frame *ph_vm_push_entry(vm *m, const ph_method *method, const ph_datum *arguments)
{
    begin(m, &(request){method, arguments});
    return m->frame;
}

ph_outcome ph_evaluate(ph_evaluator *evaluator, const ph_method *method, const ph_datum *arguments)
{
    return ph_vm_run(evaluator, begin, &(request){method, arguments});
}

ph_outcome ph_construct(ph_evaluator *evaluator, const ph_method *constructor, const ph_datum *arguments)
{
    return ph_vm_run(evaluator, begin, &(request){constructor, arguments, true});
}
