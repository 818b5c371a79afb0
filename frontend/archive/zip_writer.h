/* Writing the zip format. Entries can be packed on any thread, and are then written in order. */
#ifndef PHIAL_FRONTEND_ARCHIVE_ZIP_WRITER_H
#define PHIAL_FRONTEND_ARCHIVE_ZIP_WRITER_H

#include <phial/text.h>

/* Appends a local header and the data. Both the name and the data must fit a zip without extensions. */
void ph_pack_entry(ph_text *out, ph_string name, ph_bytes data, bool is_stored);

/* Takes the first of some packed entries off their front, and gives its name. */
ph_string ph_take_packed_entry(ph_string *entries, ph_string *name);

/* Appends the record of the central directory for a packed entry that was written at this offset. A Unix mode
 * of 0 stands for none. */
void ph_put_directory_record(ph_text *directory, ph_string entry, uint64_t offset, uint16_t mode);

/* Appends the end records to a directory that will be written at this offset. */
void ph_end_directory(ph_text *directory, uint64_t count, uint64_t offset, const char *comment);

#endif
