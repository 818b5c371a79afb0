/* Recognising a source by its content. */
#include "layout.h"
#include "manifest.h"
#include "slices.h"
#include "zip.h"

#include <phial/files.h>

/* The plain form, and those that a device makes of it. */
static bool is_dex(ph_bytes bytes)
{
    return ph_has_magic(bytes, 0, "dex\n") || ph_has_magic(bytes, 0, "dey\n") ||
           ph_has_magic(bytes, 0, "cdex") || ph_has_magic(bytes, 0, "vdex");
}

bool ph_open_file(ph_opener *opener, const char *path)
{
    ph_bytes bytes;
    ph_error error;
    if (!ph_map_file(opener->arena, &opener->path->mappings, path, &bytes, &error))
        return ph_refuse(opener, path, error.cause);
    if (ph_is_image(bytes))
        return ph_open_image(opener, path, bytes);
    if (is_dex(bytes))
        return ph_report_android(opener, path, false);

    /* The extension only chooses the better message for a file that is neither. */
    bool seems_class = ph_has_extension(ph_string_of(path), ".class") && !ph_has_magic(bytes, 0, "PK");
    if (seems_class || ph_has_magic(bytes, 0, "\xCA\xFE\xBA\xBE"))
        return ph_open_class_file(opener, path, bytes);
    ph_string text;
    if (!ph_has_magic(bytes, 0, "PK") && !ph_has_magic(bytes, 0, "JM") &&
        ph_is_ir_text(bytes, opener->arena, &text))
        return ph_open_ir_text(opener, path, text);
    return ph_open_archive(opener, path, bytes);
}

bool ph_open_path(ph_opener *opener, const char *path)
{
    if (!ph_is_folder(path))
        return ph_open_file(opener, path);
    return ph_is_jdk_home(opener, path) ? ph_open_jdk_home(opener, path) : ph_open_folder(opener, path);
}

static bool has_meaningful_name(ph_string path)
{
    ph_file_type type = ph_file_type_of(path);
    ph_string folder = {path.chars, path.length - ph_last_segment(path).length};
    return type == PH_CLASS_FILE || type == PH_ARCHIVE_FILE || ph_has_extension(path, MANIFEST_PATH) ||
           ph_has_extension(path, "-INF/classpath.idx") || ph_has_extension(folder, "META-INF/services/");
}

bool ph_is_class_path_file(const char *path)
{
    ph_arena arena = {0};
    ph_mappings mappings = {0};
    ph_bytes bytes;
    ph_zip zip;
    bool is_one = ph_is_file(path) && (has_meaningful_name(ph_string_of(path)) ||
                                       (ph_map_file(&arena, &mappings, path, &bytes, NULL) &&
                                        (ph_has_magic(bytes, 0, "\xCA\xFE\xBA\xBE") || ph_is_image(bytes) ||
                                         ph_zip_open(bytes, &zip, NULL))));
    ph_unmap_files(&mappings);
    ph_arena_free(&arena);
    return is_one;
}
