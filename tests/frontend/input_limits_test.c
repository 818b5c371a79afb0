/* Inputs past the stated limits are refused, and large ones below them are read, with little memory, time and
 * few descriptors. */
#include "support/path_fixture.h"

#include <sys/resource.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static ph_bytes zeros(path_fixture *f, size_t size)
{
    return (ph_bytes){ph_new(f->arena, uint8_t, size), size};
}

static const char *numbered(path_fixture *f, const char *prefix, int number, const char *suffix)
{
    return ph_format(f->arena, "%s%d%s", prefix, number, suffix);
}

static ph_bytes nest(path_fixture *f, int depth, int width)
{
    ph_bytes archive = zip_of(f->arena, "A.class", marked_class(f, "A", 1));
    while (depth-- > 0) {
        zip_writer zip = zip_begin(f->arena);
        for (int i = 0; i < width; i++)
            zip_add(&zip, numbered(f, "", i, ".jar"), archive);
        archive = zip_end(&zip);
    }
    return archive;
}

static void assert_one_message(path_fixture *f, const char *part)
{
    assert_contains(messages_of(f), part);
    assert_string_equal(strchr(messages_of(f), '\n'), "\n");
}

static void archives_nest_eight_deep(void **state)
{
    path_fixture *f = *state;
    save_file(f, "deep.jar", nest(f, 8, 1));
    open_inputs(f, "deep.jar");
    assert_string_equal(list_classes(f), "A=1");

    /* To its reader, an archive that holds itself looks just so. */
    save_file(f, "deep.jar", nest(f, 9, 2));
    open_inputs(f, "deep.jar");
    assert_contains(messages_of(f), "0.jar: archives nest deeper than the limit of 8\n");
    assert_lacks(messages_of(f), "1.jar");
}

static void lists_nest_eight_deep(void **state)
{
    path_fixture *f = *state;
    for (int i = 0; i < 20; i++)
        save_file(f, numbered(f, "list", i, ""), text_bytes(numbered(f, "@list", i + 1, "\n")));
    assert_null(open_inputs(f, "@list0"));
    assert_one_message(f, "lists nest deeper than the limit of 8");
}

static void entries_that_share_their_data_are_refused(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_record shared = zip_write(&zip, "A.class", zeros(f, 16 * MIB));
    for (int i = 0; i < 10000; i++)
        zip_list(&zip, numbered(f, "A", i, ".class"), shared);
    save_file(f, "bomb.jar", zip_end(&zip));
    assert_null(open_inputs(f, "bomb.jar"));
    assert_one_message(f, "error: bomb.jar: its entries overlap");
}

static void a_bomb_is_refused_by_its_stated_sizes(void **state)
{
    path_fixture *f = *state;
    const char *const extensions[] = {".class", ".jar"};
    for (size_t kind = 0; kind < PH_COUNT(extensions); kind++) {
        zip_writer zip = zip_begin(f->arena);
        zip.is_zip64 = true;
        for (int i = 0; i < 10; i++) {
            zip_record record = zip_write(&zip, "", zeros(f, 1));
            record.size = kind == 0 ? 60 * MIB : UINT64_MAX / 2 + 1;
            zip_list(&zip, numbered(f, "A", i, extensions[kind]), record);
        }
        save_file(f, "bomb.jar", zip_end(&zip));
        assert_null(open_inputs(f, "bomb.jar"));
        assert_one_message(f, "error: bomb.jar: would inflate past the limit of 256 MiB");
    }
}

static void nested_archives_share_one_budget(void **state)
{
    path_fixture *f = *state;
    ph_bytes inner = zip_of(f->arena, "A.class", zeros(f, 30 * MIB));
    zip_writer zip = zip_begin(f->arena);
    for (int i = 0; i < 100; i++)
        zip_add(&zip, numbered(f, "", i, ".jar"), inner);
    save_file(f, "bomb.jar", zip_end(&zip));
    open_inputs(f, "bomb.jar");
    assert_one_message(f, ".jar: would inflate past the limit");
}

static void a_class_over_its_limit_does_not_take_the_others_with_it(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_record record = zip_write(&zip, "Huge.class", marked_class(f, "Huge", 1));
    record.size = UINT32_MAX - 1;
    zip_list(&zip, "Huge.class", record);
    zip_add(&zip, "A.class", marked_class(f, "A", 2));
    save_file(f, "app.jar", zip_end(&zip));
    save_class(f, "out/Big.class", "Big", 3);
    assert_int_equal(truncate("out/Big.class", 2048L * MIB), 0);
    open_inputs(f, "app.jar", "out");
    assert_string_equal(list_classes(f), "A=2");
    assert_string_equal(messages_of(f), "error: app.jar!/Huge.class: larger than the limit of 64 MiB\n"
                                        "error: out/Big.class: larger than the limit of 64 MiB\n");
}

static void a_file_has_at_most_four_million_entries(void **state)
{
    path_fixture *f = *state;
    zip_writer inner = zip_begin(f->arena);
    for (int i = 0; i < 100000; i++)
        zip_list(&inner, "x", (zip_record){0});
    ph_bytes crowded = zip_end(&inner);
    zip_writer zip = zip_begin(f->arena);
    for (int i = 0; i < 42; i++)
        zip_add(&zip, numbered(f, "", i, ".jar"), crowded);
    save_file(f, "crowded.jar", zip_end(&zip));
    open_inputs(f, "crowded.jar");
    assert_contains(messages_of(f), "error: crowded.jar!/39.jar: more than the limit of 4000000 entries");
}

static void an_endless_stream_is_refused(void **state)
{
    path_fixture *f = *state;
    assert_null(open_inputs(f, "/dev/zero"));
    assert_one_message(f, "error: /dev/zero: a pipe or device may give at most 1024 MiB");
}

/* Together they are more than the scan keeps, so some are inflated a second time. */
static void large_inputs_are_read_whole(void **state)
{
    enum { COUNT = 100 };
    path_fixture *f = *state;
    uint8_t *content = ph_new(f->arena, uint8_t, MIB);
    zip_writer zip = zip_begin(f->arena);
    for (int i = 0; i < COUNT; i++) {
        ph_bytes head = marked_class(f, numbered(f, "a/C", i, ""), (uint16_t)i);
        memcpy(content, head.data, head.size);
        zip_add(&zip, numbered(f, i % 2 ? "a/C" : "renamed", i, ".class"), (ph_bytes){content, MIB});
    }
    save_file(f, "large.jar", zip_end(&zip));
    assert_int_equal(ph_class_path_inputs(open_inputs(f, "large.jar")).count, COUNT);
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(find_mark(f, numbered(f, "a/C", i, "")), i);
}

static void thousands_of_jars_need_no_descriptors(void **state)
{
    enum { COUNT = 3000 };
    path_fixture *f = *state;
    for (int i = 0; i < COUNT; i++)
        save_jar_of(f, numbered(f, "lib/", i, ".jar"), numbered(f, "C", i, ""), (uint16_t)i);
    assert_int_equal(ph_class_path_inputs(open_inputs(f, "lib")).count, COUNT);
    f->sources.class_path = "lib/*";
    open_inputs(f, "jrt:java.sql");
    for (int i = 0; i < COUNT; i++)
        assert_int_equal(find_mark(f, numbered(f, "C", i, "")), i);
}

/* More than the 65,530 mappings that a process may have. Hard links are quicker to make than files. */
static void a_folder_may_hold_more_classes_than_there_are_mappings(void **state)
{
    enum { FILES = 7, LINKS = 10000 };
    path_fixture *f = *state;
    for (int i = 0; i < FILES; i++) {
        const char *file = numbered(f, "out/C", i, ".class");
        save_class(f, file, numbered(f, "C", i, ""), 1);
        for (int j = 0; j < LINKS; j++)
            assert_int_equal(link(file, numbered(f, "out/link", i * LINKS + j, ".class")), 0);
    }
    assert_int_equal(ph_class_path_inputs(open_inputs(f, "out")).count, FILES);
    assert_one_message(f, "warning: ignored 70000 duplicate classes");
}

static int cap(int resource, rlim_t limit)
{
    return setrlimit(resource, &(struct rlimit){limit, limit});
}

/* Sanitizers reserve terabytes of address space and are many times slower. */
static int cap_resources(void **state)
{
#ifndef PHIAL_SANITIZED
    if (cap(RLIMIT_DATA, 768L * MIB) || cap(RLIMIT_CPU, 60))
        return -1;
#endif
    return cap(RLIMIT_NOFILE, 64);
}

static int set_up_with_few_threads(void **state)
{
    int status = set_up_path_fixture(state);
    ((path_fixture *)*state)->sources.threads = 2;
    return status;
}

/* Each thread's stack counts against the cap, so their number must not follow the machine. */
#define capped_test(test)                                                                                    \
    cmocka_unit_test_setup_teardown(test, set_up_with_few_threads, tear_down_path_fixture)

int main(void)
{
    const struct CMUnitTest tests[] = {
        capped_test(archives_nest_eight_deep),
        capped_test(lists_nest_eight_deep),
        capped_test(entries_that_share_their_data_are_refused),
        capped_test(a_bomb_is_refused_by_its_stated_sizes),
        capped_test(nested_archives_share_one_budget),
        capped_test(a_class_over_its_limit_does_not_take_the_others_with_it),
        capped_test(a_file_has_at_most_four_million_entries),
        capped_test(an_endless_stream_is_refused),
        capped_test(large_inputs_are_read_whole),
        capped_test(thousands_of_jars_need_no_descriptors),
        capped_test(a_folder_may_hold_more_classes_than_there_are_mappings),
    };
    return cmocka_run_group_tests(tests, cap_resources, NULL);
}
