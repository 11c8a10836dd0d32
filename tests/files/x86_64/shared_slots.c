// Locals share their room unless both may be alive.
// RUN: --emit asm
// EXECUTE
static volatile int one = 1;
__attribute__((noinline)) void fill(int *numbers, int value) { for (int i = 0; i < 250; i++) numbers[i] = value * one; }

// CHECK-LABEL: apart:
// CHECK: subq ${{10[0-9][0-9]}}, %rsp
__attribute__((noinline)) int apart(int rounds) {
  int total = 0;
  while (rounds--) {
    { int a[250]; fill(a, 1); total += a[9]; }
    if (one) { _Alignas(16) int b[250]; fill(b, 2); total += b[9]; }
  }
  return total;
}

// CHECK-LABEL: together:
// CHECK: subq ${{20[0-9][0-9]}}, %rsp
__attribute__((noinline)) int together(int rounds) {
  int total = 0, a[250];
  fill(a, 1);
  while (rounds--) { int b[250]; fill(b, 2); total += a[9] + b[9]; }
  return total;
}

int main(void) { return apart(2) != 6 || together(2) != 6; }
