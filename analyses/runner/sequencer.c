#include "sequencer.h"

/* Past this, workers wait, so that one slow class or a slow reader cannot make memory grow with the input. */
enum { MOST_PARKED_BYTES = 16 << 20, PAGE = 4 << 10 };

typedef struct ph_parked_result {
    ph_job_result result;
    ph_arena arena; /* holds all of this */
} parked_result;

static const parked_result nothing;

void ph_sequencer_init(ph_sequencer *sequencer, const ph_program *program, const ph_run_options *options,
                       size_t count, ph_arena *arena)
{
    *sequencer = (ph_sequencer){program,
                                options,
                                count,
                                PTHREAD_MUTEX_INITIALIZER,
                                PTHREAD_COND_INITIALIZER,
                                ph_new(arena, parked_result *, count + 1)};
}

/* What it takes to park it: even one byte needs a page. */
static size_t size_of(ph_job_result result)
{
    size_t length = result.output.length + result.errors.length;
    return length ? length + PAGE : 0;
}

static parked_result *copy_of(const ph_sequencer *sequencer, ph_job_result result)
{
    if (!size_of(result))
        return (parked_result *)&nothing;
    ph_arena arena = {.allocator = ph_program_allocator(sequencer->program)};
    parked_result *copy = ph_new(&arena, parked_result, 1);
    copy->result.output = (ph_string){ph_copy_string(&arena, result.output), result.output.length};
    copy->result.errors = (ph_string){ph_copy_string(&arena, result.errors), result.errors.length};
    copy->arena = arena;
    return copy;
}

/* Called with the lock and the turn. It keeps the turn but lets go of the lock while it writes. */
static void write_next(ph_sequencer *sequencer, ph_job_result result)
{
    const ph_run_options *options = sequencer->options;
    if (!sequencer->stopped && size_of(result)) {
        pthread_mutex_unlock(&sequencer->lock);
        for (size_t at = 0; at < result.errors.length; at += strlen(result.errors.chars + at) + 1)
            ph_diagnose(ph_program_diagnostics(sequencer->program), PH_ERROR, "%s", result.errors.chars + at);
        bool refused = result.output.length && options->sink.write &&
                       !options->sink.write(options->sink.user, result.output.chars, result.output.length);
        pthread_mutex_lock(&sequencer->lock);
        sequencer->stopped = refused;
    }
    sequencer->next++;
}

static void take_turn(ph_sequencer *sequencer, ph_job_result own)
{
    write_next(sequencer, own);
    for (const parked_result *parked; (parked = sequencer->parked[sequencer->next]);) {
        write_next(sequencer, parked->result);
        sequencer->parked_bytes -= size_of(parked->result);
        ph_arena arena = parked->arena;
        ph_arena_free(&arena);
    }
    if (sequencer->options->progress)
        sequencer->options->progress(sequencer->options->user, sequencer->next, sequencer->count);
    pthread_cond_broadcast(&sequencer->advanced);
}

bool ph_deliver(ph_sequencer *sequencer, size_t index, ph_job_result result)
{
    pthread_mutex_lock(&sequencer->lock);
    while (index != sequencer->next && sequencer->parked_bytes + size_of(result) > MOST_PARKED_BYTES)
        pthread_cond_wait(&sequencer->advanced, &sequencer->lock);
    if (index == sequencer->next) {
        take_turn(sequencer, result);
    } else {
        sequencer->parked[index] = copy_of(sequencer, result);
        sequencer->parked_bytes += size_of(result);
    }
    bool goes_on = !sequencer->stopped;
    pthread_mutex_unlock(&sequencer->lock);
    return goes_on;
}
