// PLATFORMS: x86_64 aarch64
// EXECUTE
// CLANG: -fstack-protector-strong
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
#define OPAQUE __attribute__((noinline, optnone))

typedef struct { _Alignas(64) long words[9]; } Aligned;

OPAQUE static int is_aligned(void *address, uintptr_t align) { return (uintptr_t)address % align == 0; }
OPAQUE static long same(long x) { return x; }

OPAQUE static long takes_aligned(long a, long b, long c, long d, long e, long f, long g, Aligned value) {
  REQUIRE(is_aligned(&value, 64));
  return a + g + value.words[8];
}

// Dynamic and over-aligned objects, with arguments on the stack below them.
__attribute__((noinline)) static void mixed(int size) {
  _Alignas(128) char fixed[5] = "abcd";
  for (int round = 0; round < 3; round++) {
    char varying[size + round];
    char *more = __builtin_alloca_with_align(size, 256 * 8);
    memset(varying, 1, size + round);
    memset(more, 2, size);
    REQUIRE(is_aligned(fixed, 128) && is_aligned(more, 256));
    REQUIRE(takes_aligned(1, 0, 0, 0, 0, 0, 20, (Aligned){.words[8] = 300}) == 321);
    REQUIRE(varying[0] == 1 && varying[size - 1] == 1 && more[0] == 2 && !strcmp(fixed, "abcd"));
  }
}

static jmp_buf place;
OPAQUE static void leave(long x) { longjmp(place, 1); }

// The values are needed only after the second return, so a shared spill slot would be reused.
#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
__attribute__((noinline)) static Aligned across_setjmp(void) {
#define KEEP(n) long kept##n = same(n);
  EACH(KEEP)
  if (setjmp(place)) {
#define ADD_KEPT(n) + kept##n
    return (Aligned){{EACH(ADD_KEPT)}};
  }
#define OTHER(n) long other##n = same(1000 + n);
  EACH(OTHER)
#define ADD_OTHER(n) ^ same(other##n)
  leave(0 EACH(ADD_OTHER));
  abort();
}

__attribute__((noinline)) static long double total(int count, ...) {
  va_list list, copy;
  va_start(list, count);
  va_copy(copy, list);
  long double sum = 0;
  while (count--) sum += va_arg(copy, int) + va_arg(copy, double) + va_arg(copy, long double);
  return sum;
}

__attribute__((noinline)) static long count_down(long a, long b, long c, long d, long e, long f, long left, long sum) {
  if (!left) return sum + a;
  __attribute__((musttail)) return count_down(b, a, c, d, e, f, left - 1, sum + 1);
}

__attribute__((noinline)) static int frames_are_chained(void *caller) {
  return __builtin_frame_address(1) == caller && __builtin_return_address(0) == ((void **)__builtin_frame_address(0))[1];
}

int main(void) {
  mixed(same(37));
  REQUIRE(across_setjmp().words[0] == 66);
#define THREE 1, 0.5, 0.25L
  REQUIRE(total(10, THREE, THREE, THREE, THREE, THREE, THREE, THREE, THREE, THREE, THREE) == 17.5);
  REQUIRE(count_down(same(1), 2, 0, 0, 0, 0, same(10000001), 0) == 10000003);
  REQUIRE(frames_are_chained(__builtin_frame_address(0)));
}
