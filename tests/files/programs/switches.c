// PLATFORMS: x86_64 windows aarch64
// EXECUTE: --passes none
// Tables, bit tests and trees must agree with a plain search of the same cases.
#include <stdint.h>

#define DENSE(X) X(-3, 1) X(-2, 2) X(-1, 3) X(0, 4) X(2, 5) X(3, 5) X(4, 6) X(7, 7)
#define BITS(X) X(10, 1) X(13, 1) X(32, 1) X(44, 1) X(59, 1) X(11, 2) X(20, 2) X(73, 2)
#define SPARSE(X) X(INT64_MIN, 1) X(-100000, 2) X(-7, 3) X(900, 4) X(901, 5) X(902, 6) X(903, 7) X(905, 8) \
  X(70000, 9) X(5000000000, 10) X(INT64_MAX, 11)
#define BYTES(X) X(0, 1) X(127, 2) X(128, 3) X(129, 4) X(130, 5) X(131, 6) X(254, 7) X(255, 8)
#define WIDE(X) X(1, 1) X((__int128)1 << 64, 2) X(-1, 3)

#define CASE(value, result) case value: return result;
#define TEST(value, result) if (x == (value)) return result;
#define PROBE(value, result) \
  for (int d = -70; d <= 70; d++) if (chosen((unsigned __int128)(value) + d) != searched((unsigned __int128)(value) + d)) return 1;
#define CHECK(name, type, LIST) \
  static int name##_switch(type x) { switch (x) { LIST(CASE) } return 0; } \
  static int name##_search(type x) { LIST(TEST) return 0; } \
  static int name(void) { int (*chosen)(type) = name##_switch, (*searched)(type) = name##_search; LIST(PROBE) return 0; }

CHECK(dense, int, DENSE)
CHECK(bits, unsigned, BITS)
CHECK(sparse, int64_t, SPARSE)
CHECK(bytes, unsigned _BitInt(8), BYTES)
CHECK(wide, __int128, WIDE)

int main(void) { return dense() || bits() || sparse() || bytes() || wide(); }
