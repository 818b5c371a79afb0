#include "encoding.h"
#include "file.h"
#include "slices.h"
#include "zip.h"

#include <phial/files.h>

enum { LARGEST_SOURCE = 16 << 20 };

typedef struct namesake {
    const ph_zip_record *record;
    const struct namesake *next;
} namesake;

struct ph_text_archive {
    ph_mappings mappings;
    ph_zip zip;
    ph_dictionary by_file_name;
};

ph_text_archive *ph_text_archive_open(const char *path, ph_arena *arena, ph_error *error)
{
    ph_text_archive *archive = ph_new(arena, ph_text_archive, 1);
    ph_bytes bytes;
    if (!ph_map_file(arena, &archive->mappings, path, &bytes, error) ||
        !ph_zip_open(bytes, &archive->zip, error)) {
        ph_text_archive_close(archive);
        return NULL;
    }
    for (const ph_zip_record *record = NULL; (record = ph_zip_next(&archive->zip, record));) {
        void **first =
            ph_dictionary_slot(arena, &archive->by_file_name, ph_last_segment(ph_zip_name(record)));
        *first = ph_copy(arena, &(namesake){record, *first}, sizeof(namesake));
    }
    return archive;
}

void ph_text_archive_close(ph_text_archive *archive)
{
    ph_unmap_files(&archive->mappings);
}

bool ph_read_archived_text(const ph_text_archive *archive, const char *path, ph_arena *arena, ph_string *text)
{
    for (const namesake *n = ph_dictionary_get(&archive->by_file_name, ph_last_segment(ph_string_of(path)));
         n; n = n->next) {
        ph_string folder = ph_zip_name(n->record);
        ph_bytes bytes;
        if (ph_take_suffix(&folder, path) && (!folder.length || folder.chars[folder.length - 1] == '/'))
            return ph_zip_read(&archive->zip, n->record, LARGEST_SOURCE, arena, &bytes, NULL) &&
                   ph_decode_text(bytes, arena, text, NULL);
    }
    return false;
}
