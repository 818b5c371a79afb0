/* Several files as one input of a fuzzer. Unlike an archive, a bundle has no sizes, offsets or compression
 * for a mutation to break.
 *
 * A line `==> NAME` begins each file. NAME is one of the paths that bundle.c lists, or JAR!ENTRY for any
 * entry of such a jar. Files with other names are left out.
 */
#ifndef PHIAL_TESTS_FUZZ_BUNDLE_H
#define PHIAL_TESTS_FUZZ_BUNDLE_H

#include <phial/base.h>

/* Unpacks the bundle into a temporary folder, calls `visit` with that, and removes it. It makes no call if a
 * Class-Path may lead out of the folder, since the run would then depend on the machine's files. */
void with_bundle_unpacked(ph_bytes bundle, void (*visit)(const char *folder));

#endif
