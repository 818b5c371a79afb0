#include <phial/mentions.h>
#include <phial/resolution.h>

/* The mentions that have been found so far. */
typedef struct reading {
    ph_arena *arena;
    ph_mention *items;
    uint32_t count, capacity;
} reading;

ph_mention ph_mention_of_handle(const ph_handle *handle, const ph_method *in)
{
    ph_detail named =
        handle->field ? (ph_detail){.field = handle->field} : (ph_detail){.method = handle->method};
    return (ph_mention){ph_opcode_of_handle(handle->kind), true, .named = named, in};
}

static void add_handle(reading *r, const ph_handle *handle, const ph_method *in)
{
    if (handle->kind == PH_REF_NEW_INVOKE_SPECIAL)
        ph_push(r->arena, r, (ph_mention){PH_NEW, true, .named.type = handle->method->owner, .in = in});
    ph_push(r->arena, r, ph_mention_of_handle(handle, in));
}

/* Dynamic constants among the arguments may nest deeply and share parts, so each is taken once from a list.
 */
static void add_bootstrap(reading *r, const ph_bootstrap *bootstrap, const ph_method *in)
{
    PH_VECTOR(const ph_bootstrap *) nested = {0};
    ph_map met = {0};
    for (; bootstrap; bootstrap = nested.count ? ph_pop(&nested) : NULL) {
        add_handle(r, bootstrap->handle, in);
        for (uint32_t i = 0; i < bootstrap->argument_count; i++) {
            ph_constant argument = bootstrap->arguments[i];
            if (argument.op == PH_METHOD_HANDLE)
                add_handle(r, argument.as.handle, in);
            else if (argument.op == PH_CLASS)
                ph_push(r->arena, r, (ph_mention){PH_CLASS, .named = argument.as, in});
            else if (argument.op == PH_DYNAMIC &&
                     ph_map_add(r->arena, &met, (uintptr_t)argument.as.dynamic, 0))
                ph_push(r->arena, &nested, argument.as.dynamic->bootstrap);
        }
    }
}

static void add_constant(reading *r, ph_constant constant, const ph_method *in)
{
    if (constant.op == PH_METHOD_HANDLE)
        add_handle(r, constant.as.handle, in);
    else if (constant.op == PH_DYNAMIC)
        add_bootstrap(r, constant.as.dynamic->bootstrap, in);
    else if (constant.op == PH_CLASS || constant.op == PH_STRING)
        ph_push(r->arena, r, (ph_mention){constant.op, .named = constant.as, in});
}

static bool add_instruction(reading *r, ph_class_file *file, ph_bytecode bytecode, const ph_method *in)
{
    uint32_t operand = (uint32_t)bytecode.operand;
    ph_mention m = {bytecode.meaning, .in = in};
    ph_constant constant;
    if (bytecode.form == PH_FORM_FIELD) {
        m.named.field = ph_pool_field(file, operand);
    } else if (bytecode.form == PH_FORM_TYPED && m.op == PH_NEW) {
        m.named.type = ph_pool_type(file, operand);
    } else if (bytecode.form == PH_FORM_INVOKE && m.op != PH_INVOKEDYNAMIC) {
        m.named.method = ph_pool_method(file, operand);
    } else {
        const ph_dynamic *site = bytecode.form == PH_FORM_INVOKE ? ph_pool_call_site(file, operand) : NULL;
        if (site && ph_lambda_target(site)) {
            add_handle(r, ph_lambda_target(site), in);
            ph_last(r).lambda = site;
        } else if (site)
            add_bootstrap(r, site->bootstrap, in);
        else if (bytecode.form == PH_FORM_LDC && ph_pool_constant(file, operand, &constant))
            add_constant(r, constant, in);
        return bytecode.form != PH_FORM_INVALID;
    }
    ph_push(r->arena, r, m);
    return m.named.bits;
}

static const void *derive_mentions(ph_reader *reader, const void *subject)
{
    const ph_method *method = subject;
    ph_class_file *file = ph_open_class(reader->workspace, method->owner->type, NULL);
    ph_code code = {0};
    bool is_readable = !method->code_offset || (file && ph_read_code(file, method, &code, NULL));
    ph_mark mark = ph_arena_mark(&reader->scratch);
    reading r = {&reader->scratch};
    for (uint32_t bci = 0; is_readable && bci < code.length;) {
        ph_bytecode bytecode = ph_decode(&code, bci);
        is_readable = add_instruction(&r, file, bytecode, method);
        bci += bytecode.length;
    }
    ph_mentions list = {ph_copy(&reader->arena, r.items, r.count * sizeof *r.items), r.count};
    ph_arena_rewind(&reader->scratch, mark);
    return is_readable ? ph_copy(&reader->arena, &list, sizeof list) : NULL;
}

const ph_mentions *ph_mentions_in(ph_reader *reader, const ph_method *method)
{
    return ph_cached(reader, derive_mentions, method);
}

/* Resolving loads classes, so it waits until it is asked for. Threads that race to it store the same. */
const void *ph_mentioned_member(ph_reader *reader, const ph_mention *m)
{
    static const char none;
    const void *found = __atomic_load_n(&m->member, __ATOMIC_ACQUIRE);
    if (!found) {
        ph_mark mark = ph_arena_mark(&reader->scratch);
        found = ph_opcodes[m->op].detail == PH_DETAIL_FIELD
                    ? (const void *)ph_resolve_field(reader->program, m->named.field, &reader->scratch).field
                    : ph_resolve_method(reader->program, m->named.method, &reader->scratch).method;
        ph_arena_rewind(&reader->scratch, mark);
        __atomic_store_n(&((ph_mention *)m)->member, found ? found : &none, __ATOMIC_RELEASE);
    }
    return found == &none ? NULL : found;
}

bool ph_accesses(ph_reader *reader, const ph_ir *ir, ph_value v, const ph_field *field)
{
    const ph_field_ref *ref = ph_accessed_field(ir, v);
    return ref && ref->name == field->name && ref->type == field->type &&
           (ref->owner == field->owner->type ||
            ph_mentioned_member(reader, &(ph_mention){ph_op(ir, v), .named.field = ref}) == field);
}
