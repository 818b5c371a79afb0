/* Resolution and dispatch: the rules one by one, and random hierarchies against the real JVM. */
#include "support/assembler.h"
#include "support/command.h"
#include "support/files.h"
#include "support/fixture.h"
#include "support/random.h"
#include "support/test.h"

#include <phial/hierarchy.h>
#include <phial/resolution.h>
#include <stdio.h>

#define GIVES_STRING "()Ljava/lang/String;"

static const ph_type *type_named(fixture *f, const char *name)
{
    return ph_type_named(ph_program_universe(f->program), ph_string_of(name));
}

static const ph_class *class_named(fixture *f, const char *name)
{
    return ph_load(f->program, type_named(f, name), PH_SIGNATURES);
}

static ph_method_ref method_ref(fixture *f, const char *owner, const char *name, const char *descriptor)
{
    ph_universe *universe = ph_program_universe(f->program);
    return (ph_method_ref){type_named(f, owner), ph_intern(universe, ph_string_of(name)),
                           ph_signature_of(universe, ph_string_of(descriptor)),
                           owner[0] != '[' && class_named(f, owner)->flags & PH_ACC_INTERFACE};
}

/* The class that declares the member, the error, or "?" and the missing class. */
static const char *outcome(fixture *f, ph_linkage linkage, const ph_class *owner, const ph_class *missing)
{
    if (linkage == PH_LINKAGE_UNKNOWN)
        return ph_format(&f->arena, "?%s", missing->type->name);
    return linkage == PH_LINKED ? owner->type->name : ph_linkage_error(linkage);
}

static const char *method_outcome(fixture *f, ph_method_link link)
{
    return outcome(f, link.linkage, link.method ? link.method->owner : NULL, link.missing);
}

static const char *field(fixture *f, const char *owner, const char *name, const char *type)
{
    ph_universe *universe = ph_program_universe(f->program);
    ph_field_ref ref = {type_named(f, owner), ph_intern(universe, ph_string_of(name)),
                        ph_type_of_descriptor(universe, ph_string_of(type))};
    ph_field_link link = ph_resolve_field(f->program, &ref, &f->arena);
    return outcome(f, link.linkage, link.field ? link.field->owner : NULL, link.missing);
}

static const char *method(fixture *f, const char *owner, const char *name, const char *descriptor)
{
    ph_method_ref ref = method_ref(f, owner, name, descriptor);
    return method_outcome(f, ph_resolve_method(f->program, &ref, &f->arena));
}

static const char *dispatch(fixture *f, const char *owner, const char *receiver)
{
    ph_method_ref ref = method_ref(f, owner, "m", "()V");
    const ph_method *resolved = ph_resolve_method(f->program, &ref, &f->arena).method;
    assert_non_null(resolved);
    return method_outcome(f,
                          ph_select_virtual(f->program, &ref, resolved, type_named(f, receiver), &f->arena));
}

static void fields_come_from_interfaces_before_superclasses(void **state)
{
    fixture *f = fixture_assemble("interface a/I static field x I\n"
                                  "interface a/J implements a/I\n"
                                  "class a/A field x I  field x J  private field y I\n"
                                  "class a/B extends a/A implements a/J\n"
                                  "class a/C extends a/A implements a/Gone  field z I");
    assert_string_equal(field(f, "a/B", "x", "I"), "a/I");
    assert_string_equal(field(f, "a/B", "x", "J"), "a/A");
    assert_string_equal(field(f, "a/B", "y", "I"), "a/A");
    assert_string_equal(field(f, "a/B", "x", "Z"), "java/lang/NoSuchFieldError");
    assert_string_equal(field(f, "[I", "length", "I"), "java/lang/NoSuchFieldError");
    assert_string_equal(field(f, "a/C", "z", "I"), "a/C");
    assert_string_equal(field(f, "a/C", "x", "I"), "?a/Gone");
    fixture_close(f);
}

static void arrays_interfaces_and_handles_have_rules_of_their_own(void **state)
{
    fixture *f = fixture_assemble("class a/A");
    assert_string_equal(method(f, "[[I", "clone", "()Ljava/lang/Object;"), "java/lang/Object");
    assert_string_equal(method(f, "[I", "<init>", "()V"), "java/lang/NoSuchMethodError");
    assert_string_equal(method(f, "a/A", "<init>", "()V"), "java/lang/NoSuchMethodError");
    assert_string_equal(method(f, "java/lang/Runnable", "hashCode", "()I"), "java/lang/Object");
    assert_string_equal(method(f, "java/lang/Runnable", "finalize", "()V"), "java/lang/NoSuchMethodError");
    assert_string_equal(method(f, "java/util/List", "of", "()Ljava/util/List;"), "java/util/List");
    assert_string_equal(method(f, "java/util/ArrayList", "of", "()Ljava/util/List;"),
                        "java/lang/NoSuchMethodError");
    assert_string_equal(method(f, "java/lang/invoke/VarHandle", "get", "(JJ)Z"),
                        "java/lang/invoke/VarHandle");
    assert_string_equal(method(f, "java/lang/invoke/DirectMethodHandle", "invokeExact", "()V"),
                        "java/lang/invoke/MethodHandle");
    assert_string_equal(method(f, "java/lang/invoke/MethodHandle", "bindTo", "()V"),
                        "java/lang/NoSuchMethodError");

    ph_method_ref ref = method_ref(f, "java/lang/Runnable", "run", "()V");
    const ph_method *run = ph_resolve_method(f->program, &ref, &f->arena).method;
    assert_int_equal(ph_select_virtual(f->program, &ref, run, type_named(f, "[I"), &f->arena).linkage,
                     PH_INCOMPATIBLE_CLASS_CHANGE_ERROR);
    ref.owner_is_interface = false;
    assert_int_equal(ph_resolve_method(f->program, &ref, &f->arena).linkage,
                     PH_INCOMPATIBLE_CLASS_CHANGE_ERROR);
    fixture_close(f);
}

static void a_package_private_method_is_overridden_through_a_public_one(void **state)
{
    fixture *f = fixture_assemble("class a/A native method m ()V\n"
                                  "class b/B extends a/A public native method m ()V\n"
                                  "class a/C extends b/B public native method m ()V\n"
                                  "class b/D extends a/C native method m ()V\n"
                                  "class b/E extends a/Gone native method m ()V");
    assert_string_equal(dispatch(f, "a/A", "b/B"), "a/A");
    assert_string_equal(dispatch(f, "a/A", "a/C"), "a/C");
    assert_string_equal(dispatch(f, "a/A", "b/D"), "b/D");
    assert_string_equal(dispatch(f, "a/A", "b/E"), "?a/Gone");
    const ph_method *top = fixture_method(f, "a.A.m");
    assert_int_equal(ph_can_override(f->program, fixture_method(f, "b.B.m"), top), PH_NO);
    assert_int_equal(ph_can_override(f->program, fixture_method(f, "a.C.m"), top), PH_YES);
    assert_int_equal(ph_can_override(f->program, fixture_method(f, "b.D.m"), top), PH_YES);
    assert_int_equal(ph_can_override(f->program, fixture_method(f, "b.E.m"), top), PH_UNKNOWN);
    fixture_close(f);
}

static void defaults_can_conflict_or_be_taken_back(void **state)
{
    fixture *f = fixture_assemble("interface a/I version 52 public method m ()V return\n"
                                  "interface a/J version 52 public method m ()V return\n"
                                  "interface a/K implements a/I public abstract method m ()V\n"
                                  "class a/Both implements a/I implements a/J\n"
                                  "class a/Retracted implements a/I implements a/K\n"
                                  "class a/Rescued implements a/K implements a/J\n"
                                  "class a/Open implements a/I implements a/Gone\n"
                                  "class a/Own implements a/I implements a/Gone public native method m ()V");
    assert_string_equal(dispatch(f, "a/I", "a/Both"), "java/lang/IncompatibleClassChangeError");
    assert_string_equal(dispatch(f, "a/I", "a/Retracted"), "java/lang/AbstractMethodError");
    assert_string_equal(dispatch(f, "a/I", "a/Rescued"), "a/J");
    assert_string_equal(dispatch(f, "a/I", "a/Open"), "?a/Gone");
    assert_string_equal(dispatch(f, "a/I", "a/Own"), "a/Own");
    assert_string_equal(method(f, "a/Retracted", "m", "()V"), "a/K");
    assert_string_equal(method(f, "a/Open", "m", "()V"), "?a/Gone");
    assert_string_equal(method(f, "a/Gone", "m", "()V"), "?a/Gone");
    fixture_close(f);
}

static void a_cycle_links_nothing(void **state)
{
    fixture *f =
        fixture_assemble("class a/A extends a/B field x I native method m ()V  class a/B extends a/A");
    assert_string_equal(method(f, "a/A", "m", "()V"), "java/lang/ClassCircularityError");
    assert_string_equal(field(f, "a/B", "x", "I"), "java/lang/ClassCircularityError");
    fixture_close(f);
}

/* Each interface extends the two before it, so the paths to the top are beyond counting. */
static void a_deep_lattice_is_searched_once(void **state)
{
    ph_arena arena = {0};
    ph_text source = {&arena};
    ph_put(&source, "interface a/I0 static field x I public abstract method m ()V  interface a/I1\n");
    for (int i = 2; i < 500; i++)
        ph_put_format(&source, "interface a/I%d implements a/I%d implements a/I%d\n", i, i - 1, i - 2);
    fixture *f = fixture_assemble(ph_text_chars(&source));
    assert_string_equal(method(f, "a/I499", "m", "()V"), "a/I0");
    assert_string_equal(field(f, "a/I499", "y", "I"), "java/lang/NoSuchFieldError");
    fixture_close(f);
    ph_arena_free(&arena);
}

/* ---- Random hierarchies ---- */

enum { HIERARCHIES = 60, INTERFACES = 4, TYPES = 9 };

typedef enum { VIRTUAL, SPECIAL } call_kind;

/* A class that extends the receiver, and calls `m` of the owner on itself. */
typedef struct {
    const char *caller, *owner;
    call_kind kind;
} call;

typedef struct {
    ph_arena arena;
    uint64_t seed;
    ph_text source;
    PH_VECTOR(call) calls;
} generator;

static void put_method(generator *g, const char *type, bool is_interface)
{
    static const char *const in_class[] = {"public", "public",  "protected",      "",
                                           "",       "private", "public abstract"};
    static const char *const in_interface[] = {"public", "public", "public abstract", "private",
                                               "public static"};
    if (random_below(&g->seed, 5) < 2)
        return;
    const char *flags = is_interface ? in_interface[random_below(&g->seed, PH_COUNT(in_interface))]
                                     : in_class[random_below(&g->seed, PH_COUNT(in_class))];
    ph_put_format(&g->source, "%s method m " GIVES_STRING "\n", flags);
    if (!strstr(flags, "abstract"))
        ph_put_format(&g->source, "\"%s\" areturn\n", type);
}

static void put_constructor(generator *g, const char *superclass)
{
    ph_put_format(&g->source, "extends %s public method <init> ()V aload 0 init %s return\n", superclass,
                  superclass);
}

static void put_caller(generator *g, const char *superclass, const char *owner, bool is_interface,
                       call_kind kind)
{
    const char *name = ph_format(&g->arena, "a/Caller%u", g->calls.count);
    ph_put_format(&g->source, "public class %s version 52\n", name);
    put_constructor(g, superclass);
    const char *invoke = kind == SPECIAL ? "invokespecial"
                         : is_interface  ? "invokeinterface"
                                         : "invokevirtual";
    ph_put_format(&g->source,
                  "public static method run " GIVES_STRING " new %s dup init %s %s %s.m " GIVES_STRING
                  " areturn\n",
                  name, name, invoke, owner);
    ph_push(&g->arena, &g->calls, (call){name, owner, kind});
}

static void put_hierarchy(generator *g, int number)
{
    const char *names[TYPES];
    uint32_t above[TYPES];
    for (uint32_t i = 0; i < TYPES; i++) {
        bool is_interface = i < INTERFACES;
        names[i] = ph_format(&g->arena, "%c/H%dT%u", "ab"[random_below(&g->seed, 2)], number, i);
        above[i] = 1U << i | (i > INTERFACES ? above[i - 1] : 0);
        ph_put_format(&g->source, "public abstract %s %s version 52\n", is_interface ? "interface" : "class",
                      names[i]);
        for (uint32_t j = 0; j < PH_MIN(i, INTERFACES); j++) {
            if (random_below(&g->seed, 4) == 0) {
                ph_put_format(&g->source, "implements %s\n", names[j]);
                above[i] |= above[j];
            }
        }
        if (!is_interface)
            put_constructor(g, i > INTERFACES ? names[i - 1] : "java/lang/Object");
        put_method(g, names[i], is_interface);
    }
    for (uint32_t receiver = INTERFACES; receiver < TYPES; receiver += 2) {
        for (uint32_t owner = 0; owner <= receiver; owner++) {
            if (above[receiver] >> owner & 1)
                put_caller(g, names[receiver], names[owner], owner < INTERFACES, VIRTUAL);
            if (owner >= INTERFACES)
                put_caller(g, names[receiver], names[owner], false, SPECIAL);
        }
    }
}

static const char *predict(fixture *f, const call *c)
{
    const ph_class *caller = class_named(f, c->caller);
    ph_method_ref ref = method_ref(f, c->owner, "m", GIVES_STRING);
    ph_method_link link = ph_resolve_method(f->program, &ref, &f->arena);
    if (!link.method)
        return method_outcome(f, link);
    if (ph_is_accessible(f->program, caller, ref.owner, link.method->owner, link.method->flags) == PH_NO)
        return ph_linkage_error(PH_ILLEGAL_ACCESS_ERROR);
    return method_outcome(f, c->kind == SPECIAL
                                 ? ph_select_special(f->program, &ref, link.method, caller, &f->arena)
                                 : ph_select_virtual(f->program, &ref, link.method, caller->type, &f->arena));
}

/* The two departures from the specification that phial/resolution.h names. */
static bool hotspot_may_refuse(fixture *f, const call *c, const char *predicted)
{
    if (strcmp(predicted, ph_linkage_error(PH_INCOMPATIBLE_CLASS_CHANGE_ERROR)) == 0)
        return true;
    for (const ph_class *at = class_named(f, c->caller); at; at = at->superclass) {
        const ph_method *namesake = ph_declared_method(f->program, at, "m", NULL);
        if (namesake && namesake->flags & PH_ACC_PRIVATE)
            return class_named(f, predicted)->flags & PH_ACC_INTERFACE;
    }
    return false;
}

static void calls_run_what_the_jvm_runs(void **state)
{
    generator *g = &(generator){.seed = 1};
    g->source.arena = &g->arena;
    for (int i = 0; i < HIERARCHIES; i++)
        put_hierarchy(g, i);
    const char *folder = make_temporary_folder(&g->arena);
    assembled_classes classes = assemble(&g->arena, ph_text_chars(&g->source));
    ph_each(class_, &classes)
        write_file(&g->arena, ph_format(&g->arena, "%s/%s.class", folder, class_->name), class_->bytes);
    fixture *f = fixture_open(folder);

    const char *java =
        ph_format(&g->arena, "%s/bin/java", ph_class_path_jdk(ph_program_class_path(f->program)));
    command_result oracle =
        run_program(&g->arena, java, "-cp", ph_format(&g->arena, "%s:" FIXTURE_CLASSES("linkage"), folder),
                    "CallOracle", ph_format(&g->arena, "%u", g->calls.count));
    assert_string_equal(oracle.err, "");
    unsigned wrong = 0;
    const char *line = oracle.out;
    ph_each(c, &g->calls) {
        ph_string actual = {line, strcspn(line, "\n")};
        assert_int_not_equal(actual.length, 0);
        line += actual.length + 1;
        const char *predicted = predict(f, c);
        if (ph_string_is(actual, ph_linkage_error(PH_ABSTRACT_METHOD_ERROR)) &&
            hotspot_may_refuse(f, c, predicted))
            continue;
        if (!ph_string_is(actual, predicted) && wrong++ < 20)
            fprintf(stderr, "%s (%d) calls %s.m: the JVM gives %.*s, and phial %s\n", c->caller, c->kind,
                    c->owner, (int)actual.length, actual.chars, predicted);
    }
    print_message("%u calls\n", g->calls.count);
    assert_int_equal(wrong, 0);
    fixture_close(f);
    remove_folder(folder);
    ph_arena_free(&g->arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_come_from_interfaces_before_superclasses),
        cmocka_unit_test(arrays_interfaces_and_handles_have_rules_of_their_own),
        cmocka_unit_test(a_package_private_method_is_overridden_through_a_public_one),
        cmocka_unit_test(defaults_can_conflict_or_be_taken_back),
        cmocka_unit_test(a_cycle_links_nothing),
        cmocka_unit_test(a_deep_lattice_is_searched_once),
        cmocka_unit_test(calls_run_what_the_jvm_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
