// RUN: --passes sroa,instcombine,simplifycfg,loop-rotate,loop-unroll,instcombine,simplifycfg --emit llvm-ir
void use(int);

// CHECK-LABEL: @fully(
// CHECK-NOT: phi
// CHECK: @use(i32 noundef 0)
// CHECK-NEXT: @use(i32 noundef 1)
// CHECK-NEXT: @use(i32 noundef 2)
// CHECK-NEXT: ret void
void fully(void) { for (int i = 0; i < 3; i++) use(i); }

// CHECK-LABEL: @too_long(
// CHECK: call void @use
// CHECK-NOT: call void @use
void too_long(void) { for (int i = 0; i < 1000; i++) use(i); }

// CHECK-LABEL: @forbidden(
// CHECK: call void @use
// CHECK-NOT: call void @use
void forbidden(void) {
#pragma nounroll
  for (int i = 0; i < 3; i++) use(i);
}

// Two copies in the new loop, and one in the old one for the rest.
// CHECK-LABEL: @partly(
// CHECK: call void @use
// CHECK: call void @use
// CHECK: call void @use
// CHECK-NOT: call void @use
void partly(int n) {
#pragma unroll 2
  for (int i = 0; i < n; i++) use(i);
}
