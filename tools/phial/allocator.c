#include "allocator.h"
#include "command.h"
#include "output.h"

#include <stdlib.h>
#include <unistd.h>

static void *allocate(void *user, size_t size)
{
    void *chunk = malloc(size);
    if (!chunk) {
        fputs("phial: error: out of memory\n", stderr);
        remove_temporary_outputs();
        _exit(STATUS_WRONG_CALL);
    }
    return chunk;
}

static void release(void *user, void *chunk, size_t size)
{
    free(chunk);
}

const ph_allocator allocator = {allocate, release};
