// An interpreter, whose counter and stack pointer get registers of their own.
// PLATFORMS: x86_64 windows aarch64 armv7 cortex-m4
// EXECUTE
// OUTPUT: 3628800
#include <stdio.h>

enum { PUSH, COPY, SWAP, UNDER, TIMES, LESS_ONE, AGAIN_UNLESS_ZERO, DROP, STOP, FIRST_OTHER };

__attribute__((noinline)) static void multiply(long *top, const char *next) { top[-1] *= top[0] + !next; }
__attribute__((noinline)) static long mix(int key, const char *next, long *top) { return key ^ *next ^ *top; }

#define OTHER(key) case FIRST_OTHER + key: top[0] += mix(key, next, top) * mix(*next, next + key, top - 1); break;

__attribute__((noinline)) long run(const char *next, long *top) {
    for (;;) {
        switch (*next++) {
        case PUSH: *++top = *next++; break;
        case COPY: top[1] = top[0], top++; break;
        case SWAP: { long old = top[0]; top[0] = top[-1], top[-1] = old; } break;
        case UNDER: top[1] = top[-1], top++; break;
        case TIMES: multiply(top--, next); break;
        case LESS_ONE: top[0]--; break;
        case AGAIN_UNLESS_ZERO: next += *top-- ? -*next : 1; break;
        case DROP: top--; break;
        case STOP: return *top;
        OTHER(0) OTHER(1) OTHER(2) OTHER(3) OTHER(4) OTHER(5) OTHER(6) OTHER(7) OTHER(8) OTHER(9)
        }
    }
}

int main(void) {
    static volatile char factorial[] = {
        PUSH, 1, PUSH, 10, SWAP, UNDER, TIMES, SWAP, LESS_ONE, COPY, AGAIN_UNLESS_ZERO, 7, DROP, STOP};
    long stack[8];
    printf("%ld\n", run((const char *)factorial, stack));
}
