/* Layouts, finalizers and immutability. */
#include "summary.h"

enum {
    FIRST_WITH_VALUE_CLASSES = 72,
    PREVIEW_MINOR_VERSION = 65535,
    ACC_IDENTITY = 0x0020,
};

bool ph_is_value_class(const ph_class *class_)
{
    return class_->major_version >= FIRST_WITH_VALUE_CLASSES &&
           class_->minor_version == PREVIEW_MINOR_VERSION &&
           !(class_->flags & (ACC_IDENTITY | PH_ACC_INTERFACE));
}

static const ph_class *with_members(ph_program *program, const ph_class *class_)
{
    return ph_load(program, class_->type, PH_SIGNATURES);
}

bool ph_has_default_method(ph_program *program, const ph_class *interface)
{
    interface = with_members(program, interface);
    ph_each_method(method, interface)
        if (!(method->flags & (PH_ACC_ABSTRACT | PH_ACC_STATIC)))
            return true;
    return false;
}

static uint32_t count_instance_fields(const ph_class *class_)
{
    uint32_t count = 0;
    ph_each_field(field, class_)
        count += !(field->flags & PH_ACC_STATIC);
    return count;
}

const ph_layout *ph_layout_of_class(ph_program *program, const ph_type *type, ph_arena *arena)
{
    const ph_class *class_ = ph_load(program, type, PH_SIGNATURES);
    ph_layout layout = {type, .is_identityless = ph_is_value_class(class_)};
    for (const ph_class *c = class_; c; c = c->superclass)
        layout.field_count += count_instance_fields(with_members(program, c));
    const ph_field **fields = ph_new_uninitialized(arena, const ph_field *, layout.field_count);
    uint32_t next = layout.field_count;
    for (const ph_class *c = class_; c; c = c->superclass)
        for (uint32_t i = c->field_count; i > 0; i--)
            if (!(c->fields[i - 1].flags & PH_ACC_STATIC))
                fields[--next] = &c->fields[i - 1];
    layout.fields = fields;
    return ph_copy(arena, &layout, sizeof layout);
}

bool ph_may_have_finalizer(ph_context *cx, const ph_class *class_)
{
    bool is_new;
    bool *may = ph_recall(cx, __func__, class_, sizeof *may, &is_new);
    for (const ph_class *c = class_; is_new && !*may && !ph_type_is(c->type, "java/lang/Object");
         c = c->superclass)
        *may = !c->superclass || ph_declared_method(ph_program_of(cx), c, "finalize", "()V") || c->fault;
    return *may;
}

static ph_obstacle find_changing_field(ph_program *program, const ph_class *class_)
{
    for (const ph_class *c = class_; c; c = c->superclass) {
        if (with_members(program, c)->fault)
            return (ph_obstacle){PH_CLASS_IS_UNKNOWN, c};
        ph_each_field(field, c)
            if (!(field->flags & (PH_ACC_STATIC | PH_ACC_FINAL)))
                return (ph_obstacle){PH_FIELD_IS_NOT_FINAL, .field = field};
    }
    return (ph_obstacle){PH_NO_OBSTACLE};
}

/* Even a constructor may write the final fields of another object. */
static ph_obstacle find_later_write(ph_context *cx, const ph_class *class_)
{
    ph_each_method(method, class_) {
        if (!method->code_offset || (ph_guards_finals(class_) && strcmp(method->name, "<init>") != 0))
            continue;
        const ph_code_summary *code = ph_summarize_code(cx, method);
        if (!code->size)
            return (ph_obstacle){PH_CLASS_IS_UNKNOWN, class_};
        if (code->written_again)
            return (ph_obstacle){PH_FIELD_IS_WRITTEN_AGAIN, .field = code->written_again, .method = method};
    }
    return (ph_obstacle){PH_NO_OBSTACLE};
}

static ph_obstacle examine(ph_context *cx, const ph_class *class_)
{
    if (!class_->is_complete)
        return (ph_obstacle){PH_CLASS_IS_UNKNOWN, class_};
    ph_obstacle obstacle = find_changing_field(ph_program_of(cx), class_);
    if (!obstacle.kind && ph_may_have_finalizer(cx, class_))
        return (ph_obstacle){PH_CLASS_HAS_FINALIZER, class_};
    for (const ph_class *c = class_; c && !obstacle.kind; c = c->superclass)
        if (count_instance_fields(c))
            obstacle = find_later_write(cx, c);
    return obstacle;
}

ph_obstacle ph_obstacle_to_immutability(ph_context *cx, const ph_class *class_)
{
    bool is_new;
    ph_obstacle *obstacle = ph_recall(cx, __func__, class_, sizeof *obstacle, &is_new);
    if (is_new)
        *obstacle = examine(cx, class_);
    return *obstacle;
}
