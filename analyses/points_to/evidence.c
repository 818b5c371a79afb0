/* The classes that the program has a way to come by, for the calls whose result is too vague to say which.
 *
 * A class is *named* by a resource, or by a string or a class literal of reachable code. Reflection leads
 * from a named class, and from the class of an escaped object, to more: those that its annotations name, and
 * those that a binder or an injector would make for its fields and parameters. All these are *evident*. No
 * rule here asks whether a class is an input or a library.
 */
#include "assumptions.h"

enum { NAMED = 1, EVIDENT = 2, WITH_SUBTYPES = 4, IN_CODE = 8, IN_STRING = 16 };

/* True once for each class and mark. */
static bool is_newly(engine *e, const void *subject, uintptr_t mark)
{
    void **marks = ph_map_slot(e->arena, &e->assumptions->evidence.marks, (uintptr_t)subject, 0);
    bool is_new = !((uintptr_t)*marks & mark);
    *marks = (void *)((uintptr_t)*marks | mark);
    return is_new;
}

static void add_evident(engine *e, const ph_class *class_)
{
    if (class_ && !class_->is_phantom && ph_cg_is_application(class_) && is_newly(e, class_, EVIDENT))
        ph_push(e->arena, &e->assumptions->evidence.evident, class_);
}

static void add_named(engine *e, const ph_class *class_)
{
    if (class_ && is_newly(e, class_, NAMED))
        ph_push(e->arena, &e->assumptions->evidence.named, class_);
}

static void add_named_in_code(engine *e, const ph_class *class_)
{
    if (class_ && is_newly(e, class_, IN_CODE))
        add_named(e, class_);
}

bool ph_cg_is_named_in_code(const engine *e, const ph_class *class_)
{
    return (uintptr_t)ph_map_get(&e->assumptions->evidence.marks, (uintptr_t)class_, 0) & IN_CODE;
}

bool ph_cg_is_named_in_string(const engine *e, const ph_class *class_)
{
    return (uintptr_t)ph_map_get(&e->assumptions->evidence.marks, (uintptr_t)class_, 0) & IN_STRING;
}

static const ph_class *class_of(engine *e, const ph_type *type)
{
    return ph_present_class(e->program, ph_element_type(type));
}

void ph_cg_note_evident(engine *e, const ph_type *type)
{
    if (e->assumptions && !e->assumptions->has_any_class)
        add_evident(e, class_of(e, type));
}

/* A configuration outside the class path may choose any of them. */
static void add_subtypes(engine *e, const ph_type *type)
{
    const ph_class *class_ = class_of(e, type);
    if (!class_ || ph_class_has_trait(class_->type->name, PH_CLASS_IS_GENERAL) ||
        !is_newly(e, class_, WITH_SUBTYPES))
        return;
    add_evident(e, class_);
    ph_classes below = ph_cg_classes_below(e, ph_cg_whole_application(e), class_->type);
    ph_each(subclass, &below)
        add_evident(e, *subclass);
}

/* ---- Names in code ---- */

/* Code completes names, as in "a.b." + name and getName() + "Impl". So this adds each class of the same
 * package whose name begins with the prefix. */
static void add_completions(engine *e, ph_string prefix, void (*add)(engine *e, const ph_class *class_))
{
    ph_input_classes files = ph_classes_beginning(ph_cg_application_files(e), prefix);
    ph_each(file, &files) {
        bool is_in_package =
            !memchr(file->name.chars + prefix.length, '/', file->name.length - prefix.length);
        const ph_class *class_ = is_in_package ? ph_class_defined_by(e->program, file) : NULL;
        if (class_ && ph_cg_is_application(class_))
            add(e, class_);
    }
}

/* It may be a class, the beginning of one, a package, or a class and its member. */
static void read_word(engine *e, ph_string word)
{
    char *name = ph_copy_string(e->scratch, word);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '/';
    if (strchr(name, '/') || strchr(name, '$')) {
        add_completions(e, (ph_string){name, word.length}, add_named_in_code);
        add_completions(e, ph_string_of(ph_format(e->scratch, "%s/", name)), add_named_in_code);
    }
    for (char *end = name + word.length; end; end = strrchr(name, '/')) {
        *end = '\0';
        const ph_type *type = ph_class_path_find(ph_program_class_path(e->program), ph_string_of(name))
                                  ? ph_type_named(ph_program_universe(e->program), ph_string_of(name))
                                  : NULL;
        if (type) {
            is_newly(e, class_of(e, type), IN_STRING);
            add_named_in_code(e, class_of(e, type));
            return;
        }
    }
}

static void read_text(engine *e, ph_string text)
{
    for (ph_string word; (word = ph_take_qualified_name(&text)).length;) {
        bool is_descriptor = word.chars[0] == 'L' && text.length && text.chars[0] == ';';
        for (size_t skipped = 0; skipped <= is_descriptor; skipped++) {
            ph_string rest = {word.chars + skipped, word.length - skipped};
            if (ph_dictionary_get(&e->assumptions->evidence.words, rest))
                continue;
            rest.chars = ph_copy_string(e->arena, rest);
            ph_dictionary_add(e->arena, &e->assumptions->evidence.words, rest);
            ph_mark mark = ph_arena_mark(e->scratch);
            read_word(e, rest);
            ph_arena_rewind(e->scratch, mark);
        }
    }
}

static void read_constant(engine *e, ph_constant constant)
{
    if (constant.op == PH_STRING)
        read_text(e, *constant.as.string);
    else if (constant.op == PH_CLASS)
        add_named_in_code(e, class_of(e, constant.as.type));
}

void ph_cg_gather_evidence(engine *e, const ph_ir *ir)
{
    ph_each_constant(v, ir)
        read_constant(e, ph_constant_of(ir, v));
    ph_each_instruction(v, ir) {
        const ph_bootstrap *bootstrap =
            ph_op(ir, v) == PH_INVOKEDYNAMIC ? ph_call_site(ir, v)->bootstrap : NULL;
        for (uint32_t i = 0; bootstrap && i < bootstrap->argument_count; i++)
            read_constant(e, bootstrap->arguments[i]);
    }
}

/* ---- What reflection leads to ---- */

// NOLINTNEXTLINE(misc-no-recursion): the class file reader limits the nesting
static void read_elements(engine *e, const ph_element *items, uint32_t count)
{
    for (const ph_element *one = items; count--; one++)
        switch (one->sort) {
        case PH_ELEMENT_CONSTANT: read_constant(e, one->constant); break;
        case PH_ELEMENT_ENUM: add_evident(e, class_of(e, one->type)); break;
        case PH_ELEMENT_CLASS: add_named_in_code(e, class_of(e, one->type)); break;
        case PH_ELEMENT_ARRAY: read_elements(e, one->items, one->count); break;
        case PH_ELEMENT_ANNOTATION:
            add_evident(e, class_of(e, one->annotation->type));
            read_elements(e, one->annotation->items, one->annotation->count);
            break;
        }
}

/* Returns whether there is any to which a framework may attend. */
static bool read_annotations(engine *e, ph_annotations annotations)
{
    bool has_any = false;
    ph_each(one, &annotations)
        if (ph_directs_framework(one)) {
            add_evident(e, class_of(e, one->type));
            read_elements(e, one->items, one->count);
            has_any = true;
        }
    return has_any;
}

static void add_type_arguments(engine *e, const ph_generic_signature *generics)
{
    for (uint32_t i = 0; generics && i < generics->classes.count; i++)
        add_subtypes(e, generics->classes.items[i]);
}

/* A binder passes arguments to constructors, setters and annotated methods, and a proxy makes results. */
static void follow_method(engine *e, ph_class_file *file, const ph_method *method)
{
    bool is_bound = read_annotations(e, ph_method_annotations(file, method));
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        is_bound |= read_annotations(e, ph_parameter_annotations(file, method, i));
    const ph_element *fallback = ph_annotation_default(file, method);
    read_elements(e, fallback, fallback != NULL);
    if (!is_bound && !(method->flags & PH_ACC_ABSTRACT) &&
        !ph_is_listed(method->name, PH_ONE_OF("<init>", "set*", "add*")))
        return;
    for (uint32_t i = 0; i < method->signature->parameter_count; i++)
        add_subtypes(e, method->signature->parameters[i]);
    add_subtypes(e, method->signature->result);
    add_type_arguments(e, ph_method_generics(file, method));
}

static void note_all_evident(engine *e, ph_type_list types)
{
    ph_each(type, &types)
        ph_cg_note_evident(e, *type);
}

static void note_generics(engine *e, const ph_generic_signature *generics)
{
    if (generics)
        note_all_evident(e, generics->classes);
}

/* While the evident classes are all that the application can have, they must include all that reflection
 * leads to, and not only what a binder is likely to make. */
static void follow_all_signatures(engine *e, ph_class_file *file, const ph_class *class_)
{
    ph_each_field(field, class_) {
        ph_cg_note_evident(e, field->type);
        note_generics(e, ph_field_generics(file, field));
    }
    ph_each_method(method, class_) {
        ph_cg_note_evident(e, method->signature->result);
        note_all_evident(e,
                         (ph_type_list){method->signature->parameters, method->signature->parameter_count});
        note_all_evident(e, ph_declared_exceptions(file, method));
        note_generics(e, ph_method_generics(file, method));
    }
    note_all_evident(e, ph_permitted_subclasses(file));
    if (ph_nesting_of(file) && ph_nesting_of(file)->outer)
        ph_cg_note_evident(e, ph_nesting_of(file)->outer);
    if (ph_enclosing_method(file))
        ph_cg_note_evident(e, ph_enclosing_method(file)->owner);
}

static void follow_evident(engine *e, const ph_class *class_)
{
    add_evident(e, class_->superclass);
    for (uint32_t i = 0; i < class_->interface_count; i++)
        add_evident(e, class_->interfaces[i]);
    ph_renew_reader(&e->reader);
    ph_class_file *file = ph_open_class(e->reader->workspace, class_->type, NULL);
    if (!file)
        return;
    if (!e->assumptions->has_any_class)
        follow_all_signatures(e, file, class_);
    read_annotations(e, ph_class_annotations(file));
    const ph_generic_signature *generics = ph_class_generics(file);
    for (uint32_t i = 0; generics && i < generics->classes.count; i++)
        add_evident(e, class_of(e, generics->classes.items[i]));
    ph_each_field(field, class_) {
        if (read_annotations(e, ph_field_annotations(file, field)) || !(field->flags & PH_ACC_STATIC)) {
            add_subtypes(e, field->type);
            add_type_arguments(e, ph_field_generics(file, field));
        }
    }
    ph_each_method(method, class_)
        follow_method(e, file, method);
}

/* A scanner finds the classes that bear an annotation, or one that bears it in turn. */
static void add_bearers(engine *e, const ph_class *annotation)
{
    evidence *found = &e->assumptions->evidence;
    if (!found->bearers.count) {
        annotated_list all = ph_cg_annotated_in(e, ph_cg_whole_application(e));
        ph_each(a, &all)
            ph_each(type, &a->annotations) {
                class_list *list =
                    ph_map_ensure(e->arena, &found->bearers, (uintptr_t)*type, 0, sizeof *list);
                ph_push(e->arena, list, a->class_);
            }
    }
    const class_list *bearers = ph_map_get(&found->bearers, (uintptr_t)annotation->type, 0);
    for (uint32_t i = 0; bearers && i < bearers->count; i++)
        (bearers->items[i]->flags & PH_ACC_ANNOTATION ? add_named : add_evident)(e, bearers->items[i]);
}

static void follow_named(engine *e, const ph_class *class_)
{
    add_evident(e, class_);
    add_subtypes(e, class_->type);
    if (!ph_cg_is_application(class_))
        return;
    add_completions(e, ph_atom_string(class_->type->name), add_evident);
    if (class_->flags & PH_ACC_ANNOTATION)
        add_bearers(e, class_);
}

void ph_cg_read_resources(engine *e)
{
    evidence *found = &e->assumptions->evidence;
    if (!found->has_resources) {
        ph_named_classes named = ph_cg_named_in_resources(e);
        ph_each(one, &named)
            add_named(e, one->class_);
    }
    found->has_resources = true;
}

class_list ph_cg_evident_classes(engine *e)
{
    evidence *found = &e->assumptions->evidence;
    ph_cg_read_resources(e);
    for (; found->escaped_count < e->top->escaped.count; found->escaped_count++)
        add_evident(e, class_of(e, e->top->escaped.items[found->escaped_count]->allocation.type));
    for (; found->shape_count < e->shapes.count; found->shape_count++)
        ph_cg_note_evident(e, e->shapes.items[found->shape_count]->type);
    for (;;) {
        if (found->named_count < found->named.count)
            follow_named(e, found->named.items[found->named_count++]);
        else if (found->evident_count < found->evident.count)
            follow_evident(e, found->evident.items[found->evident_count++]);
        else
            return found->evident;
    }
}
