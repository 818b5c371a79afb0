/* The limits on what is read, each far above real use. docs/inputs.md states them for users. */
#ifndef PHIAL_FRONTEND_ARCHIVE_BOUNDS_H
#define PHIAL_FRONTEND_ARCHIVE_BOUNDS_H

enum {
    MIB = 1 << 20,
    MAX_CLASS_SIZE = 64 * MIB,
    MAX_STREAM_SIZE = 1024 * MIB,
    MAX_NESTING = 8, /* of archives in archives, and of lists in lists */

    /* For one file with all the archives in it. Class files deflate to about a third. */
    MAX_ENTRIES = 4000000,
    INFLATION_ALLOWANCE = 256 * MIB,
    INFLATION_RATIO = 32,
};

#endif
