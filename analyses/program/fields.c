/* Proofs, from the code alone, that a field or what it refers to does not change after initialisation. */
#include <phial/jdk.h>
#include <phial/members.h>
#include <phial/resolution.h>

enum { MOST_WORK_FOR_FIELD = 4000, MOST_HELPERS = 64 };

/* The tables of some classes are shared within a package of the JDK, which cannot be searched unless it is an
 * input. */
static bool is_trusted_table(const ph_field *field)
{
    return (field->flags & (PH_ACC_STATIC | PH_ACC_VOLATILE)) == PH_ACC_STATIC &&
           field->type->sort == PH_TYPE_ARRAY &&
           ph_class_has_trait(field->owner->type->name, PH_CLASS_KEEPS_TABLES);
}

static unsigned remembered(ph_member_view *view, const void *member,
                           unsigned (*answer)(ph_member_view *view, const void *member))
{
    uintptr_t known = (uintptr_t)ph_map_get(&view->answers, (uintptr_t)member, (uintptr_t)answer);
    if (!known) {
        known = answer(view, member) + 1;
        *ph_map_slot(view->arena, &view->answers, (uintptr_t)member, (uintptr_t)answer) = (void *)known;
    }
    return (unsigned)known - 1;
}

/* ---- Methods that only initialise ---- */

static bool calls_only_on_this(ph_reader *reader, const ph_method *caller, const ph_method *callee)
{
    const ph_ir *ir = ph_cached_ir(reader, caller);
    if (!ir)
        return false;
    ph_each_instruction(v, ir)
        if (ph_callee(ir, v) && ph_callee(ir, v)->name == callee->name &&
            !(ph_dereferenced(ir, v) && ph_op(ir, ph_arg(ir, v, 0)) == PH_THIS))
            return false;
    return true;
}

/* Follows the callers of private methods back, which must all end at the class's methods named `root`. Gives
 * all the methods on the way, or NULL. */
static const ph_methods *find_ways_from(ph_reader *reader, const ph_method *helper, const char *root)
{
    ph_methods *methods = ph_new(&reader->arena, ph_methods, 1);
    ph_push(&reader->arena, methods, helper);
    for (uint32_t next = 0; next < methods->count; next++) {
        const ph_method *method = methods->items[next];
        if (method->owner == helper->owner && strcmp(method->name, root) == 0)
            continue;
        if (method->owner != helper->owner || !(method->flags & PH_ACC_PRIVATE))
            return NULL;
        const ph_scope *nest = ph_nest_of(reader, helper->owner);
        bool is_called = false;
        ph_each_mention(call, nest, method->name) {
            if (ph_mentioned_member(reader, call) != method)
                continue;
            if (call->is_handle || methods->count == MOST_HELPERS ||
                (strcmp(root, "<init>") == 0 && !calls_only_on_this(reader, call->in, method)))
                return NULL;
            is_called = true;
            if (!ph_contains(methods, call->in))
                ph_push(&reader->arena, methods, call->in);
        }
        /* Reflection is what calls a method that no code calls. */
        if (!is_called || !nest->is_complete)
            return NULL;
    }
    return methods;
}

static const void *derive_ways_from_initializer(ph_reader *reader, const void *method)
{
    return find_ways_from(reader, method, "<clinit>");
}

static const void *derive_ways_from_constructors(ph_reader *reader, const void *method)
{
    return find_ways_from(reader, method, "<init>");
}

static bool are_the_only_ways(ph_member_view *view, const ph_methods *ways, const char *root)
{
    for (uint32_t i = 0; ways && i < ways->count; i++)
        if (strcmp(ways->items[i]->name, root) != 0 && ph_exposure_of_method(view, ways->items[i]))
            return false;
    return ways;
}

static unsigned is_only_in_initializer(ph_member_view *view, const void *method)
{
    return are_the_only_ways(view, ph_cached(view->reader, derive_ways_from_initializer, method), "<clinit>");
}

static unsigned is_only_in_construction(ph_member_view *view, const void *method)
{
    return are_the_only_ways(view, ph_cached(view->reader, derive_ways_from_constructors, method), "<init>");
}

bool ph_runs_only_in_initializer(ph_member_view *view, const ph_method *method)
{
    return remembered(view, method, is_only_in_initializer);
}

bool ph_runs_only_in_construction(ph_member_view *view, const ph_method *method)
{
    return remembered(view, method, is_only_in_construction);
}

/* ---- Writes ---- */

static bool stores_only_to_this(ph_reader *reader, const ph_method *writer, const ph_field *field)
{
    const ph_ir *ir = writer->owner == field->owner ? ph_cached_ir(reader, writer) : NULL;
    if (!ir)
        return false;
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_PUTFIELD && ph_accesses(reader, ir, v, field) &&
            ph_op(ir, ph_arg(ir, v, 0)) != PH_THIS)
            return false;
    return true;
}

static const void *derive_writes(ph_reader *reader, const void *subject)
{
    const ph_field *field = subject;
    const ph_scope *nest = ph_nest_of(reader, field->owner);
    ph_writes writes = {.are_all_seen = nest->is_complete, .are_to_this = !(field->flags & PH_ACC_STATIC)};
    ph_mark mark = ph_arena_mark(&reader->scratch);
    ph_each_mention(m, nest, field->name) {
        if ((m->op != PH_PUTFIELD && m->op != PH_PUTSTATIC) || m->named.field->type != field->type)
            continue;
        ph_field_link link = m->named.field->owner == field->owner->type
                                 ? (ph_field_link){PH_LINKED, field}
                                 : ph_resolve_field(reader->program, m->named.field, &reader->scratch);
        if (link.linkage == PH_LINKAGE_UNKNOWN || (link.field == field && m->is_handle))
            writes.are_all_seen = false;
        else if (link.field == field && (!writes.writers.count || ph_last(&writes.writers) != m->in))
            ph_push(&reader->arena, &writes.writers, m->in);
    }
    ph_arena_rewind(&reader->scratch, mark);
    ph_each(writer, &writes.writers)
        writes.are_to_this = writes.are_to_this && stores_only_to_this(reader, *writer, field);
    return ph_copy(&reader->arena, &writes, sizeof writes);
}

const ph_writes *ph_writes_to(ph_reader *reader, const ph_field *field)
{
    return ph_cached(reader, derive_writes, field);
}

static unsigned is_stable(ph_member_view *view, const void *member)
{
    const ph_field *field = member;
    bool is_final = field->flags & PH_ACC_FINAL;
    bool is_static = field->flags & PH_ACC_STATIC;
    bool is_in_jdk = ph_is_in_jdk(field->owner);
    if (is_final && !is_static &&
        (ph_is_found_by_reflection(view, field) || ph_is_annotated_field(view->reader, field)))
        return false;
    if ((is_final && (is_in_jdk || (is_static && ph_guards_finals(field->owner)))) || is_trusted_table(field))
        return true;
    if (!is_final &&
        ((field->flags & (PH_ACC_PRIVATE | PH_ACC_VOLATILE)) != PH_ACC_PRIVATE || (is_in_jdk && !is_static)))
        return false;
    const ph_writes *writes = ph_writes_to(view->reader, field);
    if (!writes->are_all_seen || !(is_static || writes->are_to_this))
        return false;
    ph_each(writer, &writes->writers)
        if ((*writer)->owner != field->owner ||
            !(is_static ? ph_runs_only_in_initializer : ph_runs_only_in_construction)(view, *writer))
            return false;
    /* The JVM itself assigns a field of the JDK that no code does. */
    return is_final || ((writes->writers.count || !is_in_jdk) && !ph_exposure_of_field(view, field));
}

bool ph_is_stable(ph_member_view *view, const ph_field *field)
{
    return remembered(view, field, is_stable);
}

/* ---- Reads ---- */

/* The code that can name a field, or NULL if any can. No source can name the table that javac makes for a
 * switch on an enum, so that is left to the classes that were compiled with it. */
static const ph_scope *scope_of(ph_reader *reader, const ph_field *field)
{
    bool is_switch_map = field->flags & field->owner->flags & PH_ACC_SYNTHETIC &&
                         ph_is_listed(field->name, PH_ONE_OF("$SwitchMap$*"));
    if (field->flags & PH_ACC_PRIVATE || (is_switch_map && field->owner->nest_host))
        return ph_nest_of(reader, field->owner);
    return is_switch_map && ph_is_input(field->owner) ? ph_package_of(reader, field->owner) : NULL;
}

/* What one method does with what it loads from a field. */
typedef struct reads {
    const ph_method *reader;
    ph_protection always, once_made; /* the second leaves out the loads from `this` in a constructor */
} reads;

typedef PH_VECTOR(reads) read_list;

static reads reads_in(ph_reader *reader, const ph_method *method, const ph_field *field, uint32_t *work)
{
    const ph_ir *ir = ph_cached_ir(reader, method);
    if (!ir)
        return (reads){method};
    reads found = {method, PH_MOST_PROTECTION, PH_MOST_PROTECTION};
    bool constructs = method->owner == field->owner && strcmp(method->name, "<init>") == 0;
    ph_each_instruction(v, ir) {
        if (!found.once_made || !ph_has(ir, v, PH_READS) || !ph_accesses(reader, ir, v, field))
            continue;
        ph_protection own = ph_protection_from_uses(reader, ir, v, work);
        found.always = PH_MIN(found.always, own);
        if (!constructs || !ph_dereferenced(ir, v) || ph_op(ir, ph_arg(ir, v, 0)) != PH_THIS)
            found.once_made = PH_MIN(found.once_made, own);
    }
    return found;
}

/* NULL if some reader is not known. Methods that may be part of the initializer do not share the budget. */
static const void *derive_reads(ph_reader *reader, const void *subject)
{
    const ph_field *field = subject;
    const ph_scope *scope = scope_of(reader, field);
    if (!scope || !scope->is_complete)
        return NULL;
    read_list *list = ph_new(&reader->arena, read_list, 1);
    uint32_t work = MOST_WORK_FOR_FIELD;
    ph_each_mention(m, scope, field->name) {
        if ((m->op != PH_GETFIELD && m->op != PH_GETSTATIC) || ph_mentioned_member(reader, m) != field)
            continue;
        if (m->is_handle)
            return NULL;
        if (list->count && ph_last(list).reader == m->in)
            continue;
        bool may_initialize = m->op == PH_GETSTATIC && m->in->owner == field->owner &&
                              ph_cached(reader, derive_ways_from_initializer, m->in);
        reads found =
            reads_in(reader, m->in, field, may_initialize ? &(uint32_t){MOST_WORK_FOR_FIELD} : &work);
        if (!found.once_made && !may_initialize)
            return NULL;
        ph_push(&reader->arena, list, found);
    }
    return list;
}

static ph_protection least_protection(ph_member_view *view, const ph_field *field, bool is_made)
{
    const read_list *list = ph_cached(view->reader, derive_reads, field);
    ph_protection least = list ? PH_MOST_PROTECTION : 0;
    for (uint32_t i = 0; least && i < list->count; i++) {
        const reads *one = &list->items[i];
        bool is_own = field->flags & PH_ACC_STATIC && one->reader->owner == field->owner;
        if (!is_made || !is_own || !ph_runs_only_in_initializer(view, one->reader))
            least = PH_MIN(least, is_made ? one->once_made : one->always);
    }
    return least && !ph_exposure_of_field(view, field) ? least : 0;
}

ph_protection ph_protection_of(ph_member_view *view, const ph_field *field)
{
    return least_protection(view, field, false);
}

/* The JDK's objects are too many to be worth the proof. */
static unsigned protection_once_made(ph_member_view *view, const void *member)
{
    const ph_field *field = member;
    if (is_trusted_table(field))
        return PH_MOST_PROTECTION;
    return ph_is_in_jdk(field->owner) && !(field->flags & PH_ACC_STATIC)
               ? 0
               : least_protection(view, field, true);
}

ph_protection ph_protection_once_made(ph_member_view *view, const ph_field *field)
{
    return remembered(view, field, protection_once_made);
}
