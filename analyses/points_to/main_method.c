/* The method at which the launcher of JDK 25 starts a class (JLS 12.1.4). Whatever an older launcher starts,
 * this one starts at the same method. */
#include <phial/call_graph.h>

static const ph_method *declared_main(ph_program *program, const ph_class *class_, const char *parameters,
                                      bool is_public)
{
    const ph_method *found = NULL;
    ph_each_method(method, ph_load(program, class_->type, PH_SIGNATURES))
        if (strcmp(method->name, "main") == 0 && (!is_public || method->flags & PH_ACC_PUBLIC) &&
            strncmp(method->signature->descriptor, parameters, strlen(parameters)) == 0 &&
            (!found || method->signature->result->sort == PH_TYPE_VOID))
            found = method;
    return found;
}

/* A class's method comes before an interface's, and of two interfaces the lower one wins. The static methods
 * of an interface are not inherited. */
static const ph_method *inherited_main(ph_program *program, ph_classes supertypes, const char *parameters,
                                       bool is_public)
{
    const ph_method *found = NULL;
    ph_each(super, &supertypes) {
        const ph_method *method = declared_main(program, *super, parameters, is_public);
        if (method && (super == supertypes.items || !((*super)->flags & PH_ACC_INTERFACE)))
            return method;
        if (method && !(method->flags & PH_ACC_STATIC) &&
            (!found || ph_is_subtype(program, (*super)->type, found->owner->type) == PH_YES))
            found = method;
    }
    return found;
}

static bool is_valid(const ph_method *method)
{
    return method && method->signature->result->sort == PH_TYPE_VOID && !(method->flags & PH_ACC_PRIVATE);
}

const ph_method *ph_main_method_of(ph_program *program, const ph_class *class_, ph_error *error)
{
    ph_arena arena = {.allocator = ph_program_allocator(program)};
    ph_classes supertypes = ph_supertypes(class_, &arena);
    const ph_method *method = inherited_main(program, supertypes, "([Ljava/lang/String;)", true);
    if (!method)
        method = inherited_main(program, supertypes, "([Ljava/lang/String;)", false);
    if (!is_valid(method))
        method = inherited_main(program, supertypes, "()", false);
    const ph_method *constructor = ph_declared_method(program, class_, "<init>", "()V");
    const char *fault =
        !is_valid(method)                 ? "has no main method that is void and not private"
        : method->flags & PH_ACC_STATIC   ? NULL
        : class_->flags & PH_ACC_ABSTRACT ? "is abstract, and its main method is not static"
        : !constructor || constructor->flags & PH_ACC_PRIVATE
            ? "has no constructor that the launcher can call, and its main method is not static"
            : NULL;
    if (fault && error)
        ph_set_error(error, "the entry point %s %s", ph_type_name(&arena, class_->type), fault);
    ph_arena_free(&arena);
    return fault ? NULL : method;
}

const ph_method *ph_main_method(ph_program *program, const char *name, ph_error *error)
{
    const ph_class *class_ = ph_find_class(program, name);
    if (!class_)
        ph_set_error(error, "the entry point %s is not on the class path", name);
    return class_ ? ph_main_method_of(program, class_, error) : NULL;
}
