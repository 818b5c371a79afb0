/* The frontend's pipeline, from a class's name to a method's IR. */
#include "classfile/file.h"
#include "code/flow.h"
#include "resolver/state.h"
#include "text/syntax.h"
#include <phial/workspace.h>

struct ph_workspace {
    ph_program *program;
    ph_arena own;     /* holds the workspace itself */
    ph_arena kept;    /* IR, and what it points to */
    ph_arena tables;  /* the rest of the class files */
    ph_arena scratch; /* for one method */
    ph_map files;     /* by type */
    ph_class_file *latest;
    ph_flow flow; /* not on the stack, since it is read after a jump to the trap */
};

ph_workspace *ph_workspace_new(ph_program *program)
{
    ph_arena empty = {.allocator = program->allocator};
    ph_arena own = empty;
    ph_workspace *workspace = ph_new(&own, ph_workspace, 1);
    *workspace = (ph_workspace){program, own, empty, empty, empty};
    return workspace;
}

void ph_workspace_free(ph_workspace *workspace)
{
    if (!workspace)
        return;
    ph_arena own = workspace->own;
    ph_arena_free(&workspace->kept);
    ph_arena_free(&workspace->tables);
    ph_arena_free(&workspace->scratch);
    ph_arena_free(&own);
}

void ph_workspace_clear(ph_workspace *workspace)
{
    ph_arena_reset(&workspace->kept);
    ph_close_classes(workspace);
}

void ph_close_classes(ph_workspace *workspace)
{
    ph_arena_reset(&workspace->tables);
    workspace->files = (ph_map){0};
    workspace->latest = NULL;
}

size_t ph_workspace_size(const ph_workspace *workspace)
{
    return ph_arena_size(&workspace->kept) + ph_arena_size(&workspace->tables);
}

static ph_class_file *open_class(ph_workspace *workspace, const ph_type *type, const ph_entry *entry,
                                 ph_error *error)
{
    if (!type || type->sort != PH_TYPE_CLASS) {
        ph_set_error(error, "its name is no valid name for a class");
        return NULL;
    }
    if (workspace->latest && workspace->latest->class_->type == type)
        return workspace->latest;
    void **file = ph_map_slot(&workspace->tables, &workspace->files, (uintptr_t)type, 0);
    if (!*file) {
        ph_program *program = workspace->program;
        ph_class_file *read =
            ph_read_class_file(program, type, entry, &workspace->kept, &workspace->tables, error);
        if (!read || !ph_define_members(program, ph_link(program, type, read), read, error))
            return NULL;
        *file = read;
    }
    return workspace->latest = *file;
}

ph_class_file *ph_open_class(ph_workspace *workspace, const ph_type *type, ph_error *error)
{
    return open_class(workspace, type, NULL, error);
}

ph_class_file *ph_open_input_class(ph_workspace *workspace, const ph_input_class *input, ph_error *error)
{
    return open_class(workspace, ph_type_of_input(workspace->program, input), input->entry, error);
}

const ph_class *ph_class_of(const ph_class_file *file)
{
    return file->class_;
}

static const ph_ir *build(ph_workspace *workspace, const ph_method *method, const ph_pi_options *pis,
                          bool wants_all_handlers, ph_error *error)
{
    ph_trap trap;
    trap.error = error;
    ph_flow *flow = &workspace->flow;
    ph_arena_reset(&workspace->scratch);
    *flow = (ph_flow){workspace->program,
                      ph_open_class(workspace, method->owner->type, error),
                      .scratch = &workspace->scratch,
                      .budget = {&trap},
                      .plan.method = method,
                      .wants_all_handlers = wants_all_handlers};
    if (flow->file && method->code_offset && ph_entry_is_ir_text(flow->file->entry))
        return ph_build_ir_from_text(workspace->program, method, &workspace->kept, error);
    if (!flow->file || !ph_read_code(flow->file, method, &flow->code, error))
        return NULL;

    /* Whoever wants a second method is likely to want them all. */
    if (++flow->file->methods_built == 2)
        ph_read_references(flow->file);
    if (setjmp(trap.exit)) {
        if (error && flow->builder && flow->budget.spent <= PH_WORK_LIMIT)
            ph_set_error(error, "at bytecode %u: %s", flow->builder->bci, error->cause);
        return NULL;
    }
    ph_plan_flow(flow);
    return ph_translate(flow, pis, &workspace->kept);
}

const ph_ir *ph_build_ir(ph_workspace *workspace, const ph_method *method, const ph_pi_options *pis,
                         ph_error *error)
{
    return build(workspace, method, pis, false, error);
}

const ph_ir *ph_build_ir_with_all_handlers(ph_workspace *workspace, const ph_method *method,
                                           const ph_pi_options *pis, ph_error *error)
{
    return build(workspace, method, pis, true, error);
}
