/* From IR to steps.
 *
 * Each edge gets the steps that define its pis and its target's phis. One edge of a block follows it in line,
 * and the others stand at the end. Observing and supervising are steps too, so code pays only for what is on.
 */
#include "machine.h"
#include "natives/natives.h"

typedef struct compiler {
    vm_writer w;
    const ph_ir *ir;
    uint32_t *edge_starts, *block_starts;
    bool sees_values, sees_edges;
    uint32_t cost;      /* of the instructions since the last step that was charged */
    uint32_t most_phis; /* so many registers follow those of the values */
} compiler;

vm_routine *ph_vm_routine(vm *m, const ph_method *method)
{
    vm_routine *routine = ph_map_get(&m->routines, (uintptr_t)method, 0);
    if (routine)
        return routine;
    vm_class *owner = ph_vm_load(m, method->owner->type);
    routine = ph_new(&m->arena, vm_routine, 1);
    *routine = (vm_routine){.native = ph_vm_find_native(method), .method = method, .caller = method->owner};
    if (method->flags & PH_ACC_STATIC && !(routine->native && routine->native->flags & VM_REPLACES))
        routine->class_ = owner;
    return *ph_map_slot(&m->arena, &m->routines, (uintptr_t)method, 0) = routine;
}

ph_datum ph_vm_plain_constant(vm *m, ph_constant constant)
{
    switch (constant.op) {
    case PH_STRING: return (ph_datum){.object = ph_vm_literal(m, *constant.as.string)};
    case PH_CLASS: return (ph_datum){.object = ph_vm_mirror(m, ph_vm_class(m, constant.as.type))};
    case PH_NULL: return (ph_datum){0};
    default: return (ph_datum){.number = constant.as};
    }
}

static bool is_made_on_use(ph_opcode op)
{
    return ph_needs_resolving(op) && op != PH_CLASS;
}

/* Derived IR may use a constant without a `resolve`, so each use fetches it. */
static uint32_t use(compiler *c, ph_value user, ph_value operand)
{
    if (is_made_on_use(ph_op(c->ir, operand)))
        ph_vm_add(&c->w, (vm_step){VM_CONSTANT, .v = user, .a = operand});
    return operand;
}

static void see(compiler *c, ph_value v)
{
    if (c->sees_values)
        ph_vm_add(&c->w, (vm_step){VM_SEE_VALUE, .v = v});
}

static void move(compiler *c, uint32_t to, uint32_t from)
{
    if (to != from)
        ph_vm_add(&c->w, (vm_step){VM_MOVE, .v = to, .a = from});
}

static void add_charged(compiler *c, vm_step step)
{
    step.count = (uint16_t)PH_MIN(PH_MAX(c->cost, 1), UINT16_MAX);
    c->cost = 0;
    ph_vm_add(&c->w, step);
}

static bool compares_objects(const ph_ir *ir, ph_value branch)
{
    return ph_kind_of(ir, ph_arg(ir, branch, 0)) == PH_KIND_REFERENCE &&
           !ph_is_constant(ir, ph_arg(ir, branch, 0)) && !ph_is_constant(ir, ph_arg(ir, branch, 1));
}

/* A jump holds a block, and an `if` an edge, until `patch` knows where they begin. */
static void compile_instruction(compiler *c, ph_value v)
{
    const ph_ir *ir = c->ir;
    const ph_value *args = ph_args(ir, v);
    uint32_t count = ph_arg_count(ir, v);
    ph_block block = ph_block_of(ir, v);
    for (uint32_t i = 0; i < count; i++)
        use(c, v, args[i]);
    c->cost++;
    switch (ph_op(ir, v)) {
    case PH_CATCH: break;
    case PH_PI:
        move(c, v, args[0]);
        ph_vm_add(&c->w, (vm_step){VM_CHECK_PI, .v = v});
        break;
    case PH_RESOLVE:
        if (ph_constant_of(ir, args[0]).op == PH_CLASS)
            ph_vm_add_instruction(&c->w, PH_RESOLVE, v, ph_constant_of(ir, args[0]).as, NULL, 0);
        break;
    case PH_IF:
        add_charged(c, (vm_step){compares_objects(ir, v) ? VM_IF_SAME : VM_IF, (uint8_t)ph_relation(ir, v),
                                 .v = v, args[0], args[1], .c = ph_out_edge(ir, block, PH_EDGE_TAKEN)});
        return;
    case PH_SWITCH: add_charged(c, (vm_step){VM_SWITCH, .v = v, args[0]}); return;
    case PH_ATHROW: add_charged(c, (vm_step){VM_THROW, .v = v, args[0]}); return;
    case PH_RETURN:
        if (c->sees_edges)
            ph_vm_add(&c->w, (vm_step){VM_SEE_EDGE, .v = v, .b = ir->blocks[block].first_out});
        add_charged(c,
                    (vm_step){VM_RETURN, ir->method->signature->result->sort, .v = v, count ? args[0] : 0});
        return;
    default: ph_vm_add_instruction(&c->w, ph_op(ir, v), v, ir->records[v].as, args, count);
    }
    see(c, v);
}

/* Phis are assigned all at once. Only one that reads an earlier phi of its block needs a copy made first. */
static void compile_phis(compiler *c, ph_edge e)
{
    const ph_ir *ir = c->ir;
    ph_block to = ir->edges[e].to;
    ph_value first = ir->blocks[to].first_phi;
    ph_each_phi(phi, ir, to) {
        ph_value arg = use(c, phi, ph_phi_arg(ir, phi, e));
        if (arg >= first && arg < phi) {
            move(c, ir->value_count + phi - first, arg);
            c->most_phis = PH_MAX(c->most_phis, phi - first + 1);
        }
    }
    ph_each_phi(phi, ir, to) {
        ph_value arg = ph_phi_arg(ir, phi, e);
        move(c, phi, arg >= first && arg < phi ? ir->value_count + phi - first : arg);
    }
    ph_each_phi(phi, ir, to)
        see(c, phi);
}

static void compile_edge(compiler *c, ph_edge e)
{
    c->edge_starts[e] = c->w.steps.count;
    if (c->sees_edges)
        ph_vm_add(&c->w, (vm_step){VM_SEE_EDGE, .b = e});
    ph_each_on_edge(v, c->ir, e)
        compile_instruction(c, v);
    compile_phis(c, e);
}

static void jump(compiler *c, ph_edge e)
{
    add_charged(c, (vm_step){VM_JUMP, .v = ph_last_instruction(c->ir, c->ir->edges[e].from),
                             .c = c->ir->edges[e].to});
}

static bool is_in_line(const ph_ir *ir, ph_edge e)
{
    return ir->edges[e].kind == PH_EDGE_FALL || ir->edges[e].kind == PH_EDGE_NOT_TAKEN;
}

static void compile_block(compiler *c, ph_block b)
{
    const ph_ir *ir = c->ir;
    c->block_starts[b] = c->w.steps.count;
    ph_each_in_block(v, ir, b)
        compile_instruction(c, v);
    ph_each_out_edge(e, ir, b) {
        ph_block to = ir->edges[e].to;
        if (!is_in_line(ir, e) || to == ph_exit(ir))
            continue;
        compile_edge(c, e);
        if (to != b + 1 || (c->cost && ph_in_count(ir, to) > 1))
            jump(c, e);
    }
}

static void compile_other_edges(compiler *c)
{
    ph_each_edge(e, c->ir) {
        if (is_in_line(c->ir, e) || c->ir->edges[e].to == ph_exit(c->ir))
            continue;
        compile_edge(c, e);
        if (c->edge_starts[e] == c->w.steps.count)
            c->edge_starts[e] = c->block_starts[c->ir->edges[e].to];
        else
            jump(c, e);
    }
}

static void patch(compiler *c)
{
    ph_each(step, &c->w.steps) {
        if (step->operation == VM_JUMP)
            step->c = c->block_starts[step->c];
        else if (step->operation == VM_IF || step->operation == VM_IF_SAME)
            step->c = c->edge_starts[step->c];
    }
}

static const ph_ir *obtain_ir(vm *m, const ph_method *method)
{
    const ph_ir_supplier *supplier = &m->options.supplier;
    ph_error error = {"it has none"};
    if (method->flags & PH_ACC_NATIVE)
        ph_vm_stop(m, PH_UNMODELLED, "the native method %s is not modelled",
                   ph_method_name(&m->scratch, method));
    const ph_ir *ir = supplier->supply ? supplier->supply(supplier->user, method, &error)
                                       : ph_build_ir(m->workspace, method, &m->options.pis, &error);
    if (!ir)
        ph_vm_stop(m, PH_UNMODELLED, "the IR of %s cannot be built: %s", ph_method_name(&m->scratch, method),
                   error.cause);
    return ir;
}

static void set_constants(vm *m, vm_routine *routine, const ph_ir *ir)
{
    routine->first_constant = ir->first_constant;
    routine->constant_count = ir->blocks[0].first_phi - ir->first_constant;
    ph_datum *constants = ph_new(&m->arena, ph_datum, routine->constant_count);
    ph_each_constant(v, ir)
        if (!is_made_on_use(ph_op(ir, v)))
            constants[v - ir->first_constant] = ph_vm_plain_constant(m, ph_constant_of(ir, v));
    routine->constants = constants;
}

void ph_vm_compile(vm *m, vm_routine *routine)
{
    const ph_observer *observer = &m->options.observer;
    const ph_ir *ir = routine->ir ? routine->ir : obtain_ir(m, routine->method);
    routine->ir = ir;
    set_constants(m, routine, ir);
    routine->is_observed = (observer->on_value || observer->on_edge) &&
                           (!observer->wants || observer->wants(observer->user, ir));

    ph_mark mark = ph_arena_mark(&m->scratch);
    compiler c = {{m},
                  ir,
                  ph_new(&m->arena, uint32_t, ir->edge_count),
                  ph_new(&m->arena, uint32_t, ir->block_count),
                  routine->is_observed && observer->on_value,
                  routine->is_observed && observer->on_edge};
    for (ph_value v = 1; v < ir->first_constant; v++)
        see(&c, v);
    for (ph_block b = PH_ENTRY; b < ph_exit(ir); b++)
        compile_block(&c, b);
    compile_other_edges(&c);
    patch(&c);
    routine->edge_starts = c.edge_starts;
    routine->block_starts = c.block_starts;
    routine->register_count = ir->value_count + c.most_phis;
    routine->steps = ph_copy(&m->arena, c.w.steps.items, c.w.steps.count * sizeof(vm_step));
    ph_arena_rewind(&m->scratch, mark);
}
