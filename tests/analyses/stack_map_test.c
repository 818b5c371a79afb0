/* An oracle for types: wherever StackMapTable gives a frame, the inferred type of each value in it must be
 * assignable to the frame's. It checks the current JDK, or the input that PHIAL_TEST_INPUT names. */
#include "support/fixture.h"
#include "support/test.h"

#include <phial/inference.h>
#include <phial/runner.h>
#include <stdio.h>
#include <stdlib.h>

/* JVMS 4.7.4 */
enum { TOP, INTEGER, FLOAT, DOUBLE, LONG, NULL_ITEM, UNINITIALIZED_THIS, OBJECT, UNINITIALIZED };

typedef struct item {
    uint32_t tag, offset;
    const ph_type *type;
} item;

typedef PH_VECTOR(item) item_list;

typedef struct frames {
    ph_context *cx;
    ph_class_file *file;
    const uint8_t *at;
    uint32_t bci, max_locals;
    item_list locals, stack;
} frames;

typedef struct tally {
    size_t checked, undecided;
} tally;

static uint32_t take(frames *r, int bytes)
{
    r->at += bytes;
    return bytes == 1 ? r->at[-1] : (uint32_t)r->at[-2] << 8 | r->at[-1];
}

static void take_items(frames *r, item_list *list, uint32_t count)
{
    while (count-- > 0) {
        item one = {take(r, 1)};
        one.offset = one.tag >= OBJECT ? take(r, 2) : 0;
        one.type = one.tag == OBJECT ? ph_pool_type(r->file, one.offset) : NULL;
        ph_push(ph_arena_of(r->cx), list, one);
    }
}

static void take_frame(frames *r)
{
    uint32_t form = take(r, 1);
    r->bci += 1 + (form < 128 ? form % 64 : take(r, 2));
    r->stack.count = 0;
    if ((form >= 64 && form < 128) || form == 247) {
        take_items(r, &r->stack, 1);
    } else if (form == 255) {
        r->locals.count = 0;
        take_items(r, &r->locals, take(r, 2));
        take_items(r, &r->stack, take(r, 2));
    } else if (form > 251) {
        take_items(r, &r->locals, form - 251);
    } else if (form > 247) {
        r->locals.count -= 251 - form;
    }
}

static void add_parameters(frames *r, const ph_method *method)
{
    static const uint32_t tags[] = {TOP, INTEGER, LONG, FLOAT, DOUBLE, OBJECT};
    if (!(method->flags & PH_ACC_STATIC))
        ph_push(ph_arena_of(r->cx), &r->locals, (item){OBJECT, .type = method->owner->type});
    for (uint32_t i = 0; i < method->signature->parameter_count; i++) {
        const ph_type *type = method->signature->parameters[i];
        ph_push(ph_arena_of(r->cx), &r->locals, (item){tags[type->kind], .type = type});
    }
}

/* This is stricter than the JVM, which takes any reference for any interface. */
static bool is_assignable(ph_context *cx, ph_value v, item declared)
{
    static const ph_kind kinds[] = {[INTEGER] = PH_KIND_INT, PH_KIND_FLOAT, PH_KIND_DOUBLE, PH_KIND_LONG};
    const ph_ir *ir = ph_ir_of(cx);
    const ph_type *type = ph_type_of(ph_need_types(cx), v);
    switch (declared.tag) {
    case NULL_ITEM: return type->sort == PH_TYPE_NULL;
    case UNINITIALIZED_THIS: return type == ir->method->owner->type;
    case UNINITIALIZED:
        return type == ph_named_type(ir, ph_next_at_bci(ir, declared.offset, 0)) ||
               ph_is_exact(ph_need_types(cx), v);
    case OBJECT: return ph_is_subtype(ph_program_of(cx), type, declared.type) != PH_NO;
    default: return type->kind == kinds[declared.tag];
    }
}

/* Whether the value merges something that javac joins further than we can: a class whose supertypes are
 * missing, or arrays of different primitives, which give Object as in the JVM. */
static bool is_beyond_joining(ph_context *cx, ph_value v, const ph_type *declared)
{
    const ph_ir *ir = ph_ir_of(cx);
    const ph_common_types *common = ph_common(ph_program_universe(ph_program_of(cx)));
    bool is_above_arrays = declared == common->serializable || declared == common->cloneable;
    bool has_arrays_only = true;
    ph_bitset seen = ph_bitset_new(ph_arena_of(cx), ir->value_count);
    PH_VECTOR(ph_value) pending = {0};
    ph_push(ph_arena_of(cx), &pending, v);
    while (pending.count) {
        ph_value next = ph_without_pis(ir, ph_pop(&pending));
        const ph_type *type = ph_element_type(ph_type_of(ph_need_types(cx), next));
        if (type->sort == PH_TYPE_CLASS && !ph_load(ph_program_of(cx), type, PH_HIERARCHY)->is_complete)
            return true;
        has_arrays_only &=
            ph_op(ir, next) == PH_PHI || type->kind != PH_KIND_REFERENCE || type == common->null;
        if (ph_op(ir, next) == PH_PHI && !ph_bitset_has(seen, next))
            for (uint32_t i = 0; i < ph_arg_count(ir, next); i++)
                ph_push(ph_arena_of(cx), &pending, ph_arg(ir, next, i));
        ph_bitset_add(seen, next);
    }
    return is_above_arrays && has_arrays_only;
}

static void check_value(const frames *r, ph_value v, item declared)
{
    if (!v || declared.tag == TOP)
        return;
    tally *counts = ph_state(r->cx);
    counts->checked++;
    if (is_assignable(r->cx, v, declared))
        return;
    ph_arena *arena = ph_arena_of(r->cx);
    if (declared.tag == OBJECT && is_beyond_joining(r->cx, v, declared.type))
        counts->undecided++;
    else
        ph_report(r->cx, v, "%s at %u: v%u is %s, not %s", ph_method_name(arena, ph_ir_of(r->cx)->method),
                  r->bci, v, ph_type_name(arena, ph_type_of(ph_need_types(r->cx), v)),
                  declared.type ? ph_type_name(arena, declared.type) : "that");
}

/* The IR keeps no stack, so only its phis and catches can be found there. */
static ph_value on_stack(const ph_ir *ir, ph_block b, uint32_t slot)
{
    ph_each_phi(v, ir, b)
        if (ir->records[v].as.phi.slot == slot)
            return v;
    return ph_exception_on(ir, ph_in_edge(ir, b, 0));
}

static void check_frame(const frames *r, ph_block b)
{
    const ph_ir *ir = ph_ir_of(r->cx);
    uint32_t slot = 0;
    ph_each(local, &r->locals) {
        check_value(r, ph_local_on_entry(ir, slot, b), *local);
        slot += local->tag == LONG || local->tag == DOUBLE ? 2 : 1;
    }
    slot = r->max_locals;
    ph_each(word, &r->stack) {
        check_value(r, on_stack(ir, b, slot), *word);
        slot += word->tag == LONG || word->tag == DOUBLE ? 2 : 1;
    }
}

static void check_method(ph_context *cx, const ph_ir *ir)
{
    ph_code code;
    ph_class_file *file = ph_open_class(ph_workspace_of(cx), ir->method->owner->type, NULL);
    ph_read_code(file, ir->method, &code, NULL);
    frames r = {cx, file, ph_code_attribute(file, &code, "StackMapTable").data, UINT32_MAX, code.max_locals};
    if (!r.at)
        return;
    ph_block *block_at = ph_new(ph_arena_of(cx), ph_block, code.length + 1);
    ph_each_block(b, ir)
        block_at[ir->blocks[b].bci] = b;
    add_parameters(&r, ir->method);
    for (uint32_t left = take(&r, 2); left > 0; left--) {
        take_frame(&r);
        if (block_at[r.bci])
            check_frame(&r, block_at[r.bci]);
    }
}

static void add_count(ph_context *cx, void *total, const void *part)
{
    tally *sum = ph_user(cx);
    sum->checked += ((const tally *)part)->checked;
    sum->undecided += ((const tally *)part)->undecided;
}

static bool show(void *user, const char *chars, size_t length)
{
    return fwrite(chars, 1, length, stderr) == length;
}

static void check_input(unsigned pis)
{
#ifdef PHIAL_SANITIZED
    const char *input = "jrt:java.base";
#else
    const char *input = "jrt:";
#endif
    fixture *f = fixture_open(getenv("PHIAL_TEST_INPUT") ? getenv("PHIAL_TEST_INPUT") : input);
    tally counts = {0};
    const ph_pass *oracle =
        &(ph_pass){"oracle", .run = check_method, .state_size = sizeof(tally), .merge = add_count};
    ph_run_result result = ph_run(f->program, &(ph_run_options){&oracle, 1, .pi = pis, .verify = true,
                                                                .sink = {show}, .user = &counts});
    print_message("%zu methods, %zu values checked, %zu undecided, %zu disagree\n", result.methods,
                  counts.checked, counts.undecided, result.findings);
    assert_true(counts.checked > result.methods);
    assert_int_equal(result.failed, 0);
    assert_int_equal(result.findings, 0);
    fixture_close(f);
}

static void types_agree_with_the_stack_maps(void **state)
{
    check_input(0);
}

static void so_do_those_that_pis_narrow(void **state)
{
    check_input(PH_PI_ALL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(types_agree_with_the_stack_maps),
        cmocka_unit_test(so_do_those_that_pis_narrow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
