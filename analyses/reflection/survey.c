/* The survey goes in rounds. Each reads some classes in parallel, and takes in what they gave in their order.
 * A class is read again if it may call a wrapper that has a new chain, or if it trusted a member that is now
 * exposed:
 *
 *     Object get(Class c, String n) { return c.getDeclaredField(n); }    round 1: `get` is a wrapper
 *     get(Config.class, "type")                                          round 2: Config.type is exposed
 *     Class.forName(config.type).getDeclaredMethods()                    round 3: this had trusted it
 */
#include "exposure.h"
#include "resolving.h"
#include "sites.h"

#include <phial/parallel.h>
#include <phial/runner.h>

/* Each record lists its whole chain, so without a limit on the length the output would be quadratic. */
enum { MOST_CHAINS = 16, LONGEST_CHAIN = 32 };

/* What reading one class gave. */
typedef struct findings {
    PH_VECTOR(ph_call_chain) chains, omitted;
    ph_members exposed, trusted;
    PH_VECTOR(ph_open_lookup) open_lookups;
    PH_VECTOR(const ph_method *) callers;
    bool has_unknown_calls, has_unknown_constructions;
    bool has_unknown_writes; /* which no constant pool shows */
    bool is_fresh;           /* all its chains are to be followed, and not only those through the latest */
} findings;

typedef struct worker_memory {
    ph_arena scratch, kept;
} worker_memory;

typedef struct ph_rounds {
    ph_survey *survey;
    ph_query settings;
    ph_exposure exposure;
    unsigned threads;
    ph_bitset due;
    worker_memory *memories; /* by worker */
    findings *found;         /* by class */
    PH_VECTOR(uint32_t) classes;
    ph_map latest;               /* the chains of the round before */
    ph_dictionary wrapper_names; /* for a constructor, that of its class */
    bool has_unknown_calls, has_unknown_constructions;
} rounds;

typedef struct reader {
    const rounds *round;
    ph_arena *kept;
    findings *found;
    ph_query q;
    const ph_method *method;
} reader;

/* ---- Reading a class ---- */

/* The fields of such an object keep their defaults, whatever its constructors would store. */
static bool skips_constructor(const ph_reflective_api *api)
{
    return api->flags & PH_API_WRITES_FIELD &&
           (api->search == PH_SEARCH_ALLOCATION || api->flags & PH_API_FACILITY);
}

/* Whether a call can reach a member that the program precision would otherwise trust. */
static bool may_expose(const ph_whole_program *whole, const ph_reflective_api *api)
{
    bool finds_members = api->search >= PH_SEARCH_FIELD && api->search <= PH_SEARCH_CONSTRUCTORS;
    if (skips_constructor(api))
        return true;
    if (whole->subtypes)
        return finds_members || api->registration == PH_REGISTER_MEMBER;
    bool finds_fields = api->search == PH_SEARCH_FIELD || api->search == PH_SEARCH_FIELDS;
    return finds_fields || (finds_members && api->flags & PH_API_DECLARED) ||
           (api->search >= PH_SEARCH_FIELD_HANDLE && api->search <= PH_SEARCH_UPDATER);
}

/* Returns false if the call finds no member that is private or final. */
static bool finds_sort(const ph_reflective_api *api, ph_member_sort *sort)
{
    ph_search search = api->search;
    bool is_public_only = search <= PH_SEARCH_CONSTRUCTORS && !(api->flags & PH_API_DECLARED);
    if (search == PH_SEARCH_FIELD || search == PH_SEARCH_FIELDS || search == PH_SEARCH_FIELD_HANDLE ||
        search == PH_SEARCH_UPDATER)
        *sort = PH_FIELDS;
    else if (search == PH_SEARCH_METHOD || search == PH_SEARCH_METHODS || search == PH_SEARCH_METHOD_HANDLE)
        *sort = PH_METHODS;
    else if (search == PH_SEARCH_CONSTRUCTOR || search == PH_SEARCH_CONSTRUCTORS ||
             search == PH_SEARCH_CONSTRUCTOR_HANDLE)
        *sort = PH_CONSTRUCTORS;
    else
        return false;
    return *sort == PH_FIELDS || !is_public_only;
}

/* The set for the first operand with this role. It is open if there is none, or if nothing is known. */
static const ph_possible *operand_in(const ph_reflective_api *api, const ph_scenario *scenario, char role)
{
    static const ph_possible any = {.is_open = true};
    uint32_t index = 0;
    for (const char *at = api->operands; scenario && *at; index += ph_operand_matters(*at++))
        if (*at == role && !ph_is_impossible(scenario->items[index]))
            return scenario->items[index];
    return &any;
}

static void note_open_lookups(reader *r, const ph_reflective_api *api, const ph_scenario *scenario)
{
    ph_member_sort sort;
    if (!finds_sort(api, &sort))
        return;
    const ph_possible *sets[] = {operand_in(api, scenario, PH_OPERAND_CLASS),
                                 operand_in(api, scenario, PH_OPERAND_NAME)};
    for (ph_product product = ph_product_of(sets, PH_COUNT(sets), r->q.arena); ph_next_tuple(&product);) {
        ph_known owner = product.tuple.items[0];
        ph_known name = product.tuple.items[1];
        ph_open_lookup lookup = {sort, owner.kind == PH_KNOWN_CLASS ? owner.as.type : NULL};
        if (name.kind == PH_KNOWN_STRING)
            lookup.name = ph_intern(ph_program_universe(r->q.finder.program), *name.as.string);
        if (owner.kind != PH_KNOWN_NULL && name.kind != PH_KNOWN_NULL)
            ph_push(r->kept, &r->found->open_lookups, lookup);
    }
}

static const ph_reflective_api *api_of(reader *r, const ph_method *method)
{
    const ph_reflective_api *api;
    return ph_match_reflective_api(&r->q.finder,
                                   &(ph_method_ref){method->owner->type, method->name, method->signature},
                                   method->flags & PH_ACC_STATIC, &api) == PH_YES
               ? api
               : NULL;
}

static void note_unknown_use(reader *r, const ph_reflective_api *api)
{
    bool uses_method = strchr(api->operands, PH_OPERAND_METHOD);
    bool constructs =
        api->search == PH_SEARCH_CONSTRUCTOR_HANDLE ||
        (uses_method && (strstr(api->owner, "Constructor") || strstr(api->name, "Constructor")));
    r->found->has_unknown_constructions |= constructs;
    r->found->has_unknown_calls |= !constructs && (uses_method || api->search == PH_SEARCH_METHOD_HANDLE);
}

/* Whoever finds a method of reflection itself may call that with anything. */
static void note_found_method(reader *r, const ph_method *method)
{
    const ph_reflective_api *api = api_of(r, method);
    if (!api)
        return;
    note_open_lookups(r, api, NULL);
    note_unknown_use(r, api);
    r->found->has_unknown_writes |= !!(api->flags & PH_API_WRITES_FIELD);
}

static void note_targets(reader *r, const ph_reflective_api *api, ph_scenarios operands, bool is_complete)
{
    ph_reflective_call call = {api};
    ph_resolve_call(&r->q, r->method, &call, operands.items, is_complete ? operands.count : 0);
    ph_each(target, &call.targets) {
        if (target->kind == PH_TARGET_FIELD || target->kind == PH_TARGET_METHOD)
            ph_push(r->kept, &r->found->exposed,
                    target->kind == PH_TARGET_FIELD ? (const void *)target->field : target->method);
        if (target->kind == PH_TARGET_METHOD)
            note_found_method(r, target->method);
    }
    if (skips_constructor(api) && (operands.count || !is_complete))
        ph_push(r->kept, &r->found->open_lookups, (ph_open_lookup){PH_FIELDS});
    if (is_complete && !call.reason.cause)
        return;
    for (uint32_t i = 0; i < (is_complete ? operands.count : 1); i++)
        note_open_lookups(r, api, is_complete ? &operands.items[i] : NULL);
    note_unknown_use(r, api);
}

static bool passes_through(const ph_call_chain *chain, const ph_method *method)
{
    while (chain && chain->method != method)
        chain = chain->next;
    return chain;
}

static void follow(reader *r, ph_call_chain chain)
{
    ph_query *q = &r->q;
    uint32_t length = 0;
    for (const ph_call_chain *link = chain.next; link; link = link->next)
        length++;
    /* The JDK's reflective methods have records of their own, so they are no wrappers. */
    bool may_wrap = length < LONGEST_CHAIN && r->method->signature->parameter_count && !api_of(r, r->method);
    bool exposes = may_expose(q->whole, chain.api);
    const ph_ir *ir = may_wrap || exposes ? ph_cached_ir(q->members.reader, r->method) : NULL;
    if (!ir)
        return;
    ph_scenarios operands;
    q->steps_left = exposes ? q->most_steps : ph_steps_for_chain(q);
    bool is_complete = ph_follow_chain(
        q, ir, &chain, exposes ? PH_FROM_ANY_ARGUMENTS : PH_IF_IT_TAKES_ARGUMENTS, &operands, NULL);
    if (may_wrap && is_complete)
        chain.awaited = ph_find_awaited(chain.api, operands.items, operands.count,
                                        !chain.next && chain.api->search != PH_SEARCH_ARRAY);
    if (chain.awaited.parameter && passes_through(chain.next, r->method)) {
        ph_push(r->kept, &r->found->omitted, chain);
    } else if (chain.awaited.parameter) {
        ph_call_chain kept = chain;
        kept.parameters.items =
            ph_copy(r->kept, chain.parameters.items, chain.parameters.count * sizeof(ph_value));
        ph_push(r->kept, &r->found->chains, kept);
    }
    if (!exposes)
        return;
    if (chain.parameters.count && (r->method->flags & PH_ACC_PRIVATE || q->whole->subtypes))
        is_complete = ph_follow_chain(q, ir, &chain, PH_FROM_CALLERS, &operands, NULL);
    /* The call's own record falls back in the same way. */
    for (; !is_complete && q->precision > PH_BY_FLOW && !chain.next;
         is_complete = ph_follow_chain(q, ir, &chain, PH_FROM_ANY_ARGUMENTS, &operands, NULL)) {
        q->precision--;
        q->steps_left = q->most_steps;
    }
    q->precision = PH_BY_PROGRAM;
    note_targets(r, chain.api, operands, is_complete);
}

static void read_call(reader *r, const ph_method_ref *callee, bool is_static, uint32_t bci)
{
    const ph_reflective_api *api;
    if (r->found->is_fresh && ph_match_reflective_api(&r->q.finder, callee, is_static, &api) == PH_YES &&
        api->search != PH_SEARCH_DATA)
        follow(r, (ph_call_chain){r->method, bci, NULL, api});
    const ph_wrapper *wrapper = ph_wrapper_called(&r->q, r->round->survey, callee);
    if (!wrapper)
        return;
    ph_push(r->kept, &r->found->callers, r->method);
    ph_each(chain, &wrapper->chains) {
        if (r->found->is_fresh || ph_map_get(&r->round->latest, (uintptr_t)*chain, 0))
            follow(r, (ph_call_chain){r->method, bci, *chain, (*chain)->api});
    }
}

/* It goes by names, to intern none. */
static bool may_matter(const reader *r, const ph_class_file *file, ph_bytecode bytecode)
{
    ph_string owner;
    ph_string name;
    return bytecode.form == PH_FORM_INVOKE &&
           ph_pool_method_names(file, (uint32_t)bytecode.operand, &owner, &name) &&
           (ph_dictionary_get(&r->round->wrapper_names, name.length && name.chars[0] == '<' ? owner : name) ||
            (r->found->is_fresh && ph_may_be_reflective(owner, name)));
}

/* Whoever gets a method handle may call it with anything. */
static void read_references(reader *r, const ph_method_body *body, uint32_t bci, ph_bytecode bytecode)
{
    ph_reflective_calls references = {0};
    ph_add_reflective_calls_at(body, bci, bytecode, &references);
    ph_each(reference, &references)
        note_targets(r, reference->api, (ph_scenarios){0}, false);
}

static void read_method(reader *r, ph_class_file *file)
{
    ph_method_body body = {r->q.finder, r->method, file};
    ph_bytecode bytecode;
    if (!r->method->code_offset || !ph_read_code(file, r->method, &body.code, NULL))
        return;
    for (uint32_t bci = 0; (bytecode = ph_decode_unchecked(&body.code, bci)).form != PH_FORM_INVALID;
         bci += bytecode.length) {
        const ph_method_ref *callee =
            may_matter(r, file, bytecode) ? ph_method_called(&body, bytecode) : NULL;
        if (callee)
            read_call(r, callee, bytecode.opcode == PH_JVM_INVOKESTATIC, bci);
        else if (r->found->is_fresh &&
                 (bytecode.form == PH_FORM_LDC || bytecode.opcode == PH_JVM_INVOKEDYNAMIC))
            read_references(r, &body, bci, bytecode);
    }
}

static bool read_class(void *user, unsigned worker, size_t job)
{
    const rounds *round = user;
    worker_memory *own = &round->memories[worker];
    uint32_t index = round->classes.items[job];
    ph_reader *code = ph_open_reader(ph_cache_of(round->exposure.cx));
    ph_class_file *file =
        ph_open_class(code->workspace, round->survey->whole.index->classes.items[index], NULL);
    for (uint32_t i = 0; file && i < ph_class_of(file)->method_count; i++) {
        reader r = {round, &own->kept, &round->found[index], round->settings, &ph_class_of(file)->methods[i]};
        r.q.members = (ph_member_view){code, &own->scratch, &round->survey->whole.reflected};
        r.q.finder.workspace = code->workspace;
        r.q.arena = r.q.finder.arena = &own->scratch;
        read_method(&r, file);
        ph_each(member, &r.q.members.trusted)
            ph_push(r.kept, &r.found->trusted, *member);
        ph_arena_reset(&own->scratch);
    }
    ph_close_reader(code);
    return true;
}

/* ---- Taking in a round ---- */

static void omit(ph_survey *survey, const ph_call_chain *chain, ph_arena *arena)
{
    ph_map_add(arena, &survey->omitted, (uintptr_t)chain->method, chain->bci);
    ph_map_add(arena, &survey->omitted, (uintptr_t)chain->method, PH_ANY_BCI);
}

/* Returns the chain as it is kept, or NULL if it is not. */
static const ph_call_chain *add_chain(ph_survey *survey, ph_call_chain chain, ph_arena *arena)
{
    ph_wrapper *wrapper =
        ph_map_ensure(arena, &survey->wrappers, (uintptr_t)chain.method, 0, sizeof *wrapper);
    *ph_map_slot(arena, &survey->wrappers, (uintptr_t)chain.method->name,
                 (uintptr_t)chain.method->signature) = wrapper;
    ph_each(known, &wrapper->chains) {
        if ((*known)->bci == chain.bci && (*known)->next == chain.next)
            return NULL;
    }
    if (wrapper->chains.count == MOST_CHAINS) {
        omit(survey, &chain, arena);
        return NULL;
    }
    chain.parameters.items =
        ph_copy(arena, chain.parameters.items, chain.parameters.count * sizeof(ph_value));
    ph_push(arena, &wrapper->chains, ph_copy(arena, &chain, sizeof chain));
    return ph_last(&wrapper->chains);
}

static void expose(ph_survey *survey, ph_members members, ph_map *exposed, ph_arena *arena)
{
    ph_each(member, &members)
        if (ph_map_add(arena, &survey->whole.reflected, (uintptr_t)*member, 0)) {
            ph_map_add(arena, exposed, (uintptr_t)*member, 0);
            ph_push(arena, &survey->reflected, *member);
        }
}

static void take_in(rounds *round, findings *found, ph_bitset next, ph_map *exposed, ph_arena *arena)
{
    ph_survey *survey = round->survey;
    ph_each(chain, &found->chains) {
        const ph_call_chain *added = add_chain(survey, *chain, arena);
        if (!added)
            continue;
        ph_map_add(arena, &round->latest, (uintptr_t)added, 0);
        ph_atom name = added->method->name[0] == '<' ? added->method->owner->type->name : added->method->name;
        ph_dictionary_add(arena, &round->wrapper_names, ph_atom_string(name));
        ph_each_of(index, ph_classes_naming(survey->whole.index, added->method))
            ph_bitset_add(next, index);
    }
    round->exposure.may_write_fields |= found->has_unknown_writes;
    if (found->has_unknown_writes)
        ph_expose(&round->exposure, (ph_open_lookup){PH_FIELDS}, &found->exposed);
    ph_each(lookup, &found->open_lookups)
        ph_expose(&round->exposure, *lookup, &found->exposed);
    expose(survey, found->exposed, exposed, arena);
    ph_each(caller, &found->callers) {
        ph_map_add(arena, &survey->callers, (uintptr_t)*caller, 0);
        ph_map_add(arena, &survey->callers, (uintptr_t)(*caller)->owner->type, 0);
    }
    ph_each(chain, &found->omitted)
        omit(survey, chain, arena);
    round->has_unknown_calls |= found->has_unknown_calls;
    round->has_unknown_constructions |= found->has_unknown_constructions;
    *found = (findings){.trusted = found->trusted};
}

/* Has the classes that trusted any of these read afresh. */
static void distrust(rounds *round, const ph_map *exposed, ph_bitset next)
{
    for (uint32_t i = 0; i < round->survey->whole.index->classes.count; i++)
        ph_each(member, &round->found[i].trusted) {
            if (ph_map_get(exposed, (uintptr_t)*member, 0)) {
                round->found[i].is_fresh = true;
                ph_bitset_add(next, i);
            }
        }
}

bool ph_survey_round(ph_survey *survey)
{
    rounds *round = survey->rounds;
    ph_arena *arena = ph_arena_of(round->exposure.cx);
    round->classes.count = 0;
    ph_each_bit(index, round->due)
        ph_push(arena, &round->classes, index);
    ph_parallel_for(round->threads, round->classes.count, read_class, round);
    ph_map exposed = {0};
    round->due = ph_bitset_new(arena, survey->whole.index->classes.count);
    round->latest = (ph_map){0};
    ph_each(index, &round->classes)
        take_in(round, &round->found[*index], round->due, &exposed, arena);
    if (exposed.count)
        distrust(round, &exposed, round->due);
    return ph_bitset_next(round->due, 0) != PH_NO_BIT;
}

void ph_distrust_heap(ph_survey *survey)
{
    ph_map heap = {0};
    ph_map_add(ph_arena_of(survey->rounds->exposure.cx), &heap, (uintptr_t)&survey->whole, 0);
    distrust(survey->rounds, &heap, survey->rounds->due);
}

ph_survey *ph_begin_survey(ph_context *cx, const ph_query *settings)
{
    ph_arena *arena = ph_arena_of(cx);
    const ph_class_index *index = ph_need_class_index(cx);
    ph_survey *survey = ph_new(arena, ph_survey, 1);
    /* Until the survey is over, any reflective call may yet turn out to be unresolved. */
    survey->whole = (ph_whole_program){
        index, .subtypes = ph_run_options_of(cx)->main_class ? ph_need_subtypes(cx) : NULL, true, true};
    rounds *round = survey->rounds = ph_new(arena, rounds, 1);
    *round = (rounds){survey,
                      *settings,
                      {cx, index, index->may_write_fields},
                      ph_thread_count(ph_run_options_of(cx)->threads),
                      index->reflectors};
    round->settings.whole = &survey->whole;
    round->settings.explains = false;
    round->memories = ph_new(arena, worker_memory, round->threads);
    for (unsigned i = 0; i < round->threads; i++)
        round->memories[i].scratch.allocator = round->memories[i].kept.allocator = arena->allocator;
    round->found = ph_new(arena, findings, index->classes.count);
    ph_each_bit(reflector, index->reflectors)
        round->found[reflector].is_fresh = true;
    /* A class that is missing may be a binder. */
    ph_members members = {0};
    for (ph_member_sort sort = 0; index->calls_missing_class && sort < PH_MEMBER_SORT_COUNT; sort++)
        ph_expose(&round->exposure, (ph_open_lookup){sort}, &members);
    expose(survey, members, &(ph_map){0}, arena);
    return survey;
}

void ph_end_survey(ph_survey *survey)
{
    const rounds *round = survey->rounds;
    for (unsigned i = 0; i < round->threads; i++) {
        ph_arena_free(&round->memories[i].scratch);
        ph_arena_free(&round->memories[i].kept);
    }
    survey->whole.has_unknown_calls = round->has_unknown_calls;
    survey->whole.has_unknown_constructions = round->has_unknown_constructions;
}
