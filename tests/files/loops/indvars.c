// RUN: --passes sroa,instcombine,simplifycfg,loop-rotate,indvars,instcombine,simplifycfg --emit llvm-ir
void fail(void);

// CHECK-LABEL: @widens(
// CHECK: phi i64
// CHECK-NOT: {{[sz]ext|phi i32}}
// CHECK: icmp {{ne|eq}} i64
void widens(int *a, int n, int k) { for (int i = 0; i < n; i++) a[i + k] = a[2 * i]; }

// CHECK-LABEL: @may_wrap(
// CHECK: phi i32
// CHECK: zext
void may_wrap(int *a, unsigned i, unsigned n) { for (; i != n; i++) a[i] = 1; }

// CHECK-LABEL: @is_in_bounds(
// CHECK-NOT: call void @fail
void is_in_bounds(int *a, unsigned long n) {
  for (unsigned long i = 0; i < n; i++) {
    a[i] = 1;
    if (i >= n) fail();
  }
}

// CHECK-LABEL: @may_be_out_of_bounds(
// CHECK: call void @fail
void may_be_out_of_bounds(int *a, unsigned long n) {
  for (unsigned long i = 0; i < n; i++) {
    a[i] = 1;
    if (i + 1 >= n) fail();
  }
}

// CHECK-LABEL: @squares(
// CHECK: ret i32 328350
unsigned squares(void) {
  unsigned sum = 0;
  for (unsigned i = 0; i < 100; i++) sum += i * i;
  return sum;
}
