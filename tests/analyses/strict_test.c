/* Each rule of the strict level, on the shortest bytecode that shows it. */
#include "support/fixture.h"
#include "support/test.h"

#include <phial/reflection.h>
#include <phial/runner.h>

#define STRING "Ljava/lang/String;"
#define CLASS "Ljava/lang/Class;"
#define OBJECT "Ljava/lang/Object;"
#define LOADER "Ljava/lang/ClassLoader;"
#define LOOKUP "Ljava/lang/invoke/MethodHandles$Lookup;"
#define SIGNATURE "Ljava/lang/invoke/MethodType;"

#define FOR_NAME " invokestatic Class.forName (" STRING ")" CLASS " "
#define FOR_NAME_3 " invokestatic Class.forName (" STRING "Z" LOADER ")" CLASS " "
#define GET_FIELDS " invokevirtual Class.getFields ()[Ljava/lang/reflect/Field; "
#define GET_CONSTRUCTOR " invokevirtual Class.getConstructor ([" CLASS ")Ljava/lang/reflect/Constructor; "
#define GET_LOADER " invokevirtual Class.getClassLoader ()" LOADER " "
#define LOAD_CLASS(owner) " invokevirtual " owner ".loadClass (" STRING ")" CLASS " "
#define NEW_LOOKUP " invokestatic java/lang/invoke/MethodHandles.lookup ()" LOOKUP " "
#define METHOD_TYPE(parameters)                                                                              \
    " invokestatic java/lang/invoke/MethodType.methodType (" parameters ")" SIGNATURE " "
#define FIND_VIRTUAL                                                                                         \
    " invokevirtual java/lang/invoke/MethodHandles$Lookup.findVirtual (" CLASS STRING SIGNATURE              \
    ")Ljava/lang/invoke/MethodHandle; "
#define INT " getstatic Integer.TYPE " CLASS " "
/* The receiver of GET_CONSTRUCTOR, and then a new array of one class. */
#define ARRAY " Integer.class 1 anewarray Class "
#define CALL " invokestatic Thread.yield ()V "

#define FOLDS(values) "\"status\":\"resolved\",\"values\":[[" values "]]"
#define FINDS(target) "\"targets\":[\"" target "\"]"
#define FAILS(reason) "\"status\":\"unresolved\",\"reason\":\"" reason "\"}"

/* `code` is the body of a static method (int, String, Class, ClassLoader), and `last` part of its last
 * record. */
typedef struct {
    const char *name, *code, *last;
} rule;

// clang-format off
static const rule rules[] = {
    {"a literal", "\"A\"" FOR_NAME, FOLDS("\"A\"")},
    {"null", "aconst_null" FOR_NAME, FOLDS("null") "," FINDS("throws:java.lang.NullPointerException")},
    {"a parameter", "aload 1" FOR_NAME, FAILS("name: parameter 2")},
    {"a named parameter", "var n " STRING " a b 1  a: aload 1" FOR_NAME "b:", FAILS("name: parameter n")},
    {"a store and a load", "\"A\" astore 1 aload 1 astore 300 aload 300" FOR_NAME, FOLDS("\"A\"")},
    {"a store of no constant", "\"A\" astore 4 aload 1 astore 4 aload 4" FOR_NAME, FAILS("name: parameter 2")},
    {"wide values", "\"A\" 1L 2.0D dstore 4 lstore 6 1.0F 100 1000 pop2 pop lload 6 pop2" FOR_NAME, FOLDS("\"A\"")},
    {"a primitive class", INT GET_FIELDS, FOLDS("\"int\"")},
    {"Void.TYPE", "getstatic Void.TYPE " CLASS GET_FIELDS, FOLDS("\"void\"")},
    {"another TYPE", "getstatic a/B.TYPE " CLASS GET_FIELDS, FAILS("class: static field a.B.TYPE")},
    {"a field", "aload 1 getfield a/B.c " CLASS GET_FIELDS, FAILS("class: field a.B.c")},
    {"a result", "\"A\" invokevirtual Object.getClass ()" CLASS GET_FIELDS, FAILS("class: result of getClass()")},
    {"a concatenation", "\"A\" \"B\" invokevirtual String.concat (" STRING ")" STRING FOR_NAME, FAILS("name: concatenation")},
    {"a literal of an absent class", "a/Gone.class" GET_FIELDS, FOLDS("\"a.Gone\"") "," FINDS("unknown:a.Gone")},
    {"a dynamic constant", "ldc dynamic x " STRING " a/B.c ()V { }" FOR_NAME, FAILS("name: linked constant")},
    {"a method type constant", NEW_LOOKUP "String.class \"length\" ldc methodtype ()I" FIND_VIRTUAL, FAILS("method type: linked constant")},
    {"a method handle constant", "ldc handle invokestatic a/B.c ()V" FOR_NAME, FAILS("name: linked constant")},
    {"a cast", "\"A\" checkcast String" FOR_NAME, FAILS("name: cast")},
    {"a cast of null", "Object.class aconst_null checkcast [" CLASS GET_CONSTRUCTOR, FOLDS("\"java.lang.Object\",null") "," FINDS("java.lang.Object.<init>()V")},
    {"iinc", "0 istore 0 iinc 0 1 \"A\" iload 0 aload 3" FOR_NAME_3, FAILS("flag: computed number")},
    {"arithmetic", "\"A\" 0 1 iadd aload 3" FOR_NAME_3, FAILS("flag: computed number")},
    {"a conversion", "\"A\" 1L l2i aload 3" FOR_NAME_3, FAILS("flag: computed number")},
    {"a constant of another type", "String.class" FOR_NAME, FAILS("name: constant of the wrong type")},

    /* Merges. */
    {"two sources of one value", "iload 0 ifeq a \"A\" goto b a: \"A\" b:" FOR_NAME, FAILS("name: merge")},
    {"one source on two paths", "\"A\" iload 0 ifeq a nop a:" FOR_NAME, FOLDS("\"A\"")},
    {"dup and swap keep the source", "\"A\" iload 0 ifeq a 0 swap dup_x1 dup2 pop2 pop2 a:" FOR_NAME, FOLDS("\"A\"")},
    {"a load is a new source", "\"A\" astore 1 iload 0 ifeq a aload 1 goto b a: aload 1 b:" FOR_NAME, FAILS("name: merge")},
    {"a store is a new source", "\"A\" iload 0 ifeq a astore 1 goto b a: astore 1 b: aload 1" FOR_NAME, FAILS("name: merge")},
    {"a merge with no constant", "iload 0 ifeq a \"A\" astore 1 a: aload 1" FOR_NAME, FAILS("name: parameter 2")},
    {"no branch is pruned", "0 ifeq a \"A\" goto b a: \"B\" b:" FOR_NAME, FAILS("name: merge")},
    {"a loop without a store", "\"A\" astore 1 a: aload 1" FOR_NAME "pop iload 0 ifeq a", FOLDS("\"A\"")},
    {"a loop with a store", "\"A\" astore 1 a: aload 1" FOR_NAME "pop \"B\" astore 1 iload 0 ifeq a", FAILS("name: merge")},
    {"a switch", "\"A\" astore 1 iload 0 tableswitch 0 b a,b a: \"B\" astore 1 b: aload 1" FOR_NAME, FAILS("name: merge")},
    {"a handler sees each instruction", "try a b h any \"A\" astore 1 a: \"B\" astore 1" CALL "b: return h: aload 1" FOR_NAME, FAILS("name: merge")},
    {"a handler sees locals from before", "try a b h any \"A\" astore 1 a:" CALL "\"B\" astore 1 b: return h: aload 1" FOR_NAME, FOLDS("\"A\"")},
    {"a handler's stack", "try a b h any \"A\" a:" CALL "b: return h:" FOR_NAME, FAILS("name: caught exception")},
    {"a handler that nothing throws to", "try a b h any a: nop b: return h: \"A\"" FOR_NAME, FOLDS("\"A\"")},
    {"a malformed handler that nothing throws to", "try a b h any a: nop b: return h: pop2 pop2 \"A\"" FOR_NAME, FAILS("malformed code")},
    {"dead code", "return \"A\"" FOR_NAME, "\"status\":\"unreachable\"}"},
    {"jsr", "jsr s \"A\"" FOR_NAME "return s: astore 4 ret 4", FAILS("method with jsr")},

    /* forName. */
    {"forName gives a class that is there", "\"java.lang.String\"" FOR_NAME GET_FIELDS, FOLDS("\"java.lang.String\"")},
    {"forName of an absent class is resolved", "\"a.Gone\"" FOR_NAME, FINDS("throws:java.lang.ClassNotFoundException")},
    {"but gives no constant", "\"a.Gone\"" FOR_NAME GET_FIELDS, FAILS("class: absent class \\\"a.Gone\\\"")},
    {"forName of no constant", "aload 1" FOR_NAME GET_FIELDS, FAILS("class: parameter 2")},
    {"forName of [I", "\"[I\"" FOR_NAME GET_FIELDS, FOLDS("\"int[]\"")},
    {"forName of an array of a class", "\"[Ljava.lang.String;\"" FOR_NAME GET_FIELDS, FOLDS("\"java.lang.String[]\"")},
    {"forName of int", "\"int\"" FOR_NAME GET_FIELDS, "absent class"},
    {"forName of an internal name", "\"java/lang/String\"" FOR_NAME GET_FIELDS, "absent class"},
    {"forName of a source array", "\"java.lang.String[]\"" FOR_NAME GET_FIELDS, "absent class"},
    {"forName ignores the loader", "\"Test\" 0 aload 3" FOR_NAME_3, FOLDS("\"Test\",false") "," FINDS("Test")},
    {"and then gives a class too", "\"Test\" 1 aload 3" FOR_NAME_3 GET_FIELDS, FOLDS("\"Test\"")},
    {"forName needs the flag", "\"Test\" iload 0 aload 3" FOR_NAME_3, FAILS("flag: parameter 1")},

    /* Arrays. */
    {"an array, judged before the call", ARRAY "dup 0" INT "aastore" GET_CONSTRUCTOR, FOLDS("\"java.lang.Integer\",[\"int\"]") "," FINDS("java.lang.Integer.<init>(I)V")},
    {"null items", ARRAY GET_CONSTRUCTOR, FOLDS("\"java.lang.Integer\",[null]") "," FINDS("throws:java.lang.NoSuchMethodException")},
    {"the last store counts", ARRAY "dup dup 0" INT "aastore 0 aconst_null aastore" GET_CONSTRUCTOR, ",[null]]]"},
    {"a length that is no constant", "Integer.class iload 0 anewarray Class" GET_CONSTRUCTOR, FAILS("parameter types: array length")},
    {"a negative length", "Integer.class -1 anewarray Class" GET_CONSTRUCTOR, FAILS("parameter types: array length")},
    {"a length of 255", "Integer.class 255 anewarray Class" GET_CONSTRUCTOR, "null,null]]]"},
    {"a length of 256", "Integer.class 256 anewarray Class" GET_CONSTRUCTOR, FAILS("parameter types: array length")},
    {"an item that is no constant", ARRAY "dup 0 aload 2 aastore" GET_CONSTRUCTOR, FAILS("parameter types: parameter 3")},
    {"an index that is no constant", ARRAY "dup iload 0" INT "aastore" GET_CONSTRUCTOR, FAILS("parameter types: parameter 1")},
    {"a store past the end", ARRAY "dup 1" INT "aastore" GET_CONSTRUCTOR, "array store that may fail"},
    {"a store before the start", ARRAY "dup -1" INT "aastore" GET_CONSTRUCTOR, "array store that may fail"},
    {"a store of the wrong type", ARRAY "dup 0 \"A\" aastore" GET_CONSTRUCTOR, "array store that may fail"},
    {"an item that is read", "1 anewarray String dup 0 \"A\" aastore 0 aaload" FOR_NAME, FAILS("name: array element")},
    {"an array in a variable", ARRAY "astore 4 aload 4" GET_CONSTRUCTOR, "array escapes to a variable"},
    {"an alias in a variable", ARRAY "dup astore 4" GET_CONSTRUCTOR, "array escapes to a variable"},
    {"an alias in a static field", ARRAY "dup putstatic a/B.c " OBJECT GET_CONSTRUCTOR, "array escapes to a field"},
    {"an alias in a field", ARRAY "dup aload 1 swap putfield a/B.c " OBJECT GET_CONSTRUCTOR, "array escapes to a field"},
    {"an alias in a call", ARRAY "dup 1L invokestatic a/B.c (" OBJECT "J)V" GET_CONSTRUCTOR, "array escapes to a call"},
    {"an alias as a receiver", ARRAY "dup invokevirtual Object.notify ()V" GET_CONSTRUCTOR, "array escapes to a call"},
    {"an alias in an invokedynamic", ARRAY "dup invokedynamic x (" OBJECT ")V a/B.c ()V { }" GET_CONSTRUCTOR, "array escapes to a call"},
    {"an alias that is cast", ARRAY "dup checkcast Object pop" GET_CONSTRUCTOR, "array escapes by a cast"},
    {"an alias in an array", ARRAY "dup aload 1 swap 0 swap aastore" GET_CONSTRUCTOR, "array escapes to an array"},
    {"an alias that loses a merge", ARRAY "iload 0 ifeq a dup goto b a: aload 1 b: 0" INT "aastore" GET_CONSTRUCTOR, FAILS("parameter types: merge")},
    {"an alias that loses a merge late", ARRAY "iload 0 ifeq a aload 1 goto b a: dup b: 0" INT "aastore" GET_CONSTRUCTOR, FAILS("parameter types: merge")},
    {"a store on one path", ARRAY "iload 0 ifeq a dup 0" INT "aastore a:" GET_CONSTRUCTOR, FAILS("parameter types: merge")},
    {"another array that escapes", ARRAY "1 anewarray Class astore 4" GET_CONSTRUCTOR, ",[null]]]"},

    /* Other results that stay constant. */
    {"getClassLoader", "Test.class" GET_LOADER "\"Test\"" LOAD_CLASS("ClassLoader"), FOLDS("\"Test\"") "," FINDS("Test")},
    {"a loader that is no constant", "aload 3 \"Test\"" LOAD_CLASS("ClassLoader"), FAILS("loader: parameter 4")},
    {"loadClass gives no constant", "Test.class" GET_LOADER "\"Test\"" LOAD_CLASS("ClassLoader") GET_FIELDS, FAILS("class: result of loadClass()")},
    {"lookup and methodType", NEW_LOOKUP "String.class \"length\"" INT METHOD_TYPE(CLASS) FIND_VIRTUAL,
     FOLDS("\"lookup in Test\",\"java.lang.String\",\"length\",\"()I\"") "," FINDS("java.lang.String.length()I")},
    {"privateLookupIn", "Thread.class" NEW_LOOKUP "invokestatic java/lang/invoke/MethodHandles.privateLookupIn (" CLASS LOOKUP ")" LOOKUP
     " Thread.class \"exit\" getstatic Void.TYPE " CLASS METHOD_TYPE(CLASS) FIND_VIRTUAL, FINDS("java.lang.Thread.exit()V")},
    {"methodType of arrays and types", NEW_LOOKUP "String.class \"indexOf\"" INT "Object.class String.class 1 anewarray Class dup 0" INT "aastore"
     METHOD_TYPE(CLASS CLASS "[" CLASS) METHOD_TYPE(CLASS SIGNATURE) FIND_VIRTUAL, FINDS("java.lang.String.indexOf(" STRING "I)I")},
    {"methodType of a list", NEW_LOOKUP "String.class \"length\"" INT "aconst_null" METHOD_TYPE(CLASS "Ljava/util/List;") FIND_VIRTUAL,
     FAILS("method type: result of methodType()")},
    {"methodType that throws", NEW_LOOKUP "String.class \"length\"" INT "getstatic Void.TYPE " CLASS METHOD_TYPE(CLASS CLASS) FIND_VIRTUAL,
     FAILS("method type: result of methodType()")},
    {"a member gives no constant", ARRAY GET_CONSTRUCTOR "aconst_null invokevirtual java/lang/reflect/Constructor.newInstance ([" OBJECT ")" OBJECT,
     FAILS("member: result of getConstructor()")},

    /* Which calls count. */
    {"only a proxy's interfaces matter", "aload 3 1 anewarray Class dup 0 Runnable.class aastore aload 1 invokestatic java/lang/reflect/Proxy.newProxyInstance ("
     LOADER "[" CLASS "Ljava/lang/reflect/InvocationHandler;)" OBJECT, FOLDS("[\"java.lang.Runnable\"]") "," FINDS("proxy:java.lang.Runnable")},
    {"a call through a subclass", "aload 3 aload 1" LOAD_CLASS("java/net/URLClassLoader"), "\"api\":\"java.lang.ClassLoader.loadClass("},
    {"a static call through a subclass", "\"x\" invokestatic java/net/URLClassLoader.getSystemResource (" STRING ")Ljava/net/URL;", FINDS("x")},
    {"a call through a missing class", "aload 3 \"A\"" LOAD_CLASS("a/Gone"), FAILS("incomplete class a.Gone")},
    {"a namesake", "\"A\"" FOR_NAME "aload 3 aload 1" LOAD_CLASS("Test"), FOLDS("\"A\"")},
    {"a static method that hides", "\"A\"" FOR_NAME "\"x\" invokestatic Mine.getSystemResource (" STRING ")Ljava/net/URL; return\n"
     "class Mine extends ClassLoader static method getSystemResource (" STRING ")Ljava/net/URL; aconst_null areturn", FOLDS("\"A\"")},
};
// clang-format on

static bool collect(void *text, const char *chars, size_t length)
{
    ph_put_bytes(text, chars, length);
    return true;
}

static void check_last_record(const char *code, const char *part)
{
    ph_arena arena = {0};
    fixture *f =
        fixture_assemble(ph_format(&arena, "static method run (I" STRING CLASS LOADER ")V %s return", code));
    ph_text records = {&arena};
    const ph_pass *strict = ph_all_reflection_levels().items[0].pass;
    ph_run_result result = ph_run(
        f->program, &(ph_run_options){&strict, 1, .format = PH_FORMAT_JSONL, .sink = {collect, &records}});
    if (result.failed || !records.length)
        fail_msg("no records\n%s", ph_text_chars(&f->messages));
    records.length--;
    const char *last_break = strrchr(ph_text_chars(&records), '\n');
    assert_contains(last_break ? last_break : records.chars, part);
    fixture_close(f);
    ph_arena_free(&arena);
}

static void follows_rule(void **state)
{
    const rule *r = *state;
    check_last_record(r->code, r->last);
}

/* ---- Methods near the limit of 64 KB, which a quadratic analysis would not finish within its budget ---- */

static void many_slots_and_many_joins(void **state)
{
    ph_arena arena = {0};
    ph_text code = {&arena};
    ph_put(&code, "\"A\" astore 1\n");
    for (int i = 0; i < 2500; i++)
        ph_put_format(&code, "0 istore %d\n", 10 + i * 20);
    ph_put(&code, "top:\n");
    for (int i = 0; i < 2500; i++)
        ph_put_format(&code, "iload 0 ifeq skip%d 1 istore %d skip%d:\n", i, 10 + i * 20, i);
    ph_put(&code, "iload 0 ifeq top aload 1" FOR_NAME);
    check_last_record(ph_text_chars(&code), FOLDS("\"A\""));
    ph_arena_free(&arena);
}

static void many_handlers_in_a_row(void **state)
{
    ph_arena arena = {0};
    ph_text code = {&arena};
    ph_put(&code, "\"A\" astore 1\n");
    for (int i = 0; i < 5000; i++)
        ph_put_format(&code, "try a%d b%d h%d any a%d:" CALL "b%d: goto c%d h%d: astore 4 c%d:\n", i, i, i, i,
                      i, i, i, i);
    ph_put(&code, "aload 1" FOR_NAME);
    check_last_record(ph_text_chars(&code), FOLDS("\"A\""));
    ph_arena_free(&arena);
}

/* Every store is seen by every handler. */
static void work_past_the_budget_resolves_nothing(void **state)
{
    ph_arena arena = {0};
    ph_text code = {&arena};
    ph_put(&code, "a:\n");
    for (int i = 0; i < 2000; i++)
        ph_put(&code, "0 istore 0\n");
    ph_put(&code, "b: \"A\"" FOR_NAME "return\n");
    for (int i = 0; i < 2000; i++)
        ph_put_format(&code, "try a b h%d any h%d: athrow\n", i, i);
    check_last_record(ph_text_chars(&code), FAILS("work budget spent"));
    ph_arena_free(&arena);
}

int main(void)
{
    enum { LARGE = 3 };
    struct CMUnitTest tests[LARGE + PH_COUNT(rules)] = {
        cmocka_unit_test(many_slots_and_many_joins),
        cmocka_unit_test(many_handlers_in_a_row),
        cmocka_unit_test(work_past_the_budget_resolves_nothing),
    };
    for (size_t i = 0; i < PH_COUNT(rules); i++)
        tests[LARGE + i] =
            (struct CMUnitTest){rules[i].name, follows_rule, .initial_state = (void *)&rules[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
