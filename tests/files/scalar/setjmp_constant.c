// A constant that is used on both sides of setjmp is not kept in a slot that is given away since.
// EXECUTE
#include <setjmp.h>
typedef int Four __attribute__((vector_size(16)));
static jmp_buf buffer;
volatile Four before, after, other = {9, 9, 9, 9};
__attribute__((noinline)) static void touch(void) { __asm__ volatile(""); }
int main(void) {
  before = (Four){1, 2, 3, 4};
  int again = setjmp(buffer);
  after = (Four){1, 2, 3, 4};
  if (again) { Four seen = after; return seen[0] != 1; }
  Four a = other, b = other, c = other;
  touch();
  other = a; other = b; other = c;
  longjmp(buffer, 1);
}
