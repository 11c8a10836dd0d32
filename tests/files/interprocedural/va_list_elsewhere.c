// A `va_list` points into the frame wherever it is itself, so no later call is a tail call.
// EXECUTE
#include <stdarg.h>

va_list list;

__attribute__((noinline)) int next(void) {
  volatile char scratch[512];
  for (int i = 0; i < 512; i++)
    scratch[i] = 0;
  return va_arg(list, int);
}

__attribute__((noinline)) int first(int unused, ...) {
  va_start(list, unused);
  return next();
}

int main(void) { return first(0, 42) != 42; }
