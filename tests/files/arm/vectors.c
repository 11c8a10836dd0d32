// What the vectorisers and the intrinsics become on MVE.
// CLANG: -target thumbv8.1m.main-none-eabihf -mcpu=cortex-m55 -ffreestanding
// RUN: --emit asm
#include <arm_mve.h>

// CHECK-LABEL: triple:
// CHECK: dlstp.16 lr,
// CHECK-NOT: vctp
// CHECK: vldrh.16 q0, [r{{\d}}], #16
// CHECK-NEXT: vmul.i16 q0, q0, r
// CHECK-NEXT: vstrh.16 q0, [r{{\d}}], #16
// CHECK-NEXT: letp lr,
void triple(int16_t *restrict to, const int16_t *from, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] * 3;
}

// CHECK-LABEL: widened_product:
// CHECK: vldrb.s32
// CHECK: vstrh.32
void widened_product(int16_t *restrict to, const int8_t *from, const int32_t *gains, int n) {
  for (int i = 0; i < n; i++) to[i] = from[i] * gains[i] >> 17;
}

// CHECK-LABEL: dot_product:
// CHECK: vmlaldava.s16
// CHECK-NEXT: letp lr,
int64_t dot_product(const int16_t *a, const int16_t *b, int n) {
  int64_t sum = 0;
  for (int i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// CHECK-LABEL: swap_channels:
// CHECK: vld20.16
// CHECK-NEXT: vld21.16 {{.*\]!}}
// CHECK: vst20.16
// CHECK-NEXT: vst21.16 {{.*\]!}}
// CHECK-NEXT: le lr,
void swap_channels(int16_t *restrict to, const int16_t *from, int n) {
  for (int i = 0; i < n; i++) to[2 * i] = from[2 * i + 1] + 1, to[2 * i + 1] = from[2 * i] * 5;
}

// CHECK-LABEL: look_up:
// CHECK: vldrw.32 q{{\d}}, [r{{\d}}, q{{\d}}, uxtw #2]
void look_up(int32_t *restrict to, const uint8_t *keys, const int32_t *table, int n) {
  for (int i = 0; i < n; i++) to[i] = table[keys[i]];
}

// CHECK-LABEL: store_if_positive:
// CHECK: vpt.s32 gt, q0, zr
// CHECK-NEXT: vstrwt.32 q0,
void store_if_positive(int32_t *to, int32x4_t value) {
  vst1q_p(to, value, vcmpgtq(value, 0));
}

// The last vector is wanted whole, so the loop keeps its own predicate.
// CHECK-LABEL: keeps_lanes:
// CHECK-NOT: dlstp
// CHECK: vctp.32
// CHECK: le lr,
int32x4_t keeps_lanes(const int32_t *from, int n) {
  int32x4_t last = vdupq_n_s32(0);
  for (; n > 0; n -= 4, from += 4) last = vaddq(vld1q_z(from, vctp32q(n)), 7);
  return last;
}

// CHECK-LABEL: scalar_loops:
// CHECK: le lr,
// CHECK: wls lr, r
// CHECK: le lr,
unsigned scalar_loops(unsigned state, unsigned n, unsigned m) {
#pragma nounroll
  for (int i = 0; i < 100; i++) state = state * n ^ state >> 7;
#pragma nounroll
  while (m--) state += state >> 3;
  return state;
}

// A call would overwrite the count.
// CHECK-LABEL: calling_loop:
// CHECK-NOT: le lr,
void tick(void);
void calling_loop(unsigned n) {
  while (n--) tick();
}
