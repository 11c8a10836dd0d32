// Frames beyond the reach of each kind of offset, and spills within them.
// PLATFORMS: armv7 cortex-m3 cortex-m4 cortex-m55 aarch64
// EXECUTE
// EXECUTE: -Os
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
#define OPAQUE __attribute__((noinline, optnone))
#define TEN(x, n) x(n##0) x(n##1) x(n##2) x(n##3) x(n##4) x(n##5) x(n##6) x(n##7) x(n##8) x(n##9)
#define HUNDRED(x, n) TEN(x, n##0) TEN(x, n##1) TEN(x, n##2) TEN(x, n##3) TEN(x, n##4) \
  TEN(x, n##5) TEN(x, n##6) TEN(x, n##7) TEN(x, n##8) TEN(x, n##9)

OPAQUE static void touch(void *address) {}
OPAQUE static float same(float x) { return x; }

__attribute__((noinline)) static double far_arguments(int a, int b, int c, int d, int e, long long f, double g) {
  char buffer[70000];
  float last[300];
  buffer[69999] = a, last[299] = b;
  touch(buffer), touch(last);
  return buffer[69999] + (double)last[299] + c + d + e + f + g;
}

// Three hundred floats that live across calls lie further off than `vldr` reaches.
__attribute__((noinline)) static float many_spills(void) {
#define DEFINE(n) float v##n = same(n);
#define ADD(n) + v##n
  HUNDRED(DEFINE, 1) HUNDRED(DEFINE, 2) HUNDRED(DEFINE, 3)
  return 0 HUNDRED(ADD, 3) HUNDRED(ADD, 2) HUNDRED(ADD, 1);
}

typedef struct { int words[20]; } Large;

// The struct is split between registers and the stack, and the rest follows it there.
__attribute__((noinline)) static long long split(int first, Large large, ...) {
  va_list rest;
  va_start(rest, large);
  touch(&large);
  long long sum = first + large.words[0] + large.words[3] + large.words[19] + va_arg(rest, int);
  sum += va_arg(rest, long long) + va_arg(rest, double);
  va_end(rest);
  return sum;
}

__attribute__((noinline)) static int dynamic(int size, int b, int c, int d, int on_stack) {
  _Alignas(64) char aligned[3] = {1, 2, 3};
  char varying[size];
  memset(varying, 7, size);
  touch(aligned), touch(varying);
  REQUIRE((unsigned)aligned % 64 == 0);
  return far_arguments(1, 2, 3, 4, 5, 6, 7) + aligned[2] + varying[size - 1] + on_stack;
}

int main(void) {
  REQUIRE(far_arguments(1, 2, 3, 4, 5, 1LL << 40, 0.5) == (1LL << 40) + 15.5);
  REQUIRE(many_spills() == 74850);
  REQUIRE(split(1, (Large){{2, [3] = 4, [19] = 8}}, 16, 1LL << 33, 32.0) == (1LL << 33) + 63);
  REQUIRE(dynamic(13, 0, 0, 0, 100) == 138);
}
