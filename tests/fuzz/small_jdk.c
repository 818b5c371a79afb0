#include "drive.h"

#include "support/files.h"
#include "support/zip_writer.h"
#include <stdlib.h>

static const char *const kept[] = {
    "java/io/Serializable",
    "java/lang/ArithmeticException",
    "java/lang/CharSequence",
    "java/lang/Class",
    "java/lang/Cloneable",
    "java/lang/Comparable",
    "java/lang/Enum",
    "java/lang/Error",
    "java/lang/Exception",
    "java/lang/Iterable",
    "java/lang/NullPointerException",
    "java/lang/Object",
    "java/lang/Record",
    "java/lang/Runnable",
    "java/lang/RuntimeException",
    "java/lang/String",
    "java/lang/Throwable",
    "java/lang/reflect/Constructor",
    "java/lang/reflect/Field",
    "java/lang/reflect/Method",
};

static ph_arena arena;
static const char *home;

static void remove_home(void)
{
    remove_folder(home);
    ph_arena_free(&arena);
}

const char *small_jdk(void)
{
    if (home)
        return home;
    ph_class_path *jdk =
        ph_class_path_open(&(ph_sources){(const char *[]){"jrt:java.base"}, 1, .threads = 1});
    require(jdk, "there is no JDK");
    zip_writer zip = zip_begin(&arena);
    zip.is_stored = true;
    for (size_t i = 0; i < PH_COUNT(kept); i++) {
        const ph_entry *entry = ph_class_path_find(jdk, ph_string_of(kept[i]));
        ph_bytes bytes = {0};
        require(entry && ph_entry_read(entry, &arena, &bytes, NULL), "a class of the JDK cannot be read");
        zip_add(&zip, ph_format(&arena, "%s.class", kept[i]), bytes);
    }
    ph_class_path_close(jdk);
    home = make_temporary_folder(&arena);
    atexit(remove_home);
    write_file(&arena, ph_format(&arena, "%s/jre/lib/rt.jar", home), zip_end(&zip));
    return home;
}
