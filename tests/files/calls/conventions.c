// Windows' convention, against the system's compiler, and the conventions that preserve more or less.
// EXECUTE
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
#define APART __attribute__((noinline, weak))
#define WINDOWS __attribute__((ms_abi))

WINDOWS double theirs(int a, double b, long c, float d, long e, double f);
WINDOWS double their_sum(int count, ...);
int call_ours(void);

APART void scramble(void) {
  __asm__ volatile("mov $-1, %%rsi; mov $-1, %%rdi; mov $-1, %%rcx; mov $-1, %%r8; mov $-1, %%r10\n"
                   "pcmpeqd %%xmm1, %%xmm1; pcmpeqd %%xmm6, %%xmm6; pcmpeqd %%xmm15, %%xmm15"
                   ::: "rsi", "rdi", "rcx", "r8", "r10", "xmm1", "xmm6", "xmm15");
}

APART WINDOWS double ours(int a, double b, long c, float d, long e, double f) {
  scramble();
  return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
}

APART WINDOWS double our_sum(int count, ...) {
  __builtin_ms_va_list list;
  __builtin_ms_va_start(list, count);
  double total = 0;
  while (count--) total += __builtin_va_arg(list, double);
  return total;
}

APART __attribute__((preserve_most)) long most(long x) { scramble(); return x + 1; }
APART __attribute__((preserve_all)) void all(void) { scramble(); }

// What `callee` leaves of registers that a C function may change.
#define SURVIVORS(callee) ({                                                              \
  long kept, vector;                                                                      \
  __asm__ volatile("mov $5, %%esi; mov $6, %%r10d; movq %%rsi, %%xmm1; call " #callee "\n" \
                   "lea (%%rsi, %%r10), %0; movq %%xmm1, %1"                              \
                   : "=b"(kept), "=c"(vector)                                             \
                   :: "rax", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "xmm1", "xmm6", "xmm15"); \
  kept * 100 + vector;                                                                    \
})

APART __attribute__((preserve_none))
long none(long n, long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l) {
  if (n == 0) return a + b + c + d + e + f + g + h + i + j + k + l;
  __attribute__((musttail)) return none(n - 1, b, c, d, e, f, g, h, i, j, k, l, a + 1);
}

int main(int count, char **words) {
  REQUIRE(theirs(1, 2, 3, 4, 5, 6) == 654321 && their_sum(5, 1., 2., 3., 4., 5.) == 15);
  REQUIRE(call_ours());
  REQUIRE(SURVIVORS(most) == 1099 && SURVIVORS(all) == 1105);
  long before = count * 7;
  REQUIRE(most(count) + most(before) + before == 17);
  REQUIRE(none(1000000, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) + before == 1000085);
}
