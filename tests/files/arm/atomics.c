// PLATFORMS: armv7 cortex-m3 cortex-m55
// EXECUTE
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
enum { ORDER = __ATOMIC_SEQ_CST };

#define CHECK(type) { \
    static type cell; \
    type expected = 1; \
    __atomic_store_n(&cell, -3, __ATOMIC_RELEASE); \
    REQUIRE(__atomic_fetch_add(&cell, 1, ORDER) == -3 && __atomic_sub_fetch(&cell, 5, __ATOMIC_RELAXED) == -7); \
    REQUIRE(!__atomic_compare_exchange_n(&cell, &expected, 9, 0, ORDER, ORDER) && expected == -7); \
    REQUIRE(__atomic_compare_exchange_n(&cell, &expected, 12, 0, ORDER, ORDER)); \
    REQUIRE(__atomic_nand_fetch(&cell, 6, ORDER) == ~4 && __atomic_fetch_max(&cell, 2, ORDER) == ~4); \
    REQUIRE(__atomic_exchange_n(&cell, 40, __ATOMIC_ACQ_REL) == 2 && __atomic_load_n(&cell, __ATOMIC_ACQUIRE) == 40); \
  }

int main(void) {
  CHECK(signed char) CHECK(short) CHECK(int)
#ifdef __linux__
  CHECK(long long)
  static const long long constant = 1LL << 40;
  const long long *volatile read_only = &constant;
  REQUIRE(__atomic_load_n(read_only, ORDER) == 1LL << 40);
#endif
  static short half = 5;
  while (__builtin_arm_strex(__builtin_arm_ldrex(&half) - 6, &half)) {}
  __atomic_thread_fence(ORDER);
  REQUIRE(half == -1);
}
