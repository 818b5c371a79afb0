/* For tests of the class path: each runs in an empty working directory, writes files there, and opens them.
 */
#ifndef PHIAL_TESTS_SUPPORT_PATH_FIXTURE_H
#define PHIAL_TESTS_SUPPORT_PATH_FIXTURE_H

#include "test.h"
#include "zip_writer.h"

#include <phial/class_path.h>
#include <phial/vector.h>

typedef struct path_fixture {
    ph_arena *arena; /* lives until the test ends */
    const char *folder;
    ph_sources sources; /* a test may set all but the inputs and diagnostics */
    ph_class_path *path;
    ph_text messages; /* since the last opening, as "error: ...\n" and "warning: ...\n" */
} path_fixture;

/* Registers a test, whose state is a path_fixture. Changes to PATH, JAVA_HOME and TMPDIR end with it. */
#define path_test(test) cmocka_unit_test_setup_teardown(test, set_up_path_fixture, tear_down_path_fixture)
int set_up_path_fixture(void **state);
int tear_down_path_fixture(void **state);

/* An empty class. Its minor version is `mark`, by which a test tells copies apart. */
ph_bytes marked_class(path_fixture *f, const char *name, uint16_t mark);
ph_bytes text_bytes(const char *text);

/* These make the folders that are missing. */
void save_file(path_fixture *f, const char *path, ph_bytes content);
void save_class(path_fixture *f, const char *path, const char *name, uint16_t mark);
void save_jar_of(path_fixture *f, const char *path, const char *name, uint16_t mark);

/* Opens the inputs in place of those before, and returns `f->path`. */
#define open_inputs(f, ...) open_input_list(f, (const char *[]){__VA_ARGS__, NULL})
ph_class_path *open_input_list(path_fixture *f, const char *const *inputs);

/* The input classes with their marks: "a/A=1 b/B=2". Fails the test unless looking each up gives the same
 * file, both after the listing and in a class path that was never listed. */
const char *list_classes(path_fixture *f);

/* The mark of the class that a look-up gives, or -1 if there is none. */
int find_mark(path_fixture *f, const char *name);

/* Where the class that a look-up gives lies. */
const char *find_location(path_fixture *f, const char *name);

const char *messages_of(path_fixture *f);

/* The home of the JDK that is used by default. */
const char *default_jdk(path_fixture *f);

/* Runs one of the JDK's programs, which must succeed. */
#define run_jdk_tool(f, ...) run_jdk_command(f, (const char *[]){__VA_ARGS__, NULL})
void run_jdk_command(path_fixture *f, const char **command);

#endif
