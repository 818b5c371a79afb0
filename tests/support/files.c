#include "files.h"

#include "test.h"

#include <errno.h>
#include <ftw.h>
#include <stdlib.h>

const char *make_temporary_folder(ph_arena *arena)
{
    char *path = mkdtemp(ph_copy_string(arena, ph_string_of(BINARY_DIR "/tests/temporary-XXXXXX")));
    assert_non_null(path);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    return remove(path);
}

void remove_folder(const char *path)
{
    assert_int_equal(nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS), 0);
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        fail_msg("%s: %s", path, strerror(errno));
    return file;
}

void write_file(ph_arena *arena, const char *path, ph_bytes content)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(ph_copy_string(arena, (ph_string){path, slash - path}), 0777);
    FILE *file = open_file(path, "wb");
    if (content.size)
        assert_int_equal(fwrite(content.data, content.size, 1, file), 1);
    assert_int_equal(fclose(file), 0);
}

ph_string read_and_close(ph_arena *arena, FILE *file)
{
    ph_text text = {arena};
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    while (!feof(file) && !ferror(file)) {
        char *end = ph_text_room(&text, BUFSIZ);
        text.length += fread(end, 1, BUFSIZ, file);
    }
    assert_false(ferror(file));
    fclose(file);
    return ph_text_string(&text);
}

ph_string read_file(ph_arena *arena, const char *path)
{
    return read_and_close(arena, open_file(path, "rb"));
}
