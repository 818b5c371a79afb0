/* Class files: the parser with attributes and source maps, the decoder and the SSA builder. */
#include "drive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_bytes input = {data, size};
    if (begins_with(input, CLASS_MAGIC))
        drive(input);
    return 0;
}
