/* Recognising a source by its content. */
#include "opener.h"
#include "slices.h"

bool ph_open_file(ph_opener *opener, const char *path)
{
    ph_bytes bytes;
    ph_error error;
    if (!ph_map_file(opener->arena, &opener->path->mappings, path, &bytes, &error))
        return ph_refuse(opener, path, error.cause);
    if (ph_is_image(bytes))
        return ph_open_image(opener, path, bytes);

    /* The extension only chooses the better message for a file that is neither. */
    bool seems_class = ph_has_extension(ph_string_of(path), ".class") && !ph_has_magic(bytes, 0, "PK");
    if (seems_class || ph_has_magic(bytes, 0, "\xCA\xFE\xBA\xBE"))
        return ph_open_class_file(opener, path, bytes);
    return ph_open_archive(opener, path, bytes);
}

bool ph_open_path(ph_opener *opener, const char *path)
{
    if (!ph_is_folder(path))
        return ph_open_file(opener, path);
    return ph_is_jdk_home(opener, path) ? ph_open_jdk_home(opener, path) : ph_open_folder(opener, path);
}
