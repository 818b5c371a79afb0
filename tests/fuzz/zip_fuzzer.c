/* Archives. Anything may stand before one, so this takes all that the other fuzzers do not. */
#include "drive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_bytes input = {data, size};
    if (!begins_with(input, CLASS_MAGIC) && !is_image(input))
        drive(input);
    return 0;
}
