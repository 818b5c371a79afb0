/* Annotations name classes and resources, mark members, and let a scanner find a class. */
#include "inference.h"
#include <phial/jdk.h>

static const char *annotation_reason(inference *in, const ph_class *owner, const ph_annotation *annotation)
{
    return REASON(in, "@%s in %s names it", ph_type_name(in->arena, annotation->type),
                  ph_type_name(in->arena, owner->type));
}

static void follow_text(inference *in, claim next, const ph_class *owner, const ph_annotation *annotation,
                        ph_string text)
{
    if (!ph_is_own(&in->flow, owner))
        return;
    ph_match_resources(in, owner, text, true);
    next.type = in->uses_by_name ? ph_type_for_name(&in->registrar.finder, text) : NULL;
    if (!ph_inferred_class(in, next.type))
        return;
    next.reason = annotation_reason(in, owner, annotation);
    ph_claim(in, next);
}

static void follow_annotation(inference *in, const claim *c, const ph_class *owner,
                              const ph_annotation *annotation);

// NOLINTNEXTLINE(misc-no-recursion): annotations nest at most 64 deep
static void follow_element(inference *in, const claim *c, const ph_class *owner,
                           const ph_annotation *annotation, const ph_element *element)
{
    claim next = {element->type,
                  (c->uses | QUERIED | CONSTRUCTED) & ~(uint32_t)(SERIALIZED | IN_ARRAY | SERVICE),
                  PH_MIN(c->evidence, CONFIGURED), .sink = c->sink};
    if (element->sort == PH_ELEMENT_CLASS) {
        next.reason = annotation_reason(in, owner, annotation);
        ph_claim(in, next);
    } else if (element->sort == PH_ELEMENT_CONSTANT && element->constant.op == PH_STRING) {
        follow_text(in, next, owner, annotation, *element->constant.as.string);
    } else if (element->sort == PH_ELEMENT_ANNOTATION) {
        follow_annotation(in, c, owner, element->annotation);
    }
    for (uint32_t i = 0; element->sort == PH_ELEMENT_ARRAY && i < element->count; i++)
        follow_element(in, c, owner, annotation, &element->items[i]);
}

/* The annotation's own class is a claim like any other, which leads to its meta-annotations and defaults. */
// NOLINTNEXTLINE(misc-no-recursion): likewise
static void follow_annotation(inference *in, const claim *c, const ph_class *owner,
                              const ph_annotation *annotation)
{
    if (ph_inferred_class(in, annotation->type) &&
        ph_map_add(in->arena, &in->annotations, (uintptr_t)annotation->type, c->evidence > IN_LIBRARY)) {
        claim own = {annotation->type,
                     (c->uses | QUERIED) &
                         ~(uint32_t)(SERIALIZED | IN_ARRAY | SERVICE | PROXIED | IN_CLASS_NAME),
                     PH_MIN(c->evidence, CONFIGURED),
                     REASON(in, "it is an annotation in %s", ph_type_name(in->arena, owner->type)), c->sink};
        ph_claim(in, own);
    }
    /* A framework that merges annotations makes proxies of them. */
    if (c->uses & PROXIED && ph_is_own(&in->flow, owner) && ph_inferred_class(in, annotation->type) &&
        ph_dictionary_get(&in->strings, ph_string_of("annotationType")) &&
        ph_map_add(in->arena, &in->annotations, (uintptr_t)annotation->type, PROXIED))
        ph_want_proxy(ph_because(in, REASON(in, "it is an annotation in %s, which flows to Proxy",
                                            ph_type_name(in->arena, owner->type))),
                      (ph_type_list){&annotation->type, 1});
    ph_each(element, annotation)
        follow_element(in, c, owner, annotation, element);
}

/* A library has many annotations for checkers and documentation, which no code asks for. */
static bool is_marker(const inference *in, const ph_class *owner, const ph_annotation *annotation)
{
    return ph_directs_framework(annotation) &&
           (ph_is_own(&in->flow, owner) || ph_map_get(&in->literals, (uintptr_t)annotation->type, 0));
}

static bool has_marker(const inference *in, const ph_class *owner, ph_annotations annotations)
{
    ph_each(annotation, &annotations)
        if (is_marker(in, owner, annotation))
            return true;
    return false;
}

/* Code may ask for a meta-annotation instead. */
static bool has_marked_type(inference *in, const ph_annotation *annotation)
{
    const ph_class *class_ = ph_inferred_class(in, annotation->type);
    ph_class_file *file = ph_file_of(in, class_);
    return file && has_marker(in, class_, ph_class_annotations(file));
}

bool ph_follow_annotations(inference *in, const claim *c, const ph_class *owner, ph_annotations annotations)
{
    bool directs_framework = false;
    ph_each(annotation, &annotations) {
        if (!ph_directs_framework(annotation) ||
            (c->evidence == IN_LIBRARY && !is_marker(in, owner, annotation) &&
             !has_marked_type(in, annotation)))
            continue;
        directs_framework |= is_marker(in, owner, annotation) || has_marked_type(in, annotation);
        follow_annotation(in, c, owner, annotation);
    }
    return directs_framework;
}

void ph_grant_annotation_elements(inference *in, const claim *c, const ph_class *class_)
{
    ph_class_file *file = c->evidence > IN_LIBRARY ? ph_file_of(in, class_) : NULL;
    ph_each_method(method, class_) {
        if (!file || !(method->flags & PH_ACC_ABSTRACT))
            continue;
        if (c->uses & (METHODS | NAMED_MEMBERS))
            ph_want_method(ph_because(in, c->reason), method);
        claim weak = *c;
        weak.evidence = IN_LIBRARY;
        const ph_element *fallback = ph_annotation_default(file, method);
        if (fallback)
            follow_element(in, &weak, class_, &(ph_annotation){class_->type}, fallback);
    }
}

bool ph_has_annotated_member(inference *in, const ph_class *class_)
{
    for (ph_class_file *file; class_ && !ph_is_in_jdk(class_) && (file = ph_file_of(in, class_));
         class_ = class_->superclass) {
        ph_each_field(field, class_)
            if (has_marker(in, class_, ph_field_annotations(file, field)))
                return true;
        ph_each_method(method, class_)
            if (has_marker(in, class_, ph_method_annotations(file, method)))
                return true;
    }
    return false;
}

/* ---- Scanning ---- */

/* A scanner lists files, and its vendor's code knows their ending. The result has one for each vendor. */
static ph_dictionary find_scanners(inference *in)
{
    ph_dictionary knowing = {0};
    ph_dictionary scanners = {0};
    ph_each(source, &in->flow.sources)
        if (source->kind == SOURCE_STRING &&
            (ph_string_is(source->text, ".class") || strstr(source->text.chars, "*.class")))
            ph_dictionary_add(in->arena, &knowing, ph_vendor_of(source->method->owner->type));
    ph_each(lister, &in->flow.listers) {
        ph_string vendor = ph_vendor_of((*lister)->owner->type);
        if (!ph_dictionary_get(&knowing, vendor))
            continue;
        *ph_dictionary_slot(in->arena, &scanners, vendor) = (void *)*lister;
        *ph_dictionary_slot(in->arena, &scanners, ph_string_of("jakarta")) = (void *)*lister;
    }
    return scanners;
}

/* Any scanner may look for the standard annotations of injection, persistence and the web. */
static const ph_method *scanner_of(const ph_dictionary *scanners, const ph_annotation *annotation)
{
    bool is_standard = ph_class_has_trait(annotation->type->name, PH_CLASS_IS_STANDARD_API) &&
                       !strstr(annotation->type->name, "/xml/");
    return ph_directs_framework(annotation)
               ? ph_dictionary_get(scanners,
                                   is_standard ? ph_string_of("jakarta") : ph_vendor_of(annotation->type))
               : NULL;
}

static const ph_method *scanner_finding(inference *in, const ph_dictionary *scanners, const ph_class *class_)
{
    ph_class_file *file = ph_file_of(in, class_);
    ph_annotations annotations = file ? ph_class_annotations(file) : (ph_annotations){0};
    ph_each(annotation, &annotations) {
        ph_class_file *own = ph_file_of(in, ph_inferred_class(in, annotation->type));
        ph_annotations meta = own ? ph_class_annotations(own) : (ph_annotations){0};
        if (scanner_of(scanners, annotation))
            return scanner_of(scanners, annotation);
        ph_each(inner, &meta)
            if (scanner_of(scanners, inner))
                return scanner_of(scanners, inner);
    }
    return NULL;
}

/* A scanner reads the class's file, and lists its folder. */
void ph_claim_scanned_classes(inference *in)
{
    ph_dictionary scanners = in->uses_by_name ? find_scanners(in) : (ph_dictionary){0};
    ph_each(class_, &in->inputs) {
        const ph_method *scanner = scanners.map.count ? scanner_finding(in, &scanners, *class_) : NULL;
        if (!scanner)
            continue;
        const char *reason = REASON(in, "it is annotated, and %s may scan the class path for it",
                                    ph_short_method_name(in->arena, scanner));
        ph_claim(in, (claim){(*class_)->type, in->uses_by_name & ~(uint32_t)(SERIALIZED | IN_ARRAY),
                             CONFIGURED, reason});
        ph_string name = ph_atom_string((*class_)->type->name);
        ph_want_glob(ph_because(in, reason), name, "", ph_string_of(".class"));
        ph_want_glob(&in->registrar, name, "", ph_string_of("/.."));
    }
}
