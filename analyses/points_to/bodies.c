/* The IR of reachable methods, with what the solver needs of it, as facts of the run's cache. */
#include "engine.h"

#include <phial/resolution.h>

static const void *const *resolve_members(ph_program *program, const ph_ir *ir, ph_arena *arena,
                                          ph_arena *scratch)
{
    const void **members = ph_new(arena, const void *, ir->value_count);
    ph_each_instruction(v, ir) {
        if (ph_callee(ir, v))
            members[v] = ph_resolve_method(program, ph_callee(ir, v), scratch).method;
        else if (ph_accessed_field(ir, v))
            members[v] = ph_resolve_field(program, ph_accessed_field(ir, v), scratch).field;
    }
    return members;
}

/* NULL unless some method of the class may reflect. */
static const void *derive_may_reflect(ph_reader *reader, const void *type)
{
    ph_class_file *file = ph_open_class(reader->workspace, type, NULL);
    return file && ph_class_may_reflect(NULL, file) ? type : NULL;
}

static const void *derive_body(ph_reader *reader, const void *subject)
{
    const ph_method *method = subject;
    method_body *body = ph_new(&reader->arena, method_body, 1);
    ph_error error;
    if (!method->code_offset)
        return body;
    if (!(body->ir = ph_cached_ir_with(reader, method, NULL, &error))) {
        body->fault = ph_copy_string(&reader->arena, ph_string_of(error.cause));
        return body;
    }
    body->members = resolve_members(reader->program, body->ir, &reader->arena, &reader->scratch);
    body->may_reflect =
        ph_cached(reader, derive_may_reflect, method->owner->type) &&
        ph_method_may_reflect(NULL, ph_open_class(reader->workspace, method->owner->type, NULL), method);
    return body;
}

static const void *derive_typed_body(ph_reader *reader, const void *method)
{
    method_body *body = (method_body *)derive_body(reader, method);
    body->types = body->ir ? ph_infer_types(reader->program, body->ir, &reader->arena) : NULL;
    return body;
}

const method_body *ph_cg_body_of(const engine *e, ph_reader *reader, const ph_method *method)
{
    return ph_cached(reader, e->algorithm == PH_POINTS_TO ? derive_typed_body : derive_body, method);
}

void ph_cg_load_body(engine *e, reached *m)
{
    ph_renew_reader(&e->reader);
    m->body = ph_cg_body_of(e, e->reader, m->method);
}
