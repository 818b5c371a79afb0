/* What each step may do in a simulation. A step runs as it is, or is done here with an unknown result, or
 * stops and is skipped by recovery.c. */
#include "simulation.h"

#include <phial/objects.h>

static bool is_unknown(ph_datum value)
{
    return value.bits == PH_UNKNOWN_BITS;
}

static bool is_own(const simulation *s, const ph_object *object)
{
    return object->owner == s->running->number;
}

static bool give_unknown(simulation *s, const vm_step *step)
{
    s->m->frame->values[step->v].bits = PH_UNKNOWN_BITS;
    return false;
}

static bool give_unknown_or_throw(simulation *s, const vm_step *step)
{
    ph_allow_exception(s, "it catches what an unknown value may cause");
    return give_unknown(s, step);
}

static PH_NORETURN void stop(simulation *s, const char *cause)
{
    ph_vm_stop(s->m, PH_UNMODELLED, "%s", cause);
}

static void note_field(simulation *s, const char *verb, const ph_field *field, const char *remark)
{
    if (s->running->has_own_reason)
        return;
    ph_text name = {&s->m->scratch};
    ph_put_field(&name, field);
    ph_note_reason(s, "it %s %s%s", verb, ph_text_chars(&name), remark);
}

/* The class whose code is running. */
static const ph_class *code_owner(const simulation *s)
{
    const vm_frame *frame = s->m->frame;
    while (frame != s->running->base && !frame->routine->caller)
        frame = frame->caller;
    return frame->routine->caller ? frame->routine->caller : s->running->definition;
}

/* ---- Objects ---- */

static bool is_readable(simulation *s, ph_object *object)
{
    return is_own(s, object) ? !(object->marks & ESCAPED) : ph_is_frozen(s, object);
}

static bool is_slot_readable(simulation *s, ph_object *object, uint32_t slot)
{
    if (object->class_->component)
        return is_readable(s, object);
    if (is_own(s, object) && !(object->marks & ESCAPED))
        return true;
    return object->class_->lambda || ph_is_stable(&s->view, object->class_->fields[slot]) ||
           is_readable(s, object);
}

void ph_check_read(simulation *s, ph_object *object, uint32_t slot)
{
    if (s && !is_slot_readable(s, object, slot))
        stop(s, "it reads an object that other code may change");
}

static void note_write(simulation *s, ph_object *object)
{
    object->hash = ++s->running->clock;
}

void ph_check_write(simulation *s, ph_object *object)
{
    if (!s)
        return;
    if (!is_own(s, object) || object->marks & ESCAPED)
        stop(s, "it writes to an object that other code can see");
    note_write(s, object);
}

/* If not, the step will throw or stop. */
static bool has_field(const vm_step *step, const ph_object *object)
{
    return object && step->b < object->class_->slot_count && object->class_->fields[step->b] == step->field;
}

static bool get_field(simulation *s, const vm_step *step, ph_datum *r)
{
    ph_object *object = r[step->a].object;
    if (is_unknown(r[step->a]))
        return give_unknown_or_throw(s, step);
    if (!has_field(step, object))
        return true;
    ph_check_table_read(s, object, step->field);
    const ph_datum *cached =
        s->running->has_overlay && !is_own(s, object)
            ? ph_map_get(&s->overlay, (uintptr_t)s->running, (uintptr_t)&object->slots[step->b])
            : NULL;
    if (!cached && !is_slot_readable(s, object, step->b)) {
        note_field(s, "reads", step->field, ", which other code may change");
        return give_unknown(s, step);
    }
    r[step->v] = cached ? *cached : object->slots[step->b];
    if (is_unknown(r[step->v]))
        note_field(s, "reads", step->field, ", which is not known");
    return false;
}

static void escape_if_reference(simulation *s, const ph_type *type, ph_datum value)
{
    if (type->kind == PH_KIND_REFERENCE)
        ph_escape(s, value, 0);
}

static bool put_field(simulation *s, const vm_step *step, const ph_datum *r)
{
    ph_object *object = r[step->a].object;
    ph_datum value = r[step->c];
    if (is_unknown(r[step->a]))
        ph_allow_exception(s, "it catches what an unknown value may cause");
    else if (!has_field(step, object))
        return true;
    else if (is_own(s, object)) {
        note_write(s, object);
        if (object->class_ == s->m->strings.class_ && step->b == s->m->strings.value &&
            ph_known_referent(value) && is_own(s, value.object))
            value.object->marks |= VM_HOLDS_STRING;
        if (object->marks & ESCAPED)
            escape_if_reference(s, step->field->type, value);
        return true;
    } else if (object->owner && ph_is_frozen(s, object)) {
        /* The proof leaves only caches to be written, such as the view of a map. */
        s->running->has_overlay = true;
        if (step->field->type->kind == PH_KIND_REFERENCE && ph_known_referent(value) &&
            is_own(s, value.object))
            value.object->marks |= VM_MAY_BE_CACHED;
        *ph_map_slot(&s->m->arena, &s->overlay, (uintptr_t)s->running, (uintptr_t)&object->slots[step->b]) =
            ph_copy(&s->m->arena, &value, sizeof value);
        return false;
    }
    note_field(s, "writes", step->field, " of an object that is not its own");
    escape_if_reference(s, step->field->type, value);
    return false;
}

/* If not, the step will throw or stop. */
static bool has_item(const vm_step *step, const ph_datum *r)
{
    const ph_object *array = r[step->a].object;
    return array && r[step->b].bits < ph_array_length(array);
}

static bool load(simulation *s, const vm_step *step, const ph_datum *r)
{
    if (is_unknown(r[step->a]))
        return give_unknown_or_throw(s, step);
    if (is_unknown(r[step->b])) {
        give_unknown_or_throw(s, step);
        if (step->operation == VM_LOAD + PH_TYPE_CLASS)
            ph_escape(s, r[step->a], 1);
        return false;
    }
    if (!has_item(step, r) || is_readable(s, r[step->a].object))
        return true;
    ph_note_reason(s, "it reads an array that other code may change");
    return give_unknown(s, step);
}

static bool store(simulation *s, const vm_step *step, const ph_datum *r)
{
    ph_object *array = r[step->a].object;
    if (is_unknown(r[step->a]) || is_unknown(r[step->b]))
        stop(s, "it writes to an unknown place");
    if (!has_item(step, r))
        return true;
    ph_check_write(s, array);
    if (!is_unknown(r[step->c]))
        return true;
    if (step->operation != VM_STORE + PH_TYPE_CLASS || array->class_->storage != PH_TYPE_CLASS)
        stop(s, "it writes an unknown number to an array");
    if (array->class_->component->type != s->m->common->object)
        ph_allow_exception(s, "it catches what an unknown value may cause");
    array->slots[r[step->b].bits].bits = PH_UNKNOWN_BITS;
    return false;
}

/* ---- Static fields ---- */

/* The core of the JDK needs the evaluator's offsets to work, but they must not get out. */
static bool may_use_layout(simulation *s)
{
    const ph_class *user = code_owner(s);
    if (!ph_is_core(user))
        return false;
    s->running->uses_layout |= user == s->running->definition;
    return true;
}

/* Newer JDKs may change these, but nothing that they decide shows in the heap. */
static bool leaves_no_trace(const ph_field *field)
{
    const ph_type *owner = field->owner->type;
    return (ph_type_is(owner, "java/lang/Throwable") && strcmp(field->name, "jfrTracing") == 0) ||
           (ph_type_is(owner, "java/util/concurrent/ConcurrentHashMap") && strcmp(field->name, "NCPU") == 0);
}

/* A simulated call may be one that an initializer makes. Those of the JDK's core make none outside the JDK.
 */
static bool may_run_too_early(simulation *s, const initializer *owner, const ph_field *field,
                              const ph_method *reader)
{
    return s->running->is_call && (s->running->is_in_jdk || !owner->is_core) &&
           !(reader && ph_reads_when_settled(s, field, reader));
}

static bool get_static(simulation *s, const vm_step *step, ph_datum *r)
{
    initializer *owner = ph_use_class(s, step->class_);
    const ph_field *field = &owner->definition->fields[step->b];
    const ph_method *reader = s->m->frame->routine->method;
    const char *doubt = NULL;
    if (owner == s->running) {
        ph_note_early_read(s, field, reader, owner->clock);
        doubt = owner->statics[step->b].is_written ? ", which other code may change" : NULL;
    } else if (!ph_is_stable(&s->view, field) && !leaves_no_trace(field)) {
        doubt = ", which other code may change";
    } else if (!ph_is_independent(s, owner)) {
        doubt = ", which depends on the order of initialisation";
    } else if (may_run_too_early(s, owner, field, reader)) {
        doubt = ", which it may read before that is complete";
    } else if (owner->statics[step->b].is_written ||
               (owner->uses_layout && field->type->kind != PH_KIND_REFERENCE && !may_use_layout(s))) {
        doubt = ", which is not known";
    }
    r[step->v] = doubt ? (ph_datum){PH_UNKNOWN_BITS} : step->class_->statics[step->b];
    if (is_unknown(r[step->v]))
        note_field(s, "reads", field, doubt ? doubt : ", which is not known");
    return false;
}

/* A class of the JDK leaves an object without state there, by which the rest of the JDK can call it. */
static bool shares_secret(const simulation *s, const ph_field *field, ph_datum value)
{
    return s->running->is_in_jdk && ph_type_is(field->owner->type, "jdk/internal/access/SharedSecrets") &&
           field->type->kind == PH_KIND_REFERENCE && ph_known_referent(value) &&
           !value.object->class_->slot_count;
}

static bool put_static(simulation *s, const vm_step *step, const ph_datum *r)
{
    initializer *owner = ph_use_class(s, step->class_);
    const ph_field *field = &owner->definition->fields[step->b];
    if (owner != s->running) {
        if (shares_secret(s, field, r[step->a]))
            return false;
        note_field(s, "writes", field, ", which belongs to another class");
        escape_if_reference(s, field->type, r[step->a]);
        return false;
    }
    static_state *state = &owner->statics[step->b];
    state->assigned_at = ++owner->clock;
    if (field->type->kind == PH_KIND_REFERENCE && (state->is_read || state->is_written))
        ph_escape(s, r[step->a], state->is_written ? 0 : state->read_with);
    return true;
}

/* ---- Calls and branches ---- */

static void check_callee(simulation *s, const ph_method *callee, ph_object *receiver)
{
    const ph_type *owner = callee->owner->type;
    if (owner == s->m->common->string && receiver->owner && strcmp(callee->name, "intern") == 0) {
        if (!is_own(s, receiver))
            stop(s, "it interns a string of another class");
        receiver->marks |= INTERNED;
    } else if (owner == s->unsafe && !may_use_layout(s)) {
        stop(s, "it uses Unsafe");
    }
}

static bool call(simulation *s, const vm_step *step, ph_datum *r)
{
    if (is_unknown(r[step->a]))
        stop(s, "it calls a method of an unknown object");
    if (step->operation != VM_CALL_VIRTUAL || !r[step->a].object)
        return true;
    check_callee(s, step->site->resolved, r[step->a].object);
    return step->site->resolved->name != s->hash_code ||
           !ph_hash_for_table(s, r[step->a].object, &r[step->v]);
}

static bool has_unknown_argument(const vm_step *step, const ph_datum *r)
{
    for (uint32_t i = 0; i < step->count; i++)
        if (is_unknown(r[step->args[i]]))
            return true;
    return false;
}

static bool have_same_text(simulation *s, const ph_object *a, const ph_object *b)
{
    ph_text first = {&s->m->scratch};
    ph_text second = {&s->m->scratch};
    return !ph_put_object_string(&first, s->m, a) || !ph_put_object_string(&second, s->m, b) ||
           ph_string_equals(ph_text_string(&first), ph_text_string(&second));
}

/* A string that was interned is the pool's only if it came first. String's own methods go on to compare the
 * characters. Objects of a value class would be compared by fields that may be unknown. */
static bool is_identity_in_doubt(simulation *s, const vm_step *step, const ph_datum *r)
{
    const ph_ir *ir = s->m->frame->routine->ir;
    if (!ir || ph_kind_of(ir, step->a) != PH_KIND_REFERENCE ||
        ir->method->owner->type == s->m->common->string)
        return false;
    const ph_object *a = r[step->a].object;
    const ph_object *b = r[step->b].object;
    if (!a || !b || a == b || a->class_ != b->class_)
        return false;
    if (ph_vm_may_be_cached(a) || ph_vm_may_be_cached(b))
        return have_same_text(s, a, b);
    /* An option of the JVM says how many boxes `Integer.valueOf` shares. The JDK does not count on any. */
    if (!ph_is_in_jdk(ir->method->owner) && ph_type_is(a->class_->type, "java/lang/Integer"))
        return true;
    return ((a->marks | b->marks) & INTERNED && !(a->owner && b->owner)) ||
           (a->class_->definition && ph_is_value_class(a->class_->definition));
}

static bool compute(simulation *s, const vm_step *step, const ph_datum *r)
{
    ph_opcode op = step->operation;
    if ((!is_unknown(r[step->a]) && !is_unknown(r[step->b])) || ph_divides_by_zero(op, r[step->b].number))
        return true;
    ph_note_reason(s, "it computes with a value that is not known");
    return ph_opcodes[op].flags & PH_THROWS && is_unknown(r[step->b]) ? give_unknown_or_throw(s, step)
                                                                      : give_unknown(s, step);
}

bool ph_admit(simulation *s, vm_step *step)
{
    vm *m = s->m;
    ph_datum *r = m->frame->values;
    vm_step *guard = step - 1; /* it remembers what linking the step once has found */
    s->steps_before_step = m->steps_left;
    if (step->operation == VM_LINK) {
        if (ph_vm_needs_no_link(step, r))
            return false;
        guard->a = ph_may_fail_to_resolve(s, step);
        ph_vm_link(m, step);
    }
    if (guard->a)
        ph_allow_linkage_error(s);
    if (step->operation < VM_MOVE)
        return compute(s, step, r);
    if (step->operation >= VM_LOAD && step->operation <= VM_LAST_STORE)
        return step->operation < VM_STORE ? load(s, step, r) : store(s, step, r);

    switch ((vm_operation)step->operation) {
    case VM_IF:
    case VM_IF_SAME:
    case VM_SWITCH:
        if (is_unknown(r[step->a]) ||
            (step->operation != VM_SWITCH && (is_unknown(r[step->b]) || is_identity_in_doubt(s, step, r))))
            stop(s, "it branches on a value that is not known");
        return true;
    case VM_THROW:
    case VM_LOCK:
    case VM_UNLOCK:
        if (is_unknown(r[step->a]))
            stop(s, "it throws or locks an unknown object");
        return true;
    case VM_LENGTH:
    case VM_CAST: return !is_unknown(r[step->a]) || give_unknown_or_throw(s, step);
    case VM_INSTANCE_OF: return !is_unknown(r[step->a]) || give_unknown(s, step);
    case VM_NEW_ARRAY:
    case VM_CALL_C: return !has_unknown_argument(step, r) || give_unknown_or_throw(s, step);
    case VM_GET_FIELD: return get_field(s, step, r);
    case VM_PUT_FIELD: return put_field(s, step, r);
    case VM_GET_STATIC: return get_static(s, step, r);
    case VM_PUT_STATIC: return put_static(s, step, r);
    case VM_CALL_DIRECT:
    case VM_CALL_VIRTUAL: return call(s, step, r);
    default: return true;
    }
}
