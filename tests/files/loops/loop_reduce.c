// RUN: --passes sroa,instcombine,simplifycfg,loop-rotate,loop-reduce --emit llvm-ir
void use(long);

// The product becomes a pointer that moves by the stride.
// CHECK-LABEL: @column(
// CHECK: phi ptr
// CHECK-NOT: mul
void column(int *a, long n, long stride) { for (long i = 0; i < n; i++) a[i * stride] = 1; }

// The pointer ends the loop too, so the counter goes.
// CHECK-LABEL: @records(
// CHECK: phi ptr
// CHECK-NOT: phi i64
// CHECK: icmp ne ptr
void records(int (*a)[7], long n) { for (long i = 0; i < n; i++) a[i][2] = a[i][5]; }

// Across a call, a register is worth more than a multiplication.
// CHECK-LABEL: @calls(
// CHECK-NOT: phi ptr
void calls(int *a, long n, long stride) { for (long i = 0; i < n; i++) use(a[i * stride]); }
