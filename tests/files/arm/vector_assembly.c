// Inline assembly with vector operands, and with a loop of its own.
// PLATFORMS: cortex-m55
// EXECUTE
#include <arm_mve.h>

static int32x4_t add_in_assembly(int32x4_t a, int32x4_t b) {
  int32x4_t sum;
  __asm__("vadd.i32 %q0, %q1, %q2" : "=w"(sum) : "w"(a), "w"(b));
  return sum;
}

static int32_t dot_product(const int8_t *a, const int8_t *b, int count) {
  int32_t sum = 0;
  __asm__ volatile("wlstp.8 lr, %[count], 1f\n"
                   "2: vldrb.8 q0, [%[a]], #16\n"
                   "vldrb.8 q1, [%[b]], #16\n"
                   "vmladava.s8 %[sum], q0, q1\n"
                   "letp lr, 2b\n"
                   "1:"
                   : [sum] "+Te"(sum), [a] "+r"(a), [b] "+r"(b)
                   : [count] "r"(count)
                   : "q0", "q1", "memory", "r14");
  return sum;
}

int main(void) {
  static int8_t bytes[48];
  for (int i = 0; i < 48; i++) bytes[i] = i;
  int32x4_t sum = add_in_assembly(vdupq_n_s32(5), (int32x4_t){1, 2, 3, 4});
  return vaddvq(sum) != 30 || dot_product(bytes, bytes, 0) != 0 || dot_product(bytes, bytes, 19) != 2109;
}
