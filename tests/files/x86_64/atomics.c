// EXECUTE
// CLANG: -mcx16 -fPIC
// LINK: -pthread
#include <pthread.h>
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
enum { THREADS = 4, ROUNDS = 20000, ORDER = __ATOMIC_SEQ_CST };

static unsigned char byte;
static short half;
static long word, greatest, flipped;
static double real;
static __int128 pair;
_Thread_local int own = 5;
static _Thread_local long own_array[4];

static void *work(void *unused) {
  for (long round = 0; round < ROUNDS; round++) {
    __atomic_fetch_add(&byte, 1, __ATOMIC_RELAXED);
    own_array[3] += __atomic_fetch_sub(&half, 1, ORDER) != 12345;
    __atomic_fetch_max(&greatest, round, ORDER);
    own_array[2] |= __atomic_fetch_xor(&flipped, 6, ORDER);
    __atomic_fetch_add(&real, 0.5, ORDER);
    __atomic_fetch_add(&pair, (__int128)1 << 63, ORDER);
    long seen = __atomic_load_n(&word, __ATOMIC_ACQUIRE);
    while (!__atomic_compare_exchange_n(&word, &seen, seen + 3, 1, ORDER, ORDER)) {}
    own++;
  }
  REQUIRE(own == 5 + ROUNDS && own_array[0] == 0 && own_array[3] >= ROUNDS - 2);
  return unused;
}

int main(void) {
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], 0, work, 0);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], 0);
  __atomic_thread_fence(ORDER);
  const long all = THREADS * ROUNDS;
  REQUIRE(byte == (unsigned char)all && half == (short)-all && word == 3 * all && real == all / 2);
  REQUIRE(greatest == ROUNDS - 1 && flipped == 0 && own == 5);
  REQUIRE(__atomic_load_n(&pair, ORDER) == (__int128)all << 63);
  __atomic_store_n(&pair, -2, ORDER);
  __atomic_store_n(&word, 12, ORDER);
  REQUIRE(pair == -2 && __atomic_fetch_nand(&word, 10, ORDER) == 12 && __atomic_exchange_n(&word, 0, ORDER) == ~8);
}
