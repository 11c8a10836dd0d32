// CLANG: -masm=intel
// EXECUTE
static volatile long one = 1;
long table[4] = {10, 20, 30, 40};

int main(void) {
  long sum = one, index = 2 * one;
  __asm__("add %0, %1\n add %0, qword ptr [%2 + 8 * %3 + 8]\n {addq %4, %0|add %0, %4}\n"
          "movzx ecx, byte ptr [rip + table + 8]\n lea %0, [rcx + %0 * 2 - 1]\n cmp %0, 0Ah\n jg 1f\n neg %0\n 1:"
          : "+&r"(sum) : "m"(table[0]), "r"(table), "r"(index), "i"(100) : "rcx", "cc", "memory");
  return sum != 321;
}
