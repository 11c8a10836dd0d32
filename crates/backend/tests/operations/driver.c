/* Runs each generated function on the same seeded inputs, and prints a hash of its results. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 100, OPERAND_BYTES = 320, OPERANDS = 3 };

struct test {
  const char *name;
  void (*run)(const void *operands, void *result);
  int float_bits; /* of each input lane, or 0 for integers and 16-bit floats */
  int lane_bytes;
};
extern const struct test tests[];

static uint64_t state;

static uint64_t next(void) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return state >> 33;
}

/* Zero, all ones, the signed limits, small numbers of both signs, or noise. */
static void integer(unsigned char *lane, int bytes) {
  int shape = next() % 10;
  for (int i = 0; i < bytes; i++) lane[i] = shape < 6 ? -(shape % 2) : next();
  if (shape == 2 || shape == 3) lane[bytes - 1] ^= 0x80;
  if (shape == 4 || shape == 5) lane[0] ^= next() % 16;
  if (shape == 6) memset(lane + bytes / 2, 0, bytes - bytes / 2);
}

static void real(unsigned char *lane, int bits) {
  static const double special[] = {0.0, -0.0, 1, -1, 0.5, 2.5, INFINITY, -INFINITY, NAN, 1e-40, 1e-310, 0x1p31, 0x1p63};
  __float128 value = (double)next() - (1 << 30);
  value = value / (1 + next() % 1000) * ldexp(1, (int)(next() % 140) - 50);
  if (next() % 3 == 0) value = special[next() % (sizeof special / sizeof *special)];
  float single = value;
  double twice = value;
  long double extended = value;
  memcpy(lane, bits == 32 ? (void *)&single : bits == 64 ? (void *)&twice : bits == 80 ? (void *)&extended : &value, bits / 8);
}

/* LLVM's code calls this, and GCC's run-time library has it only from version 13. */
float __truncsfbf2(float value) {
  uint32_t bits;
  memcpy(&bits, &value, 4);
  bits = value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  memcpy(&value, &bits, 4);
  return value;
}

int main(void) {
  for (const struct test *test = tests; test->name; test++) {
    uint32_t hash = 2166136261u;
    state = 1;
    for (int round = 0; round < ROUNDS; round++) {
      _Alignas(64) unsigned char operands[OPERANDS][OPERAND_BYTES] = {0}, result[OPERAND_BYTES];
      for (int i = 0; i < OPERANDS; i++)
        for (int at = 0; at + test->lane_bytes <= OPERAND_BYTES; at += test->lane_bytes)
          test->float_bits ? real(operands[i] + at, test->float_bits) : integer(operands[i] + at, test->lane_bytes);
      if (round % 8 == 0) memcpy(operands[1], operands[0], OPERAND_BYTES);
      memset(result, 0x5a, sizeof result);
      test->run(operands, result);
      for (size_t i = 0; i < sizeof result; i++) hash = (hash ^ result[i]) * 16777619u;
    }
    printf("%s %08x\n", test->name, hash);
  }
}
