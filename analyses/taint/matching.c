/* Which rules apply to a member. Most calls match none, so the beginning of the member's name is compared
 * first. */
#include "rules.h"
#include <phial/call_graph.h>
#include <phial/selection.h>

typedef struct pattern {
    const rule *rule;
    const char *glob;
    ph_string name; /* of the member, up to any wildcard */
    bool is_whole_name;
} pattern;

typedef PH_VECTOR(pattern) pattern_list;

typedef struct answer {
    rule_list rules;
    bool is_known;
} answer;

struct matcher {
    ph_context *cx;
    ph_program *program;
    ph_arena *arena, *scratch;
    const ph_taint_rules *rules;
    pattern_list patterns[CHARACTERS + 1];
    ph_map candidates; /* a pattern_list by name and subject */
    ph_map answers;
    bool *has_matched; /* by rule */
};

static pattern pattern_of(const rule *r, const char *glob)
{
    const char *dot = memrchr(glob, '.', strcspn(glob, "("));
    const char *name = dot ? dot + 1 : glob;
    size_t length = strcspn(name, "(*?");
    return (pattern){r, glob, {name, length}, !name[length] || name[length] == '('};
}

matcher *ph_taint_new_matcher(ph_context *cx, const ph_taint_rules *rules)
{
    matcher *m = ph_new(ph_arena_of(cx), matcher, 1);
    *m = (matcher){cx,
                   ph_program_of(cx),
                   ph_arena_of(cx),
                   ph_lasting_arena_of(cx),
                   rules,
                   .has_matched = ph_new(ph_arena_of(cx), bool, rules->all.count)};
    ph_each(r, &rules->all)
        ph_each(glob, &(*r)->patterns)
            ph_push(m->arena, &m->patterns[(*r)->subject], pattern_of(*r, *glob));
    return m;
}

static const pattern_list *candidates_for(matcher *m, subject what, ph_atom name)
{
    pattern_list *found = ph_map_get(&m->candidates, (uintptr_t)name, what);
    if (found)
        return found;
    found = ph_map_ensure(m->arena, &m->candidates, (uintptr_t)name, what, sizeof *found);
    ph_each(p, &m->patterns[what])
        if (strncmp(name, p->name.chars, p->name.length) == 0 && (!p->is_whole_name || !name[p->name.length]))
            ph_push(m->arena, found, *p);
    return found;
}

static void add(matcher *m, rule_list *rules, const rule *r)
{
    m->has_matched[r->number] = true;
    if (!ph_contains(rules, r))
        ph_push(m->arena, rules, r);
}

/* A field is matched as a method of its name would be. A constructor is not inherited. */
static rule_list rules_of_member(matcher *m, subject what, const ph_type *owner, ph_atom name,
                                 const ph_signature *signature)
{
    const pattern_list *candidates = candidates_for(m, what, name);
    if (!candidates->count || owner->sort != PH_TYPE_CLASS)
        return (rule_list){0};
    const void *member = ph_map_ensure(m->arena, &m->answers, (uintptr_t)candidates, (uintptr_t)owner, 1);
    answer *found =
        ph_map_ensure(m->arena, &m->answers, (uintptr_t)member, (uintptr_t)signature, sizeof *found);
    if (found->is_known)
        return found->rules;
    found->is_known = true;
    ph_mark mark = ph_arena_mark(m->scratch);
    const ph_class *class_ = ph_load(m->program, owner, PH_HIERARCHY);
    ph_classes supertypes = name[0] == '<' ? (ph_classes){&class_, 1} : ph_supertypes(class_, m->scratch);
    ph_each(p, candidates)
        ph_each(super, &supertypes)
            if (ph_method_matches(&(ph_method){*super, name, signature}, p->glob, m->scratch))
                add(m, &found->rules, p->rule);
    ph_arena_rewind(m->scratch, mark);
    return found->rules;
}

rule_list ph_taint_rules_of_method(matcher *m, subject what, const ph_method_ref *method)
{
    return rules_of_member(m, what, method->owner, method->name, method->signature);
}

rule_list ph_taint_rules_of_field(matcher *m, const ph_field_ref *field)
{
    return rules_of_member(m, FIELDS, field->owner, field->name,
                           ph_signature_of(ph_program_universe(m->program), ph_string_of("()V")));
}

rule_list ph_taint_rules_of_annotation(matcher *m, const ph_type *annotation)
{
    answer *found = ph_map_ensure(m->arena, &m->answers, (uintptr_t)annotation, 0, sizeof *found);
    const char *name = found->is_known ? NULL : ph_type_name(m->arena, annotation);
    ph_each(p, &m->patterns[ANNOTATIONS])
        if (name && ph_glob_matches(p->glob, name))
            add(m, &found->rules, p->rule);
    found->is_known = true;
    return found->rules;
}

/* A library's code is read only where input gets to it, so a rule for a method that it calls may never have
 * been tried. */
void ph_taint_report_unmatched(matcher *m)
{
    ph_methods reachable = ph_reachable_methods(ph_need_call_graph(m->cx));
    bool has_tried_all = false;
    ph_each(r, &m->rules->all) {
        if (!(*r)->place || (*r)->subject == CHARACTERS || m->has_matched[(*r)->number])
            continue;
        bool is_source = (*r)->role == SOURCE;
        for (uint32_t i = 0; !has_tried_all && !is_source && i < reachable.count; i++)
            rules_of_member(m, CALLS, reachable.items[i]->owner->type, reachable.items[i]->name,
                            reachable.items[i]->signature);
        has_tried_all |= !is_source;
        if (!m->has_matched[(*r)->number])
            ph_diagnose(ph_program_diagnostics(m->program), PH_WARNING,
                        "%s: the rule for %s matches nothing in reachable code%s", (*r)->place,
                        (*r)->patterns.items[0], is_source ? " of the inputs" : "");
    }
}
