/* What the JVM itself does: start-up, threads, finalizers, serialization, and writes that no putfield shows.
 */
#include "engine.h"

const ph_method *ph_cg_method_called(engine *e, const char *owner, const char *name, const char *descriptor)
{
    const ph_type *type = ph_type_named(ph_program_universe(e->program), ph_string_of(owner));
    const ph_class *class_ = ph_load_if_present(e->program, type);
    return class_ ? ph_declared_method(e->program, class_, name, descriptor) : NULL;
}

static void note_fact(engine *e, const ph_runtime_fact *f, const ph_method *method)
{
    if (f->what == PH_JVM_SHORTCUT)
        *ph_map_slot(e->arena, &e->shortcuts, (uintptr_t)method, 0) = (void *)(uintptr_t)f->shortcut;
    else if (f->what == PH_JVM_INITIALIZES)
        ph_map_add(e->arena, &e->modelled, (uintptr_t)method, PH_JVM_INITIALIZES);
    else if (f->what != PH_JVM_CALLED)
        ph_map_add(e->arena, &e->modelled, (uintptr_t)method, 0);
}

void ph_cg_learn_runtime(engine *e)
{
    ph_universe *universe = ph_program_universe(e->program);
    ph_each(f, &ph_runtime_facts) {
        const ph_class *owner = f->owner && f->name ? ph_find_class(e->program, f->owner) : NULL;
        if (f->what == PH_JVM_OFFSETS)
            ph_map_add(e->arena, &e->modelled, (uintptr_t)ph_intern(universe, ph_string_of(f->name)), 0);
        if (f->what == PH_JVM_DEFAULTS)
            ph_map_add(e->arena, &e->modelled, (uintptr_t)ph_type_named(universe, ph_string_of(f->owner)), 0);
        if (!owner)
            continue;
        ph_each_method(method, owner)
            if (strcmp(method->name, f->name) == 0)
                note_fact(e, f, method);
    }
}

void ph_cg_start_runtime(engine *e)
{
    const ph_call by_jvm = ph_cg_root("the JVM calls it");
    ph_each(f, &ph_runtime_facts) {
        const ph_class *owner = f->what <= PH_JVM_CALLED ? ph_find_class(e->program, f->owner) : NULL;
        if (!owner)
            continue;
        if (f->what == PH_JVM_MADE)
            ph_cg_instantiate_unseen(e, owner->type);
        if (f->what != PH_JVM_CALLED) {
            ph_cg_expose(e, owner);
            ph_cg_initialize(e, &by_jvm, owner);
            continue;
        }
        ph_each_method(method, owner)
            if (strcmp(method->name, f->name) == 0)
                ph_cg_invoke_with_any(e, ph_cg_site_beside(e, &by_jvm, PH_CALLS_RUNTIME), method);
    }
}

static void call_back(engine *e, reached *m, const ph_runtime_fact *f)
{
    const ph_method *callback = ph_cg_method_called(e, f->callback_owner, f->callback, NULL);
    if (!callback || !(m->method->flags & PH_ACC_NATIVE))
        return;
    site *s = ph_cg_site_beside(e, &(ph_call){m->method, PH_NO_BCI}, PH_CALLS_RUNTIME);
    if (m->parameters && callback->owner == m->method->owner &&
        !((callback->flags | m->method->flags) & PH_ACC_STATIC)) {
        s->args = m->parameters;
        s->arg_count = 1;
    }
    ph_cg_invoke_with_any(e, s, callback);
}

/* Reading an object runs the first constructor above its serializable classes, or its own if it is
 * externalizable, and writes its fields. Linking every constructor without arguments covers both. */
static void serialize(engine *e, serializer by, object *o)
{
    bool is_reading = strcmp(by.callback, "<init>") == 0;
    if (!o->leads_shape || o->lambda || o->is_proxy || o->allocation.type->sort != PH_TYPE_CLASS)
        return;
    if (is_reading && o->shape->holds_objects)
        ph_cg_escape(e, ph_cg_instantiate(e, o->allocation.type));
    for (const ph_class *class_ = o->allocation.type->loaded; class_; class_ = class_->superclass) {
        const ph_method *callback =
            ph_declared_method(e->program, class_, by.callback, is_reading ? "()V" : NULL);
        bool is_serializable = ph_is_subtype(e->program, class_->type, e->common->serializable) != PH_NO;
        if (is_serializable)
            ph_cg_expose_copies(e, class_);
        if (callback && !(callback->flags & (PH_ACC_STATIC | PH_ACC_ABSTRACT)) &&
            (!is_reading || !is_serializable || ph_declared_method(e->program, class_, "readExternal", NULL)))
            ph_cg_link_to(e, by.site, callback, o->shape->escaped_instances);
    }
}

static void start_serializer(engine *e, const reached *m, const ph_runtime_fact *f)
{
    serializer by = {ph_cg_site_beside(e, &(ph_call){m->method, PH_NO_BCI}, PH_CALLS_RUNTIME), f->callback};
    ph_push(e->arena, &e->serializers, by);
    const cone *serializable = ph_cg_cone_of(e, e->common->serializable);
    for (uint32_t i = 0; i < serializable->escaped.count; i++)
        serialize(e, by, serializable->escaped.items[i]);
}

void ph_cg_model_enum(engine *e, const ph_call *where, const ph_class *class_)
{
    const ph_method *values =
        class_->flags & PH_ACC_ENUM ? ph_declared_method(e->program, class_, "values", NULL) : NULL;
    if (values)
        ph_cg_invoke_with_any(e, ph_cg_site_beside(e, where, PH_CALLS_REFLECTION), values);
}

/* The JDK makes an annotation as a proxy. */
void ph_cg_model_annotation(engine *e, const ph_call *where, const ph_method *method)
{
    ph_cg_make_proxy_of(e, where, method->owner->type);
    ph_cg_instantiate_arrays(e, method->signature->result);
}

/* Its generated class writes a SerializedLambda, which is read back by a method of the class that made it. */
void ph_cg_model_serializable_lambda(engine *e, const ph_call *where)
{
    if (!where->caller || !ph_cg_is_application(where->caller->owner))
        return;
    const ph_method *methods[] = {
        ph_cg_method_called(e, "java/lang/invoke/SerializedLambda", "<init>", NULL),
        ph_declared_method(e->program, where->caller->owner, "$deserializeLambda$", NULL)};
    for (size_t i = 0; i < PH_COUNT(methods); i++)
        if (methods[i])
            ph_cg_invoke_with_any(e, ph_cg_site_beside(e, where, PH_CALLS_RUNTIME), methods[i]);
}

void ph_cg_model_method(engine *e, reached *m)
{
    if (strcmp(m->method->name, "<clinit>") == 0)
        ph_cg_model_enum(e, &(ph_call){m->method, PH_NO_BCI}, m->method->owner);
    if (!ph_map_get(&e->modelled, (uintptr_t)m->method, 0))
        return;
    ph_each(f, &ph_runtime_facts) {
        if ((!f->callback && f->what != PH_JVM_ESCAPES) || !ph_type_is(m->method->owner->type, f->owner) ||
            strcmp(m->method->name, f->name) != 0)
            continue;
        if (f->what == PH_JVM_CALLS)
            call_back(e, m, f);
        else if (f->what == PH_JVM_ESCAPES)
            ph_cg_leak(e, m->parameters ? m->parameters[0] : NULL);
        else
            start_serializer(e, m, f);
    }
}

static bool has_only_resolved_lookups(const reached *m)
{
    if (!m->reflection)
        return false;
    ph_each(call, &m->reflection->sites)
        if (call->status != PH_CALL_RESOLVED)
            return false;
    return m->reflection->sites.count;
}

/* If the caller looks up the field itself, its class is named nearby: it is the caller's own, or a literal in
 * the same method. */
static void expose_written_fields(engine *e, const reached *m, const site *s)
{
    ph_cg_expose(e, m->method->owner);
    if (!has_only_resolved_lookups(m))
        ph_cg_assume_fields_written(e, &s->call);
    ph_each_constant(v, m->body->ir)
        if (ph_op(m->body->ir, v) == PH_CLASS && ph_named_type(m->body->ir, v)->sort == PH_TYPE_CLASS)
            ph_cg_expose(e, ph_load(e->program, ph_named_type(m->body->ir, v), PH_HIERARCHY));
}

/* Only the application's calls count. By way of its security providers, the JDK would bring an XML parser
 * into every program. */
static void make_defaults(engine *e, const site *s, const ph_type *owner)
{
    ph_each(f, &ph_runtime_facts)
        if (f->what == PH_JVM_DEFAULTS && ph_type_is(owner, f->owner))
            ph_cg_make_provider(e, &s->call, ph_find_class(e->program, f->callback_owner));
}

/* The JDK's own calls are for classes that it has named otherwise. */
static void initialize_argument(engine *e, const ph_ir *ir, ph_value call, site *s)
{
    const ph_signature *signature = ph_callee(ir, call)->signature;
    ph_constant argument = ph_constant_of(ir, ph_arg(ir, call, ph_arg_count(ir, call) - 1));
    if (argument.op == PH_CLASS && argument.as.type->sort == PH_TYPE_CLASS) {
        ph_cg_initialize(e, &s->call, ph_load(e->program, argument.as.type, PH_HIERARCHY));
    } else if (signature->parameters[signature->parameter_count - 1] == e->common->class_) {
        ph_cg_give_reason(e, s, "it initialises a class that is not known");
        ph_cg_assume_initialized(e, &s->call);
    }
}

void ph_cg_model_call(engine *e, const reached *m, ph_value v, site *s, const ph_method *resolved)
{
    const ph_method_ref *ref = ph_callee(m->body->ir, v);
    if (resolved && ph_cg_is_application(m->method->owner) &&
        ph_map_get(&e->modelled, (uintptr_t)resolved, PH_JVM_INITIALIZES))
        initialize_argument(e, m->body->ir, v, s);
    if (e->algorithm == PH_POINTS_TO && ph_map_get(&e->modelled, (uintptr_t)ref->name, 0))
        expose_written_fields(e, m, s);
    if (s->call.kind == PH_CALLS_STATIC && ph_cg_is_application(m->method->owner) &&
        ph_map_get(&e->modelled, (uintptr_t)ref->owner, 0))
        make_defaults(e, s, ref->owner);
}

/* A missing supertype may call whatever the object could have overridden. */
static void call_from_missing(engine *e, object *o, const ph_call *where)
{
    bool is_known = o->callbacks;
    site *s = o->callbacks = is_known ? o->callbacks : ph_cg_new_site(e, (ph_call){0});
    ph_cg_delegate(e, ph_cg_site_beside(e, where, PH_CALLS_RUNTIME), 0, s, 0);
    if (is_known)
        return;
    if (where->caller && ph_cg_is_application(where->caller->owner))
        ph_cg_assume_any_class(e);
    ph_cg_escape(e, o);
    if (o->lambda) {
        ph_cg_call_lambda(e, s, o);
        return;
    }
    ph_each(super, &o->shape->supertypes) {
        const ph_class *class_ = ph_load(e->program, (*super)->type, PH_SIGNATURES);
        ph_each_method(method, class_)
            if (ph_cg_is_application(class_) && method->name[0] != '<' &&
                !(method->flags & (PH_ACC_STATIC | PH_ACC_PRIVATE | PH_ACC_ABSTRACT)))
                ph_cg_link_to(e, s, method, o->alone);
    }
}

void ph_cg_model_allocation(engine *e, object *o, const ph_call *where)
{
    const ph_class *class_ = o->allocation.type->loaded;
    if (!class_->is_complete)
        call_from_missing(e, o, where);
    cone *shape = o->shape;
    for (; !shape->knows_finalizer && !shape->finalizer && class_ && class_->superclass;
         class_ = class_->superclass)
        shape->finalizer = ph_declared_method(e->program, class_, "finalize", "()V");
    shape->knows_finalizer = true;
    if (shape->finalizer && !o->lambda)
        ph_cg_link_to(e, ph_cg_site_beside(e, where, PH_CALLS_RUNTIME), shape->finalizer, o->alone);
}

void ph_cg_model_escape(engine *e, object *o)
{
    if (e->serializers.count && o->leads_shape &&
        ph_cg_may_be_instance(e, o, ph_cg_cone_of(e, e->common->serializable)))
        for (uint32_t i = 0; i < e->serializers.count; i++)
            serialize(e, e->serializers.items[i], o);
}
