// EXECUTE
// The trap flag stops the program after each instruction, and each stop must unwind to the host.
#include <alloca.h>

#define NOINLINE __attribute__((noinline))
volatile long sink;

NOINLINE static long leaf(long x) { return sink + x; }

NOINLINE static long early_exit(long x) {
  if (x & 1) return x;
  long a = leaf(x), b = leaf(a), c = leaf(b);
  if (x & 2) return leaf(a + b + c);
  return a * b + leaf(c) * c;
}

NOINLINE static long realigned(long x) {
  _Alignas(64) volatile long cell = x;
  return early_exit(cell) + leaf(x) + cell;
}

NOINLINE static long dynamic(long x) {
  volatile long *cells = alloca(8 + 8 * x);
  cells[x] = realigned(x);
  return x > 3 ? cells[x] : leaf(x) + cells[x];
}

long stepped(void) {
  long sum = 0;
  for (long x = sink; x < 6; x++) sum += dynamic(x) + early_exit(x);
  return sum;
}
