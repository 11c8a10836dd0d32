// A test for a remainder of zero needs no remainder. The divisors that it is checked against are
// hidden from the compiler.
// PLATFORMS: x86_64 aarch64 armv7 cortex-m4
// EXECUTE
#include <stdint.h>

#define CHECK(type, least, divisor)                                                        \
    for (int step = -40; step <= 40; step++) {                                             \
        volatile type hidden = divisor;                                                    \
        uint64_t most = (uint64_t)least - 1, places[] = {                                  \
            0, least, (type)most / hidden * hidden, (type)least / hidden * hidden, hidden, \
            -(uint64_t)hidden, (uint64_t)step * 0x9e3779b97f4a7c15};                       \
        for (int index = 0; index < 7; index++) {                                          \
            volatile type x = places[index] + step;                                        \
            if ((x % divisor == 0) != (x % hidden == 0) || (x % divisor != 0) == !(x % hidden)) \
                return __LINE__;                                                           \
        }                                                                                  \
    }

#define CHECK_EACH_TYPE(divisor)      \
    CHECK(uint32_t, 0, divisor)       \
    CHECK(int32_t, INT32_MIN, divisor) \
    CHECK(uint64_t, 0, divisor)       \
    CHECK(int64_t, INT64_MIN, divisor)

int main(void) {
    CHECK_EACH_TYPE(3)
    CHECK_EACH_TYPE(6)
    CHECK_EACH_TYPE(7)
    CHECK_EACH_TYPE(16)
    CHECK_EACH_TYPE(100)
    CHECK_EACH_TYPE(0x60000000)
    CHECK_EACH_TYPE(0x7fffffff)
    CHECK(int32_t, INT32_MIN, -12)
    CHECK(uint32_t, 0, 0xc0000000)
    CHECK(int64_t, INT64_MIN, 0x6000000000000000)
    return 0;
}
