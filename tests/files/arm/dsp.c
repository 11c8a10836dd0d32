// PLATFORMS: armv7 cortex-m4
// EXECUTE
#include <arm_acle.h>
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)

static volatile int pair = 0x7ffe0003, other = 0x0005fffe, large = 70000;

int main(void) {
  REQUIRE(__smuad(pair, other) == 0x7ffe * 5 - 6 && __smlsdx(pair, other, 100) == 15 + 2 * 0x7ffe + 100);
  REQUIRE(__smlald(pair, other, 1LL << 40) == (1LL << 40) + 0x7ffe * 5 - 6);
  REQUIRE(__qadd16(pair, other) == 0x7fff0001 && __qadd(pair, pair) == 0x7fffffff);
  REQUIRE(__ssat(large, 16) == 32767 && __ssat(-large, 16) == -32768 && __ssat(large, 32) == 70000);
  REQUIRE(__usat(large, 8) == 255 && __usat(-large, 31) == 0 && __usat16(other, 2) == 0x00030000);
  REQUIRE(__sxtb16(pair) == 0xfffe0003 && __cls(large) == 14);
  // The subtraction's flags pick the greater of each byte.
  unsigned a = pair, b = other;
  __usub8(a, b);
  REQUIRE(__sel(a, b) == 0x7ffefffe);
  __dmb(15), __isb(15), __nop();
}
