// Each function gets the vectors of its own processor.
// CLANG: -mprefer-vector-width=512
// RUN: --emit llvm-ir
#define LOOP for (int i = 0; i < n; i++) if (a[i] > 0) out[i] = a[i] * 3

// CHECK-LABEL: @baseline
// CHECK-NOT: masked
void baseline(int n, int *restrict out, const int *a) { LOOP; }

// CHECK-LABEL: @avx2
// CHECK: @llvm.masked.store.v8i32
__attribute__((target("avx2"))) void avx2(int n, int *restrict out, const int *a) { LOOP; }

// CHECK-LABEL: @avx512
// CHECK: @llvm.masked.store.v16i32
__attribute__((target("arch=x86-64-v4"))) void avx512(int n, int *restrict out, const int *a) { LOOP; }

// CHECK-LABEL: @kernel
// CHECK-NOT: x i32>
// CHECK: ret void
__attribute__((target("general-regs-only"))) void kernel(int n, int *a) {
  for (int i = 0; i < n; i++) a[i]++;
}
