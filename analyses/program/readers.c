/* Following a reference through its uses, and into the methods that it is passed to, to see that they only
 * read. A call on it is judged by its name, which holds only for the JDK's collections; clients heed the
 * answer only for those and for arrays. */
#include <phial/jdk.h>
#include <phial/members.h>

/* What a value is to the array or collection. All but the first are views that could change it. */
typedef enum role { WHOLE, ENTRIES, ITERATOR, ENTRY_ITERATOR, ENTRY } role;

typedef struct alias {
    const ph_ir *ir;
    ph_value v;
    role role;
    ph_protection level; /* 0 for the reference itself, 1 for its elements, and so on */
} alias;

typedef struct search {
    ph_reader *reader;
    PH_VECTOR(alias) pending;
    ph_map met;
} search;

/* The functions below return what one use leaves safe. */
static ph_protection follow(search *s, alias a)
{
    uintptr_t key = ((uintptr_t)a.v * (ENTRY + 1) + a.role) * (PH_MOST_PROTECTION + 1) + a.level;
    if (ph_map_add(&s->reader->scratch, &s->met, (uintptr_t)a.ir, key) && a.level < PH_MOST_PROTECTION)
        ph_push(&s->reader->scratch, &s->pending, a);
    return PH_MOST_PROTECTION;
}

static ph_protection follow_result(search *s, alias a, ph_value result, role as)
{
    return follow(s, (alias){a.ir, result, as, a.level});
}

static ph_protection use_as_receiver(search *s, alias a, ph_value call)
{
    const char *name = ph_callee(a.ir, call)->name;
    bool gives_entries = a.role == ENTRIES || a.role == ENTRY_ITERATOR;
    if (a.role == ENTRY)
        return a.level + ph_is_listed(name, PH_ONE_OF("getKey", "getValue"));
    if (a.role == ITERATOR || a.role == ENTRY_ITERATOR) {
        if (gives_entries && strcmp(name, "next") == 0)
            return follow_result(s, a, call, ENTRY);
        return a.level + ph_is_listed(name, PH_ONE_OF("next", "hasNext"));
    }
    if (strcmp(name, "iterator") == 0)
        return follow_result(s, a, call, gives_entries ? ENTRY_ITERATOR : ITERATOR);
    if (ph_is_listed(name, PH_ONE_OF("keySet", "values", "entrySet")))
        return follow_result(s, a, call, name[0] == 'e' ? ENTRIES : WHOLE);
    return a.level + (!gives_entries &&
                      ph_method_has_trait(ph_callee(a.ir, call)->owner, name, PH_METHOD_READS_CONTAINER));
}

static ph_protection use_as_argument(search *s, alias a, ph_value call, uint32_t position)
{
    const ph_ir *ir = a.ir;
    const ph_method_ref *callee = ph_callee(ir, call);
    bool is_copied = position == 0 && ph_method_ref_is(callee, "java/lang/System", "arraycopy", NULL);
    if (a.role == WHOLE &&
        (is_copied || ph_method_has_trait(callee->owner, callee->name, PH_METHOD_ONLY_READS)))
        return a.level + 1;
    if (a.role == WHOLE && ph_method_ref_is(callee, "java/util/Arrays", "asList", NULL)) {
        follow_result(s, a, call, WHOLE);
        return a.level + 1;
    }
    const ph_method *target =
        ph_mentioned_member(s->reader, &(ph_mention){ph_op(ir, call), .named.method = callee});
    const ph_ir *body = target && ph_is_bound(target) ? ph_cached_ir(s->reader, target) : NULL;
    if (!body || ph_parameter_count(body) != ph_arg_count(ir, call))
        return a.level;
    return follow(s, (alias){body, 1 + position, a.role, a.level});
}

static ph_protection use(search *s, alias a, ph_value user, uint32_t position)
{
    const ph_ir *ir = a.ir;
    switch (ph_op(ir, user)) {
    case PH_PHI:
    case PH_CHECKCAST: return follow_result(s, a, user, a.role);
    case PH_AALOAD: return follow(s, (alias){a.ir, user, WHOLE, a.level + 1});
    case PH_IF:
    case PH_INSTANCEOF:
    case PH_ARRAYLENGTH:
    case PH_MONITORENTER:
    case PH_MONITOREXIT: return PH_MOST_PROTECTION;
    default:
        if (ph_callee(ir, user))
            return position == 0 && ph_dereferenced(ir, user) ? use_as_receiver(s, a, user)
                                                              : use_as_argument(s, a, user, position);
        return ph_has(ir, user, PH_INDEXES) && !ph_has(ir, user, PH_WRITES) ? PH_MOST_PROTECTION : a.level;
    }
}

static ph_protection all_uses(search *s, alias a, uint32_t *work)
{
    ph_protection least = PH_MOST_PROTECTION;
    const ph_uses *uses = ph_cached_uses(s->reader, a.ir);
    ph_each_use(user, uses, a.v) {
        if (*work == 0)
            return 0;
        --*work;
        for (uint32_t i = 0; i < ph_arg_count(a.ir, user); i++) {
            ph_protection own = ph_arg(a.ir, user, i) == a.v ? use(s, a, user, i) : least;
            least = PH_MIN(least, own);
        }
    }
    return least;
}

ph_protection ph_protection_from_uses(ph_reader *reader, const ph_ir *ir, ph_value v, uint32_t *work)
{
    ph_mark mark = ph_arena_mark(&reader->scratch);
    search s = {reader};
    ph_protection least = follow(&s, (alias){ir, v, WHOLE});
    while (least && s.pending.count) {
        alias a = ph_pop(&s.pending);
        ph_protection own = a.level < least ? all_uses(&s, a, work) : least;
        least = PH_MIN(least, own);
    }
    ph_arena_rewind(&reader->scratch, mark);
    return least;
}
