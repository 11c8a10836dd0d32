// RUN: --emit llvm-ir
#include <stdint.h>

// CHECK-LABEL: @average
// CHECK: add <16 x i16>
// CHECK-NOT: x i32> %
// CHECK-LABEL: @saturate
void average(int n, uint8_t *restrict out, const uint8_t *a, const uint8_t *b) {
  for (int i = 0; i < n; i++) out[i] = (a[i] + b[i] + 1) >> 1;
}

// CHECK: @llvm.sadd.sat.v8i16
void saturate(int n, int16_t *restrict out, const int16_t *a, const int16_t *b) {
  for (int i = 0; i < n; i++) {
    int sum = a[i] + b[i];
    out[i] = sum > INT16_MAX ? INT16_MAX : sum < INT16_MIN ? INT16_MIN : sum;
  }
}

// CHECK-LABEL: @clamp
// CHECK: @llvm.smin.v{{\d+}}i16
// CHECK-NEXT: @llvm.smax.v{{\d+}}i16
void clamp(int n, uint8_t *restrict out, const int16_t *a) {
  for (int i = 0; i < n; i++) out[i] = a[i] < 0 ? 0 : a[i] > 255 ? 255 : a[i];
}

// CHECK-LABEL: @pairs
// CHECK: load <8 x float>
// CHECK: <i32 1, i32 3, i32 5, i32 7>
// CHECK: <i32 0, i32 4, i32 1, i32 5, i32 2, i32 6, i32 3, i32 7>
void pairs(int n, float *restrict out, const float *a) {
  for (int i = 0; i < n; i++) {
    out[2 * i] = a[2 * i] * a[2 * i + 1];
    out[2 * i + 1] = a[2 * i] - a[2 * i + 1];
  }
}

// Every path stores, so no mask is needed.
// CHECK-LABEL: @both_ways
// CHECK: select <4 x i1>
// CHECK: store <4 x i32>
void both_ways(int n, int *restrict out, const int *a) {
  for (int i = 0; i < n; i++) {
    if (a[i] > 0) out[i] = a[i] << 3;
    else out[i] = a[i] ^ 77;
  }
}

// A count that is a multiple of the lanes leaves no scalar loop.
// CHECK-LABEL: @exact
// CHECK-NOT: load i32
// CHECK: load <4 x i32>
// CHECK-NOT: load i32
// CHECK-LABEL: @unsigned_index
void exact(int *a) {
  for (int i = 0; i < 1024; i++) a[i] += 5;
}

// It is checked that the index does not wrap.
// CHECK: load <4 x i32>
void unsigned_index(unsigned from, unsigned n, int *restrict out, const int *a) {
  for (unsigned i = 0; i < n; i++) out[i] = a[from + i] + 1;
}

// CHECK-LABEL: @variable_stride
// CHECK: icmp eq {{.*}}, 1
// CHECK: load <4 x float>
void variable_stride(long n, long stride, float *a) {
  for (long i = 0; i < n; i++) a[i * stride] *= 2;
}

// CHECK-LABEL: @place_of_least
// CHECK: @llvm.vector.reduce.smin
int place_of_least(int n, const int *a) {
  int place = -1, least = INT32_MAX;
  for (int i = 0; i < n; i++)
    if (a[i] < least) least = a[i], place = i;
  return place;
}
