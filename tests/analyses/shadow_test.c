/* The life cycle of the shadow heap, on the class Graph of tests/fixtures/heap. */
#include "support/fixture.h"
#include "support/test.h"

#include <phial/heap.h>

static fixture *f;
static ph_heap *heap;

static int open_heap(void **state)
{
    f = fixture_java("heap");
    heap = ph_heap_new(f->program, NULL);
    return 0;
}

static int close_heap(void **state)
{
    ph_heap_free(heap);
    fixture_close(f);
    return 0;
}

static const ph_field *of_graph(const char *name)
{
    return ph_declared_field(f->program, ph_find_class(f->program, "Graph"), name, NULL);
}

static const ph_field *of_node(const char *name)
{
    return ph_declared_field(f->program, ph_find_class(f->program, "Graph$Node"), name, NULL);
}

static ph_known root(const char *name)
{
    return ph_fold_static(heap, of_graph(name), NULL);
}

static bool is_reachable(ph_known object)
{
    return ph_reach_of(heap, object).is_reachable;
}

static void folding_reaches_the_field_and_its_class_but_not_the_object(void **state)
{
    const ph_type *node = of_node("name")->owner->type;
    ph_known first = ph_initial_static(heap, of_graph("FIRST"));
    assert_false(ph_is_type_reachable(heap, node) || ph_is_field_reachable(heap, of_graph("FIRST")));
    assert_ptr_equal(root("FIRST").as.object, first.as.object);
    assert_true(ph_is_field_reachable(heap, of_graph("FIRST")));
    assert_false(ph_is_type_reachable(heap, node));

    ph_known next = ph_fold_field(heap, first, of_node("next"));
    assert_ptr_equal(next.as.object, root("LAST").as.object);
    assert_true(ph_is_type_reachable(heap, node) && ph_is_field_reachable(heap, of_node("next")));
    assert_false(is_reachable(first) || is_reachable(next));
}

static void count_object(void *count, ph_known object)
{
    ++*(int *)count;
}

static void objects_reach_their_items_and_the_fields_that_are_read(void **state)
{
    int count = 0;
    ph_add_reachability_handler(heap, (ph_reachability_handler){count_object, .user = &count});
    assert_true(ph_mark_read(heap, of_graph("ALL")));
    ph_reach reach = ph_reach_of(heap, root("FIRST"));
    assert_true(reach.is_reachable && !reach.field && reach.holder.as.object == root("ALL").as.object);
    assert_true(ph_is_type_reachable(heap, of_node("name")->owner->type));
    assert_false(is_reachable(root("LAST")));
    assert_int_equal(count, 2);

    ph_mark_read(heap, of_node("next"));
    ph_mark_read(heap, of_graph("LAST"));
    assert_ptr_equal(ph_reach_of(heap, root("LAST")).field, of_node("next"));
    assert_int_equal(count, 3);

    const ph_method *method = fixture_method(f, "Graph$Node.next");
    ph_mark_embedded(heap, root("TWIN"), method);
    assert_ptr_equal(ph_reach_of(heap, root("TWIN")).method, method);
}

static void read_links(void *user, const ph_type *type)
{
    if (type == of_node("next")->owner->type)
        ph_mark_read(heap, of_node("next"));
}

static void a_handler_may_mark_more(void **state)
{
    ph_add_reachability_handler(heap, (ph_reachability_handler){.on_type = read_links});
    ph_mark_read(heap, of_graph("FIRST"));
    assert_true(is_reachable(root("LAST")));
}

static void in_an_open_world_only_unread_private_fields_hide_objects(void **state)
{
    ph_assume_open_world(heap);
    ph_mark_read(heap, of_graph("FIRST"));
    assert_true(is_reachable(root("LAST")));
    assert_false(is_reachable(ph_fold_field(heap, root("FIRST"), of_node("hidden"))));
}

static ph_known give(void *value, const ph_field *field, ph_known holder, ph_known original)
{
    return *(ph_known *)value;
}

static void transformers_decide_what_is_folded(void **state)
{
    ph_known null = {PH_KNOWN_NULL};
    ph_known offset = ph_known_int(16);
    assert_true(ph_add_transformer(heap, of_node("next"), (ph_transformer){give, &null}));
    assert_false(ph_add_transformer(heap, of_node("next"), (ph_transformer){give, &null}));
    assert_true(ph_add_transformer(heap, of_graph("OFFSET"), (ph_transformer){give, &offset, true}));
    assert_int_equal(ph_fold_field(heap, root("FIRST"), of_node("next")).kind, PH_KNOWN_NULL);
    assert_false(ph_add_transformer(heap, of_node("name"), (ph_transformer){give, &null}));

    assert_int_equal(root("OFFSET").kind, PH_NOT_KNOWN);
    ph_finish_analysis(heap);
    assert_int_equal(root("OFFSET").as.integer, 16);
}

/* Keeps the first node that has no next. */
static ph_object *merge_last_nodes(void *kept, ph_evaluator *host, ph_object *hosted)
{
    ph_datum next;
    if (!ph_object_field(hosted, of_node("next"), &next) || next.object)
        return hosted;
    if (!*(ph_object **)kept)
        *(ph_object **)kept = hosted;
    return *(ph_object **)kept;
}

static void one_replacement_has_one_shadow(void **state)
{
    ph_object *kept = NULL;
    assert_true(ph_add_replacer(heap, (ph_replacer){merge_last_nodes, &kept}));
    assert_ptr_equal(root("LAST").as.object, root("TWIN").as.object);
    assert_ptr_not_equal(root("LAST").as.object, root("FIRST").as.object);
    assert_false(is_reachable(root("LAST")));
    assert_false(ph_add_replacer(heap, (ph_replacer){merge_last_nodes, &kept}));
}

static void keep_change(void *kept, const ph_heap_change *change)
{
    *(ph_heap_change *)kept = *change;
}

static void verification_takes_changes_over_until_the_heap_is_sealed(void **state)
{
    enum { CACHE = 3 };
    ph_object *hosted = NULL;
    ph_known next = {PH_KNOWN_NULL};
    ph_add_replacer(heap, (ph_replacer){merge_last_nodes, &hosted});
    ph_add_transformer(heap, of_graph("TWIN"), (ph_transformer){give, &next});
    ph_mark_read(heap, of_graph("TWIN"));
    ph_snapshot last = ph_snapshot_of(heap, root("LAST"));
    assert_int_equal(ph_verify_heap(heap, NULL, NULL), 0);

    /* All fields were read in one batch, so a later write does not show. */
    ph_set_object_field(hosted, of_node("cache"), (ph_datum){7});
    next = root("FIRST");
    assert_int_equal(ph_snapshot_of(heap, root("LAST")).values[CACHE].as.integer, 0);
    assert_int_equal(ph_verify_heap(heap, NULL, NULL), 2);
    assert_true(last.values[CACHE].as.integer == 7 && is_reachable(root("FIRST")));

    ph_seal_heap(heap);
    ph_set_object_field(hosted, of_node("cache"), (ph_datum){8});
    ph_heap_change change;
    assert_int_equal(ph_verify_heap(heap, keep_change, &change), 1);
    assert_true(change.field == of_node("cache") && change.before.as.integer == 7 &&
                change.after.as.integer == 8);
    assert_int_equal(last.values[CACHE].as.integer, 7);
    assert_false(ph_mark_read(heap, of_graph("ALL")));
    assert_false(is_reachable(root("ALL")) || ph_is_field_reachable(heap, of_graph("ALL")));
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_heap, close_heap)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(folding_reaches_the_field_and_its_class_but_not_the_object),
        TEST(objects_reach_their_items_and_the_fields_that_are_read),
        TEST(a_handler_may_mark_more),
        TEST(in_an_open_world_only_unread_private_fields_hide_objects),
        TEST(transformers_decide_what_is_folded),
        TEST(one_replacement_has_one_shadow),
        TEST(verification_takes_changes_over_until_the_heap_is_sealed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
