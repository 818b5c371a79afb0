#include "identity.h"

#include "bounds.h"
#include "classfile/outline.h"
#include "loaders.h"

#include <phial/parallel.h>

enum {
    /* The scan keeps what it reads, so that ordinary inputs are inflated only once: as much as the tables
     * that list the inputs leave of this. */
    SCAN_BUDGET = 56 * MIB,
    TABLE_BYTES_PER_MEMBER = 320,
    /* Obfuscators call thousands of classes "a". Past this many, one scan is cheaper than each search. */
    MAX_NAMESAKES = 64,
    MEMBERS_PER_JOB = 16,
};

static ph_placement place(ph_string implied, ph_string name)
{
    if (ph_string_is(name, "module-info"))
        return PH_NO_CLASS;
    if (ph_string_equals(implied, name))
        return PH_IN_PLACE;
    return ph_string_equals(ph_last_segment(implied), ph_last_segment(name)) ? PH_IN_OTHER_FOLDER
                                                                             : PH_RENAMED;
}

/* The name and the bytes may lie in the arena. The cause is left in `error`. */
static ph_identity identify(const ph_member *member, ph_arena *arena, ph_error *error)
{
    const ph_container *container = ph_container_of(&member->entry);
    if (container->is_trusted)
        return (ph_identity){PH_IN_PLACE, member->name};
    ph_bytes bytes;
    if (!container->kind->read(&member->entry, arena, &bytes, error))
        return (ph_identity){PH_UNREADABLE, member->name};

    ph_mark mark = ph_arena_mark(arena);
    ph_outline outline;
    bool is_readable = ph_read_outline(bytes, arena, &outline, error);
    ph_arena_rewind(arena, mark);
    return is_readable ? (ph_identity){place(member->name, outline.name), outline.name, bytes}
                       : (ph_identity){PH_UNREADABLE, member->name};
}

/* On a tie, the member that was added first stays. */
static bool beats(ph_match challenger, ph_match holder)
{
    if (!holder.member || challenger.placement != holder.placement)
        return !holder.member || challenger.placement < holder.placement;
    return ph_container_of(&challenger.member->entry)->position <
           ph_container_of(&holder.member->entry)->position;
}

static ph_match scanned_match(const ph_member *member)
{
    return (ph_match){member, member ? member->identity->placement : PH_NO_CLASS};
}

void ph_index_inputs(ph_class_path *path)
{
    path->tiers[PH_FROM_INPUT].members = ph_dictionary_with_room(&path->arena, path->input_members.count);
    for (uint32_t i = path->input_members.count; i-- > 0;) {
        ph_member *member = path->input_members.items[i];
        if (ph_is_set_apart(member))
            continue;
        void **first = ph_dictionary_slot(&path->arena, &path->tiers[PH_FROM_INPUT].members,
                                          ph_last_segment(member->name));
        member->next_namesake = *first;
        *first = member;
    }
}

static bool has_many_namesakes(const ph_member *member)
{
    for (int count = 0; member && count < MAX_NAMESAKES; count++)
        member = member->next_namesake;
    return member != NULL;
}

static ph_match search_namesakes(const ph_class_path *path, const ph_member *first, ph_string name)
{
    ph_arena scratch = {.allocator = path->arena.allocator};
    ph_match best = {NULL, PH_NO_CLASS};
    for (const ph_member *member = first; member; member = member->next_namesake) {
        if (!beats((ph_match){member, place(member->name, name)}, best))
            continue;
        ph_identity identity = identify(member, &scratch, NULL);
        ph_match match = {member, identity.placement};
        if (ph_string_equals(identity.name, name) && match.placement < PH_RENAMED && beats(match, best))
            best = match;
        ph_arena_reset(&scratch);
    }
    ph_arena_free(&scratch);
    return best;
}

ph_match ph_match_input(ph_class_path *path, ph_string name)
{
    if (!atomic_load(&path->is_scanned)) {
        const ph_member *first =
            ph_dictionary_get(&path->tiers[PH_FROM_INPUT].members, ph_last_segment(name));
        if (!has_many_namesakes(first))
            return search_namesakes(path, first, name);
        ph_scan_inputs(path);
    }
    ph_match match = scanned_match(ph_dictionary_get(&path->identified, name));
    return match.placement < PH_RENAMED ? match : scanned_match(NULL);
}

typedef struct scan {
    ph_class_path *path;
    atomic_size_t spent;
} scan;

/* Which bytes are kept depends on timing, but that changes no answer. */
static void scan_member(scan *s, ph_member *member, ph_arena *arena)
{
    ph_identity *identity = ph_new(arena, ph_identity, 1);
    ph_mark mark = ph_arena_mark(arena);
    ph_error error;
    *identity = identify(member, arena, &error);
    member->identity = identity;
    if (identity->placement == PH_UNREADABLE) {
        ph_arena_rewind(arena, mark);
        identity->cause = ph_copy_string(arena, ph_string_of(error.cause));
    } else if (!s->path->keeps_class_files &&
               atomic_fetch_add(&s->spent, identity->bytes.size) > SCAN_BUDGET) {
        char name[UINT16_MAX];
        size_t length = identity->placement == PH_IN_PLACE ? 0 : identity->name.length;
        memcpy(name, identity->name.chars, length);
        ph_arena_rewind(arena, mark);
        identity->name = length ? (ph_string){ph_copy(arena, name, length), length} : member->name;
        identity->bytes = (ph_bytes){0};
    }
}

static bool scan_job(void *user, unsigned worker, size_t job)
{
    scan *s = user;
    size_t end = PH_MIN((job + 1) * MEMBERS_PER_JOB, s->path->input_members.count);
    for (size_t i = job * MEMBERS_PER_JOB; i < end; i++)
        scan_member(s, s->path->input_members.items[i], &s->path->scan_arenas.items[worker]);
    return true;
}

static void scan_all(ph_class_path *path)
{
    size_t jobs = (path->input_members.count + MEMBERS_PER_JOB - 1) / MEMBERS_PER_JOB;
    unsigned threads = ph_thread_count(path->threads);
    while (path->scan_arenas.count < PH_MIN(threads, jobs))
        ph_push(&path->arena, &path->scan_arenas, (ph_arena){.allocator = path->arena.allocator});
    ph_parallel_for(threads, jobs, scan_job,
                    &(scan){path, (size_t)path->input_members.count * TABLE_BYTES_PER_MEMBER});

    path->identified = ph_dictionary_with_room(&path->arena, path->input_members.count);
    ph_each(member, &path->input_members) {
        if ((*member)->identity->placement == PH_NO_CLASS)
            continue;
        if ((*member)->identity->placement == PH_IN_PLACE)
            ((ph_container *)ph_container_of(&(*member)->entry))->has_class_in_place = true;
        ph_dictionary *identified =
            ph_is_set_apart(*member) ? &(*member)->application->identified : &path->identified;
        void **best = ph_dictionary_slot(&path->arena, identified, (*member)->identity->name);
        if (beats(scanned_match(*member), scanned_match(*best)))
            *best = *member;
    }
}

void ph_scan_inputs(ph_class_path *path)
{
    if (atomic_load(&path->is_scanned))
        return;
    pthread_mutex_lock(&path->lock);
    if (!atomic_load(&path->is_scanned))
        scan_all(path);
    atomic_store(&path->is_scanned, true);
    pthread_mutex_unlock(&path->lock);
}
