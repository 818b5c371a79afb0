/* Stands in for libFuzzer: runs each file of a folder as it is, cut short, and with a byte changed. */
#include "drive.h"

#include <glob.h>
#include <phial/text.h>
#include <stdio.h>

enum { MAX_FILE_SIZE = 1 << 20, VARIANTS_PER_FILE = 64 };

/* The places depend on the size alone, so a failure repeats. */
static void run_variants(uint8_t *data, size_t size)
{
    for (size_t at = 0; at < size; at += size / VARIANTS_PER_FILE + 1) {
        LLVMFuzzerTestOneInput(data, at);
        data[at] ^= 1U << at % 8;
        LLVMFuzzerTestOneInput(data, size);
        data[at] ^= 1U << at % 8;
    }
}

/* A file whose name begins with "bad-" need not hold a method that builds. */
static bool replay(const char *path, uint8_t *buffer)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        return false;
    }
    size_t size = fread(buffer, 1, MAX_FILE_SIZE, file);
    fclose(file);
    fprintf(stderr, "%s\n", path);
    size_t before = verified_count();
    LLVMFuzzerTestOneInput(buffer, size);
    if (verified_count() == before && strncmp(strrchr(path, '/'), "/bad-", strlen("/bad-")) != 0) {
        fputs("fault: no method was built\n", stderr);
        return false;
    }
    run_variants(buffer, size);
    return true;
}

int main(int argc, char **argv)
{
    ph_arena arena = {0};
    glob_t files;
    bool has_files = argc == 2 && glob(ph_format(&arena, "%s/*", argv[1]), 0, NULL, &files) == 0;
    bool ok = has_files;
    if (has_files) {
        uint8_t *buffer = ph_allocate(&arena, MAX_FILE_SIZE);
        for (size_t i = 0; i < files.gl_pathc; i++)
            ok &= replay(files.gl_pathv[i], buffer);
        globfree(&files);
    } else {
        fprintf(stderr, "usage: %s FOLDER, which must not be empty\n", argv[0]);
    }
    ph_arena_free(&arena);
    return !ok;
}
