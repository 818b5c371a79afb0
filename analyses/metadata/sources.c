/* What it means that uses reach a constant, an allocation or a cast. */
#include "inference.h"
#include <ctype.h>
#include <phial/jdk.h>
#include <phial/points_to.h>

static const flow_node *node_of(const inference *in, flow_id id)
{
    return &in->flow.nodes.items[id];
}

static const char *flow_reason(inference *in, const flow_source *source, flow_view view)
{
    static const char *const what[] = {"its Class", "an instance", "the name", "a pattern for the name"};
    const flow_sink *sink = node_of(in, source->node)->sinks[view];
    ph_text text = {&in->registrar.metadata->arena};
    ph_put_format(&text, "%s in %s flows to ", what[source->kind],
                  ph_short_method_name(in->arena, source->method));
    if (sink && sink->api)
        ph_put_short_api(&text, sink->api);
    else
        ph_put(&text, "reflection");
    if (sink)
        ph_put_format(&text, " in %s", ph_short_method_name(in->arena, sink->method));
    return ph_text_chars(&text);
}

static void claim_from(inference *in, const flow_source *source, flow_view view, const ph_type *type,
                       uint32_t uses, evidence strength)
{
    ph_claim(in, (claim){type, uses & CLASS_USES, strength, flow_reason(in, source, view),
                         node_of(in, source->node)->sinks[view]});
}

static bool is_own(const inference *in, const flow_source *source)
{
    return ph_is_own(&in->flow, source->method->owner);
}

/* A binder picks such a class for a member whose type is an interface, such as List. */
static bool is_plain_collection(inference *in, const ph_class *class_)
{
    return ph_class_has_trait(class_->type->name, PH_CLASS_HOLDS_OBJECTS) &&
           !(class_->flags & PH_ACC_ABSTRACT) && ph_declared_method(in->program, class_, "<init>", "()V");
}

/* Inside a library nearly every constant reaches some reflection by way of fields, as do the keys of a table
 * of converters. So such a constant counts only for what it is likely to be there for. */
static void claim_class(inference *in, const flow_source *source, flow_view view, const ph_type *type)
{
    const flow_node *node = node_of(in, source->node);
    uint32_t uses = node->uses[ANYHOW][view];
    const ph_class *class_ = ph_inferred_class(in, type);
    if (is_own(in, source) || (class_ && ph_is_own(&in->flow, class_))) {
        claim_from(in, source, view, type, uses, node->uses[DIRECTLY][view] & FIELDS ? PASSED : CONFIGURED);
        return;
    }
    uint32_t direct = node->uses[DIRECTLY][view] & CLASS_USES;
    bool is_bound =
        view != AS_NAME && direct & (FIELDS | METHODS | PROXIED | SERIALIZED | ALLOCATED | SERVICE);
    if (direct)
        claim_from(in, source, view, type, direct, is_bound ? PASSED : IN_LIBRARY);
    if (direct & IN_ARRAY && class_ && view == AS_CLASS)
        claim_from(in, source, view, ph_array_of(ph_program_universe(in->program), type), IN_ARRAY,
                   IN_LIBRARY);
    bool is_made = class_ && uses & CONSTRUCTED && !(class_->flags & PH_ACC_ABSTRACT) &&
                   !ph_is_in_jdk(class_) && class_ != source->method->owner;
    if (class_ && ph_is_in_jdk(class_) && uses & CONSTRUCTED && is_plain_collection(in, class_))
        claim_from(in, source, view, type, CONSTRUCTED, CONFIGURED);
    if (class_ && source->is_looked_up && uses & NAMED_MEMBERS)
        claim_from(in, source, view, type, NAMED_MEMBERS, IN_LIBRARY);
    if (view == AS_NAME ? uses & QUERIED : is_made)
        claim_from(in, source, view, type, uses & ~(uint32_t)(SERIALIZED | IN_ARRAY | PROXIED | ALLOCATED),
                   IN_LIBRARY);
}

static void claim_object(inference *in, const flow_source *source)
{
    const flow_node *node = node_of(in, source->node);
    uint32_t direct = node->uses[DIRECTLY][AS_OBJECT] & CLASS_USES;
    uint32_t uses = node->uses[ANYHOW][AS_OBJECT] & CLASS_USES;
    const ph_class *class_ = ph_inferred_class(in, source->type);
    if (is_own(in, source))
        claim_from(in, source, AS_OBJECT, source->type, uses, direct & FIELDS ? PASSED : CONFIGURED);
    else if (!class_ && uses & IN_ARRAY && source->type->component &&
             source->type->component->kind == PH_KIND_REFERENCE)
        claim_from(in, source, AS_OBJECT, source->type, IN_ARRAY, IN_LIBRARY);
    else if (class_ && !ph_is_in_jdk(class_) && direct)
        claim_from(in, source, AS_OBJECT, source->type, direct,
                   direct & (FIELDS | METHODS | SERIALIZED) ? CONFIGURED : IN_LIBRARY);
    else if (class_ && !ph_is_in_jdk(class_) && uses & (FIELDS | METHODS) &&
             ph_has_annotated_member(in, class_))
        claim_from(in, source, AS_OBJECT, source->type, uses & (QUERIED | FIELDS | METHODS), IN_LIBRARY);
}

/* A stream names the classes that the JDK chooses for a boxed number or for `List.of`. */
static void claim_result(inference *in, const flow_source *source, uint32_t uses)
{
    ph_context *cx =
        uses & SERIALIZED && in->has_points_to ? ph_context_for(in->cx, source->method, NULL) : NULL;
    for (ph_value v = 0; cx && (v = ph_next_at_bci(ph_ir_of(cx), source->bci, v));) {
        ph_points_to_set set =
            ph_callee(ph_ir_of(cx), v) ? ph_points_to(in->calls, cx, v) : (ph_points_to_set){0};
        ph_each(object, &set.objects) {
            const ph_class *class_ = set.is_saturated ? NULL : ph_inferred_class(in, (*object)->type);
            if (class_ && ph_is_in_jdk(class_))
                ph_claim(
                    in, (claim){class_->type, SERIALIZED, CONFIGURED,
                                REASON(in, "the JDK gives an instance to %s, and that flows to serialization",
                                       ph_short_method_name(in->arena, source->method))});
        }
    }
}

/* Much other text flows to where names do, so the name of an absent class must look like one. */
static bool looks_like_class_name(ph_string text)
{
    const char *dot = memrchr(text.chars, '.', text.length);
    ph_string rest = text;
    return dot && islower((unsigned char)text.chars[0]) && isupper((unsigned char)dot[1]) &&
           !strchr(dot, '_') && !memchr(text.chars, '/', text.length) &&
           ph_take_qualified_name(&rest).length == text.length;
}

static bool looks_like_file_name(ph_string text)
{
    const char *dot = strrchr(text.chars, '.');
    return !strpbrk(text.chars, " :%\\\n") &&
           (strncmp(text.chars, "META-INF/", strlen("META-INF/")) == 0 ||
            (dot && dot > text.chars &&
             ph_is_listed(dot + 1,
                          PH_ONE_OF("conf", "json", "properties", "toml", "txt", "xml", "yaml", "yml"))));
}

static bool looks_like_stem(ph_string text)
{
    enum { SHORTEST = 5 };
    return text.length >= SHORTEST && islower((unsigned char)text.chars[0]) &&
           strspn(text.chars, "abcdefghijklmnopqrstuvwxyz0123456789-_") == text.length;
}

static void claim_string(inference *in, flow_source *source, uint32_t uses)
{
    ph_string text = source->text;
    const ph_type *type = uses & QUERIED ? ph_type_for_name(&in->registrar.finder, text) : NULL;
    if (type && (ph_inferred_class(in, type) || looks_like_class_name(text)))
        claim_class(in, source, AS_NAME, type);
    bool is_direct = is_own(in, source) && node_of(in, source->node)->uses[DIRECTLY][AS_NAME] & BUNDLE;
    if (uses & BUNDLE && text.length && (is_direct || ph_has_bundle(in, text)))
        ph_want_bundle(ph_because(in, flow_reason(in, source, AS_NAME)), text);
    if (uses & BEGINS_RESOURCE_NAME && looks_like_stem(text))
        ph_want_glob(ph_because(in, flow_reason(in, source, AS_NAME)), text, "*", ph_string_of(""));
    if (uses & RESOURCE && looks_like_file_name(text) && !source->has_match)
        ph_want_resource(ph_because(in, flow_reason(in, source, AS_NAME)), text);
}

/* A prefix must have a package. A suffix alone matches only in the inputs, and only if they have the pattern.
 */
static void match_classes(inference *in, flow_source *pattern, uint32_t uses)
{
    ph_string prefix = ph_with_slashes(in->arena, pattern->text);
    ph_string suffix = ph_with_slashes(in->arena, pattern->suffix);
    bool has_package = strchr(prefix.chars, '/');
    if (!has_package && !(is_own(in, pattern) && prefix.length + suffix.length > 1))
        return;
    ph_input_classes files = ph_classes_beginning(
        has_package ? in->files : ph_class_path_inputs(ph_program_class_path(in->program)), prefix);
    ph_each(file, &files) {
        ph_string rest = {file->name.chars + prefix.length, file->name.length - prefix.length};
        bool is_deeper = !is_own(in, pattern) && !suffix.length &&
                         (memchr(rest.chars, '/', rest.length) || memchr(rest.chars, '$', rest.length));
        if (is_deeper || !ph_ends_with(rest, suffix))
            continue;
        pattern->has_match = true;
        claim_from(in, pattern, AS_NAME, ph_type_of_input(in->program, file), uses,
                   is_own(in, pattern) ? CONFIGURED : IN_LIBRARY);
    }
}

static bool is_identifier_part(ph_string text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isalnum((unsigned char)text.chars[i]) && !strchr("_$", text.chars[i]))
            return false;
    return true;
}

/* As in `type.getName() + "Impl"`. */
static void match_stems(inference *in, flow_source *pattern, uint32_t uses)
{
    ph_text name = {in->arena};
    for (; pattern->seen_stems < in->stems.count && is_identifier_part(pattern->suffix);
         pattern->seen_stems++) {
        name.length = 0;
        ph_put(&name, in->stems.items[pattern->seen_stems]->name);
        ph_put(&name, pattern->suffix.chars);
        ph_input_classes files = ph_classes_beginning(in->files, ph_text_string(&name));
        if (!files.count || files.items->name.length != name.length)
            continue;
        pattern->has_match = true;
        claim_from(in, pattern, AS_NAME, ph_type_of_input(in->program, files.items), uses, CONFIGURED);
    }
}

static void claim_pattern(inference *in, flow_source *pattern, uint32_t uses)
{
    uint32_t direct = node_of(in, pattern->node)->uses[DIRECTLY][AS_NAME];
    if (uses & (is_own(in, pattern) ? uses : direct) & QUERIED)
        match_classes(in, pattern, uses);
    if (uses & (RESOURCE | IN_RESOURCE_NAME))
        pattern->has_match |=
            ph_match_resource_pattern(in, pattern, direct & RESOURCE, flow_reason(in, pattern, AS_NAME));
}

/* The name of a resource is often taken apart and put together again on its way, so it needs no flow. */
static void match_string(inference *in, flow_source *source)
{
    if (in->flow.has_open_resource)
        source->has_match = ph_match_resources(in, source->method->owner, source->text, false);
}

/* Matching takes time for each class, so of the patterns that would match alike only the first is tried. */
static flow_source *first_like(inference *in, flow_source *pattern, uint32_t uses)
{
    const char *key = ph_format(
        in->arena, "%x %x %p %zu %s%s", uses, node_of(in, pattern->node)->uses[DIRECTLY][AS_NAME],
        is_own(in, pattern) ? NULL : (const void *)ph_entry_container(pattern->method->owner->entry),
        pattern->text.length, pattern->text.chars, pattern->suffix.chars);
    flow_source **first = (flow_source **)ph_dictionary_slot(in->arena, &in->patterns, ph_string_of(key));
    return *first ? *first : (*first = pattern);
}

void ph_claim_sources(inference *in)
{
    static const flow_view views[] = {AS_CLASS, AS_OBJECT, AS_NAME, AS_NAME, AS_OBJECT, AS_OBJECT, AS_OBJECT};
    ph_each(source, &in->flow.sources) {
        uint32_t uses = node_of(in, source->node)->uses[ANYHOW][views[source->kind]] & ALL_USES;
        if (source->kind == SOURCE_STRING && !source->is_tried)
            match_string(in, source);
        if (source->kind == SOURCE_PROXY && !source->is_tried)
            ph_claim_handled_methods(in, source->type,
                                     REASON(in, "%s makes a proxy of it, whose handler gets its methods",
                                            ph_short_method_name(in->arena, source->method)));
        source->is_tried = true;
        if (source->kind == SOURCE_PATTERN && uses != source->seen_uses)
            source->like = first_like(in, source, uses);
        if (source->like == source && uses & QUERIED && !source->text.length && source->suffix.length)
            match_stems(in, source, uses);
        if (uses == source->seen_uses)
            continue;
        source->seen_uses = uses;
        switch (source->kind) {
        case SOURCE_CLASS: claim_class(in, source, AS_CLASS, source->type); break;
        case SOURCE_OBJECT: claim_object(in, source); break;
        case SOURCE_STRING: claim_string(in, source, uses); break;
        case SOURCE_PATTERN: claim_pattern(in, source, source->like == source ? uses : 0); break;
        case SOURCE_RESULT: claim_result(in, source, uses); break;
        default: break;
        }
    }
}

/* A library has default classes for what the configuration does not name, and calls their setters for the
 * properties that it does name. Far more objects than classes reach reflection, so they need two such. */
void ph_claim_configured_sources(inference *in)
{
    ph_each(source, &in->flow.sources) {
        if (!in->configured_words.map.count || source->kind > SOURCE_STRING || is_own(in, source))
            continue;
        flow_view view = source->kind == SOURCE_CLASS    ? AS_CLASS
                         : source->kind == SOURCE_OBJECT ? AS_OBJECT
                                                         : AS_NAME;
        uint32_t uses = node_of(in, source->node)->uses[ANYHOW][view];
        if (!(uses & METHODS) || (view != AS_OBJECT && !(uses & CONSTRUCTED)))
            continue;
        const ph_class *class_ = ph_inferred_class(
            in, view == AS_NAME ? ph_type_for_name(&in->registrar.finder, source->text) : source->type);
        if (class_ && !(class_->flags & PH_ACC_ABSTRACT) &&
            ph_count_configured_setters(in, class_) > (view == AS_OBJECT))
            claim_from(in, source, view, class_->type,
                       uses & (QUERIED | METHODS | SIGNATURE_TYPES | CONSTRUCTED), CONFIGURED);
    }
}

/* ---- Casts ---- */

static bool leads_to_caller(const flow_graph *g, const flow_edge *edge)
{
    bool is_summary =
        edge->kind == EDGE_CONVERT && edge->from_view == AS_OBJECT && edge->to_view == AS_OBJECT;
    return edge->kind == EDGE_COPY || edge->kind == EDGE_RETURN || is_summary;
}

/* `(Order) in.readObject()` says which class is read, though no Class or object flows there. */
void ph_claim_casts(inference *in)
{
    ph_bitset read = ph_flow_forward(&in->flow, in->flow.deserialized, leads_to_caller);
    ph_bitset made = ph_flow_forward(&in->flow, in->flow.made, leads_to_caller);
    ph_each(cast, &in->flow.sources) {
        const ph_class *class_ =
            cast->kind == SOURCE_CAST ? ph_inferred_class(in, ph_element_type(cast->type)) : NULL;
        if (!class_)
            continue;
        const char *method = ph_short_method_name(in->arena, cast->method);
        uint32_t later = node_of(in, cast->node)->uses[ANYHOW][AS_OBJECT] & CLASS_USES;
        if (ph_bitset_has(read, cast->operand))
            ph_claim(in, (claim){cast->type, SERIALIZED | DESERIALIZED | later, CONFIGURED,
                                 REASON(in, "%s casts what readObject gives to it", method)});
        if (ph_bitset_has(made, cast->operand) && ph_is_own(&in->flow, class_) &&
            !(class_->flags & PH_ACC_ABSTRACT))
            ph_claim(in, (claim){cast->type,
                                 ((in->uses_by_name | QUERIED | CONSTRUCTED) &
                                  ~(uint32_t)(SERIALIZED | IN_ARRAY)) |
                                     later,
                                 CONFIGURED, REASON(in, "%s casts what reflection makes to it", method)});
    }
}
