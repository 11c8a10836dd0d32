// `sqrt` is an instruction, and still sets errno for a negative number.
// PLATFORMS: x86_64 aarch64 armv7
// LINK: -lm
// RUN: --emit asm
// CHECK-LABEL: sum_of_roots
// CHECK: {{sqrtsd|fsqrt.d|vsqrt.f64}}
// EXECUTE
#include <errno.h>
#include <math.h>

__attribute__((noinline)) double sum_of_roots(double x, float y) { return sqrt(x) + sqrtf(y); }

int main(void) {
    if (sum_of_roots(9, 16) != 7 || !signbit(sum_of_roots(-0.0, -0.0f)) || errno)
        return 1;
    if (!isnan(sum_of_roots(NAN, 1)) || errno)
        return 2;
    if (!isnan(sum_of_roots(-1, 1)) || errno != EDOM)
        return 3;
    errno = 0;
    return !isnan(sum_of_roots(1, -1)) || errno != EDOM;
}
