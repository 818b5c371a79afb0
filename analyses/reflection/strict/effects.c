/* What each instruction does to a frame under the strict rules. */
#include "strict.h"

enum { MAX_ARRAY_LENGTH = 255 };

/* One instruction being applied. */
typedef struct {
    ph_strict *strict;
    ph_frames *frames;
    ph_frame *frame;
    uint32_t bci;
    ph_bytecode bytecode;
} step;

static ph_universe *universe(const step *s)
{
    return ph_program_universe(s->strict->body->finder.program);
}

static const ph_word *pop(const step *s, unsigned words)
{
    return ph_pop_words(s->frames, s->frame, words);
}

static void push(const step *s, const ph_word *word, ph_kind kind)
{
    ph_push_words(s->frames, s->frame, word, ph_kind_words(kind));
}

static const ph_word *lost(const step *s, ph_word_loss loss)
{
    return ph_lost_word(s->frames, loss, s->bci);
}

/* The instruction's result, which is a constant if it is known. */
static const ph_word *result(const step *s, ph_known known)
{
    return ph_new_word(s->frames, (ph_word){known.kind ? PH_LOSS_NONE : PH_LOSS_RESULT, s->bci, known});
}

/* A load or a store becomes the source of the constant that it moves. */
static const ph_word *moved(const step *s, const ph_word *word)
{
    return word->loss ? word : result(s, word->known);
}

/* Code that the rules do not follow can now change the word, if it is an array. Gives what is left of it. */
static const ph_word *let_go(const step *s, const ph_word *word)
{
    if (!word->array)
        return word;
    const ph_word *escaped = lost(s, PH_LOSS_ESCAPE);
    ph_replace_array(s->frames, s->frame, word, escaped);
    return escaped;
}

static void load_constant(const step *s)
{
    ph_constant constant;
    ph_require(s->frames, ph_pool_constant(s->strict->body->file, (uint32_t)s->bytecode.operand, &constant));
    bool counts = constant.op != PH_METHOD_TYPE;
    push(s, counts ? result(s, ph_known_of_constant(constant)) : lost(s, PH_LOSS_RESULT),
         ph_constant_kind(constant));
}

static void store(const step *s)
{
    unsigned words = ph_kind_words(s->bytecode.meaning);
    const ph_word *word = moved(s, let_go(s, pop(s, words)));
    ph_set_locals(s->frames, s->frame, (uint32_t)s->bytecode.operand, word, words);
}

static void shuffle(const step *s)
{
    const ph_shuffle *how = ph_shuffle_of(s->bytecode.opcode);
    const ph_word *taken[4];
    for (unsigned i = how->taken; i-- > 0;)
        taken[i] = pop(s, 1);
    for (unsigned i = 0; i < how->pushed; i++)
        ph_push_words(s->frames, s->frame, taken[how->order[i]], 1);
}

/* An instruction for which the rules have nothing special. */
static void compute(const step *s)
{
    const ph_opcode_info *info = &ph_opcodes[s->bytecode.meaning];
    for (unsigned i = 0; i < info->operand_count; i++)
        pop(s, ph_kind_words(info->operands[i]));
    push(s, lost(s, PH_LOSS_RESULT), info->result);
}

static void cast(const step *s)
{
    const ph_word *word = let_go(s, pop(s, 1));
    push(s, word->loss || word->known.kind == PH_KNOWN_NULL ? word : lost(s, PH_LOSS_RESULT),
         PH_KIND_REFERENCE);
}

static void access_field(const step *s)
{
    const ph_field_ref *field = ph_pool_field(s->strict->body->file, (uint32_t)s->bytecode.operand);
    ph_require(s->frames, field);
    ph_jvm_opcode opcode = s->bytecode.opcode;
    if (opcode == PH_JVM_PUTSTATIC || opcode == PH_JVM_PUTFIELD)
        let_go(s, pop(s, ph_kind_words(field->type->kind)));
    pop(s, opcode == PH_JVM_GETFIELD || opcode == PH_JVM_PUTFIELD);
    if (opcode == PH_JVM_GETSTATIC)
        push(s, result(s, ph_primitive_class_in(universe(s), field)), field->type->kind);
    else if (opcode == PH_JVM_GETFIELD)
        push(s, lost(s, PH_LOSS_RESULT), field->type->kind);
}

/* ---- Arrays ---- */

static bool is_below(const ph_word *number, uint32_t limit)
{
    return !number->loss && number->known.kind == PH_KNOWN_INT && (uint64_t)number->known.as.integer < limit;
}

static const ph_word *array_word(const step *s, ph_array_state state)
{
    const ph_array_state *array = ph_copy(s->frames->arena, &state, sizeof state);
    return ph_new_word(s->frames, (ph_word){.source = s->bci, .array = array});
}

static void new_array(const step *s)
{
    const ph_method_body *body = s->strict->body;
    const ph_word *length = pop(s, ph_new_array_lengths(&body->code, s->bci));
    const ph_type *type = ph_new_array_type(body->file, s->bytecode);
    ph_require(s->frames, length && type);
    bool is_constant = s->bytecode.opcode == PH_JVM_ANEWARRAY && is_below(length, MAX_ARRAY_LENGTH + 1);
    push(s,
         is_constant ? array_word(s, (ph_array_state){type, (uint32_t)length->known.as.integer})
                     : lost(s, PH_LOSS_RESULT),
         PH_KIND_REFERENCE);
}

static const ph_word *array_after_store(const step *s, const ph_array_state *array, const ph_word *index,
                                        const ph_word *item)
{
    if (index->loss || item->loss)
        return item->loss ? item : index;
    const ph_type *type = ph_known_type(universe(s), item->known);
    if (!is_below(index, array->length) ||
        ph_is_subtype(s->strict->body->finder.program, type, array->type->component) != PH_YES)
        return lost(s, PH_LOSS_BAD_STORE);
    return array_word(s, (ph_array_state){array->type, array->length, (uint32_t)index->known.as.integer,
                                          item->known, array});
}

static void store_in_array(const step *s)
{
    /* The item goes first, while the array is on the stack: they may be one. */
    const ph_word *item = let_go(s, pop(s, 1));
    const ph_word *index = pop(s, 1);
    const ph_word *array = pop(s, 1);
    if (array->array)
        ph_replace_array(s->frames, s->frame, array, array_after_store(s, array->array, index, item));
}

/* ---- Calls ---- */

/* Only forName gives a constant class, and only one that is there. */
static const ph_word *result_of_lookup(const step *s, const ph_strict_site *site)
{
    const ph_reflective_api *api = site->call->api;
    ph_reflective_call call = {api};
    uint32_t culprit;
    if (strcmp(api->name, "forName") != 0 || api->operands[0] != PH_OPERAND_NAME)
        return lost(s, PH_LOSS_RESULT);
    /* The class is unknown for the same reason as its name. */
    if (!ph_read_strict_operands(s->strict, site->operands, &call, &culprit))
        return site->operands[culprit]->loss ? site->operands[culprit] : lost(s, PH_LOSS_RESULT);
    if (call.targets.items[0].kind == PH_TARGET_CLASS)
        return result(s, ph_known_of_type(PH_KNOWN_CLASS, call.targets.items[0].type));
    return ph_new_word(s->frames, (ph_word){PH_LOSS_ABSENT_CLASS, s->bci, site->operands[0]->known});
}

static const ph_word *result_of_call(const step *s, const ph_method_ref *callee, const ph_word **operands,
                                     uint32_t count)
{
    ph_strict_site *site = ph_map_get(&s->strict->sites, s->bci, 0);
    if (site) {
        site->operands = operands;
        return result_of_lookup(s, site);
    }
    ph_known *values = ph_new(s->frames->arena, ph_known, count);
    for (uint32_t i = 0; i < count; i++) {
        if (operands[i]->loss)
            return lost(s, PH_LOSS_RESULT);
        values[i] = ph_known_of_word(s->frames, operands[i]);
    }
    const ph_method_body *body = s->strict->body;
    return result(
        s, ph_make_reflective_operand(&body->finder, body->method->owner, callee, (ph_tuple){values, count}));
}

static void invoke(const step *s)
{
    const ph_method_body *body = s->strict->body;
    const ph_method_ref *callee = ph_method_called(body, s->bytecode);
    bool is_dynamic = s->bytecode.opcode == PH_JVM_INVOKEDYNAMIC;
    const ph_dynamic *site = is_dynamic ? ph_pool_call_site(body->file, (uint32_t)s->bytecode.operand) : NULL;
    ph_require(s->frames, callee || site);
    const ph_signature *signature = callee ? callee->signature : site->signature;

    uint32_t receivers = callee && s->bytecode.opcode != PH_JVM_INVOKESTATIC;
    uint32_t count = receivers + signature->parameter_count;
    const ph_word **operands = ph_new_uninitialized(s->frames->arena, const ph_word *, count);
    for (uint32_t i = count; i-- > 0;)
        operands[i] = pop(s, i < receivers ? 1 : ph_kind_words(signature->parameters[i - receivers]->kind));
    const ph_word *word = callee ? result_of_call(s, callee, operands, count) : lost(s, PH_LOSS_RESULT);
    for (uint32_t i = 0; i < count; i++)
        let_go(s, operands[i]);
    push(s, word, signature->result->kind);
}

void ph_apply_strictly(ph_strict *strict, ph_frame *frame, uint32_t bci, ph_bytecode bytecode)
{
    const step *s = &(step){strict, &strict->frames, frame, bci, bytecode};
    uint32_t slot = (uint32_t)bytecode.operand;
    switch ((ph_form)bytecode.form) {
    case PH_FORM_CONSTANT: {
        ph_constant constant = ph_implied_constant(bytecode);
        push(s, result(s, ph_known_of_constant(constant)), ph_constant_kind(constant));
        break;
    }
    case PH_FORM_LDC: load_constant(s); break;
    case PH_FORM_LOAD: push(s, moved(s, ph_get_local(s->frames, frame, slot)), bytecode.meaning); break;
    case PH_FORM_STORE: store(s); break;
    case PH_FORM_IINC: ph_set_locals(s->frames, frame, slot, lost(s, PH_LOSS_RESULT), 1); break;
    case PH_FORM_SHUFFLE: shuffle(s); break;
    case PH_FORM_PLAIN: (bytecode.opcode == PH_JVM_AASTORE ? store_in_array : compute)(s); break;
    case PH_FORM_TYPED: (bytecode.opcode == PH_JVM_CHECKCAST ? cast : compute)(s); break;
    case PH_FORM_NEWARRAY: new_array(s); break;
    case PH_FORM_FIELD: access_field(s); break;
    case PH_FORM_INVOKE: invoke(s); break;
    case PH_FORM_IF_ZERO:
    case PH_FORM_IF_NULL:
    case PH_FORM_SWITCH: pop(s, 1); break;
    case PH_FORM_IF_INTS:
    case PH_FORM_IF_REFERENCES: pop(s, 2); break;
    case PH_FORM_NOP:
    case PH_FORM_GOTO:
    case PH_FORM_RETURN:
    case PH_FORM_THROW: break;
    case PH_FORM_INVALID:
    case PH_FORM_JSR:
    case PH_FORM_RET: ph_require(s->frames, false);
    }
}
