// RUN: --remarks --emit llvm-ir

// CHECK-LABEL: @forbidden
// CHECK-NOT: x i32>
void forbidden(int n, int *a) {
#pragma clang loop vectorize(disable)
  for (int i = 0; i < n; i++) a[i]++;
}

// CHECK-LABEL: @folded
// CHECK: @llvm.get.active.lane.mask.v8i1
// CHECK: @llvm.masked.store.v8i32
// CHECK-NOT: store i32
void folded(int n, int *a) {
#pragma clang loop vectorize_width(8) vectorize_predicate(enable)
  for (int i = 0; i < n; i++) a[i]++;
}

// CHECK-LABEL: @reordered
// CHECK: fmul <4 x float>
float reordered(int n, const float *a) {
  float product = 1;
#pragma clang loop vectorize(enable)
  for (int i = 0; i < n; i++) product *= a[i];
  return product;
}

// CHECK-LABEL: @promised
// CHECK-NOT: ptrtoint
// CHECK: store <4 x i32>
void promised(int n, int *a, const int *b) {
#pragma clang loop vectorize(assume_safety)
  for (int i = 0; i < n; i++) a[i] += b[i];
}

// CHECK: @wide: remark: loop vectorised: 16 lanes, interleaved 4 times
void wide(int n, int *a) {
#pragma clang loop vectorize_width(16) interleave_count(4)
  for (int i = 0; i < n; i++) a[i]++;
}

// No hint overrides a dependence.
// CHECK: @limited: remark: loop vectorised: 4 lanes
void limited(int n, int *a) {
#pragma clang loop vectorize_width(16)
  for (int i = 0; i < n; i++) a[i + 4] = a[i] + 1;
}
