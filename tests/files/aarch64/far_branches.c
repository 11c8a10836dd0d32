// Branches and tables that their short forms do not reach.
// PLATFORMS: aarch64
// EXECUTE
#define SKIP(count) __asm__ volatile("b 1f\n.fill " #count ", 4, 0\n1:")
static volatile int seen;

__attribute__((noinline)) static void on_bit(int x) { if (x & 4) { SKIP(10000); seen += 1; } seen *= 2; }
__attribute__((noinline)) static void on_flags(int x) { if (x > 4) { SKIP(300000); seen += 3; } seen *= 2; }

#define TABLE(name, count) __attribute__((noinline)) static void name(int x) { \
    switch (x) { \
      case 0: SKIP(count); seen += 1; break; \
      case 1: SKIP(count); seen += 2; break; \
      case 2: SKIP(count); seen ^= 3; break; \
      case 3: SKIP(count); seen *= 5; break; \
      case 4: SKIP(count); seen -= 7; break; \
    } \
  }
TABLE(bytes, 1) TABLE(halves, 100) TABLE(words, 20000)

int main(int one, char **arguments) {
  for (int x = 3 * one; x < 6; x += 2) on_bit(x), on_flags(x);
  for (int x = 0; x < 6 * one; x++) bytes(x), halves(x), words(x);
  return seen != (((10 + 9) ^ 3) * 125 - 21);
}
