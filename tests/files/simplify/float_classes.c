// Tests for NaN and infinity become comparisons.
// RUN: --emit llvm-ir
// CHECK-LABEL: @classes
// CHECK-NOT: is.fpclass
// CHECK: ret
// EXECUTE
#include <math.h>

enum { NANS = 3, INFINITE = 0x204, FINITE = 0x1f8 };

__attribute__((noinline)) void classes(double x, volatile char *is) {
    is[0] = __builtin_isfpclass(x, NANS);
    is[1] = __builtin_isfpclass(x, INFINITE);
    is[2] = __builtin_isfpclass(x, FINITE);
    is[3] = __builtin_isfpclass(x, INFINITE | FINITE);
    is[4] = __builtin_isfpclass(x, NANS | FINITE);
    is[5] = __builtin_isfpclass(x, NANS | INFINITE);
}

int main(void) {
    const double samples[3][3] = {
        {NAN, -NAN, __builtin_nans("")}, {INFINITY, -INFINITY, HUGE_VAL}, {-0.0, 5e-324, -1.7e308}};
    for (int class = 0; class < 3; class++)
        for (int index = 0; index < 3; index++) {
            char is[6];
            classes(samples[class][index], is);
            for (int asked = 0; asked < 3; asked++)
                if (is[asked] != (asked == class) || is[3 + asked] != (asked != class))
                    return 1;
        }
    return 0;
}
