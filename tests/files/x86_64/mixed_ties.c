// Inline assembly that updates a named register and others of the allocator's choosing.
// EXECUTE
__attribute__((noinline)) static int mix(int named, int first, int second, int step) {
  __asm__("add %3, %0; add %0, %1; add %3, %1; add %1, %2" : "+&a"(named), "+&r"(first), "+&r"(second) : "r"(step));
  return named * 10000 + first * 100 + second;
}

int main(void) {
  volatile int one = 1;
  return mix(one, 2, 3, 4) != 51114 || mix(one, one, one, one) != 20405;
}
