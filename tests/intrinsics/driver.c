// Calls each case on seeded inputs, and prints a hash of all that it wrote.
#include <stdint.h>
#include <stdio.h>

enum { ROUNDS = 24, INPUT_BYTES = 512, MEMORY_BYTES = 1024 };

struct test { const char *name; void (*run)(const char *in, char *out, char *middle); };
extern const struct test tests[];

static uint32_t state;
static uint32_t next(void) {
  state ^= state << 13, state ^= state >> 17, state ^= state << 5;
  return state;
}

// Small numbers make shifts and comparisons interesting, and extreme ones saturate.
static uint32_t word(int round) {
  static const uint32_t edges[] = {0, -1, 0x80000000, 0x7fffffff, 0x80008000, 0x80808080, 0x3fc00000, 0xc1003c00};
  switch (round % 4) {
    case 0: return next() & 0x03030303;
    case 1: return edges[next() % 8];
    case 2: return (next() & 0x83ff83ff) | 0x40004000;
    default: return next();
  }
}

int main(void) {
  static _Alignas(16) uint32_t in[INPUT_BYTES / 4], memory[MEMORY_BYTES / 4];
  for (const struct test *test = tests; test->name; test++) {
    uint32_t hash = 0;
    state = 2463534242;
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < INPUT_BYTES / 4; i++) in[i] = word(round);
      for (int i = 0; i < MEMORY_BYTES / 4; i++) memory[i] = word(round);
      test->run((char *)in, (char *)memory, (char *)memory + MEMORY_BYTES / 2);
      for (int i = 0; i < MEMORY_BYTES / 4; i++) hash = ((hash << 5 | hash >> 27) ^ memory[i]) * 16777619;
    }
    printf("%s %08lx\n", test->name, (unsigned long)hash);
  }
}
