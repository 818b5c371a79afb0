/* Going on after what cannot be simulated.
 *
 * The frames that are past hope are dropped. In the one that remains, a single instruction is skipped; or, if
 * the way on is in doubt, everything up to the block in which all ways meet again. Paths that cannot lead to
 * a return do not count, for if nothing below catches what they throw, the initializer fails.
 */
#include "simulation.h"

#include <phial/dominators.h>

enum { STEPS_FOR_RECOVERY = 100 };

/* What is known of a routine's control flow, once it is needed. */
typedef struct flow {
    ph_bitset returns; /* the blocks from which a return can be reached */
    const ph_dominators *post_dominators;
} flow;

static bool leads_to_return(const ph_ir *ir, ph_edge e, const void *user)
{
    const flow *f = user;
    return ir->edges[e].to == ph_exit(ir) ? !ph_is_exceptional(ir, e)
                                          : ph_bitset_has(f->returns, ir->edges[e].to);
}

static flow *flow_of(simulation *s, vm_routine *routine)
{
    if (routine->supervised)
        return routine->supervised;
    const ph_ir *ir = routine->ir;
    flow *f = routine->supervised = ph_new(&s->m->arena, flow, 1);
    f->returns = ph_bitset_new(&s->m->arena, ir->block_count);
    PH_VECTOR(ph_block) pending = {0};
    ph_push(&s->m->scratch, &pending, ph_exit(ir));
    while (pending.count) {
        ph_block b = ph_pop(&pending);
        ph_each_in_edge(e, ir, b)
            if (leads_to_return(ir, e, f) && ph_bitset_add(f->returns, ir->edges[e].from))
                ph_push(&s->m->scratch, &pending, ir->edges[e].from);
    }
    return f;
}

static ph_block meeting_point(simulation *s, vm_routine *routine, ph_block b)
{
    flow *f = flow_of(s, routine);
    if (!ph_bitset_has(f->returns, b))
        return ph_exit(routine->ir);
    if (!f->post_dominators)
        f->post_dominators = ph_compute_post_dominators(
            ph_view_filtered(routine->ir, leads_to_return, f, &s->m->arena), &s->m->arena);
    return ph_immediate_dominator(f->post_dominators, b);
}

/* ---- Choosing the frame ---- */

static bool may_catch(simulation *s, const vm_frame *frame)
{
    const ph_ir *ir = frame->routine->ir;
    ph_block b = ir ? ph_block_of(ir, frame->step->v) : PH_NO_BLOCK;
    if (b == PH_NO_BLOCK || frame->step->v != ph_last_instruction(ir, b))
        return false;
    ph_each_out_edge(e, ir, b)
        if (ph_exception_on(ir, e) && leads_to_return(ir, e, flow_of(s, frame->routine)))
            return true;
    return false;
}

static vm_frame *outermost_catcher(simulation *s)
{
    vm_frame *catcher = NULL;
    for (vm_frame *frame = s->m->frame; frame != s->running->base; frame = frame->caller) {
        s->m->steps_left--;
        if (may_catch(s, frame))
            catcher = frame;
    }
    return catcher;
}

bool ph_has_catcher(simulation *s)
{
    int64_t steps_left = s->m->steps_left;
    bool has_one = outermost_catcher(s);
    s->m->steps_left = steps_left;
    return has_one;
}

void ph_allow_exception(simulation *s, const char *cause)
{
    if (outermost_catcher(s))
        ph_vm_stop(s->m, PH_UNMODELLED, "%s", cause);
}

/* In other code, going on with unknown values costs time and saves little. */
static bool is_worth_resuming(const simulation *s, const vm_frame *frame)
{
    const ph_method *method = frame->routine->ir ? frame->routine->method : NULL;
    if (!method)
        return false;
    const char *own = s->running->definition->type->name;
    const char *other = method->owner->type->name;
    size_t length = strcspn(own, "$");
    return (strncmp(own, other, length) == 0 && (other[length] == '$' || !other[length])) ||
           (strcmp(method->name, "<init>") == 0 && !ph_is_in_jdk(method->owner));
}

/* ---- Skipping ---- */

static void escape_register(simulation *s, const vm_frame *frame, ph_value v)
{
    const vm_routine *routine = frame->routine;
    if (routine->ir ? ph_kind_of(routine->ir, v) == PH_KIND_REFERENCE : routine->holds_reference[v])
        ph_escape(s, frame->values[v], 0);
}

/* Whether a call runs a constructor, or a helper that only constructors call. */
static bool is_construction(simulation *s, const ph_ir *ir, ph_value v)
{
    const ph_method_ref *callee = ph_dereferenced(ir, v) ? ph_callee(ir, v) : NULL;
    if (!callee || callee->name[0] == '<' || ph_op(ir, ph_arg(ir, v, 0)) != PH_THIS)
        return callee && callee->name[0] == '<';
    const ph_method *method =
        ph_mentioned_member(s->view.reader, &(ph_mention){ph_op(ir, v), .named.method = callee});
    return method && ph_runs_only_in_construction(&s->view, method);
}

/* Other fields are lost with the escape of their object, but stable ones must be forgotten one by one. */
static void forget_assigned_fields(simulation *s, const vm_frame *frame, ph_value v)
{
    const ph_ir *ir = frame->routine->ir;
    const ph_method_ref *callee = ph_callee(ir, v);
    bool constructs = is_construction(s, ir, v);
    ph_object *object =
        constructs || ph_op(ir, v) == PH_PUTFIELD ? ph_known_referent(frame->values[ph_arg(ir, v, 0)]) : NULL;
    if (!object || object->owner != s->running->number)
        return;
    uint32_t count = object->class_->slot_count;
    for (const vm_class *at = object->class_; constructs && at; at = at->superclass)
        if (at->type == callee->owner)
            count = at->slot_count;
    for (uint32_t i = 0; i < count; i++) {
        const ph_field *field = object->class_->fields[i];
        bool is_fixed = field->flags & PH_ACC_FINAL && ph_guards_finals(field->owner);
        if (constructs ? callee->name[0] == '<' || !is_fixed : field->name == ph_accessed_field(ir, v)->name)
            object->slots[i].bits = PH_UNKNOWN_BITS;
    }
}

/* Accounts for the effects of an instruction that may have run. */
static void lose(simulation *s, const vm_frame *frame, ph_value v)
{
    const ph_ir *ir = frame->routine->ir;
    if (ph_op(ir, v) != PH_IF && ph_op(ir, v) != PH_INSTANCEOF)
        for (uint32_t i = 0; i < ph_arg_count(ir, v); i++)
            escape_register(s, frame, ph_arg(ir, v, i));
    forget_assigned_fields(s, frame, v);
    ph_scan_instruction(s, ir, v);
}

/* A call that is under way has frames of its own, which tell more closely what is left of it. */
static void lose_current(simulation *s, const vm_frame *frame, bool is_under_way)
{
    ph_value v = frame->step->v;
    if (!is_under_way)
        lose(s, frame, v);
    else
        ph_scan_call_under_way(s, frame->routine->ir, v);
    for (uint32_t i = 0; is_under_way && i < ph_arg_count(frame->routine->ir, v); i++)
        escape_register(s, frame, ph_arg(frame->routine->ir, v, i));
}

typedef PH_VECTOR(ph_block) block_list;

/* The blocks that may run after `from` and before `end`. With `f`, only those that can lead to a return. */
static block_list region_between(simulation *s, const ph_ir *ir, const flow *f, ph_block from, ph_block end)
{
    ph_bitset met = ph_bitset_new(&s->m->scratch, ir->block_count);
    block_list region = {0};
    for (uint32_t next = 0;; from = region.items[next++]) {
        ph_each_out_edge(e, ir, from) {
            ph_block to = ir->edges[e].to;
            if (to != end && (!f || leads_to_return(ir, e, f)) && ph_bitset_add(met, to))
                ph_push(&s->m->scratch, &region, to);
        }
        if (next == region.count)
            return region;
    }
}

#define each_value_of_block(v, ir, b)                                                                        \
    PH_EACH_BETWEEN(v, (ir)->blocks[b].first_phi, (ir)->blocks[(b) + 1].first_phi)

static void lose_region(simulation *s, const vm_frame *frame, block_list region)
{
    const ph_ir *ir = frame->routine->ir;
    ph_each(b, &region) {
        s->m->steps_left -= ir->blocks[*b + 1].first_phi - ir->blocks[*b].first_phi;
        each_value_of_block(v, ir, *b)
            lose(s, frame, v);
    }
}

/* A stub's remaining calls are not known by name, but those of a lambda are scanned when the lambda escapes.
 */
static void drop_frame(simulation *s, bool is_under_way)
{
    const vm_frame *frame = s->m->frame;
    const ph_ir *ir = frame->routine->ir;
    for (ph_value v = 1; v < (ir ? ir->value_count : frame->routine->register_count); v++)
        escape_register(s, frame, v);
    if (ir) {
        /* Only a jump out of an empty block belongs to no instruction. */
        ph_value at = frame->step->v;
        ph_block b = at ? ph_block_of(ir, at) : PH_ENTRY;
        if (at)
            lose_current(s, frame, is_under_way);
        for (ph_value v = at + 1; at && v < ir->blocks[b].first_edge_value; v++)
            lose(s, frame, v);
        lose_region(s, frame, region_between(s, ir, NULL, b, ph_exit(ir)));
    }
    ph_vm_pop(s->m);
}

static bool uses_monitors(const ph_ir *ir, block_list region)
{
    ph_each(b, &region)
        ph_each_in_block(v, ir, *b)
            if (ph_op(ir, v) == PH_MONITORENTER || ph_op(ir, v) == PH_MONITOREXIT)
                return true;
    return false;
}

static void forget(simulation *s, vm_frame *frame, ph_value v)
{
    escape_register(s, frame, v);
    frame->values[v].bits = PH_UNKNOWN_BITS;
}

static bool skip_to_meeting_point(simulation *s, vm_frame *frame, bool is_under_way)
{
    vm_routine *routine = frame->routine;
    const ph_ir *ir = routine->ir;
    ph_block from = ph_block_of(ir, frame->step->v);
    ph_block end = meeting_point(s, routine, from);
    if (end == ph_exit(ir))
        return false;
    block_list region = region_between(s, ir, flow_of(s, routine), from, end);
    if (uses_monitors(ir, region) || ph_op(ir, frame->step->v) == PH_MONITORENTER ||
        ph_op(ir, frame->step->v) == PH_MONITOREXIT)
        return false;

    lose_current(s, frame, is_under_way);
    lose_region(s, frame, region);
    ph_each_phi(phi, ir, end)
        lose(s, frame, phi);
    ph_each(b, &region)
        each_value_of_block(v, ir, *b)
            forget(s, frame, v);
    PH_EACH_BETWEEN(v, frame->step->v, ir->blocks[from + 1].first_phi)
        forget(s, frame, v);
    ph_each_phi(phi, ir, end)
        forget(s, frame, phi);
    frame->step = routine->steps + routine->block_starts[end];
    return true;
}

/* Returns false if the frame has no way on. */
static bool skip(simulation *s, vm_frame *frame, bool is_under_way)
{
    vm_step *step = frame->step + (frame->step->operation == VM_GUARD);
    const ph_ir *ir = frame->routine->ir;
    if (step->operation == VM_CONSTANT) {
        /* Its user is skipped in turn, unless that only passes it on. */
        if (may_catch(s, frame))
            return false;
        ph_scan_instruction(s, ir, step->a);
        frame->values[step->a].bits = PH_UNKNOWN_BITS;
    } else if (ph_has(ir, step->v, PH_IS_TERMINATOR) || may_catch(s, frame)) {
        return ph_op(ir, step->v) != PH_RETURN && skip_to_meeting_point(s, frame, is_under_way);
    } else {
        lose_current(s, frame, is_under_way);
        frame->values[step->v].bits = PH_UNKNOWN_BITS;
    }
    frame->step = step + 1;
    return true;
}

void ph_recover(simulation *s)
{
    vm *m = s->m;
    if (s->running->is_call) {
        while (m->frame)
            ph_vm_pop(m);
        return;
    }
    ph_note_reason(s, "%s", m->outcome.reason);
    ph_scan_enum_constants(s);
    const vm_frame *catcher = outermost_catcher(s);
    bool is_spent = (m->steps_left -= STEPS_FOR_RECOVERY) < 0;
    bool is_under_way = false;
    while (m->frame != s->running->base) {
        catcher = m->frame == catcher ? NULL : catcher;
        if (!catcher && !is_spent && is_worth_resuming(s, m->frame) && skip(s, m->frame, is_under_way))
            return;
        bool is_callee = m->frame->routine->ir;
        drop_frame(s, is_under_way);
        is_under_way = is_callee;
    }
    /* It stopped at a supertype, or at its own code before any of that ran. */
    if (!is_under_way)
        ph_scan_own_initializer(s);
    ph_end_initializer(s, NULL);
}
