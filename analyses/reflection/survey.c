/* A first look at all reflection in the program, for two things that judging any one call needs: which
 * methods are wrappers, and which members reflection reaches.
 *
 * It goes in rounds. Each reads some classes in parallel, and takes in what they gave in their order. A class
 * is read again if it may call a wrapper that has a new route, or if it trusted a member that is now exposed.
 * If the heap did, it is simulated anew, and all that used it are read again.
 */
#include "exposure.h"
#include "heap/provisional.h"
#include "routes.h"
#include "sites.h"
#include <phial/parallel.h>
#include <phial/runner.h>

enum { MOST_ROUTES = 16 };

/* What reading one class gave. */
typedef struct findings {
    PH_VECTOR(ph_route) routes;
    ph_members exposed, trusted;
    PH_VECTOR(ph_open_lookup) open_lookups;
    PH_VECTOR(const ph_method *) callers, recursive;
    bool has_unknown_calls, has_unknown_constructions;
    bool is_fresh; /* all its routes are to be followed, and not only those through the latest */
} findings;

typedef struct surveyor {
    ph_library *library;
    ph_arena scratch, kept;
} surveyor;

typedef struct round_of_survey {
    ph_survey *survey;
    ph_inquiry settings;
    ph_exposure exposure;
    ph_heap_options heap_options;
    bool is_heap_stale;  /* it trusted a member that is now exposed */
    surveyor *surveyors; /* by worker */
    findings *found;     /* by class */
    PH_VECTOR(uint32_t) classes;
    ph_map latest;               /* the routes of the round before */
    ph_dictionary wrapper_names; /* for a constructor, that of its class */
    bool has_unknown_calls, has_unknown_constructions;
} round_of_survey;

typedef struct reader {
    const round_of_survey *round;
    ph_arena *kept;
    findings *found;
    ph_inquiry q;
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
static bool may_expose(const ph_world *world, const ph_reflective_api *api)
{
    bool finds_members = api->search >= PH_SEARCH_FIELD && api->search <= PH_SEARCH_CONSTRUCTORS;
    if (skips_constructor(api))
        return true;
    if (world->main_class)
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

static void note_targets(reader *r, const ph_reflective_api *api, ph_scenarios operands, bool is_complete)
{
    ph_reflective_call call = {api};
    ph_judge_call(&r->q, r->method, &call, operands.items, is_complete ? operands.count : 0);
    ph_each(target, &call.targets) {
        if (target->kind == PH_TARGET_FIELD || target->kind == PH_TARGET_METHOD)
            ph_push(r->kept, &r->found->exposed,
                    target->kind == PH_TARGET_FIELD ? (const void *)target->field : target->method);
    }
    if (skips_constructor(api) && (operands.count || !is_complete))
        ph_push(r->kept, &r->found->open_lookups, (ph_open_lookup){PH_FIELDS});
    if (is_complete && !call.reason.cause)
        return;
    for (uint32_t i = 0; i < (is_complete ? operands.count : 1); i++)
        note_open_lookups(r, api, is_complete ? &operands.items[i] : NULL);
    bool uses_method = strchr(api->operands, PH_OPERAND_METHOD);
    bool constructs =
        api->search == PH_SEARCH_CONSTRUCTOR_HANDLE ||
        (uses_method && (strstr(api->owner, "Constructor") || strstr(api->name, "Constructor")));
    r->found->has_unknown_constructions |= constructs;
    r->found->has_unknown_calls |= !constructs && (uses_method || api->search == PH_SEARCH_METHOD_HANDLE);
}

static bool passes_through(const ph_route *route, const ph_method *method)
{
    while (route && route->method != method)
        route = route->next;
    return route;
}

/* The JDK's reflective methods have records of their own, so they are no wrappers. */
static bool is_reflective(reader *r)
{
    const ph_method *method = r->method;
    const ph_reflective_api *api;
    return ph_match_reflective_api(&r->q.finder,
                                   &(ph_method_ref){method->owner->type, method->name, method->signature},
                                   method->flags & PH_ACC_STATIC, &api) == PH_YES;
}

static void follow(reader *r, ph_route route)
{
    ph_inquiry *q = &r->q;
    bool may_wrap = r->method->signature->parameter_count && !is_reflective(r);
    bool exposes = may_expose(q->world, route.api);
    const ph_ir *ir = may_wrap || exposes ? ph_body_of(q, r->method) : NULL;
    if (!ir)
        return;
    ph_scenarios operands;
    q->steps_left = exposes ? q->most_steps : ph_steps_for_route(q);
    bool is_complete =
        ph_follow_route(q, ir, &route, exposes ? PH_FROM_ANY_ARGUMENTS : PH_IF_IT_TAKES_ARGUMENTS, &operands);
    if (may_wrap && is_complete)
        route.awaited = ph_find_awaited(route.api, operands.items, operands.count,
                                        !route.next && route.api->search != PH_SEARCH_ARRAY);
    if (route.awaited.parameter && passes_through(route.next, r->method)) {
        ph_push(r->kept, &r->found->recursive, r->method);
    } else if (route.awaited.parameter) {
        ph_route kept = route;
        kept.parameters.items =
            ph_copy(r->kept, route.parameters.items, route.parameters.count * sizeof(ph_value));
        ph_push(r->kept, &r->found->routes, kept);
    }
    if (!exposes)
        return;
    if (route.parameters.count && (r->method->flags & PH_ACC_PRIVATE || q->world->main_class))
        is_complete = ph_follow_route(q, ir, &route, PH_FROM_CALLERS, &operands);
    /* The call's own record falls back in the same way. */
    for (; !is_complete && q->precision > PH_BY_FLOW && !route.next;
         is_complete = ph_follow_route(q, ir, &route, PH_FROM_ANY_ARGUMENTS, &operands)) {
        q->precision--;
        q->steps_left = q->most_steps;
    }
    q->precision = PH_BY_PROGRAM;
    note_targets(r, route.api, operands, is_complete);
}

static void read_call(reader *r, const ph_method_ref *callee, bool is_static, uint32_t bci)
{
    const ph_reflective_api *api;
    if (r->found->is_fresh && ph_match_reflective_api(&r->q.finder, callee, is_static, &api) == PH_YES &&
        api->search != PH_SEARCH_DATA)
        follow(r, (ph_route){r->method, bci, NULL, api});
    const ph_wrapper *wrapper = ph_wrapper_called(&r->q, r->round->survey, callee);
    if (!wrapper)
        return;
    ph_push(r->kept, &r->found->callers, r->method);
    ph_each(route, &wrapper->routes) {
        if (r->found->is_fresh || ph_map_get(&r->round->latest, (uintptr_t)*route, 0))
            follow(r, (ph_route){r->method, bci, *route, (*route)->api});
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
    const round_of_survey *round = user;
    surveyor *own = &round->surveyors[worker];
    uint32_t index = round->classes.items[job];
    ph_trim_library(own->library);
    ph_class_file *file =
        ph_open_class(own->library->code.workspace, round->survey->world.classes.items[index], NULL);
    for (uint32_t i = 0; file && i < ph_class_of(file)->method_count; i++) {
        reader r = {round, &own->kept, &round->found[index], round->settings, &ph_class_of(file)->methods[i]};
        r.q.library = own->library;
        r.q.finder.workspace = own->library->code.workspace;
        r.q.arena = r.q.finder.arena = &own->scratch;
        read_method(&r, file);
        ph_each(member, &r.q.trusted)
            ph_push(r.kept, &r.found->trusted, *member);
        ph_arena_reset(&own->scratch);
    }

    return true;
}

/* ---- Taking in a round ---- */

/* Returns the route as it is kept, or NULL if it is not. */
static const ph_route *add_route(ph_survey *survey, ph_route route, ph_arena *arena)
{
    void **slot = ph_map_slot(arena, &survey->wrappers, (uintptr_t)route.method, 0);
    ph_wrapper *wrapper = *slot = *slot ? *slot : ph_new(arena, ph_wrapper, 1);
    *ph_map_slot(arena, &survey->wrappers, (uintptr_t)route.method->name,
                 (uintptr_t)route.method->signature) = wrapper;
    ph_each(known, &wrapper->routes) {
        if ((*known)->bci == route.bci && (*known)->next == route.next)
            return NULL;
    }
    if (wrapper->routes.count == MOST_ROUTES) {
        wrapper->has_more = true;
        return NULL;
    }
    route.parameters.items =
        ph_copy(arena, route.parameters.items, route.parameters.count * sizeof(ph_value));
    ph_push(arena, &wrapper->routes, ph_copy(arena, &route, sizeof route));
    return ph_last(&wrapper->routes);
}

static void expose(round_of_survey *round, ph_members members, ph_map *exposed, ph_arena *arena)
{
    ph_world *world = &round->survey->world;
    ph_each(member, &members) {
        void **slot = ph_map_slot(arena, &world->reflected, (uintptr_t)*member, 0);
        if (*slot)
            continue;
        *ph_map_slot(arena, exposed, (uintptr_t)*member, 0) = *slot = world;
        ph_push(arena, &world->reflected_members, *member);
        round->is_heap_stale |= ph_heap_trusts(world->heap, *member);
    }
}

/* A class that is missing may be a binder. */
static void expose_to_missing_classes(round_of_survey *round, ph_arena *arena)
{
    ph_members members = {0};
    for (ph_member_sort sort = 0; sort < PH_MEMBER_SORT_COUNT; sort++)
        ph_expose(&round->exposure, (ph_open_lookup){sort}, &members);
    expose(round, members, &(ph_map){0}, arena);
}

static void take_in(round_of_survey *round, findings *found, ph_bitset next, ph_map *exposed, ph_arena *arena)
{
    ph_survey *survey = round->survey;
    ph_each(route, &found->routes) {
        const ph_route *added = add_route(survey, *route, arena);
        if (!added)
            continue;
        *ph_map_slot(arena, &round->latest, (uintptr_t)added, 0) = survey;
        ph_atom name = added->method->name[0] == '<' ? added->method->owner->type->name : added->method->name;
        *ph_dictionary_slot(arena, &round->wrapper_names, ph_atom_string(name)) = survey;
        ph_each_of(index, ph_classes_naming(&survey->world, added->method))
            ph_bitset_add(next, index);
    }
    ph_each(lookup, &found->open_lookups)
        ph_expose(&round->exposure, *lookup, &found->exposed);
    expose(round, found->exposed, exposed, arena);
    ph_each(caller, &found->callers) {
        *ph_map_slot(arena, &survey->callers, (uintptr_t)*caller, 0) = survey;
        *ph_map_slot(arena, &survey->callers, (uintptr_t)(*caller)->owner->type, 0) = survey;
    }
    ph_each(method, &found->recursive)
        ((ph_wrapper *)ph_map_get(&survey->wrappers, (uintptr_t)*method, 0))->has_more = true;
    round->has_unknown_calls |= found->has_unknown_calls;
    round->has_unknown_constructions |= found->has_unknown_constructions;
    *found = (findings){.trusted = found->trusted};
}

static void renew_heap(round_of_survey *round)
{
    ph_world *world = &round->survey->world;
    round->is_heap_stale = false;
    round->settings.heap = world->heap = ph_heap_renewed(world->heap, &round->heap_options);
}

/* Has the classes that trusted any of these read afresh. */
static void distrust(round_of_survey *round, const ph_map *exposed, ph_bitset next)
{
    for (uint32_t i = 0; i < round->survey->world.classes.count; i++)
        ph_each(member, &round->found[i].trusted) {
            if (ph_map_get(exposed, (uintptr_t)*member, 0)) {
                round->found[i].is_fresh = true;
                ph_bitset_add(next, i);
            }
        }
}

/* Gives the classes of the next round. */
static ph_bitset conclude(round_of_survey *round, ph_arena *arena)
{
    uint32_t class_count = round->survey->world.classes.count;
    ph_bitset next = ph_bitset_new(arena, class_count);
    ph_map exposed = {0};
    round->latest = (ph_map){0};
    ph_each(index, &round->classes)
        take_in(round, &round->found[*index], next, &exposed, arena);
    if (exposed.count)
        distrust(round, &exposed, next);
    /* Simulating anew is costly, so it waits until nothing else is left. */
    if (round->is_heap_stale && ph_bitset_next(next, 0) == PH_NO_BIT) {
        renew_heap(round);
        *ph_map_slot(arena, &exposed, (uintptr_t)&round->survey->world, 0) = round;
        distrust(round, &exposed, next);
    }
    return next;
}

static const void *compute(ph_context *cx)
{
    ph_arena *arena = ph_arena_of(cx);
    ph_program *program = ph_program_of(cx);
    ph_survey *survey = ph_new(arena, ph_survey, 1);
    ph_world *world = &survey->world;
    round_of_survey round = {
        survey, ph_begin_inquiry(cx, PH_BY_PROGRAM), {cx, world}, ph_heap_options_of(cx)};
    round.settings.heap = world->heap = ph_heap_given(program, &round.heap_options, &world->reflected);
    round.settings.world = world;
    round.settings.explains = false;
    ph_index_world(cx, world);
    if (world->calls_missing_class)
        expose_to_missing_classes(&round, arena);
    /* Until the survey is over, any reflective call may yet turn out to be unresolved. */
    world->has_unknown_calls = world->has_unknown_constructions = true;

    unsigned threads = ph_thread_count(ph_run_options_of(cx)->threads);
    ph_arena empty = {.allocator = ph_program_allocator(program)};
    round.surveyors = ph_new(arena, surveyor, threads);
    for (unsigned i = 0; i < threads; i++)
        round.surveyors[i] = (surveyor){ph_take_library(world, program), empty, empty};
    round.found = ph_new(arena, findings, world->classes.count);
    ph_each_bit(index, world->reflectors)
        round.found[index].is_fresh = true;
    for (ph_bitset pending = world->reflectors; ph_bitset_next(pending, 0) != PH_NO_BIT;
         pending = conclude(&round, arena)) {
        round.classes.count = 0;
        ph_each_bit(index, pending)
            ph_push(arena, &round.classes, index);
        ph_parallel_for(threads, round.classes.count, read_class, &round);
    }
    for (unsigned i = 0; i < threads; i++) {
        round.surveyors[i].library->is_taken = false;
        ph_arena_free(&round.surveyors[i].scratch);
        ph_arena_free(&round.surveyors[i].kept);
    }

    ph_forget_shadows(world->heap);
    world->has_unknown_calls = round.has_unknown_calls;
    world->has_unknown_constructions = round.has_unknown_constructions;
    return survey;
}

static void release(void *survey)
{
    ph_release_world(&((ph_survey *)survey)->world);
}

static const ph_pass survey_pass = {"reflection_survey", .compute_program = compute,
                                    .release_program = release};

const ph_survey *ph_need_survey(ph_context *cx)
{
    return ph_need_program(cx, &survey_pass);
}

const ph_world *ph_need_world(ph_context *cx)
{
    return &ph_need_survey(cx)->world;
}
