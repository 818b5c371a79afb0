#include "bodies.h"
#include <phial/resolution.h>

bool ph_cg_is_full(const builder *b)
{
    const store *young = &b->stores[b->young];
    return ph_workspace_size(young->workspace) + ph_arena_size(&young->arena) > b->store_limit;
}

void ph_cg_make_room(builder *b)
{
    if (!ph_cg_is_full(b))
        return;
    store *old = &b->stores[b->young ^= 1];
    ph_workspace_clear(old->workspace);
    ph_arena_reset(&old->arena);
    old->generation++;
}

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

static void build(builder *b, reached *m)
{
    store *in = &b->stores[b->young];
    method_body *made = ph_new(&in->arena, method_body, 1);
    ph_error error;
    m->body = made;
    m->store = in;
    m->generation = in->generation;
    if (!m->method->code_offset)
        return;
    if (!(made->ir = ph_build_ir(in->workspace, m->method, NULL, &error))) {
        made->fault = ph_copy_string(&in->arena, ph_string_of(error.cause));
        return;
    }
    made->members = resolve_members(b->program, made->ir, &in->arena, &b->scratch);
    made->types = b->needs_types ? ph_infer_types(b->program, made->ir, &in->arena) : NULL;
    ph_class_file *file = ph_open_class(in->workspace, m->method->owner->type, NULL);
    made->may_reflect = ph_method_may_reflect(b->cx, file, m->method) ||
                        (!ph_cg_is_of_jdk(m->method->owner) && ph_calls_reflective_wrapper(b->cx, m->method));
}

void ph_cg_build_all(builder *b, pointer_set methods)
{
    for (uint32_t i = 0; i < ph_cg_size(methods) && !ph_cg_is_full(b); i++)
        if (!((reached *)ph_cg_member(methods, i))->store)
            build(b, ph_cg_member(methods, i));
}

void ph_cg_forget_if_evicted(reached *m)
{
    if (m->store && m->generation != m->store->generation)
        m->store = NULL;
}

void ph_cg_load_body(engine *e, reached *m)
{
    ph_cg_forget_if_evicted(m);
    if (m->store)
        return;
    ph_cg_make_room(e->builder);
    build(e->builder, m);
}

ph_workspace *ph_cg_workspace(engine *e)
{
    return e->builder->stores[e->builder->young].workspace;
}

void ph_cg_open_builder(builder *b, const engine *e, size_t budget)
{
    *b = (builder){e->cx, e->program, e->algorithm == PH_POINTS_TO, budget / PH_COUNT(b->stores),
                   .scratch.allocator = ph_program_allocator(e->program)};
    for (size_t i = 0; i < PH_COUNT(b->stores); i++)
        b->stores[i] = (store){ph_workspace_new(e->program), b->scratch};
}

void ph_cg_close_builder(builder *b)
{
    for (size_t i = 0; i < PH_COUNT(b->stores); i++) {
        ph_workspace_free(b->stores[i].workspace);
        ph_arena_free(&b->stores[i].arena);
    }
    ph_arena_free(&b->scratch);
}
