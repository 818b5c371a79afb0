#include "world.h"
#include <stdatomic.h>

enum { MOST_BYTES = 48 << 20 };

ph_library *ph_take_library(const ph_world *world, ph_program *program)
{
    for (ph_library *idle = world->libraries; idle; idle = idle->next)
        if (!atomic_exchange(&idle->is_taken, true))
            return idle;
    ph_arena arena = {.allocator = ph_program_allocator(program)};
    ph_library *library = ph_new(&arena, ph_library, 1);
    *library =
        (ph_library){arena,
                     {program, ph_workspace_new(program), &library->arena, .reflected = &world->reflected},
                     .start = ph_arena_mark(&arena)};
    library->is_taken = true;
    while (!atomic_compare_exchange_weak(&((ph_world *)world)->libraries, &library->next, library)) {
    }
    return library;
}

void ph_trim_library(ph_library *library)
{
    if (ph_arena_size(&library->arena) + ph_workspace_size(library->code.workspace) < MOST_BYTES)
        return;
    ph_workspace_clear(library->code.workspace);
    ph_arena_free(&library->code.scratch);
    ph_arena_rewind(&library->arena, library->start);
    library->code = (code_index){library->code.program, library->code.workspace, &library->arena,
                                 .reflected = library->code.reflected};
    library->bodies = (ph_map){0};
}

void ph_release_world(ph_world *world)
{
    ph_heap_free(world->heap);
    for (ph_library *next = world->libraries; next;) {
        ph_arena arena = next->arena;
        ph_workspace_free(next->code.workspace);
        ph_arena_free(&next->code.scratch);
        next = next->next;
        ph_arena_free(&arena);
    }
}
