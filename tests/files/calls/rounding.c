// Arithmetic that follows the rounding mode and raises exceptions is neither folded, shared nor dropped.
// PLATFORMS: x86_64 armv7 aarch64
// CLANG: -Xclang -fexperimental-strict-floating-point
// RUN: --emit llvm-ir
// CHECK: @llvm.experimental.constrained.fdiv.f64({{.*}}, metadata !"round.dynamic", metadata !"fpexcept.strict")
// EXECUTE
#include <fenv.h>
#include <math.h>
#include <stdlib.h>
#pragma STDC FENV_ACCESS ON

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
#define RAISED(expression) (feclearexcept(FE_ALL_EXCEPT), (void)(expression), fetestexcept(FE_ALL_EXCEPT))

int main(void) {
  double one = 1, three = 3, zero = 0, nan = NAN, huge = 0x1p63;
  fesetround(FE_DOWNWARD);
  double low = one / three, floored = rint(2.5 + one);
  fesetround(FE_UPWARD);
  double high = one / three, raised = rint(2.5);
  fesetround(FE_TONEAREST);
  REQUIRE(high - low == 0x1p-54 && floored == 3 && raised == 3);
  REQUIRE(RAISED(one / zero) == FE_DIVBYZERO && RAISED(one + three) == 0);
  REQUIRE(RAISED(nan < one) == FE_INVALID && RAISED(nan == one) == 0 && RAISED(one < three) == 0);
#ifdef __x86_64__
  REQUIRE(RAISED((unsigned long)huge) == 0 && RAISED((unsigned long)three) == 0 && (unsigned long)huge == 1ul << 63);
#endif
}
