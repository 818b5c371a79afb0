#include "possible.h"

/* A range of at most this many numbers is always listed, so that a test can take one out of its middle. */
enum { SMALL_RANGE = 16 };

ph_known ph_new_instance(ph_query *q, ph_instance instance)
{
    return (ph_known){PH_KNOWN_OBJECT, {.object = ph_copy(q->arena, &instance, sizeof instance)}};
}

ph_known ph_plain_instance(ph_query *q, const ph_type *type, int32_t length)
{
    return ph_new_instance(q, (ph_instance){{type, true}, length});
}

/* ---- Comparing ---- */

static bool continues_character(char byte)
{
    return (byte & 0xC0) == 0x80;
}

static ph_string common_prefix(ph_string a, ph_string b)
{
    size_t length = 0;
    while (length < a.length && length < b.length && a.chars[length] == b.chars[length])
        length++;
    while (length && length < a.length && continues_character(a.chars[length]))
        length--;
    return (ph_string){a.chars, length};
}

static ph_string common_suffix(ph_string a, ph_string b)
{
    size_t length = 0;
    while (length < a.length && length < b.length &&
           a.chars[a.length - 1 - length] == b.chars[b.length - 1 - length])
        length++;
    while (length && continues_character(a.chars[a.length - length]))
        length--;
    return (ph_string){length ? a.chars + a.length - length : NULL, length};
}

/* Those with which both lists begin. */
static ph_string common_infixes(ph_string a, ph_string b)
{
    ph_string common = common_prefix(a, b);
    while (common.length && common.chars[common.length - 1] != PH_END_OF_INFIX)
        common.length--;
    return common;
}

// NOLINTBEGIN(misc-no-recursion): an instance limits the depth of what it holds
bool ph_same_instance(const ph_instance *a, const ph_instance *b)
{
    if (a == b || a->shadow || b->shadow)
        return a->shadow == b->shadow && a->is_racy == b->is_racy && !a->cells == !b->cells;
    uint32_t cell_count = ph_cell_count(a);
    return a->site == b->site && a->serial == b->serial && a->head.type == b->head.type &&
           a->length == b->length && a->lambda == b->lambda && a->constructor == b->constructor &&
           a->is_copy == b->is_copy && a->is_racy == b->is_racy && ph_same_sets(a->captured, b->captured) &&
           ph_same_sets((ph_sets){a->cells, a->cells ? cell_count : 0},
                        (ph_sets){b->cells, b->cells ? cell_count : 0});
}

/* Most pairs are told apart, or seen to be the same, without a call. */
static inline bool is_same_item(ph_known a, ph_known b)
{
    if (a.kind != b.kind || a.as.bits == b.as.bits)
        return a.kind == b.kind;
    if (a.kind == PH_KNOWN_STRING)
        return ph_string_equals(*a.as.string, *b.as.string);
    return a.kind == PH_KNOWN_OBJECT ? ph_same_instance(ph_instance_of(a), ph_instance_of(b))
                                     : a.kind == PH_KNOWN_ARRAY && ph_known_equals(a, b);
}

bool ph_lists(const ph_possible *possible, ph_known item)
{
    ph_each(listed, possible) {
        if (is_same_item(*listed, item))
            return true;
    }
    return false;
}

bool ph_items_differ(const ph_possible *a, const ph_possible *b)
{
    if (a->count != b->count || a->is_open != b->is_open)
        return true;
    for (uint32_t i = 0; i < a->count; i++)
        if (!is_same_item(a->items[i], b->items[i]) && !ph_lists(b, a->items[i]))
            return true;
    return false;
}

static bool is_same_set(const ph_possible *a, const ph_possible *b)
{
    if (a == b)
        return true;
    if (ph_items_differ(a, b) || a->null_is_half_made != b->null_is_half_made ||
        (a->kind == PH_KIND_REFERENCE && a->count && a->are_literals != b->are_literals))
        return false;
    return !a->is_open ||
           (a->may_be_null == b->may_be_null && a->low == b->low && a->high == b->high &&
            a->type == b->type && ph_string_equals(a->prefix, b->prefix) &&
            ph_string_equals(a->suffix, b->suffix) && ph_string_equals(a->infixes, b->infixes));
}

bool ph_same_sets(ph_sets a, ph_sets b)
{
    for (uint32_t i = 0; i < a.count && a.count == b.count; i++)
        if (!is_same_set(a.items[i], b.items[i]))
            return false;
    return a.count == b.count;
}
// NOLINTEND(misc-no-recursion)

static bool includes_others(const ph_possible *a, const ph_possible *b)
{
    return a->is_open && a->may_be_null >= b->may_be_null && (!a->type || a->type == b->type) &&
           ph_string_equals(a->prefix,
                            (ph_string){b->prefix.chars, PH_MIN(a->prefix.length, b->prefix.length)}) &&
           common_suffix(a->suffix, b->suffix).length == a->suffix.length &&
           common_infixes(a->infixes, b->infixes).length == a->infixes.length &&
           (a->loss.parameter || !b->loss.parameter);
}

bool ph_includes(const ph_possible *a, const ph_possible *b)
{
    if (a == b || ph_is_impossible(b))
        return true;
    if (a->is_open && ph_is_integral(a->kind)) {
        ph_interval bounds = ph_bounds_of(b);
        return a->low <= bounds.low && bounds.high <= a->high;
    }
    if (b->count > a->count || (b->is_open && !includes_others(a, b)) ||
        (a->kind == PH_KIND_REFERENCE && a->are_literals && !b->are_literals))
        return false;
    if (a->null_is_half_made && !b->null_is_half_made && ph_lists(b, (ph_known){PH_KNOWN_NULL}))
        return false;
    for (uint32_t i = 0; i < b->count; i++)
        if (!is_same_item(a->items[i], b->items[i]) && !ph_lists(a, b->items[i]))
            return false;
    return true;
}

ph_interval ph_bounds_of(const ph_possible *possible)
{
    ph_interval bounds = possible->is_open ? (ph_interval){possible->low, possible->high}
                                           : (ph_interval){INT64_MAX, INT64_MIN};
    ph_each(item, possible)
        bounds = (ph_interval){PH_MIN(bounds.low, item->as.integer), PH_MAX(bounds.high, item->as.integer)};
    return bounds;
}

bool ph_may_be_null(const ph_possible *possible)
{
    ph_each(item, possible) {
        if (ph_item_may_be_null(*item))
            return true;
    }
    return possible->is_open && possible->may_be_null;
}

bool ph_has_locals(const ph_possible *possible)
{
    ph_each(item, possible) {
        if (ph_local_of(*item))
            return true;
    }
    return false;
}

bool ph_are_all(const ph_possible *possible, ph_known_kind kind, const ph_type *type)
{
    ph_each(item, possible) {
        if (item->kind != kind && item->kind != PH_KNOWN_NULL)
            return false;
    }
    return !possible->is_open || possible->type == type;
}

/* ---- Making ---- */

static ph_kind kind_of_item(ph_known item)
{
    bool is_number = item.kind >= PH_KNOWN_INT && item.kind <= PH_KNOWN_DOUBLE;
    return is_number ? (ph_kind)(PH_KIND_INT + (item.kind - PH_KNOWN_INT)) : PH_KIND_REFERENCE;
}

const ph_possible *ph_nothing(ph_kind kind)
{
    static const ph_possible empty[] = {
        {.kind = PH_KIND_VOID},  {.kind = PH_KIND_INT},    {.kind = PH_KIND_LONG},
        {.kind = PH_KIND_FLOAT}, {.kind = PH_KIND_DOUBLE}, {.kind = PH_KIND_REFERENCE},
    };
    return &empty[kind];
}

const ph_possible *ph_just(ph_query *q, ph_known item)
{
    return ph_keep(q, (ph_possible){ph_copy(q->arena, &item, sizeof item), 1, kind_of_item(item),
                                    .are_literals = item.kind != PH_KNOWN_STRING});
}

const ph_possible *ph_just_constant(ph_query *q, ph_constant constant)
{
    ph_known item = ph_known_of_constant(constant);
    if (item.kind != PH_NOT_KNOWN)
        return ph_keep(q, (ph_possible){ph_copy(q->arena, &item, sizeof item), 1, kind_of_item(item),
                                        .are_literals = true});
    return ph_anything(q, ph_constant_kind(constant), ph_loss_here(q, PH_LOST_AT_SOURCE));
}

const ph_possible *ph_default_of(ph_query *q, ph_kind kind)
{
    return ph_just(q, kind == PH_KIND_REFERENCE ? (ph_known){PH_KNOWN_NULL} : ph_known_number(kind, 0));
}

static ph_possible open_set(ph_kind kind, ph_loss loss)
{
    ph_possible set = {.kind = kind,
                       .is_open = true,
                       .are_literals = true,
                       .may_be_null = kind == PH_KIND_REFERENCE,
                       .loss = loss};
    if (ph_is_integral(kind)) {
        set.high = ph_most_of(kind);
        set.low = -set.high - 1;
    }
    return set;
}

const ph_possible *ph_anything(ph_query *q, ph_kind kind, ph_loss loss)
{
    return ph_keep(q, open_set(kind, loss));
}

const ph_possible *ph_anything_of(ph_query *q, const ph_type *type, ph_loss loss)
{
    if (type->sort >= PH_TYPE_BOOLEAN && type->sort <= PH_TYPE_SHORT)
        return ph_between(q, PH_KIND_INT, ph_interval_of_sort(type->sort), loss);
    ph_possible set = open_set(type->kind, loss);
    set.type = type->kind == PH_KIND_REFERENCE && type != q->common->object ? type : NULL;
    return ph_keep(q, set);
}

static const ph_possible *range_of(ph_query *q, ph_possible range, uint32_t most_listed)
{
    if (range.low > range.high)
        return ph_nothing(range.kind);
    uint64_t width = (uint64_t)range.high - (uint64_t)range.low;
    if (width >= PH_MIN(most_listed, q->most_values))
        return ph_keep(q, range);
    ph_known *items = ph_new_uninitialized(q->arena, ph_known, width + 1);
    for (uint32_t i = 0; i <= width; i++)
        items[i] = ph_known_number(range.kind, range.low + i);
    return ph_keep(q, (ph_possible){items, (uint32_t)width + 1, range.kind, .lineage = range.lineage});
}

const ph_possible *ph_between(ph_query *q, ph_kind kind, ph_interval bounds, ph_loss loss)
{
    return range_of(
        q, (ph_possible){.kind = kind, .is_open = true, .low = bounds.low, .high = bounds.high, .loss = loss},
        SMALL_RANGE);
}

const ph_possible *ph_listed(ph_query *q, const ph_possible *possible)
{
    bool is_short_range = possible->is_open && ph_is_integral(possible->kind) &&
                          (uint64_t)possible->high - (uint64_t)possible->low < q->most_values;
    return is_short_range ? range_of(q, *possible, q->most_values) : possible;
}

const ph_possible *ph_with_nullness(ph_query *q, const ph_possible *possible, bool may_be_null)
{
    ph_possible changed = *possible;
    changed.may_be_null = may_be_null;
    return ph_keep(q, changed);
}

const ph_possible *ph_alternative(ph_query *q, const ph_possible *possible, uint32_t index)
{
    ph_possible one = *possible;
    one.is_open = index == possible->count;
    one.count = !one.is_open;
    one.items = one.is_open ? NULL : &possible->items[index];
    one.loss = one.is_open ? one.loss : (ph_loss){0};
    return ph_keep(q, one);
}

/* ---- Unions ---- */

static const ph_lineage *both_lineages(ph_query *q, const ph_lineage *a, const ph_lineage *b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    return ph_copy(q->arena, &(ph_lineage){.earlier = {a, b}}, sizeof *a);
}

void ph_unite_others(ph_union *u, const ph_possible *possible)
{
    ph_possible *all = &u->all;
    if (!possible->is_open)
        return;
    if (!all->is_open) {
        ph_possible before = *all;
        *all = *possible;
        all->kind = before.kind;
        all->are_literals = before.are_literals;
        all->lineage = before.lineage;
        return;
    }
    all->may_be_null |= possible->may_be_null;
    all->low = PH_MIN(all->low, possible->low);
    all->high = PH_MAX(all->high, possible->high);
    all->type = all->type == possible->type ? all->type : NULL;
    all->prefix = common_prefix(all->prefix, possible->prefix);
    all->suffix = common_suffix(all->suffix, possible->suffix);
    all->infixes = common_infixes(all->infixes, possible->infixes);
    if (possible->loss.parameter && !all->loss.parameter)
        all->loss = possible->loss;
}

ph_possible ph_others_of_all(const ph_possible *const *sets, uint32_t count)
{
    ph_union u = {.all.kind = count ? sets[0]->kind : PH_KIND_VOID};
    for (uint32_t i = 0; i < count; i++)
        ph_unite_others(&u, sets[i]);
    u.all.count = 0;
    return u.all;
}

ph_union ph_begin_mapping(ph_query *q, const ph_possible *possible)
{
    ph_union u = ph_begin_union(q, possible->kind);
    ph_unite_others(&u, possible);
    u.all.lineage = possible->lineage;
    return u;
}

static void unite_unlisted(ph_union *u, ph_known item)
{
    ph_possible other = {
        .is_open = true, .may_be_null = ph_item_may_be_null(item), .loss = ph_loss_here(u->q, u->overflow)};
    if (ph_is_integral(u->all.kind))
        other.low = other.high = item.as.integer;
    else if (item.kind == PH_KNOWN_STRING)
        other.prefix = other.suffix = *item.as.string;
    if (u->all.kind == PH_KIND_REFERENCE && item.kind != PH_KNOWN_NULL)
        other.type = ph_known_type(ph_program_universe(u->q->finder.program), item);
    ph_unite_others(u, &other);
}

void ph_unite_item(ph_union *u, ph_known item, bool is_literal)
{
    enum { COMPARISONS_PER_STEP = 8 };
    ph_charge(u->q, 1 + u->items.count / COMPARISONS_PER_STEP);
    u->all.are_literals &= is_literal || item.kind != PH_KNOWN_STRING;
    u->has_ordinary_null |= item.kind == PH_KNOWN_NULL;
    if (ph_lists(&(ph_possible){u->items.items, u->items.count}, item))
        return;
    if (u->items.count < u->room || ph_local_of(item))
        ph_push(u->q->arena, &u->items, item);
    else
        unite_unlisted(u, item);
}

void ph_unite(ph_union *u, const ph_possible *possible)
{
    ph_unite_others(u, possible);
    bool had_ordinary_null = u->has_ordinary_null;
    ph_each(item, possible)
        ph_unite_item(u, *item, possible->are_literals);
    if (possible->null_is_half_made)
        u->has_ordinary_null = had_ordinary_null;
    u->all.lineage = both_lineages(u->q, u->all.lineage, possible->lineage);
}

const ph_possible *ph_end_union(ph_union *u)
{
    u->all.items = u->items.items;
    u->all.count = u->items.count;
    u->all.null_is_half_made = !u->has_ordinary_null && ph_lists(&u->all, (ph_known){PH_KNOWN_NULL});
    if (u->all.is_open && ph_is_integral(u->all.kind)) {
        ph_interval bounds = ph_bounds_of(&u->all);
        u->all.low = bounds.low;
        u->all.high = bounds.high;
        u->all.count = 0;
    }
    return ph_keep(u->q, u->all);
}

const ph_possible *ph_either(ph_query *q, const ph_possible *a, const ph_possible *b)
{
    if (ph_is_impossible(a))
        return b;
    if (ph_includes(a, b))
        return a->lineage == b->lineage ? a : ph_derived_from(q, a, (ph_sets){&b, 1});
    ph_union u = ph_begin_union(q, a->kind);
    ph_unite(&u, a);
    ph_unite(&u, b);
    return ph_end_union(&u);
}

const ph_possible *ph_widened(ph_query *q, const ph_possible *a, const ph_possible *b)
{
    const ph_possible *all = ph_either(q, a, b);
    if (ph_includes(a, b) || ph_is_impossible(a))
        return all;
    if (ph_is_integral(a->kind)) {
        ph_interval before = ph_bounds_of(a);
        ph_interval after = ph_bounds_of(all);
        ph_possible range = open_set(a->kind, all->is_open ? all->loss : ph_loss_here(q, PH_LOST_IN_LOOP));
        range.low = after.low < before.low ? range.low : before.low;
        range.high = after.high > before.high ? range.high : before.high;
        return ph_keep(q, range);
    }
    ph_union u = ph_begin_union(q, a->kind);
    ph_unite(&u, a);
    u.room = 0;
    u.overflow = PH_LOST_IN_LOOP;
    ph_unite(&u, b);
    return ph_end_union(&u);
}

ph_loss ph_loss_among(const ph_query *q, ph_sets sets)
{
    ph_loss loss = {0};
    /* One that no caller can make good is the better reason. */
    ph_each(set, &sets) {
        if ((*set)->loss.at.ir && (!loss.at.ir || (loss.parameter && !(*set)->loss.parameter)))
            loss = (*set)->loss;
    }
    return loss.at.ir ? loss : ph_loss_here(q, PH_LOST_AT_SOURCE);
}

/* ---- Products ---- */

ph_product ph_product_of(const ph_possible *const *sets, uint32_t count, ph_arena *arena)
{
    ph_product product = {{ph_new(arena, ph_known, count), count}, 1, sets};
    for (uint32_t i = 0; i < count; i++)
        product.size = PH_MIN(product.size, UINT32_MAX + (uint64_t)1) * (sets[i]->count + sets[i]->is_open);
    return product;
}

bool ph_next_tuple(ph_product *product)
{
    if (product->next == product->size)
        return false;
    uint64_t digits = product->next++;
    for (uint32_t i = product->tuple.count; i-- > 0;) {
        const ph_possible *set = product->sets[i];
        uint32_t base = set->count + set->is_open;
        ((ph_known *)product->tuple.items)[i] =
            digits % base < set->count ? set->items[digits % base] : (ph_known){PH_NOT_KNOWN};
        digits /= base;
    }
    return true;
}

/* ---- Lineage ---- */

const ph_possible *ph_through_line(ph_query *q, const ph_possible *possible, const ph_method *method,
                                   uint32_t line)
{
    if (!q->explains || !line)
        return possible;
    ph_possible traced = *possible;
    traced.lineage = ph_copy(q->arena, &(ph_lineage){method, line, {possible->lineage}}, sizeof(ph_lineage));
    return ph_keep(q, traced);
}

const ph_possible *ph_derived_from(ph_query *q, const ph_possible *possible, ph_sets sources)
{
    if (!q->explains)
        return possible;
    ph_possible traced = *possible;
    ph_each(source, &sources)
        traced.lineage = both_lineages(q, traced.lineage, (*source)->lineage);
    return ph_keep(q, traced);
}
