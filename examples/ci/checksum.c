/* A library that needs no C library, and so no target's headers. */

#include <stddef.h>
#include <stdint.h>

uint32_t checksum(const uint8_t *bytes, size_t count) {
    uint32_t sum = 0;
    for (size_t index = 0; index < count; index++)
        sum += bytes[index];
    return sum;
}
