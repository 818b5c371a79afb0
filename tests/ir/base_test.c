#include "support/test.h"

#include <math.h>
#include <phial/bitset.h>
#include <phial/json.h>
#include <phial/map.h>
#include <phial/parallel.h>
#include <phial/type.h>
#include <phial/vector.h>
#include <stdlib.h>

static ph_arena arena;

static void *counted_allocate(void *user, size_t size)
{
    *(size_t *)user += size;
    return malloc(size);
}

static void counted_release(void *user, void *chunk, size_t size)
{
    *(size_t *)user -= size;
    free(chunk);
}

static void an_arena_reuses_and_returns_its_chunks(void **state)
{
    size_t held = 0;
    ph_arena own = {.allocator = &(ph_allocator){counted_allocate, counted_release, &held}};
    const char *kept = ph_copy_string(&own, ph_string_of("kept"));
    ph_mark mark = ph_arena_mark(&own);
    for (int round = 0; round < 1000; round++) {
        for (size_t size = 0; size < 100000; size = size * 3 + 1)
            assert_int_equal((uintptr_t)ph_allocate_zeroed(&own, size) % 8, 0);
        ph_arena_rewind(&own, mark);
    }
    assert_string_equal(kept, "kept");
    assert_in_range(held, 1, 1 << 20);
    ph_arena_free(&own);
    assert_int_equal(held, 0);
}

static void tables_and_vectors_keep_all_as_they_grow(void **state)
{
    ph_map map = {0};
    ph_dictionary dictionary = {0};
    PH_VECTOR(const char *) names = {0};
    for (uintptr_t i = 0; i < 5000; i++) {
        const char *name = ph_format(&arena, "%d", (int)i);
        ph_push(&arena, &names, name);
        *ph_map_slot(&arena, &map, i / 2, i % 2) =
            *ph_dictionary_slot(&arena, &dictionary, ph_string_of(name)) = (void *)name;
    }
    for (uintptr_t i = 0; i < 5000; i++) {
        assert_ptr_equal(ph_map_get(&map, i / 2, i % 2), names.items[i]);
        assert_ptr_equal(ph_dictionary_get(&dictionary, ph_string_of(ph_format(&arena, "%d", (int)i))),
                         names.items[i]);
    }
    assert_null(ph_map_get(&map, 0, 2));
    assert_null(ph_dictionary_get(&dictionary, ph_string_of("")));
}

static void a_bit_set_is_visited_in_order(void **state)
{
    ph_bitset set = ph_bitset_new(&arena, 200);
    assert_true(ph_bitset_add(set, 199) && ph_bitset_add(set, 0) && ph_bitset_add(set, 63) &&
                ph_bitset_add(set, 64));
    assert_false(ph_bitset_add(set, 63));
    ph_text seen = {&arena};
    ph_each_bit(bit, set)
        ph_put_format(&seen, "%u ", bit);
    assert_string_equal(ph_text_chars(&seen), "0 63 64 199 ");
}

static void numbers_read_as_in_java(void **state)
{
    ph_text text = {&arena};
    const double reals[] = {0.0,       -0.0,      100.0,    0.001, 1e-4,     1e7,
                            9999999.5, 0.1 + 0.2, 4.9e-324, NAN,   -INFINITY};
    for (size_t i = 0; i < PH_COUNT(reals); i++) {
        ph_put_double(&text, reals[i]);
        ph_put_char(&text, ' ');
    }
    ph_put_float(&text, 0.1F);
    ph_put_int(&text, INT64_MIN);
    assert_string_equal(ph_text_chars(&text),
                        "0.0 -0.0 100.0 0.001 1.0E-4 1.0E7 9999999.5 0.30000000000000004 4.9E-324 NaN "
                        "-Infinity 0.1-9223372036854775808");
}

/* NUL, a pair of surrogates, a lone one, an escape, a stray byte. */
static const char awkward[] = "plain text, \"q\"\\\n\xC0\x80\xED\xA0\xBD\xED\xB8\x80\xED\xA0\x80\x1B\x80";

static void awkward_text_stays_text(void **state)
{
    ph_text text = {&arena};
    ph_put_visible(&text, ph_string_of(awkward));
    assert_string_equal(ph_text_chars(&text),
                        "plain text, \"q\"\\\\u000a\\u0000\U0001F600\\ud800\\u001b\uFFFD");
    text.length = 0;
    ph_put_quoted(&text, ph_string_of(awkward));
    assert_string_equal(ph_text_chars(&text),
                        "\"plain text, \\\"q\\\"\\\\\\n\\u0000\U0001F600\\ud800\\u001b\uFFFD\"");
    assert_string_equal(ph_to_modified_utf8(&arena, (ph_string){"\0\U0001F600", 5}),
                        "\xC0\x80\xED\xA0\xBD\xED\xB8\x80");
}

static void json_places_its_commas(void **state)
{
    ph_text text = {&arena};
    ph_json json = {&text};
    ph_json_open(&json, '{');
    ph_json_open(ph_json_key(&json, "a"), '[');
    ph_json_int(&json, 1);
    ph_json_bool(&json, false);
    ph_json_close(&json, ']');
    ph_json_chars(ph_json_key(&json, "b"), "\xC0\x80\xED\xA0\x80");
    ph_json_end_record(&json);
    assert_string_equal(ph_text_chars(&text), "{\"a\":[1,false],\"b\":\"\\u0000\\\\ud800\"}\n");
}

static void descriptors_are_parsed_once(void **state)
{
    ph_universe *u = ph_universe_new(NULL);
    const ph_signature *signature = ph_signature_of(u, ph_string_of("(J[[La/B$C;Z)V"));
    assert_ptr_equal(signature, ph_signature_of(u, ph_string_of("(J[[La/B$C;Z)V")));
    assert_int_equal(signature->parameter_count, 3);
    assert_int_equal(signature->parameter_words, 4);
    assert_string_equal(ph_type_name(&arena, signature->parameters[1]), "a.B$C[][]");
    assert_ptr_equal(ph_element_type(signature->parameters[1]), ph_type_named(u, ph_string_of("a/B$C")));
    assert_int_equal(ph_type_named(u, ph_string_of("I"))->sort, PH_TYPE_CLASS);

    const char *const malformed[] = {"",      "(",    "()",   "(V)V", "(L;)V", "(La.B;)V",
                                     "(La)V", "()VV", "([)V", "()[V", "I"};
    for (size_t i = 0; i < PH_COUNT(malformed); i++)
        assert_null(ph_signature_of(u, ph_string_of(malformed[i])));
    assert_null(ph_intern(u, (ph_string){"a\0b", 3}));
    const ph_type *deepest = signature->parameters[0];
    while (ph_array_of(u, deepest))
        deepest = ph_array_of(u, deepest);
    assert_int_equal(deepest->dimensions, PH_MAX_DIMENSIONS);
    ph_universe_free(u);
}

enum { RACERS = 8, NAMES = 3000 };

typedef struct race {
    ph_universe *universe;
    const ph_signature *seen[RACERS][NAMES];
} race;

static bool intern_all(void *user, unsigned worker, size_t racer)
{
    race *r = user;
    ph_arena own = {0};
    for (int i = 0; i < NAMES; i++)
        r->seen[racer][i] = ph_signature_of(r->universe, ph_string_of(ph_format(&own, "([LC%d;)V", i)));
    ph_arena_free(&own);
    return true;
}

static void threads_agree_on_what_is_interned(void **state)
{
    race *r = ph_new(&arena, race, 1);
    r->universe = ph_universe_new(NULL);
    ph_parallel_for(RACERS, RACERS, intern_all, r);
    assert_string_equal(r->seen[0][17]->descriptor, "([LC17;)V");
    for (int racer = 1; racer < RACERS; racer++)
        assert_memory_equal(r->seen[0], r->seen[racer], sizeof r->seen[0]);
    ph_universe_free(r->universe);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_arena_reuses_and_returns_its_chunks),
        cmocka_unit_test(tables_and_vectors_keep_all_as_they_grow),
        cmocka_unit_test(a_bit_set_is_visited_in_order),
        cmocka_unit_test(numbers_read_as_in_java),
        cmocka_unit_test(awkward_text_stays_text),
        cmocka_unit_test(json_places_its_commas),
        cmocka_unit_test(descriptors_are_parsed_once),
        cmocka_unit_test(threads_agree_on_what_is_interned),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    ph_arena_free(&arena);
    return failed;
}
