#include "program.h"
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
    library->slices = (ph_dictionary){0};
}

/* All that a slice depends on. */
static ph_string key_of(const ph_inquiry *q, const ph_ir *ir, const ph_question *questions, uint32_t count)
{
    ph_text key = {q->arena};
    ph_put_bytes(&key, (const char *)&ir, sizeof(void *));
    ph_put_char(&key, (char)q->precision);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t head[] = {questions[i].at, questions[i].count};
        ph_put_bytes(&key, (const char *)head, sizeof head);
        ph_put_bytes(&key, (const char *)questions[i].values, questions[i].count * sizeof(ph_value));
    }
    return ph_text_string(&key);
}

ph_slice ph_recall_slice(ph_inquiry *q, const ph_ir *ir, const ph_question *questions, uint32_t count)
{
    ph_library *library = q->library;
    if (!library || !questions || ph_map_get(&library->bodies, (uintptr_t)ir->method, 0) != ir)
        return ph_slice_for(q, ir, questions, count);
    ph_string key = key_of(q, ir, questions, count);
    const ph_slice *known = ph_dictionary_get(&library->slices, key);
    if (known) {
        ph_charge_for_slice(q, known);
        return *known;
    }
    ph_slice slice = ph_slice_for(q, ir, questions, count);
    if (ph_is_exhausted(q))
        return slice;
    slice = ph_copy_of_slice(&slice, &library->arena);
    key.chars = ph_copy(&library->arena, key.chars, key.length);
    *ph_dictionary_slot(&library->arena, &library->slices, key) =
        ph_copy(&library->arena, &slice, sizeof slice);
    return slice;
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
