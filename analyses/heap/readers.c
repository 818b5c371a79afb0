/* Following a reference through its uses, and into the methods that it is passed to, to see that they only
 * read. A call on it is judged by its name, which holds only for the JDK's collections; exposure.c heeds the
 * answer only for those and for arrays. */
#include "immutability.h"

#include <phial/uses.h>

/* What a value is to the array or collection. All but the first are views that could change it. */
typedef enum role { WHOLE, ENTRIES, ITERATOR, ENTRY_ITERATOR, ENTRY } role;

typedef struct indexed_ir {
    const ph_ir *ir;
    ph_uses uses;
} indexed_ir;

typedef struct alias {
    const indexed_ir *in;
    ph_value v;
    role role;
    protection level; /* 0 for the reference itself, 1 for its elements, and so on */
} alias;

typedef struct search {
    code_index *index;
    PH_VECTOR(alias) pending;
    ph_map met;
} search;

static const indexed_ir *indexed(code_index *index, const ph_method *method)
{
    void **slot = ph_map_slot(index->arena, &index->answers, (uintptr_t)method, 0);
    if (!*slot) {
        indexed_ir *made = *slot = ph_new(index->arena, indexed_ir, 1);
        made->ir = ph_build_ir(index->workspace, method, NULL, NULL);
        if (made->ir)
            made->uses = ph_compute_uses(made->ir, index->arena);
    }
    return *slot;
}

const ph_ir *ph_indexed_ir(code_index *index, const ph_method *method)
{
    return indexed(index, method)->ir;
}

/* The functions below return what one use leaves safe. */
static protection follow(search *s, alias a)
{
    uintptr_t key = ((uintptr_t)a.v * (ENTRY + 1) + a.role) * (MOST_PROTECTION + 1) + a.level;
    void **is_met = ph_map_slot(&s->index->scratch, &s->met, (uintptr_t)a.in, key);
    if (!*is_met && a.level < MOST_PROTECTION)
        ph_push(&s->index->scratch, &s->pending, a);
    *is_met = s;
    return MOST_PROTECTION;
}

static protection follow_result(search *s, alias a, ph_value result, role as)
{
    return follow(s, (alias){a.in, result, as, a.level});
}

static protection use_as_receiver(search *s, alias a, ph_value call)
{
    const char *name = ph_callee(a.in->ir, call)->name;
    bool gives_entries = a.role == ENTRIES || a.role == ENTRY_ITERATOR;
    if (a.role == ENTRY)
        return a.level + ph_is_listed(name, ONE_OF("getKey", "getValue"));
    if (a.role == ITERATOR || a.role == ENTRY_ITERATOR) {
        if (gives_entries && strcmp(name, "next") == 0)
            return follow_result(s, a, call, ENTRY);
        return a.level + ph_is_listed(name, ONE_OF("next", "hasNext"));
    }
    if (strcmp(name, "iterator") == 0)
        return follow_result(s, a, call, gives_entries ? ENTRY_ITERATOR : ITERATOR);
    if (ph_is_listed(name, ONE_OF("keySet", "values", "entrySet")))
        return follow_result(s, a, call, name[0] == 'e' ? ENTRIES : WHOLE);
    return a.level +
           (!gives_entries &&
            ph_is_listed(name, ONE_OF("clone", "contains", "containsAll", "containsKey", "containsValue",
                                      "forEach", "get", "getOrDefault", "hashCode", "indexOf", "isEmpty",
                                      "lastIndexOf", "size", "stream", "toArray", "toString")));
}

/* The methods of the JDK that copy or only look at an array or a collection that they are given. */
static bool only_reads(const ph_method_ref *callee, uint32_t position)
{
    const struct {
        const char *const *owners, *const *names;
    } readers[] = {
        {ONE_OF("java/util/Arrays"),
         ONE_OF("binarySearch", "copyOf*", "equals", "hashCode", "stream", "toString")},
        {ONE_OF("java/util/List", "java/util/Set", "java/util/Map"), ONE_OF("copyOf")},
        {ONE_OF("java/util/Collections"), ONE_OF("unmodifiable*")},
        {ONE_OF("java/util/ArrayList", "java/util/HashMap", "java/util/HashSet", "java/util/LinkedHashMap",
                "java/util/LinkedHashSet", "java/lang/String"),
         ONE_OF("<init>")},
        {ONE_OF("java/lang/String"), ONE_OF("copyValueOf", "join", "valueOf")},
        {ONE_OF("java/lang/StringBuilder", "java/lang/StringBuffer"), ONE_OF("append")},
        {ONE_OF("java/lang/Class"),
         ONE_OF("getConstructor", "getDeclaredConstructor", "getDeclaredMethod", "getMethod")},
        {ONE_OF("java/lang/reflect/Constructor"), ONE_OF("newInstance")},
    };
    if (callee->owner->sort != PH_TYPE_CLASS)
        return false;
    for (size_t i = 0; i < PH_COUNT(readers); i++)
        if (ph_is_listed(callee->owner->name, readers[i].owners) &&
            ph_is_listed(callee->name, readers[i].names))
            return true;
    return position == 0 && ph_method_ref_is(callee, "java/lang/System", "arraycopy", NULL);
}

static protection use_as_argument(search *s, alias a, ph_value call, uint32_t position)
{
    const ph_ir *ir = a.in->ir;
    const ph_method_ref *callee = ph_callee(ir, call);
    if (a.role == WHOLE && only_reads(callee, position))
        return a.level + 1;
    if (a.role == WHOLE && ph_method_ref_is(callee, "java/util/Arrays", "asList", NULL)) {
        follow_result(s, a, call, WHOLE);
        return a.level + 1;
    }
    const ph_method *target =
        ph_mentioned_member(s->index, &(mention){ph_op(ir, call), .named.method = callee});
    bool is_bound = target && (target->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE | PH_ACC_FINAL) ||
                               target->owner->flags & PH_ACC_FINAL || target->name[0] == '<');
    const indexed_ir *body = is_bound ? indexed(s->index, target) : NULL;
    if (!body || !body->ir || ph_parameter_count(body->ir) != ph_arg_count(ir, call))
        return a.level;
    return follow(s, (alias){body, 1 + position, a.role, a.level});
}

static protection use(search *s, alias a, ph_value user, uint32_t position)
{
    const ph_ir *ir = a.in->ir;
    switch (ph_op(ir, user)) {
    case PH_PHI:
    case PH_CHECKCAST: return follow_result(s, a, user, a.role);
    case PH_AALOAD: return follow(s, (alias){a.in, user, WHOLE, a.level + 1});
    case PH_IF:
    case PH_INSTANCEOF:
    case PH_ARRAYLENGTH:
    case PH_MONITORENTER:
    case PH_MONITOREXIT: return MOST_PROTECTION;
    default:
        if (ph_callee(ir, user))
            return position == 0 && ph_dereferenced(ir, user) ? use_as_receiver(s, a, user)
                                                              : use_as_argument(s, a, user, position);
        return ph_has(ir, user, PH_INDEXES) && !ph_has(ir, user, PH_WRITES) ? MOST_PROTECTION : a.level;
    }
}

static protection all_uses(search *s, alias a, uint32_t *work)
{
    protection least = MOST_PROTECTION;
    ph_each_use(user, &a.in->uses, a.v) {
        if (*work == 0)
            return 0;
        --*work;
        for (uint32_t i = 0; i < ph_arg_count(a.in->ir, user); i++) {
            protection own = ph_arg(a.in->ir, user, i) == a.v ? use(s, a, user, i) : least;
            least = PH_MIN(least, own);
        }
    }
    return least;
}

protection ph_protection_from_uses(code_index *index, const ph_ir *ir, ph_value v, uint32_t *work)
{
    ph_mark mark = ph_arena_mark(&index->scratch);
    search s = {index};
    protection least = follow(&s, (alias){indexed(index, ir->method), v, WHOLE});
    while (least && s.pending.count) {
        alias a = ph_pop(&s.pending);
        protection own = a.level < least ? all_uses(&s, a, work) : least;
        least = PH_MIN(least, own);
    }
    ph_arena_rewind(&index->scratch, mark);
    return least;
}
