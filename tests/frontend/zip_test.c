/* The zip format: forms that must read as a plain archive does, and damage that must be named. */
#include "support/path_fixture.h"

#include <unistd.h>

#define LAUNCH_SCRIPT "#!/bin/sh\nexec java -jar \"$0\" \"$@\"\n"

static ph_bytes end_with_two_classes(path_fixture *f, zip_writer *zip)
{
    zip_add(zip, "b/B.class", marked_class(f, "b/B", 2));
    zip_add(zip, "a/A.class", marked_class(f, "a/A", 1));
    return zip_end(zip);
}

/* The file has no extension, since its content must tell what it is. */
static void assert_reads_as_plain(path_fixture *f, ph_bytes archive)
{
    save_file(f, "app", archive);
    open_inputs(f, "app");
    assert_string_equal(list_classes(f), "a/A=1 b/B=2");
    assert_string_equal(messages_of(f), "");
}

static void assert_refused(path_fixture *f, ph_bytes content, const char *cause)
{
    save_file(f, "bad.jar", content);
    assert_null(open_inputs(f, "bad.jar"));
    assert_string_equal(messages_of(f), ph_format(f->arena, "error: bad.jar: %s\n", cause));
}

static void every_combination_of_forms_is_read(void **state)
{
    enum { STORED = 1, ZIP64 = 2, DESCRIPTORS = 4, SCRIPT = 8, ADJUSTED = 16, COMMENT = 32, ALL = 63 };
    path_fixture *f = *state;
    for (int form = 0; form <= ALL; form++) {
        zip_writer zip = zip_begin(f->arena);
        zip.is_stored = form & STORED;
        zip.is_zip64 = form & ZIP64;
        zip.has_descriptors = form & DESCRIPTORS;
        zip.comment =
            ph_string_of(form & COMMENT ? "made by PK\5\6, which is not the end of this archive" : "");
        zip_prefix(&zip, ph_string_of(form & SCRIPT ? LAUNCH_SCRIPT : ""), form & ADJUSTED);
        assert_reads_as_plain(f, end_with_two_classes(f, &zip));
    }
}

static void a_comment_may_be_a_whole_end_record(void **state)
{
    static const char empty_archive[22] = "PK\5\6";
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip.comment = (ph_string){empty_archive, sizeof empty_archive};
    assert_reads_as_plain(f, end_with_two_classes(f, &zip));
}

static void padding_may_follow_the_archive(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    end_with_two_classes(f, &zip);
    ph_put_bytes(&zip.body, ph_new(f->arena, char, 512), 512);
    assert_reads_as_plain(f, (ph_bytes){(const uint8_t *)zip.body.chars, zip.body.length});
}

static void the_count_of_entries_may_wrap(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip.is_stored = true;
    for (int i = 0; i < UINT16_MAX; i++)
        zip_add(&zip, ph_format(f->arena, "%d.txt", i), text_bytes(""));
    assert_reads_as_plain(f, end_with_two_classes(f, &zip));
}

static void an_empty_archive_gets_a_warning(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    save_file(f, "empty.jar", zip_end(&zip));
    open_inputs(f, "empty.jar");
    assert_string_equal(list_classes(f), "");
    assert_string_equal(messages_of(f), "warning: empty.jar: holds no classes\n");
}

static void files_that_are_no_archives_are_named(void **state)
{
    path_fixture *f = *state;
    assert_refused(f, text_bytes(""), "the file is empty");
    assert_refused(f, text_bytes("<html>404</html>"), "not a class file, zip archive or modules image");
    assert_refused(f, text_bytes("\x1F\x8B\x08"), "the file is compressed with gzip; unpack it first");
    assert_null(open_inputs(f, "absent.jar"));
    assert_string_equal(messages_of(f), "error: absent.jar: No such file or directory\n");
}

/* The stored jar inside has an end record of its own, which must not pass for that of the whole. */
static void a_truncated_archive_is_refused_wherever_it_is_cut(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip.is_stored = true;
    zip_add(&zip, "lib/c.jar", zip_of(f->arena, "C.class", marked_class(f, "C", 3)));
    ph_bytes whole = end_with_two_classes(f, &zip);
    for (size_t size = 2; size < whole.size; size++)
        assert_refused(f, (ph_bytes){whole.data, size},
                       "the archive is truncated or damaged: it has no central directory");
}

static void a_damaged_directory_is_refused(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_add(&zip, "C.class", marked_class(f, "C", 3));
    ph_put(&zip.directory, "junk");
    assert_refused(f, end_with_two_classes(f, &zip), "the central directory is damaged at entry 2");
}

static void assert_only_entry_fails(path_fixture *f, zip_writer zip, zip_record record, const char *cause)
{
    zip.body = (ph_text){f->arena, ph_copy(f->arena, zip.body.chars, zip.body.length), zip.body.length,
                         zip.body.length};
    zip_list(&zip, "C.class", record);
    save_file(f, "app.jar", end_with_two_classes(f, &zip));
    open_inputs(f, "app.jar");
    assert_string_equal(list_classes(f), "a/A=1 b/B=2");
    assert_contains(messages_of(f), ph_format(f->arena, "error: app.jar!/C.class: %s", cause));
}

static void a_bad_entry_is_named_and_the_rest_is_read(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    zip_record good = zip_write(&zip, "C.class", marked_class(f, "C", 3));
    zip_record bad[] = {good, good, good, good, good, good, good};
    bad[0].crc++;
    assert_only_entry_fails(f, zip, bad[0], "the entry is corrupt: its CRC does not match");
    bad[1].flags = 1;
    assert_only_entry_fails(f, zip, bad[1], "the entry is encrypted");
    bad[2].method = 12;
    assert_only_entry_fails(f, zip, bad[2], "the entry uses compression method 12");
    bad[3].offset++;
    assert_only_entry_fails(f, zip, bad[3], "the entry is not where the central directory says");
    bad[4].size--;
    assert_only_entry_fails(f, zip, bad[4], "the data does not inflate to its stated size");
    bad[5].compressed_size = 0;
    assert_only_entry_fails(f, zip, bad[5], "the compressed data is corrupt");
    bad[6] = zip_write(&zip, "C.class", text_bytes("version https://git-lfs"));
    assert_only_entry_fails(f, zip, bad[6], "not a class file");
}

static void an_archive_may_come_through_a_pipe(void **state)
{
    path_fixture *f = *state;
    zip_writer zip = zip_begin(f->arena);
    ph_bytes archive = end_with_two_classes(f, &zip);
    int standard_input = dup(STDIN_FILENO);
    const char *const names[] = {"/dev/stdin", "-", "/dev/fd/0"};
    for (size_t i = 0; i < PH_COUNT(names); i++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        assert_int_equal(write(ends[1], archive.data, archive.size), archive.size);
        close(ends[1]);
        dup2(ends[0], STDIN_FILENO);
        open_inputs(f, names[i]);
        assert_int_equal(find_mark(f, "b/B"), 2);
        close(ends[0]);
    }
    dup2(standard_input, STDIN_FILENO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        path_test(every_combination_of_forms_is_read),
        path_test(a_comment_may_be_a_whole_end_record),
        path_test(padding_may_follow_the_archive),
        path_test(the_count_of_entries_may_wrap),
        path_test(an_empty_archive_gets_a_warning),
        path_test(files_that_are_no_archives_are_named),
        path_test(a_truncated_archive_is_refused_wherever_it_is_cut),
        path_test(a_damaged_directory_is_refused),
        path_test(a_bad_entry_is_named_and_the_rest_is_read),
        path_test(an_archive_may_come_through_a_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
