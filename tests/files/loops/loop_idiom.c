// RUN: --passes sroa,instcombine,simplifycfg,loop-rotate,loop-idiom --emit llvm-ir

// CHECK-LABEL: @fills(
// CHECK: @llvm.memset{{.*}} i8 -1,
// CHECK-NOT: store
void fills(int *a, int n) { for (int i = n - 1; i >= 0; i--) a[i] = -1; }

// CHECK-LABEL: @copies(
// CHECK: @llvm.memcpy
// CHECK-NOT: store
void copies(long *restrict a, long *b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }

// CHECK-LABEL: @may_overlap(
// CHECK-NOT: @llvm.mem
void may_overlap(char *a, char *b, long n) { for (long i = 0; i < n; i++) a[i] = b[i]; }

// CHECK-LABEL: @has_unequal_bytes(
// CHECK-NOT: @llvm.mem
void has_unequal_bytes(int *a, long n) { for (long i = 0; i < n; i++) a[i] = 1; }

// CHECK-LABEL: @has_gaps(
// CHECK-NOT: @llvm.mem
// CHECK: ret void
void has_gaps(int *a, long n) { for (long i = 0; i < n; i++) a[2 * i] = 0; }
