// Only automatic variables lose their values at a `longjmp`. The heap keeps them, though no other
// code knows the address.
// EXECUTE
#include <setjmp.h>
#include <stdlib.h>

static jmp_buf buffer;

__attribute__((noinline)) static void leave(void) { longjmp(buffer, 1); }

int main(void) {
  int *cell = malloc(sizeof *cell);
  *cell = 1;
  if (setjmp(buffer))
    return *cell;
  *cell = 0;
  leave();
  return 2;
}
