#include "classfile/file.h"
#include "state.h"
#include <phial/ascent.h>
#include <phial/attributes.h>
#include <phial/loading.h>
#include <phial/module.h>
#include <phial/resolution.h>

#define NOT_FOUND "java/lang/ClassNotFoundException"
#define NO_DEFINITION "java/lang/NoClassDefFoundError"

/* ---- The JDK's packages ---- */

typedef struct package {
    const ph_module *module;
    bool is_exported; /* to all */
    bool is_resolved; /* for a program on the class path, whatever services it uses */
} package;

static void add_package(ph_program *program, ph_dictionary *packages, ph_string name, package facts)
{
    void **slot = ph_dictionary_slot(&program->arena, packages, name);
    if (!*slot)
        *slot = ph_copy(&program->arena, &facts, sizeof facts);
}

/* The root modules are those that export an API (JEP 261). */
static void add_module(ph_program *program, ph_dictionary *packages, const ph_module *module)
{
    bool is_resolved = false;
    ph_each(directive, &module->exported)
        is_resolved |= !directive->objects.count && !module->is_resolved_only_on_request;
    ph_each(directive, &module->exported)
        add_package(program, packages, directive->subject,
                    (package){module, !directive->objects.count, is_resolved});
    ph_each(name, &module->packages)
        add_package(program, packages, *name, (package){module, false, is_resolved});
}

static const ph_dictionary *jdk_packages(ph_program *program)
{
    if (program->jdk_packages)
        return program->jdk_packages;
    pthread_mutex_lock(&program->lock);
    if (!program->jdk_packages) {
        ph_dictionary *packages = ph_new(&program->arena, ph_dictionary, 1);
        ph_modules modules = ph_jdk_modules(program->class_path, &program->arena);
        ph_each(module, &modules)
            add_module(program, packages, module);
        program->jdk_packages = packages;
    }
    pthread_mutex_unlock(&program->lock);
    return program->jdk_packages;
}

/* NULL unless one of the JDK's modules has the class's package. */
static const package *package_of(ph_program *program, const ph_type *type)
{
    const char *slash = type->sort == PH_TYPE_CLASS ? strrchr(type->name, '/') : NULL;
    return slash ? ph_dictionary_get(jdk_packages(program),
                                     (ph_string){type->name, (size_t)(slash - type->name)})
                 : NULL;
}

bool ph_is_concealed_from(ph_program *program, const ph_class *user, const ph_type *type)
{
    const package *in_jdk = ph_is_in_jdk(user) ? NULL : package_of(program, ph_element_type(type));
    return in_jdk && !in_jdk->is_exported;
}

/* ---- Loading ---- */

static const char *error_of_parent(ph_program *program, const ph_class *class_, const ph_class *parent)
{
    if (parent->is_phantom)
        return NO_DEFINITION;
    bool must_be_interface = parent != class_->superclass;
    if (parent->flags & PH_ACC_FINAL || !(parent->flags & PH_ACC_INTERFACE) == must_be_interface)
        return ph_linkage_error(PH_INCOMPATIBLE_CLASS_CHANGE_ERROR);
    bool is_accessible = (parent->flags & PH_ACC_PUBLIC || ph_in_same_package(class_->type, parent->type)) &&
                         !ph_is_concealed_from(program, class_, parent->type);
    return is_accessible ? NULL : ph_linkage_error(PH_ILLEGAL_ACCESS_ERROR);
}

/* What the class itself brings about, whatever its supertypes do. */
static const char *own_error(ph_program *program, const ph_class *class_)
{
    enum { PREVIEW = UINT16_MAX };
    const package *in_jdk = package_of(program, class_->type);
    if (ph_is_in_jdk(class_))
        return in_jdk && !in_jdk->is_resolved ? NOT_FOUND : NULL;
    if (in_jdk && in_jdk->is_resolved)
        return NOT_FOUND;
    const ph_class *object = ph_load_if_present(program, ph_common(program->universe)->object);
    if (class_->minor_version == PREVIEW || (object && class_->major_version > object->major_version))
        return "java/lang/UnsupportedClassVersionError";
    const char *error = class_->fault ? "java/lang/ClassFormatError" : NULL;
    for (uint32_t i = 0; !error && i <= class_->interface_count; i++) {
        const ph_class *parent = i ? class_->interfaces[i - 1] : class_->superclass;
        error = parent ? error_of_parent(program, class_, parent) : NULL;
    }
    return error;
}

/* Whether a class needs no module but java.base. */
static bool is_of_base(ph_program *program, const ph_class *class_)
{
    const package *in_jdk = ph_is_in_jdk(class_) ? package_of(program, class_->type) : NULL;
    return !in_jdk || ph_string_is(in_jdk->module->name, "java.base");
}

/* The first of the class and its supertypes that fails a test, or NULL. Classes remember that they passed, so
 * that a deep hierarchy is searched once. */
static const ph_class *first_failure(ph_program *program, const ph_class *class_, ph_loading test,
                                     ph_arena *scratch)
{
    if (ph_node_of(class_)->loading & test)
        return NULL;
    ph_mark mark = ph_arena_mark(scratch);
    PH_VECTOR(const ph_class *) passed = {0};
    ph_ascent ascent = ph_ascent_from(program, class_, scratch);
    const ph_class *at;
    while ((at = ph_ascent_next(&ascent))) {
        if (ph_node_of(at)->loading & test)
            continue;
        if (test == PH_LOADS_BY_DEFAULT ? own_error(program, at) != NULL : !is_of_base(program, at))
            break;
        ph_push(scratch, &passed, at);
        ph_ascend(&ascent, at, PH_SUPERCLASS_FIRST);
    }
    for (uint32_t i = 0; !at && i < passed.count; i++)
        ph_node_of(passed.items[i])->loading |= (unsigned char)test;
    ph_arena_rewind(scratch, mark);
    return at;
}

const char *ph_loading_error(ph_program *program, const ph_class *class_, ph_arena *scratch)
{
    if (class_->is_circular)
        return ph_linkage_error(PH_CLASS_CIRCULARITY_ERROR);
    const ph_class *culprit = first_failure(program, class_, PH_LOADS_BY_DEFAULT, scratch);
    const char *error = culprit ? own_error(program, culprit) : NULL;
    return error && culprit != class_ && strcmp(error, NOT_FOUND) == 0 ? NO_DEFINITION : error;
}

bool ph_always_loads(ph_program *program, const ph_class *user, const ph_type *type, ph_arena *scratch)
{
    type = ph_element_type(type);
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load_if_present(program, type) : NULL;
    if (!class_ || class_ == user)
        return class_ || type->sort != PH_TYPE_CLASS;
    const package *own = user && ph_is_in_jdk(user) ? package_of(program, user->type) : NULL;
    if (own && package_of(program, type) && package_of(program, type)->module == own->module)
        return true;
    return !ph_loading_error(program, class_, scratch) &&
           !first_failure(program, class_, PH_NEEDS_ONLY_BASE, scratch);
}

/* ---- Linking ---- */

static bool signature_loads(ph_program *program, const ph_class *user, const ph_signature *signature,
                            ph_arena *scratch)
{
    bool loads = ph_always_loads(program, user, signature->result, scratch);
    for (uint32_t i = 0; loads && i < signature->parameter_count; i++)
        loads = ph_always_loads(program, user, signature->parameters[i], scratch);
    return loads;
}

static bool entry_loads(ph_program *program, ph_class_file *file, uint32_t index, ph_arena *scratch)
{
    const ph_class *user = file->class_;
    const ph_field_ref *field = ph_pool_field(file, index);
    const ph_method_ref *method = ph_pool_method(file, index);
    const ph_dynamic *site = ph_pool_call_site(file, index);
    const ph_type *type = field ? field->type : ph_pool_type(file, index);
    if (method || site)
        return signature_loads(program, user, method ? method->signature : site->signature, scratch);
    return !type || ph_always_loads(program, user, type, scratch);
}

/* The JVM does not verify the JDK's own classes. */
bool ph_always_links(ph_program *program, ph_class_file *file, ph_arena *scratch)
{
    const ph_class *class_ = file->class_;
    if (ph_is_in_jdk(class_))
        return true;
    ph_each_method(method, class_)
        if (!signature_loads(program, class_, method->signature, scratch))
            return false;
    for (uint32_t i = 1; i < ph_pool_size(file); i++)
        if (!entry_loads(program, file, i, scratch))
            return false;
    return !ph_loading_error(program, class_, scratch);
}

static bool loads_by_default(ph_program *program, const ph_type *type, ph_arena *scratch)
{
    type = ph_element_type(type);
    const ph_class *class_ = type->sort == PH_TYPE_CLASS ? ph_load_if_present(program, type) : NULL;
    return class_ ? !ph_loading_error(program, class_, scratch) : type->sort != PH_TYPE_CLASS;
}

static bool can_describe_method(ph_program *program, ph_class_file *file, const ph_method *method,
                                ph_arena *scratch)
{
    ph_type_list thrown = file ? ph_declared_exceptions(file, method) : (ph_type_list){0};
    bool all_load = loads_by_default(program, method->signature->result, scratch);
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        all_load &= loads_by_default(program, method->signature->parameters[i], scratch);
    ph_each(type, &thrown)
        all_load &= loads_by_default(program, *type, scratch);
    return all_load;
}

bool ph_can_describe(ph_workspace *workspace, ph_program *program, const ph_class *class_,
                     ph_member_sort sort, bool only_public, ph_arena *scratch)
{
    enum { IS_KNOWN = 1, ALL_LOAD = 2 };
    atomic_ushort *described = &((ph_class_node *)class_)->described;
    unsigned shift = 2 * (2 * sort + only_public);
    if (*described >> shift & IS_KNOWN)
        return *described >> shift & ALL_LOAD;
    bool all_load = true;
    ph_each_field(field, class_)
        if (sort == PH_FIELDS && (!only_public || field->flags & PH_ACC_PUBLIC))
            all_load = all_load && loads_by_default(program, field->type, scratch);
    ph_each_method(method, class_)
        if (sort == (method->name[0] == '<' ? PH_CONSTRUCTORS : PH_METHODS) &&
            (!only_public || method->flags & PH_ACC_PUBLIC))
            all_load = all_load && can_describe_method(program, ph_open_class(workspace, class_->type, NULL),
                                                       method, scratch);
    *described |= (unsigned short)((all_load ? IS_KNOWN | ALL_LOAD : IS_KNOWN) << shift);
    return all_load;
}
