// PLATFORMS: x86_64 aarch64
// CLANG: -Xclang -fexperimental-max-bitint-width=4096
// EXECUTE: --passes none
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
typedef _BitInt(3000) Huge;
typedef _BitInt(300) Long;

int main(int argc, char **argv) {
  Huge a = ((Huge)argc << 1400) + 12345, b = -(((Huge)argc << 1200) + 99);
  REQUIRE((a * b - 7) / b == a && (a * b - 7) % b == -7);
  Long big = ((Long)argc << 250) + ((Long)1 << 197);
  REQUIRE((double)big == 0x1p250 && (double)(big + 1) == 0x1.0000000000001p250 && (double)-big == -0x1p250);
  REQUIRE((Long)(-0x1.8p200 * argc) == -((Long)3 << 199) && (Long)(argc * 5.9) == 5);
}
