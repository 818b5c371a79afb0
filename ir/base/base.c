#include <phial/base.h>

/* Most keys are short names, for which a call into the shared library costs more than the hash. */
#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t ph_hash(const void *data, size_t size)
{
    return XXH3_64bits(data, size);
}

const char *ph_version(void)
{
    return PHIAL_VERSION;
}
