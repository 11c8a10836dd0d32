/* Runs each generated function on the same seeded inputs, and prints two hashes of its results: over the first
   rounds, which have no denormal operand, and over all. */
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { ROUNDS = 100, NORMAL_ROUNDS = 50, OPERAND_BYTES = 320, OPERANDS = 3 };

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

static void real(unsigned char *lane, int bits, int may_be_denormal) {
  static const double special[] = {0.0, -0.0, 1, -1, 0.5, 2.5, INFINITY, -INFINITY, NAN, 0x1p31, 0x1p63};
  double top = (double)next() - (1 << 30), bottom = 1 + next() % 1000;
  top = ldexp(top, (int)(next() % 140) - 50);
  if (next() % 3 == 0) top = special[next() % (sizeof special / sizeof *special)], bottom = 1;
  if (may_be_denormal && next() % 10 == 0) top = next() % 2 ? 1e-40 : 1e-310, bottom = 1;
  if (bits == 32) memcpy(lane, &(float){top / bottom}, 4);
  if (bits == 64) memcpy(lane, &(double){top / bottom}, 8);
#ifdef __x86_64__
  if (bits == 80) memcpy(lane, &(long double){(long double)top / bottom}, 10);
  if (bits == 128) memcpy(lane, &(__float128){(__float128)top / bottom}, 16);
#elif defined __aarch64__
  if (bits == 128) memcpy(lane, &(long double){(long double)top / bottom}, 16);
#endif
}

/* LLVM's code calls this, and GCC's run-time library has it only from version 13. */
float __truncsfbf2(float value) {
  uint32_t bits;
  memcpy(&bits, &value, 4);
  bits = value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  memcpy(&value, &bits, 4);
  return value;
}

static _Alignas(64) unsigned char operands[ROUNDS][OPERANDS][OPERAND_BYTES];

static void fill(const struct test *test) {
  state = 1;
  memset(operands, 0, sizeof operands);
  for (int round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < OPERANDS; i++)
      for (int at = 0; at + test->lane_bytes <= OPERAND_BYTES; at += test->lane_bytes) {
        unsigned char *lane = operands[round][i] + at;
        test->float_bits ? real(lane, test->float_bits, round >= NORMAL_ROUNDS) : integer(lane, test->lane_bytes);
      }
    if (round % 8 == 0) memcpy(operands[round][1], operands[round][0], OPERAND_BYTES);
  }
}

int main(void) {
  for (const struct test *test = tests; test->name; test++) {
    if (test == tests || test->float_bits != test[-1].float_bits || test->lane_bytes != test[-1].lane_bytes) fill(test);
    uint32_t hash = 2166136261u, normal_hash = 0;
    for (int round = 0; round < ROUNDS; round++) {
      if (round == NORMAL_ROUNDS) normal_hash = hash;
      _Alignas(64) uint32_t result[OPERAND_BYTES / 4];
      memset(result, 0x5a, sizeof result);
      test->run(operands[round], result);
      for (size_t i = 0; i < OPERAND_BYTES / 4; i++) hash = ((hash << 7 | hash >> 25) ^ result[i]) * 16777619u;
    }
    printf("%s %08lx %08lx\n", test->name, (unsigned long)normal_hash, (unsigned long)hash);
  }
}
