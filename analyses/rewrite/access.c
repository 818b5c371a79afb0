/* What the code of a class may use in the place of reflection. */
#include "direct.h"
#include <phial/loading.h>
#include <phial/resolution.h>
#include <phial/resources.h>

static const ph_class *current_class(const ph_context *cx)
{
    return ph_ir_of(cx)->method->owner;
}

/* A class of another jar may be absent when the program runs, or be in a module that is not read. Of a JDK's
 * packages, only those named java.* are surely exported to its other modules. */
static bool is_always_there(ph_context *cx, const ph_class *class_)
{
    const ph_class *own = current_class(cx);
    bool is_near = ph_is_in_jdk(class_) ? strncmp(class_->type->name, "java/", 5) == 0 ||
                                              ph_in_same_package(own->type, class_->type)
                                        : ph_entry_container(class_->entry) == ph_entry_container(own->entry);
    return is_near && ph_always_loads(ph_program_of(cx), own, class_->type, ph_arena_of(cx)) &&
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

/* Even the current class counts, since its code can still run after its initializer has failed. */
static bool needs_initialization(ph_context *cx, const ph_class *class_)
{
    ph_classes all = ph_supertypes(class_, ph_arena_of(cx));
    ph_each(super, &all)
        if ((*super)->superclass && ph_declared_method(ph_program_of(cx), *super, "<clinit>", NULL))
            return true;
    return false;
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
