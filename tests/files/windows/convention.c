// Calls between our code and GCC's, which compiles this same file as the other side.
// PLATFORMS: windows
// EXECUTE
#include <stdarg.h>
#include <stdlib.h>

#ifndef OWN
#define OWN(name) ours_##name
#define OTHER(name) theirs_##name
#endif
#define CHECK(condition) ((condition) ? (void)0 : exit(__LINE__))
#define BOTH(result, name, ...) result OTHER(name)(__VA_ARGS__); result OWN(name)(__VA_ARGS__)

typedef float Floats __attribute__((vector_size(16)));
typedef struct { char bytes[3]; } Odd;
typedef struct { float x, y; } Pair;
typedef struct { double x, y, z; } Wide;

BOTH(double, positions, int a, double b, char c, float d, long long e, float f) { return a + b * c + d * e + f; }
BOTH(Pair, small, Pair pair, Odd odd) { return (Pair){pair.y, pair.x + odd.bytes[2]}; }
BOTH(Floats, vectors, Floats a, int b, int c, int d, Floats e) { return a * e + (float)(b + c + d); }
BOTH(__int128, quotient, __int128 a, __int128 b) { return a / b + (__int128)((double)b * 2); }
BOTH(long double, extended, int a, long double b) { return __builtin_fmodl(b, a) + (long double)(__int128)b; }

BOTH(Wide, changes_its_copy, int a, Wide wide) {
    *(volatile double *)&wide.x += a;
    return wide;
}

BOTH(double, variadic, double total, ...) {
    va_list list;
    va_start(list, total);
    for (int round = 0; round < 2; round++) {
        total += va_arg(list, double);
        total *= va_arg(list, int);
        total += va_arg(list, Wide).z;
    }
    va_end(list);
    return total;
}

// Keeps more values across a call than the registers that it preserves can hold.
BOTH(double, busy, int depth, const volatile double *from) {
#define EACH(DO) DO(0) DO(1) DO(2) DO(3) DO(4) DO(5) DO(6) DO(7) DO(8) DO(9) DO(10) DO(11)
#define LOAD(n) double float##n = *from * (n + depth); long long integer##n = *from + n * depth;
#define ADD(n) total = total * 0.5 + float##n - (integer##n ^ (long long)total);
    EACH(LOAD)
    double total = depth ? OTHER(busy)(depth - 1, from) : 1;
    EACH(ADD)
    return total;
}

BOTH(void, check, void) {
    Wide wide = {1, 2, 3};
    volatile double seed = 3;
    CHECK(OTHER(positions)(1, 2.5, 2, 0.5, 8, 0.25) == 10.25);
    CHECK(OTHER(small)((Pair){1, 2}, (Odd){{7, 8, 9}}).y == 10);
    CHECK(OTHER(vectors)((Floats){1, 2, 3, 4}, 1, 2, 3, (Floats){2, 2, 2, 2})[3] == 14);
    CHECK(OTHER(quotient)((__int128)3 << 100, 3) == ((__int128)1 << 100) + 6);
    CHECK(OTHER(extended)(4, 10.5L) == 12.5L);
    CHECK(OTHER(changes_its_copy)(5, wide).x == 6 && wide.x == 1);
    CHECK(OTHER(variadic)(0.5, 1.5, 2, wide, 3.0, 3, wide) == 33);
    CHECK(OTHER(busy)(4, &seed) == OWN(busy)(4, &seed));
}

#ifndef THEIRS
int main(void) {
    ours_check();
    theirs_check();
}
#endif
