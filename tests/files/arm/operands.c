// The operands of inline assembly, and functions that are nothing else.
// PLATFORMS: armv7 cortex-m3 cortex-m4 cortex-m55
// EXECUTE
// EXECUTE: -Os
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)

__attribute__((naked, noinline)) static int naked_difference(int a, int b) {
  __asm__("subs r0, r0, r1\n bx lr");
}

static volatile unsigned big = 0x80000001;

int main(void) {
  REQUIRE(naked_difference(big, 1) == 0x80000000);
  unsigned long long sum = 5;
  __asm__("umlal %Q0, %R0, %1, %2" : "+r"(sum) : "r"(big), "l"(6));
  REQUIRE(sum == 0x30000000b);
  unsigned cell = 3, rotated;
  __asm__("ldr %0, %1\n add %0, %0, %2" : "=&r"(rotated) : "m"(cell), "I"(0xff000000));
  REQUIRE(rotated == 0xff000003);
  register int first __asm__("r0") = 20;
  __asm__("mov r4, #22\n add %0, r4" : "+r"(first) : : "r4");
  REQUIRE(first == 42);
#ifdef __ARM_FP
  float root, kept = big;
  __asm__("VSQRT.F32 %0, %1\n vmov.f32 s2, #1.0" : "=t"(root) : "t"(6.25f) : "d1");
  REQUIRE(root == 2.5f && kept == 2147483648.f);
#endif
}
