// CLANG: -fno-discard-value-names
// RUN: --passes sroa,instcombine,simplifycfg,licm --emit llvm-ir
void unknown(void);
int total;

// CHECK-LABEL: @hoists(
// CHECK: load float
// CHECK-NEXT: fmul
// CHECK: do.body:
void hoists(float *factor, int *out, int n) { do out[n] = *factor * 3; while (--n); }

// CHECK-LABEL: @may_be_written(
// CHECK: do.body:
// CHECK: load i32, ptr %in
void may_be_written(int *in, int *out, int n) { do out[n] = *in; while (--n); }

// CHECK-LABEL: @may_not_run(
// CHECK: do.body:
// CHECK: load float
// CHECK: sdiv
void may_not_run(float *in, int *out, int n, int a, int b) {
  do if (out[n]) out[n] = *in + a / b; while (--n);
}

// CHECK-LABEL: @promotes(
// CHECK: load i32, ptr @total
// CHECK: do.body:
// CHECK-NOT: @total
// CHECK: do.end:
// CHECK-NEXT: store i32 {{.*}} @total
void promotes(short *in, int n) { do total += in[n]; while (--n); }

// A store that the program might not have made could race with another thread.
// CHECK-LABEL: @stores_sometimes(
// CHECK: if.then:
// CHECK: store i32 {{.*}} @total
// CHECK: do.end:
// CHECK-NEXT: ret
void stores_sometimes(short *in, int n) { do if (in[n]) total++; while (--n); }

// CHECK-LABEL: @is_watched(
// CHECK: do.body:
// CHECK: store i32 {{.*}} @total
// CHECK-NEXT: call void @unknown
void is_watched(int n) { do total++, unknown(); while (--n); }
