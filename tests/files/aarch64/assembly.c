// Constraints, modifiers, labels, and references to symbols.
// PLATFORMS: aarch64
// EXECUTE
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
typedef int Lanes __attribute__((vector_size(16)));
__attribute__((visibility("hidden"))) long table[2] = {40, 2};
long table_sum(void);

__asm__(".globl table_sum\n.type table_sum, %function\ntable_sum:\n"
        "adrp x0, table\nldr x1, [x0, :lo12:table + 8]\nldr x0, =table\nldr x0, [x0]\n"
        "ldr w2, 1f // a literal\nadd x0, x0, x1; add x0, x0, w2, sxtw\nret\n1: .word -2");

int main(int one, char **arguments) {
  long value = one, cell = 5;
  __asm__("add %0, %0, %1\nand %w0, %w0, %2\nadd %x0, %x0, %x3" : "+r"(value) : "I"(4096 + 4096), "K"(0xff01ff01), "rZ"(0L));
  REQUIRE(value == 0x2001);
  __asm__("ldr %0, %1\nstr xzr, %1" : "=&r"(value), "+Q"(cell));
  REQUIRE(value == 5 && cell == 0);
  Lanes lanes = {one, 2, 3, 4};
  float real = one;
  __asm__("mul %0.4s, %0.4s, %0.s[2]\nfadd %s1, %s1, %s1" : "+x"(lanes), "+w"(real));
  REQUIRE(lanes[3] == 12 && real == 2);
  register long veneer __asm__("x16") = one;
  __asm__("mov x30, #6\nadd %0, x16, x30" : "=r"(value) : "r"(veneer) : "x30", "x17");
  REQUIRE(value == 7 && table_sum() == 40);
  __asm__ goto("cbnz %w0, %l[taken]" : : "r"(one) : : taken);
  return 1;
taken:
  return 0;
}
