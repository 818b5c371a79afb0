/* Concatenation, which keeps what it can of strings that are only partly known. */
#include "walk.h"

/* Longer parts of a pattern would explain no more. */
enum { LONGEST_AFFIX = 200 };

const ph_possible *ph_any_text(ph_query *q, ph_loss loss)
{
    return ph_keep(q, (ph_possible){.kind = PH_KIND_REFERENCE,
                                    .is_open = true,
                                    .are_literals = true,
                                    .type = q->common->string,
                                    .loss = loss});
}

const ph_possible *ph_with_builders_read(ph_walk *w, const ph_possible *possible)
{
    ph_union u = ph_begin_mapping(w->q, possible);
    bool has_builders = false;
    ph_each(item, possible) {
        const ph_instance *object = ph_instance_of(*item);
        if (!object || !ph_is_builder_type(object->head.type)) {
            ph_unite_item(&u, *item, possible->are_literals);
            continue;
        }
        ph_loss loss;
        const ph_possible *const *cells = ph_cells_of(w, object, &loss);
        ph_unite(&u, cells ? cells[0] : ph_any_text(w->q, loss));
        has_builders = true;
    }
    return has_builders ? ph_end_union(&u) : possible;
}

const ph_possible *ph_as_text(ph_walk *w, const ph_possible *possible, const ph_type *declared)
{
    ph_query *q = w->q;
    possible =
        possible->kind == PH_KIND_REFERENCE ? ph_with_builders_read(w, possible) : ph_listed(q, possible);
    ph_union u = ph_begin_union(q, PH_KIND_REFERENCE);
    u.all.lineage = possible->lineage;
    if (possible->is_open)
        ph_unite_others(&u, possible->type == q->common->string && !possible->may_be_null
                                ? possible
                                : ph_any_text(q, possible->loss));
    ph_each(item, possible) {
        ph_text text = {q->arena};
        if (item->kind == PH_KNOWN_STRING)
            ph_unite_item(&u, *item, false);
        else if (ph_put_string_value(&text, &q->finder, declared, *item))
            ph_unite_item(&u, ph_known_string(q->arena, ph_text_string(&text)), false);
        else
            ph_unite_others(&u, ph_any_text(q, ph_loss_here(q, PH_LOST_AT_SOURCE)));
    }
    return ph_end_union(&u);
}

static ph_string joined(ph_query *q, ph_string a, ph_string b)
{
    enum { BYTES_PER_STEP = 32 };
    if (!a.length || !b.length)
        return a.length ? a : b;
    char *chars = ph_allocate(q->arena, a.length + b.length);
    memcpy(chars, a.chars, a.length);
    memcpy(chars + a.length, b.chars, b.length);
    ph_charge(q, (a.length + b.length) / BYTES_PER_STEP);
    return (ph_string){chars, a.length + b.length};
}

static void unite_pattern(ph_union *u, ph_string prefix, ph_string infixes, ph_string suffix, ph_loss loss)
{
    ph_unite_others(u, &(ph_possible){.is_open = true,
                                      .type = u->q->common->string,
                                      .loss = loss,
                                      .prefix = prefix.length > LONGEST_AFFIX ? (ph_string){0} : prefix,
                                      .infixes = infixes.length > LONGEST_AFFIX ? (ph_string){0} : infixes,
                                      .suffix = suffix.length > LONGEST_AFFIX ? (ph_string){0} : suffix});
}

/* Where two patterns meet, the suffix of one and the prefix of the other become one infix. */
static ph_string infixes_of_both(ph_query *q, const ph_possible *a, const ph_possible *b)
{
    static const char end = PH_END_OF_INFIX;
    ph_string seam = joined(q, a->suffix, b->prefix);
    return joined(q, joined(q, a->infixes, seam.length ? joined(q, seam, (ph_string){&end, 1}) : seam),
                  b->infixes);
}

const ph_possible *ph_concatenated(ph_query *q, const ph_possible *a, const ph_possible *b)
{
    ph_union u = ph_begin_union(q, PH_KIND_REFERENCE);
    ph_sets both = {(const ph_possible *[]){a, b}, 2};
    ph_loss loss = ph_loss_among(q, both);
    if (a->is_open && b->is_open)
        unite_pattern(&u, a->prefix, infixes_of_both(q, a, b), b->suffix, loss);
    for (uint32_t i = 0; a->is_open && i < b->count; i++)
        unite_pattern(&u, a->prefix, a->infixes, joined(q, a->suffix, *b->items[i].as.string), a->loss);
    ph_each(left, a) {
        if (b->is_open)
            unite_pattern(&u, joined(q, *left->as.string, b->prefix), b->infixes, b->suffix, b->loss);
        ph_each(right, b) {
            if (u.items.count > u.room - 1 && u.all.is_open)
                unite_pattern(&u, *left->as.string, (ph_string){0}, *right->as.string, loss);
            else if (left->as.string->length + right->as.string->length > PH_MAX_MODELLED_STRING)
                unite_pattern(&u, *left->as.string, (ph_string){0}, *right->as.string,
                              ph_loss_here(q, PH_LOST_TO_SIZE));
            else
                ph_unite_item(&u, ph_known_string(q->arena, joined(q, *left->as.string, *right->as.string)),
                              false);
        }
    }
    return ph_derived_from(q, ph_end_union(&u), both);
}
