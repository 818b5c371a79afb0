/* What the code of a class may use in the place of reflection. */
#include "direct.h"
#include <phial/loading.h>
#include <phial/resolution.h>
#include <phial/resources.h>

static const ph_class *current_class(const ph_context *cx)
{
    return ph_ir_of(cx)->method->owner;
}

/* A class of another jar may be absent when the program runs, and one with versions may be another. */
static bool stays_the_same(ph_context *cx, const ph_class *class_)
{
    const ph_class *own = current_class(cx);
    return class_ == own || ph_is_in_jdk(class_) ||
           (!class_->is_phantom && ph_entry_container(class_->entry) == ph_entry_container(own->entry) &&
            !ph_entry_is_versioned(class_->entry));
}

static bool surely_loads(ph_context *cx, const ph_type *type)
{
    type = ph_element_type(type);
    if (type->sort != PH_TYPE_CLASS || type == current_class(cx)->type)
        return true;
    if (!ph_always_loads(ph_program_of(cx), current_class(cx), type, ph_arena_of(cx)))
        return false;
    const ph_class *class_ = ph_load(ph_program_of(cx), type, PH_HIERARCHY);
    if (ph_is_in_jdk(class_))
        return true;
    ph_mark mark = ph_arena_mark(ph_arena_of(cx));
    ph_classes all = ph_supertypes(class_, ph_arena_of(cx));
    bool loads = true;
    ph_each(super, &all)
        loads = loads && stays_the_same(cx, *super);
    ph_arena_rewind(ph_arena_of(cx), mark);
    return loads;
}

static bool signature_surely_loads(ph_context *cx, const ph_signature *signature)
{
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        if (!surely_loads(cx, signature->parameters[i]))
            return false;
    return surely_loads(cx, signature->result);
}

/* The verifier may ask for any class that the pool names, and reflection for those in members' signatures. */
static bool all_named_classes_load(ph_context *cx, const ph_class *class_)
{
    ph_class_file *file = ph_open_class(ph_workspace_of(cx), class_->type, NULL);
    if (!file)
        return false;
    ph_each_field(field, ph_class_of(file))
        if (!surely_loads(cx, field->type))
            return false;
    ph_each_method(method, ph_class_of(file))
        if (!signature_surely_loads(cx, method->signature))
            return false;
    for (uint32_t i = 1; i < ph_pool_size(file); i++) {
        const ph_field_ref *field = ph_pool_field(file, i);
        const ph_method_ref *method = ph_pool_method(file, i);
        const ph_dynamic *site = ph_pool_call_site(file, i);
        const ph_type *type = field ? field->type : ph_pool_type(file, i);
        if ((type && !surely_loads(cx, type)) || (method && !signature_surely_loads(cx, method->signature)) ||
            (site && !signature_surely_loads(cx, site->signature)))
            return false;
    }
    return true;
}

bool ph_surely_links(ph_context *cx, const ph_type *type)
{
    if (type->sort != PH_TYPE_CLASS || !surely_loads(cx, type))
        return false;
    ph_classes all = ph_supertypes(ph_load(ph_program_of(cx), type, PH_HIERARCHY), ph_arena_of(cx));
    ph_each(super, &all)
        if (!stays_the_same(cx, *super) || (!ph_is_in_jdk(*super) && !all_named_classes_load(cx, *super)))
            return false;
    return true;
}

/* Of a JDK's packages, only those named java.* are surely exported to its other modules. */
static bool is_always_there(ph_context *cx, const ph_class *class_)
{
    const ph_class *own = current_class(cx);
    bool is_near = !ph_is_in_jdk(class_) || strncmp(class_->type->name, "java/", 5) == 0 ||
                   ph_in_same_package(own->type, class_->type);
    return is_near && surely_loads(cx, class_->type) &&
           !ph_is_concealed_from(ph_program_of(cx), own, class_->type);
}

bool ph_may_name_directly(ph_context *cx, const ph_type *type)
{
    type = ph_element_type(type);
    if (type->sort != PH_TYPE_CLASS)
        return true;
    const ph_class *class_ = ph_load_if_present(ph_program_of(cx), type);
    return class_ && !class_->is_phantom && is_always_there(cx, class_) &&
           (class_->flags & PH_ACC_PUBLIC || ph_in_same_package(current_class(cx)->type, type));
}

bool ph_may_use_directly(ph_context *cx, const ph_class *owner, uint16_t flags)
{
    const ph_class *own = current_class(cx);
    return ph_may_name_directly(cx, owner->type) &&
           (flags & PH_ACC_PUBLIC || owner == own ||
            (!(flags & PH_ACC_PRIVATE) && ph_in_same_package(own->type, owner->type)));
}

/* Even the current class counts, since its code can still run after its initializer has failed. Initialising
 * also links, which may fail. */
static bool needs_initialization(ph_context *cx, const ph_class *class_)
{
    ph_classes all = ph_supertypes(class_, ph_arena_of(cx));
    ph_each(super, &all)
        if ((*super)->superclass && ph_declared_method(ph_program_of(cx), *super, "<clinit>", NULL))
            return true;
    return !ph_surely_links(cx, class_->type);
}

/* An object whose constructor never runs is never finalised, so making one has no other effect. */
bool ph_find_initialization(ph_context *cx, const ph_class *class_, ph_instruction *instruction)
{
    *instruction = (ph_instruction){PH_NONE};
    if (!needs_initialization(cx, class_))
        return true;
    ph_each_field(field, ph_load(ph_program_of(cx), class_->type, PH_SIGNATURES))
        if (field->flags & PH_ACC_STATIC && ph_may_use_directly(cx, class_, field->flags)) {
            ph_field_ref ref = {class_->type, field->name, field->type};
            *instruction = (ph_instruction){
                PH_GETSTATIC, field->type->kind, {.field = ph_copy(ph_arena_of(cx), &ref, sizeof ref)}};
            return true;
        }
    *instruction = (ph_instruction){PH_NEW, PH_KIND_REFERENCE, {.type = class_->type}};
    return !(class_->flags & (PH_ACC_ABSTRACT | PH_ACC_INTERFACE)) &&
           !ph_type_is(class_->type, "java/lang/Class");
}
