/* Finding the JDK, and the classes in a JDK's home. */
#include "classfile/outline.h"
#include "opener.h"
#include "slices.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum { CLASS_VERSION_OF_RELEASE_0 = 44 };

/* The file that holds the core classes, or NULL if the folder is no JDK. */
static const char *find_runtime(ph_opener *opener, const char *home)
{
    static const char *const places[] = {"lib/modules", "jre/lib/rt.jar", "lib/rt.jar"};
    for (size_t i = 0; i < PH_COUNT(places); i++) {
        const char *file = ph_join_path(&opener->scratch, home, places[i]);
        /* An application's lib folder may hold a copy of rt.jar too. */
        bool needs_launcher = i == PH_COUNT(places) - 1;
        if (ph_is_file(file) &&
            (!needs_launcher || ph_is_file(ph_join_path(&opener->scratch, home, "bin/java"))))
            return file;
    }
    return NULL;
}

bool ph_is_jdk_home(ph_opener *opener, const char *folder)
{
    return find_runtime(opener, folder) != NULL;
}

/* Java 8 has rt.jar, other boot jars beside it, and extensions. */
static bool open_boot_jars(ph_opener *opener, const char *runtime)
{
    const char *folder = ph_folder_of(&opener->scratch, runtime);
    ph_paths jars = {0};
    ph_list_jars(opener, folder, &jars);
    ph_list_jars(opener, ph_join_path(&opener->scratch, folder, "ext"), &jars);
    if (!ph_open_file(opener, runtime))
        return false;
    ph_each(jar, &jars)
        if (!ph_string_is(ph_last_segment(ph_string_of(*jar)), "rt.jar") && ph_is_file(*jar))
            ph_open_file(opener, *jar);
    return true;
}

bool ph_open_jdk_home(ph_opener *opener, const char *home)
{
    const char *runtime = find_runtime(opener, home);
    if (!runtime)
        return ph_refuse(opener, home, "it has neither lib/modules nor jre/lib/rt.jar");
    return ph_has_extension(ph_string_of(runtime), ".jar") ? open_boot_jars(opener, runtime)
                                                           : ph_open_file(opener, runtime);
}

static bool is_image_file(const char *path)
{
    uint8_t magic[4];
    int file = ph_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    bool is_image =
        read(file, magic, sizeof magic) == sizeof magic && ph_is_image((ph_bytes){magic, sizeof magic});
    close(file);
    return is_image;
}

/* The home at `path` or around the image there; an image that has no home stands for itself. Else NULL. */
static const char *as_jdk(ph_opener *opener, const char *path)
{
    if (ph_is_folder(path))
        return ph_is_jdk_home(opener, path) ? path : NULL;
    if (!is_image_file(path))
        return NULL;
    ph_string home = ph_string_of(path);
    return ph_take_suffix(&home, "/lib/modules") && home.length ? ph_copy_string(&opener->scratch, home)
                                                                : path;
}

static const char *home_of_launcher(ph_opener *opener, const char *launcher)
{
    char resolved[PATH_MAX];
    if (access(launcher, X_OK) != 0 || !realpath(launcher, resolved))
        return NULL;
    ph_string home = ph_string_of(resolved);
    if (!ph_take_suffix(&home, "/jre/bin/java") && !ph_take_suffix(&home, "/bin/java"))
        return NULL;
    return as_jdk(opener, ph_copy_string(&opener->scratch, home));
}

static const char *find_on_path(ph_opener *opener)
{
    const char *folders = getenv("PATH");
    const char *home = NULL;
    for (ph_string rest = ph_string_of(folders ? folders : ""); rest.length && !home;) {
        const char *folder = ph_copy_string(&opener->scratch, ph_take_field(&rest, ':'));
        home = home_of_launcher(opener, ph_join_path(&opener->scratch, folder, "java"));
    }
    return home;
}

static const char *find_among_inputs(ph_opener *opener, const ph_sources *sources)
{
    const char *jdk = NULL;
    for (size_t i = 0; i < sources->input_count && !jdk; i++)
        jdk = as_jdk(opener, sources->inputs[i]);
    return jdk;
}

static const char *find_in_environment(ph_opener *opener)
{
    const char *java_home = getenv("JAVA_HOME");
    if (!java_home || !*java_home)
        return find_on_path(opener);
    const char *jdk = as_jdk(opener, java_home);
    if (jdk)
        return jdk;
    jdk = find_on_path(opener);
    if (jdk)
        ph_diagnose(&opener->path->diagnostics, PH_WARNING, "JAVA_HOME (%s) is not a JDK; using %s",
                    java_home, jdk);
    return jdk;
}

static bool open_as_jdk(ph_opener *opener, const char *jdk)
{
    if (!jdk || !ph_open_path(opener, jdk))
        return false;
    opener->path->jdk = ph_copy_string(opener->arena, ph_string_of(jdk));
    return true;
}

/* What is wrong with an input is reported when it is opened as one. */
static bool open_among_inputs(ph_opener *opener, const ph_sources *sources)
{
    ph_diagnostics diagnostics = opener->path->diagnostics;
    opener->path->diagnostics.emit = NULL;
    opener->is_jdk_an_input = open_as_jdk(opener, find_among_inputs(opener, sources));
    opener->path->diagnostics = diagnostics;
    return opener->is_jdk_an_input;
}

bool ph_open_jdk(ph_opener *opener, const ph_sources *sources)
{
    const char *wanted = sources->jdk;
    if (!wanted && open_among_inputs(opener, sources))
        return true;
    const char *jdk = wanted ? as_jdk(opener, wanted) : find_in_environment(opener);
    if (jdk)
        return open_as_jdk(opener, jdk);
    if (wanted)
        ph_diagnose(&opener->path->diagnostics, PH_ERROR,
                    "%s: not a JDK: it has no readable lib/modules or jre/lib/rt.jar", wanted);
    return !wanted;
}

const char *ph_trusted_jdk(ph_opener *opener)
{
    return opener->is_jdk_an_input ? find_in_environment(opener) : opener->path->jdk;
}

bool ph_open_jrt(ph_opener *opener, const char *input)
{
    ph_string name = ph_string_of(input + strlen("jrt:"));
    ph_take_prefix(&name, "/");
    ph_take_suffix(&name, "/");
    const char *module = name.length ? ph_copy_string(&opener->scratch, name) : NULL;
    const char *jdk = opener->path->jdk;
    if (!jdk)
        return ph_refuse(opener, input, "no JDK was found; set JAVA_HOME or give --jdk");
    if (!opener->jdk_image && !module)
        return ph_open_jdk_home(opener, jdk);
    return (opener->jdk_image && ph_open_jdk_modules(opener, module)) ||
           ph_refuse(opener, input, ph_format(&opener->scratch, "the JDK in %s has no such module", jdk));
}

/* The version of java.lang.Object tells the release even of a bare image. With no JDK, the newest counts. */
unsigned ph_release(ph_opener *opener)
{
    if (opener->release)
        return opener->release;
    const ph_entry *object = ph_find_in_tier(opener->path, PH_FROM_JDK, ph_string_of("java/lang/Object"));
    ph_bytes bytes;
    ph_outline outline;
    bool is_known = object && ph_entry_read(object, &opener->scratch, &bytes, NULL) &&
                    ph_read_outline(bytes, &opener->scratch, &outline, NULL);
    opener->release = is_known ? outline.major_version - CLASS_VERSION_OF_RELEASE_0 : UINT16_MAX;
    return opener->release;
}
