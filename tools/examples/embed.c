/* Prints the IR of one method: embed app.jar com.example.Main main */
#include <phial/print.h>
#include <phial/workspace.h>
#include <stdio.h>

int main(int argc, const char **argv)
{
    ph_program *program =
        argc == 4 ? ph_program_open(&(ph_sources){.inputs = argv + 1, .input_count = 1}) : NULL;
    const ph_class *owner = program ? ph_find_class(program, argv[2]) : NULL;
    const ph_method *method = owner ? ph_declared_method(program, owner, argv[3], NULL) : NULL;
    ph_workspace *workspace = method ? ph_workspace_new(program) : NULL;
    ph_error error = {"no such input, class or method"};
    const ph_ir *ir = method ? ph_build_ir(workspace, method, NULL, &error) : NULL;
    ph_arena arena = {0};
    puts(ir ? ph_ir_text(ir, &arena) : error.cause);
    ph_arena_free(&arena);
    ph_workspace_free(workspace);
    ph_program_close(program);
    return !ir;
}
