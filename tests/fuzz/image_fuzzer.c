/* Modules images, each of which also serves as the JDK. */
#include "drive.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ph_bytes input = {data, size};
    if (is_image(input))
        drive(input);
    return 0;
}
