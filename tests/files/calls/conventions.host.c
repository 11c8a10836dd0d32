#define WINDOWS __attribute__((ms_abi))

WINDOWS double ours(int a, double b, long c, float d, long e, double f);
WINDOWS double our_sum(int count, ...);

WINDOWS double theirs(int a, double b, long c, float d, long e, double f) {
  return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
}

WINDOWS double their_sum(int count, ...) {
  __builtin_ms_va_list list;
  __builtin_ms_va_start(list, count);
  double total = 0;
  while (count--) total += __builtin_va_arg(list, double);
  return total;
}

int call_ours(void) {
  register long source __asm__("rsi") = 3;
  register double vector __asm__("xmm6") = 4;
  __asm__ volatile("" : "+r"(source), "+x"(vector));
  double result = ours(1, 2, 3, 4, 5, 6);
  __asm__ volatile("" : "+r"(source), "+x"(vector));
  return result == 654321 && source == 3 && vector == 4 && our_sum(5, 1., 2., 3., 4., 5.) == 15;
}
