// Each loop runs beside a twin that is not optimised, on every pair of some awkward numbers.
// EXECUTE:
// EXECUTE: -O3
#include <stdio.h>
#include <string.h>

#define LOOPS(X) \
  X(polynomial, for (unsigned i = a; i < b; i++) sum += i * i + 3 * i) \
  X(wraps_round, for (unsigned char i = a; i != b; i += 5) sum += i) \
  X(overshoots, int i = a; for (; i <= b; i += 7) sum++; sum += i) \
  X(falls, for (int i = (signed char)a; i > (signed char)b; i -= 3) sum += i) \
  X(three_exits, unsigned i = 0; for (; i != a && i != b; i++) if (i == 100) return 7; sum = i) \
  X(pointers, int *p = m + a; for (; p < m + b; p += 3) sum++; sum += p - m) \
  X(fills, for (int i = a; i >= b; i--) m[i] = 0) \
  X(overlaps, for (int i = 0; i < 40; i++) m[a + i] = m[b + i]) \
  X(narrow_index, for (unsigned char i = a; i != b; i++) sum = sum * 3 + m[i]) \
  X(strides, for (int i = 0; i < a / 8; i++) m[i * (b / 32)] += i) \
  X(triangle, for (int i = 0; i < a; i++) for (int j = i; j < b; j++) m[299] += m[j] & i) \
  X(switches, for (int i = 0; i < a; i++) if (b & 1) m[i] += i; else sum += m[i]) \
  X(few, for (int i = 0; i < (a & 3); i++) sum = sum * 5 + m[i + b])

#define DEFINE(name, attribute, ...) \
  __attribute__((noinline, attribute)) unsigned name(unsigned char a, unsigned char b, int *m) { \
    unsigned sum = 0; \
    __VA_ARGS__; \
    return sum; \
  }
#define BOTH(name, ...) DEFINE(name, , __VA_ARGS__) DEFINE(name##_plain, optnone, __VA_ARGS__)
LOOPS(BOTH)

typedef unsigned Loop(unsigned char, unsigned char, int *);

static void compare(const char *name, Loop *optimised, Loop *plain) {
  static const int numbers[] = {0, 1, 2, 3, 4, 5, 8, 9, 99, 127, 128, 254, 255, -1};
  for (const int *a = numbers; *a >= 0; a++)
    for (const int *b = numbers; *b >= 0; b++) {
      int first[300], second[300];
      for (int i = 0; i < 300; i++) first[i] = second[i] = i * 37 % 101;
      if (optimised(*a, *b, first) != plain(*a, *b, second) || memcmp(first, second, sizeof first))
        printf("%s(%d, %d) differs\n", name, *a, *b);
    }
}

int main(void) {
#define COMPARE(name, ...) compare(#name, name, name##_plain);
  LOOPS(COMPARE)
}
