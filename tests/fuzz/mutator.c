/* Most of libFuzzer's mutations move bytes, after which a class no longer parses and no analysis sees it. So
 * most of these change a few bytes in place. */
#include <phial/base.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum { WINDOW = 2, ONE_IN = 8 };

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    if (size < WINDOW || seed % ONE_IN == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    LLVMFuzzerMutate(data + seed / ONE_IN % (size - WINDOW + 1), WINDOW, WINDOW);
    return size;
}
