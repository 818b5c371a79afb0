#include "file.h"

#include "bounds.h"

#include <errno.h>
#include <fcntl.h>
#include <phial/text.h>
#include <sys/mman.h>
#include <unistd.h>

/* Linux allows a process 65,530 mappings, and the allocator needs its share. */
enum { SMALLEST_MAPPED_FILE = 16 << 10, MAX_MAPPINGS = 30000, STREAM_BUFFER_SIZE = 64 << 10 };

static bool system_error(ph_error *error)
{
    return ph_set_error(error, "%s", strerror(errno));
}

static bool copy_content(ph_arena *arena, int file, size_t size, ph_bytes *bytes, ph_error *error)
{
    uint8_t *data = ph_allocate(arena, size);
    size_t done = 0;
    while (done < size) {
        ssize_t count = pread(file, data + done, size - done, (off_t)done);
        if (count < 0)
            return system_error(error);
        if (count == 0)
            break;
        done += (size_t)count;
    }
    *bytes = (ph_bytes){data, done};
    return true;
}

static bool map_content(ph_arena *arena, ph_mappings *mappings, int file, size_t size, ph_bytes *bytes,
                        ph_error *error)
{
    if (size < SMALLEST_MAPPED_FILE || mappings->count >= MAX_MAPPINGS)
        return copy_content(arena, file, size, bytes, error);
    void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (data == MAP_FAILED)
        return system_error(error);
    *bytes = (ph_bytes){data, size};
    ph_push(arena, mappings, *bytes);
    return true;
}

static bool copy_stream(int stream, int file, size_t *size, ph_error *error)
{
    char buffer[STREAM_BUFFER_SIZE];
    for (ssize_t count; (count = TEMP_FAILURE_RETRY(read(stream, buffer, sizeof buffer))) != 0;) {
        if (count < 0 || write(file, buffer, (size_t)count) != count)
            return system_error(error);
        *size += (size_t)count;
        if (*size > MAX_STREAM_SIZE)
            return ph_set_error(error, "a pipe or device may give at most %d MiB", MAX_STREAM_SIZE / MIB);
    }
    return true;
}

/* An archive is read from its end, so a stream is first collected in a file without a name. */
static bool map_stream(ph_arena *arena, ph_mappings *mappings, int stream, ph_bytes *bytes, ph_error *error)
{
    int file = memfd_create("phial", MFD_CLOEXEC);
    if (file < 0)
        return system_error(error);
    size_t size = 0;
    bool ok =
        copy_stream(stream, file, &size, error) && map_content(arena, mappings, file, size, bytes, error);
    close(file);
    return ok;
}

bool ph_map_file(ph_arena *arena, ph_mappings *mappings, const char *path, ph_bytes *bytes, ph_error *error)
{
    /* Opening /dev/stdin fails if it is a socket. */
    bool is_standard_input = strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
    int file = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return system_error(error);
    struct stat status;
    bool ok = fstat(file, &status) == 0 && S_ISREG(status.st_mode)
                  ? map_content(arena, mappings, file, (size_t)status.st_size, bytes, error)
                  : map_stream(arena, mappings, file, bytes, error);
    close(file);
    return ok;
}

void ph_unmap_files(ph_mappings *mappings)
{
    ph_each(mapping, mappings)
        munmap((void *)mapping->data, mapping->size);
    mappings->count = 0;
}

static bool copy_regular_file(ph_arena *arena, int file, ph_bytes *bytes, ph_error *error)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return system_error(error);
    if (!S_ISREG(status.st_mode))
        return ph_set_error(error, "not a regular file");
    if (status.st_size > MAX_CLASS_SIZE)
        return ph_set_error(error, "larger than the limit of %d MiB", MAX_CLASS_SIZE / MIB);
    return copy_content(arena, file, (size_t)status.st_size, bytes, error);
}

bool ph_read_file(ph_arena *arena, const char *path, ph_bytes *bytes, ph_error *error)
{
    /* Without O_NONBLOCK, opening a named pipe would wait for a writer. */
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return system_error(error);
    bool ok = copy_regular_file(arena, file, bytes, error);
    close(file);
    return ok;
}

bool ph_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool ph_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool ph_is_first_visit(ph_arena *arena, ph_map *visited, const struct stat *status)
{
    void **slot = ph_map_slot(arena, visited, status->st_dev, status->st_ino);
    bool is_first = !*slot;
    *slot = visited;
    return is_first;
}

const char *ph_join_path(ph_arena *arena, const char *folder, const char *name)
{
    ph_text path = {arena};
    ph_put(&path, folder);
    if (path.length && path.chars[path.length - 1] != '/')
        ph_put_char(&path, '/');
    ph_put(&path, name);
    return ph_text_chars(&path);
}

const char *ph_folder_of(ph_arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? ph_copy_string(arena, (ph_string){path, PH_MAX((size_t)(slash - path), 1)}) : "";
}

ph_string ph_last_segment(ph_string path)
{
    const char *slash = memrchr(path.chars, '/', path.length);
    return slash ? (ph_string){slash + 1, (size_t)(path.chars + path.length - slash - 1)} : path;
}
