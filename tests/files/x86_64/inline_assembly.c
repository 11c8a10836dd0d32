// EXECUTE
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
static long global = 40;

int main(int argc, char **argv) {
  long x = argc + 6, y, high, cells[2] = {1, 2};
  __asm__("addq %1, %0" : "+r"(x) : "ri"(5L) : "cc");
  REQUIRE(x == 12);
  // The output is written before the input is last read, and one value feeds both.
  __asm__("movq $1, %0\n addq %1, %0\n addq %1, %0" : "=&r"(y) : "r"(x));
  REQUIRE(y == 25);
  __asm__("addq %2, %0\n addq %2, %0" : "=&r"(y) : "0"(x), "r"(x));
  REQUIRE(y == 36);
  __asm__("mulq %3" : "=a"(y), "=d"(high) : "a"(1L << 62), "rm"(x));
  REQUIRE(y == 0 && high == 3);
  __asm__("addq %2, %0\n incq %1" : "+m"(cells[argc]), "+m"(global) : "r"(x));
  REQUIRE(cells[1] == 14 && global == 41);
  __asm__ volatile("xorl %%ebx, %%ebx\n xorl %%edi, %%edi\n xorl %%r12d, %%r12d\n .p2align 4\n movq %1, %0"
                   : "=r"(y) : "r"(x) : "rbx", "rdi", "r12");
  REQUIRE(y == 12 && argv[0]);
  unsigned short word = 0x1200 + argc;
  __asm__("xchgb %b0, %h0" : "+Q"(word));
  REQUIRE(word == 0x0112);
  double root;
  __asm__("sqrtsd %1, %0" : "=x"(root) : "x"(x + 4.0));
  REQUIRE(root == 4);
}
