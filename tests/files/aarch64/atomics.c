// Each way to update memory: by a call, by a loop of exclusive accesses, and by one instruction.
// PLATFORMS: aarch64
// LINK: -pthread
// EXECUTE
// EXECUTE: --features -outline-atomics
// EXECUTE: --features +lse
#include <pthread.h>
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
enum { THREADS = 4, ROUNDS = 5000, ORDER = __ATOMIC_SEQ_CST };

#define CHECK(type) { \
    static type cell; \
    type expected = 1; \
    __atomic_store_n(&cell, -3, __ATOMIC_RELEASE); \
    REQUIRE(__atomic_fetch_add(&cell, 1, ORDER) == -3 && __atomic_sub_fetch(&cell, 5, __ATOMIC_RELAXED) == -7); \
    REQUIRE(!__atomic_compare_exchange_n(&cell, &expected, 9, 0, ORDER, ORDER) && expected == -7); \
    REQUIRE(__atomic_compare_exchange_n(&cell, &expected, 12, 0, ORDER, ORDER)); \
    REQUIRE(__atomic_nand_fetch(&cell, 6, ORDER) == ~4 && __atomic_fetch_max(&cell, 2, ORDER) == ~4); \
    REQUIRE(__atomic_or_fetch(&cell, 12, ORDER) == 14 && __atomic_and_fetch(&cell, 7, __ATOMIC_ACQUIRE) == 6); \
    REQUIRE(__atomic_xor_fetch(&cell, 3, __ATOMIC_RELEASE) == 5 && __atomic_fetch_min(&cell, -1, ORDER) == 5); \
    REQUIRE(__atomic_exchange_n(&cell, 40, __ATOMIC_ACQ_REL) == -1 && __atomic_load_n(&cell, __ATOMIC_ACQUIRE) == 40); \
  }

static short narrow;
static long word;
static __int128 pair;

static void *count(void *unused) {
  for (int round = 0; round < ROUNDS; round++) {
    __atomic_fetch_add(&narrow, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&pair, ((__int128)1 << 64) + 1, ORDER);
    long seen;
    do seen = __builtin_arm_ldaex(&word);
    while (__builtin_arm_stlex(seen + 2, &word));
  }
  return unused;
}

int main(void) {
  CHECK(signed char) CHECK(short) CHECK(int) CHECK(long) CHECK(__int128)
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, count, 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  REQUIRE(narrow == THREADS * ROUNDS && word == 2 * THREADS * ROUNDS);
  REQUIRE(pair == THREADS * ROUNDS * (((__int128)1 << 64) + 1));
}
