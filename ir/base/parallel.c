#include <phial/arena.h>
#include <phial/parallel.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

typedef struct queue {
    ph_job *job;
    void *user;
    size_t count;
    atomic_size_t next;
    atomic_uint workers;
} queue;

unsigned ph_thread_count(unsigned wanted)
{
    cpu_set_t allowed;
    if (wanted)
        return wanted;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

static void work(queue *q, unsigned worker)
{
    for (size_t index; (index = atomic_fetch_add(&q->next, 1)) < q->count;)
        if (!q->job(q->user, worker, index))
            atomic_store(&q->next, q->count);
}

static void *start_worker(void *argument)
{
    queue *q = argument;
    work(q, atomic_fetch_add(&q->workers, 1));
    return NULL;
}

void ph_parallel_for(unsigned threads, size_t count, ph_job *job, void *user)
{
    queue q = {.job = job, .user = user, .count = count, .workers = 1};
    size_t wanted = count > 1 ? PH_MIN(ph_thread_count(threads), count) - 1 : 0;
    ph_arena arena = {0};
    pthread_t *helpers = ph_new(&arena, pthread_t, wanted);

    /* If the system refuses a thread, those that exist do its share. */
    size_t started = 0;
    while (started < wanted && pthread_create(&helpers[started], NULL, start_worker, &q) == 0)
        started++;
    work(&q, 0);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    ph_arena_free(&arena);
}
