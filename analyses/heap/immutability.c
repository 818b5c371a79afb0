#include "immutability.h"

#include "evaluator/machine.h"

enum { MOST_WORK_FOR_FIELD = 4000, MOST_HELPERS = 64 };

/* The keys of the index's answers, besides the member. readers.c has 0. */
enum { STABILITY = 1, PROTECTION, ONLY_IN_INITIALIZER, ONLY_IN_CONSTRUCTION };

bool ph_is_listed(const char *name, const char *const *list)
{
    for (; *list; list++) {
        size_t length = strcspn(*list, "*");
        if (strncmp(*list, name, length) == 0 && ((*list)[length] || !name[length]))
            return true;
    }
    return false;
}

/* The tables of these classes are shared within a package of the JDK, which cannot be searched unless it is
 * an input. The JDK only reads them. */
static bool is_trusted_table(const ph_field *field)
{
    static const char *const owners[] = {"java/lang/Byte$ByteCache",
                                         "java/lang/Character$CharacterCache",
                                         "java/lang/CharacterData*",
                                         "java/lang/Integer",
                                         "java/lang/Integer$IntegerCache",
                                         "java/lang/Long$LongCache",
                                         "java/lang/Short$ShortCache",
                                         "java/math/BigDecimal$StringBuilderHelper",
                                         "java/math/BigInteger",
                                         "java/util/Base64$*",
                                         "jdk/internal/math/*",
                                         "jdk/internal/util/DecimalDigits",
                                         "sun/util/locale/BaseLocale",
                                         NULL};
    return (field->flags & (PH_ACC_STATIC | PH_ACC_VOLATILE)) == PH_ACC_STATIC &&
           field->type->sort == PH_TYPE_ARRAY && ph_is_listed(field->owner->type->name, owners);
}

static unsigned remembered(code_index *index, const void *member, uintptr_t question,
                           unsigned (*answer)(code_index *index, const void *member))
{
    uintptr_t known = (uintptr_t)ph_map_get(&index->answers, (uintptr_t)member, question);
    if (!known) {
        known = answer(index, member) + 1;
        *ph_map_slot(index->arena, &index->answers, (uintptr_t)member, question) = (void *)known;
    }
    return (unsigned)known - 1;
}

static bool is_named(const ph_method *method, const char *name)
{
    return strcmp(method->name, name) == 0;
}

static bool is_among(const ph_method *const *methods, uint32_t count, const ph_method *method)
{
    for (uint32_t i = 0; i < count; i++)
        if (methods[i] == method)
            return true;
    return false;
}

static bool calls_only_on_this(code_index *index, const ph_method *caller, const ph_method *callee)
{
    const ph_ir *ir = ph_indexed_ir(index, caller);
    if (!ir)
        return false;
    ph_each_instruction(v, ir)
        if (ph_callee(ir, v) && ph_callee(ir, v)->name == callee->name &&
            !(ph_dereferenced(ir, v) && ph_op(ir, ph_arg(ir, v, 0)) == PH_THIS))
            return false;
    return true;
}

/* Follows the callers of private methods back, which must all end at the class's methods named `root`. */
static bool is_only_behind(code_index *index, const ph_method *helper, const char *root)
{
    bool needs_this = strcmp(root, "<init>") == 0;
    const ph_method *methods[MOST_HELPERS] = {helper};
    const ph_class *owner = methods[0]->owner;
    for (uint32_t next = 0, count = 1; next < count; next++) {
        const ph_method *method = methods[next];
        if (method->owner == owner && is_named(method, root))
            continue;
        if (method->owner != owner || !(method->flags & PH_ACC_PRIVATE))
            return false;
        const code_scope *nest = ph_nest_of(index, owner);
        bool is_called = false;
        ph_each_mention(call, nest, method->name) {
            if (ph_mentioned_member(index, call) != method)
                continue;
            if (call->is_handle || count == MOST_HELPERS ||
                (needs_this && !calls_only_on_this(index, call->in, method)))
                return false;
            is_called = true;
            if (!is_among(methods, count, call->in))
                methods[count++] = call->in;
        }
        /* Reflection is what calls a method that no code calls. */
        if (!is_called || !nest->is_complete || ph_exposure_of_method(index, method))
            return false;
    }
    return true;
}

static unsigned is_only_in_initializer(code_index *index, const void *method)
{
    return is_only_behind(index, method, "<clinit>");
}

static unsigned is_only_in_construction(code_index *index, const void *method)
{
    return is_only_behind(index, method, "<init>");
}

bool ph_runs_only_in_construction(code_index *index, const ph_method *method)
{
    return remembered(index, method, ONLY_IN_CONSTRUCTION, is_only_in_construction);
}

bool ph_runs_only_in_initializer(code_index *index, const ph_method *method)
{
    return remembered(index, method, ONLY_IN_INITIALIZER, is_only_in_initializer);
}

static bool is_access_to(code_index *index, const ph_ir *ir, ph_value v, const ph_field *field)
{
    const ph_field_ref *ref = ph_accessed_field(ir, v);
    return ref && ref->name == field->name &&
           ph_mentioned_member(index, &(mention){ph_op(ir, v), .named.field = ref}) == field;
}

/* Whether a constructor of the field's class accesses the field of the object that it is making. */
static bool is_in_construction(const ph_ir *ir, ph_value access, const ph_field *field)
{
    return ir->method->owner == field->owner && is_named(ir->method, "<init>") &&
           ph_dereferenced(ir, access) && ph_op(ir, ph_arg(ir, access, 0)) == PH_THIS;
}

static bool assigns_only_initially(code_index *index, const ph_method *method, const ph_field *field)
{
    if (method->owner != field->owner)
        return false;
    if (field->flags & PH_ACC_STATIC)
        return ph_runs_only_in_initializer(index, method);
    const ph_ir *ir = ph_runs_only_in_construction(index, method) ? ph_indexed_ir(index, method) : NULL;
    if (!ir)
        return false;
    ph_each_instruction(v, ir)
        if (ph_op(ir, v) == PH_PUTFIELD && is_access_to(index, ir, v, field) &&
            ph_op(ir, ph_arg(ir, v, 0)) != PH_THIS)
            return false;
    return true;
}

/* Before class files of version 53, any method of a class may assign its final fields. */
static unsigned is_stable(code_index *index, const void *member)
{
    const ph_field *field = member;
    bool is_final = field->flags & PH_ACC_FINAL;
    bool is_static = field->flags & PH_ACC_STATIC;
    bool is_in_jdk = ph_is_in_jdk(field->owner);
    if (is_final && !is_static &&
        (ph_is_found_by_reflection(index, field) || ph_is_annotated_field(index, field)))
        return false;
    if ((is_final &&
         (is_in_jdk || (is_static && field->owner->major_version >= VM_FIRST_WITH_STRICT_FINALS))) ||
        is_trusted_table(field))
        return true;
    if (!is_final &&
        ((field->flags & (PH_ACC_PRIVATE | PH_ACC_VOLATILE)) != PH_ACC_PRIVATE || (is_in_jdk && !is_static)))
        return false;

    const code_scope *nest = ph_nest_of(index, field->owner);
    const ph_method *checked = NULL;
    ph_each_mention(m, nest, field->name) {
        if (!(ph_opcodes[m->op].flags & PH_WRITES) || ph_mentioned_member(index, m) != field)
            continue;
        if (m->is_handle || (m->in != checked && !assigns_only_initially(index, m->in, field)))
            return false;
        checked = m->in;
    }
    /* The JVM itself assigns a field of the JDK that no code does. */
    return nest->is_complete &&
           (is_final || ((checked || !is_in_jdk) && !ph_exposure_of_field(index, field)));
}

bool ph_is_stable(code_index *index, const ph_field *field)
{
    return remembered(index, field, STABILITY, is_stable);
}

/* The code that can name a field, or NULL if any can. No source can name the table that javac makes for a
 * switch on an enum, so that is left to the classes that were compiled with it. */
static const code_scope *scope_of(code_index *index, const ph_field *field)
{
    if (ph_is_in_jdk(field->owner) && !(field->flags & PH_ACC_STATIC))
        return NULL;
    if (field->flags & PH_ACC_PRIVATE)
        return ph_nest_of(index, field->owner);
    bool is_switch_map = field->flags & field->owner->flags & PH_ACC_SYNTHETIC &&
                         strncmp(field->name, "$SwitchMap$", strlen("$SwitchMap$")) == 0;
    if (is_switch_map && field->owner->nest_host)
        return ph_nest_of(index, field->owner);
    return is_switch_map && ph_is_input(field->owner) ? ph_package_of(index, field->owner) : NULL;
}

static protection protection_in(code_index *index, const ph_method *method, const ph_field *field,
                                uint32_t *work)
{
    if (field->flags & PH_ACC_STATIC && method->owner == field->owner &&
        ph_runs_only_in_initializer(index, method))
        return MOST_PROTECTION;
    const ph_ir *ir = ph_indexed_ir(index, method);
    if (!ir)
        return 0;
    protection least = MOST_PROTECTION;
    ph_each_instruction(v, ir)
        if (least && ph_has(ir, v, PH_READS) && is_access_to(index, ir, v, field) &&
            !is_in_construction(ir, v, field)) {
            protection own = ph_protection_from_uses(index, ir, v, work);
            least = PH_MIN(least, own);
        }
    return least;
}

static unsigned protection_of(code_index *index, const void *member)
{
    const ph_field *field = member;
    if (is_trusted_table(field))
        return MOST_PROTECTION;
    const code_scope *scope = scope_of(index, field);
    if (!scope || !scope->is_complete)
        return 0;
    protection least = MOST_PROTECTION;
    uint32_t work = MOST_WORK_FOR_FIELD;
    const ph_method *checked = NULL;
    ph_each_mention(m, scope, field->name) {
        if (!least || !(ph_opcodes[m->op].flags & PH_READS) || ph_opcodes[m->op].detail != PH_DETAIL_FIELD ||
            ph_mentioned_member(index, m) != field)
            continue;
        protection own = m->is_handle       ? 0
                         : m->in == checked ? least
                                            : protection_in(index, m->in, field, &work);
        least = PH_MIN(least, own);
        checked = m->in;
    }
    return least && !ph_exposure_of_field(index, field) ? least : 0;
}

protection ph_protection_of(code_index *index, const ph_field *field)
{
    return remembered(index, field, PROTECTION, protection_of);
}
