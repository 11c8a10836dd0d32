// Vectorised loops give the results of the same loops left alone, at the limits of counts, indexes
// and distances.
// EXECUTE
#include <stdint.h>
#include <string.h>

#define SIZE 1200
#define TWICE(name, ...)                                                                           \
  __attribute__((noinline)) static uint32_t name(uint32_t *a, uint32_t *b, uint32_t n) __VA_ARGS__ \
  __attribute__((optnone, noinline)) static uint32_t plain_##name(uint32_t *a, uint32_t *b, uint32_t n) __VA_ARGS__

TWICE(forwards, { for (uint32_t i = 0; i < n; i++) a[i] = b[i] * 3 + 1; return 0; })
TWICE(backwards, { for (int i = n; i-- > 0;) a[i] += b[i] >> 1; return 0; })
TWICE(opposed, { for (int i = 0; i < (int)n; i++) a[i] ^= b[n - i]; return 0; })
TWICE(in_memory, { for (int i = 0; i < (int)n; i++) *b += a[i]; return 0; })
TWICE(swapped_pairs, {
  for (int i = 0; i < (int)n / 2; i++) a[2 * i] = b[2 * i + 1] + 1, a[2 * i + 1] = b[2 * i] * 5;
  return 0;
})
// 256 iterations where the byte is zero.
TWICE(byte_count, { uint8_t left = n; uint32_t sum = 0; do sum += *a++; while (--left); return sum; })
TWICE(wrapping_index, { uint8_t at = 200; for (uint32_t i = 0; i < n; i++) a[i] += b[at++]; return at; })
TWICE(near_the_top, {
  uint32_t sum = 0;
  for (uint32_t i = -n; i != 0; i++) sum += a[i + n] ^ i;
  return sum;
})
TWICE(two_exits, {
  uint32_t i = 0;
  for (; i < 100; i++) {
    a[i] += i;
    if (i == n) break;
    a[i] *= 3;
  }
  return i;
})
TWICE(one_after_another, {
  uint32_t most = 0, last = 9;
  for (int i = 0; i < (int)n; i++) most = a[i] > most ? a[i] : most, last = a[i] + 1;
  for (int i = 0; i < (int)n; i++) b[i] = most - b[i] + last;
  return last;
})

typedef uint32_t loop(uint32_t *, uint32_t *, uint32_t);
#define BOTH(name) {name, plain_##name}
static loop *const loops[][2] = {
    BOTH(forwards),       BOTH(backwards),    BOTH(opposed),   BOTH(in_memory),         BOTH(swapped_pairs),
    BOTH(wrapping_index), BOTH(near_the_top), BOTH(two_exits), BOTH(one_after_another), BOTH(byte_count),
};

int main(void) {
  static const uint32_t counts[] = {0, 1, 3, 4, 7, 8, 9, 31, 32, 33, 56, 57, 255, 256, 300};
  static uint32_t memory[2][SIZE];
  for (unsigned kind = 0; kind < sizeof loops / sizeof *loops; kind++)
    for (unsigned count = 0; count < sizeof counts / sizeof *counts; count++)
      for (int distance = -400; distance <= 400; distance += distance < -10 || distance >= 10 ? 39 : 1) {
        uint32_t results[2];
        for (int side = 0; side < 2; side++) {
          for (int i = 0; i < SIZE; i++) memory[side][i] = (i + 1) * 2654435761u;
          results[side] = loops[kind][side](memory[side] + 400, memory[side] + 400 + distance, counts[count]);
        }
        if (results[0] != results[1] || memcmp(memory[0], memory[1], sizeof *memory)) return 1 + kind;
      }
  return 0;
}
