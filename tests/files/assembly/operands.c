// Flag and x87 operands, and `asm goto` with outputs.
// EXECUTE
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
static volatile int one = 1;

__attribute__((noinline)) static int classify(int a, int b) {
  int kept = a * 3;
  __asm__ goto("addl %1, %0; jo %l[overflow]; js %l[negative]" : "+r"(a) : "r"(b) : "cc" : overflow, negative);
  return a + kept;
overflow:
  return a;
negative:
  return a * 100 + kept;
}

int main(void) {
  unsigned sum = 0xffffffff * one;
  _Bool carry, negative;
  long zero;
  __asm__("addl %4, %0" : "+r"(sum), "=@ccc"(carry), "=@ccz"(zero), "=@ccs"(negative) : "r"(one));
  REQUIRE(sum == 0 && carry && zero == 1 && !negative);

  // More rounds than the x87 stack has places, in case any is left full.
  for (int round = 0; round < 20 * one; round++) {
    long double scaled, sine, cosine;
    double product;
    int whole;
    __asm__("fscale" : "=t"(scaled) : "0"(3.0L * one), "u"(4.0L));
    __asm__("fsincos" : "=t"(cosine), "=u"(sine) : "0"(0.0L * one));
    __asm__("fmul %2, %0" : "=t"(product) : "0"(2.0 * one), "f"(5.0 * one));
    __asm__("fistpl %0" : "=m"(whole) : "t"(7.0f * one) : "st");
    REQUIRE(scaled == 48 && sine == 0 && cosine == 1 && product == 10 && whole == 7);
  }

  // MMX fills the x87 stack, and only `emms` empties it.
  long doubled = 21 * one;
  __asm__ volatile("movq %0, %%mm0; paddd %%mm0, %%mm0; movq %%mm0, %%rax" : "+A"(doubled) : : "mm0");
  __builtin_ia32_emms();
  REQUIRE(doubled == 42 && 1.5L * one == 1.5L);

  REQUIRE(classify(one, 2) == 6 && classify(0x7fffffff, one) == -0x7fffffff - 1 && classify(-9, 4 * one) == -527);
}
