/* `phial stats --types` as a program of one's own would do it: on the library alone, with the C library's
 * allocator and without the pass runner. */
#include <phial/inference.h>
#include <phial/parallel.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct worker {
    ph_workspace *workspace;
    ph_arena arena;
    char padding[64]; /* keeps each worker's arena on its own cache line */
} worker;

typedef struct job {
    ph_program *program;
    ph_input_classes classes;
    worker *workers;
    atomic_size_t built;
} job;

static bool build_class(void *user, unsigned thread, size_t index)
{
    job *all = user;
    worker *own = &all->workers[thread];
    const ph_class_file *file = ph_open_input_class(own->workspace, &all->classes.items[index], NULL);
    size_t built = 0;
    if (file)
        ph_each_method(method, ph_class_of(file)) {
            const ph_ir *ir = method->code_offset ? ph_build_ir(own->workspace, method, NULL, NULL) : NULL;
            built += ir && ph_infer_types(all->program, ir, &own->arena);
            ph_arena_reset(&own->arena);
        }
    ph_workspace_clear(own->workspace);
    all->built += built;
    return true;
}

int main(int argc, const char **argv)
{
    ph_program *program = ph_program_open(&(ph_sources){argv + 1, (size_t)argc - 1});
    if (!program) {
        fputs("usage: phial-api INPUT...\n", stderr);
        return 2;
    }
    ph_arena arena = {0};
    unsigned threads = ph_thread_count(0);
    job all = {program, ph_class_path_inputs(ph_program_class_path(program)),
               ph_new(&arena, worker, threads)};
    for (unsigned i = 0; i < threads; i++)
        all.workers[i].workspace = ph_workspace_new(program);
    ph_parallel_for(threads, all.classes.count, build_class, &all);
    printf("%zu methods\n", (size_t)all.built);

    for (unsigned i = 0; i < threads; i++) {
        ph_workspace_free(all.workers[i].workspace);
        ph_arena_free(&all.workers[i].arena);
    }
    ph_arena_free(&arena);
    ph_program_close(program);
    return 0;
}
