/* One short warning for each kind of trouble that loading has met. Each names the first class by name, so
 * that the order of loading does not show. */
#include "state.h"

typedef struct tally {
    const ph_class *first;
    size_t count;
} tally;

static bool has_package(const char *name)
{
    return name[0] != '/' && strchr(name, '/');
}

/* Any string can reach Class.forName, so a name with a package makes the better example. */
static bool is_better_example(const char *name, const char *than)
{
    return has_package(name) != has_package(than) ? has_package(name) : strcmp(name, than) < 0;
}

static void note(tally *t, const ph_class *class_, bool applies)
{
    if (!applies)
        return;
    if (!t->first || is_better_example(class_->type->name, t->first->type->name))
        t->first = class_;
    t->count++;
}

/* "a.B is" or "a.B and 3 other classes are". */
static const char *subject(ph_arena *arena, tally t)
{
    const char *name = ph_type_name(arena, t.first->type);
    if (t.count == 1)
        return ph_format(arena, "%s is", name);
    return ph_format(arena, "%s and %zu other %s are", name, t.count - 1, t.count == 2 ? "class" : "classes");
}

void ph_excuse_missing(const ph_class *class_)
{
    atomic_store(&ph_node_of(class_)->is_needed, false);
}

void ph_pass_on_gaps(const ph_program *fork)
{
    ph_program *parent = fork->parent;
    ph_each(node, &fork->remarkable) {
        const ph_class *class_ = &(*node)->public;
        if (!class_->entry && !atomic_load(&(*node)->is_needed))
            continue;
        ph_universe *universe = ph_universe_of(parent->universe, class_->type->loader);
        ph_load(parent, ph_type_named(universe, ph_atom_string(class_->type->name)),
                class_->fault ? PH_SIGNATURES : PH_HIERARCHY);
    }
}

void ph_warn_of_gaps(ph_program *program)
{
    tally missing = {0};
    tally unreadable = {0};
    tally circular = {0};
    tally too_new = {0};
    ph_each(node, &program->remarkable) {
        const ph_class *class_ = &(*node)->public;
        note(&missing, class_, !class_->entry && atomic_load(&(*node)->is_needed));
        /* Whoever analyses an input reports its fault, as an error. */
        note(&unreadable, class_, class_->fault && !ph_is_input(class_));
        note(&circular, class_, class_->is_circular && !class_->fault);
        note(&too_new, class_, class_->major_version > PH_NEWEST_VERSION && !class_->fault);
    }

    ph_arena arena = {.allocator = program->allocator};
    const ph_diagnostics *to = &program->diagnostics;
    if (missing.count)
        ph_diagnose(to, PH_WARNING,
                    "%s missing; answers are more precise with the libraries on the class path",
                    subject(&arena, missing));
    if (unreadable.count)
        ph_diagnose(to, PH_WARNING, "%s unreadable and treated as missing: %s: %s",
                    subject(&arena, unreadable), ph_entry_location(unreadable.first->entry, &arena),
                    unreadable.first->fault);
    if (circular.count)
        ph_diagnose(to, PH_WARNING, "%s in or below a cycle of inheritance, which was cut",
                    subject(&arena, circular));
    if (too_new.count)
        ph_diagnose(to, PH_WARNING,
                    "%s of a class file version (%u) newer than %d, the newest that phial knows; read anyway",
                    subject(&arena, too_new), too_new.first->major_version, PH_NEWEST_VERSION);
    ph_arena_free(&arena);
}
