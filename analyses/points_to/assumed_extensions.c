/* The classes of the application that the JDK makes by name: log handlers, security providers, XML factories
 * and the like. Each extends a type of the JDK that is meant for that, here called an extension point.
 *
 * Hello world reaches much of the JDK, and a class path is full of such classes. So one counts only if it is
 * named, and the application uses that part of the JDK.
 */
#include "assumptions.h"

static ph_string package_of(ph_string name)
{
    const char *slash = name.length ? memrchr(name.chars, '/', name.length) : NULL;
    return (ph_string){name.chars, slash ? (size_t)(slash - name.chars) : 0};
}

/* Every program uses these, and every library extends their types. */
static bool is_general(ph_string package)
{
    return ph_string_is(package, "java/io") || ph_string_is(package, "java/lang") ||
           ph_string_is(package, "java/util") || ph_string_is(package, "java/util/concurrent") ||
           ph_string_is(package, "java/util/function");
}

void ph_cg_note_jdk_call(engine *e, const ph_class *owner)
{
    extensions *x = &e->assumptions->extensions;
    ph_string package = package_of(ph_atom_string(owner->type->name));
    if (!is_general(package))
        ph_dictionary_add(e->arena, &x->used_packages, package);
}

/* Programs call javax.naming, and their factories extend javax.naming.spi. */
static bool is_used(const extensions *x, ph_string package)
{
    return ph_dictionary_get(&x->used_packages, package) ||
           ph_dictionary_get(&x->used_packages, package_of(package));
}

/* PH_UNKNOWN if it extends an extension point that is not in use so far. */
static ph_answer may_be_made(engine *e, const ph_class *class_)
{
    ph_answer answer = PH_NO;
    ph_mark mark = ph_arena_mark(e->scratch);
    ph_classes supertypes = ph_supertypes(class_, e->scratch);
    ph_each(super, &supertypes) {
        ph_string package = package_of(ph_atom_string((*super)->type->name));
        /* A string with the whole name may be the value of a system property. */
        bool says_little =
            !(*super)->superclass || (is_general(package) && !ph_cg_is_named_in_string(e, class_));
        if (answer == PH_YES || ph_cg_is_application(*super) || says_little)
            continue;
        bool is_wanted = is_used(&e->assumptions->extensions, package) || ph_cg_is_named_in_code(e, class_);
        answer = is_wanted && ph_cg_cone_of(e, (*super)->type)->is_called ? PH_YES : PH_UNKNOWN;
    }
    ph_arena_rewind(e->scratch, mark);
    return answer;
}

bool ph_cg_make_extensions(engine *e)
{
    extensions *x = &e->assumptions->extensions;
    if (x->used_packages.map.count)
        ph_cg_read_resources(e);
    const class_list *named = &e->assumptions->evidence.named;
    for (; x->named_count < named->count; x->named_count++)
        if (ph_cg_is_application(named->items[x->named_count]))
            ph_push(e->arena, &x->waiting, named->items[x->named_count]);
    ph_call root = ph_cg_root("the JDK may make it, since a resource or the code names its class");
    site *maker = NULL;
    uint32_t kept = 0;
    ph_each(class_, &x->waiting) {
        ph_answer answer = may_be_made(e, *class_);
        if (answer == PH_YES && !maker)
            maker = own_site(e, &root);
        if (answer == PH_YES)
            ph_cg_make_one(e, maker, *class_, BY_ANY_CONSTRUCTOR);
        else if (answer == PH_UNKNOWN)
            x->waiting.items[kept++] = *class_;
    }
    x->waiting.count = kept;
    return maker;
}
