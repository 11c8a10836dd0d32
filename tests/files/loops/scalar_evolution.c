// CLANG: -fno-discard-value-names
// RUN: --passes sroa,instcombine,simplifycfg,print<scalar-evolution> --emit llvm-ir
void use(long);

// CHECK-LABEL: Function @upwards:
// CHECK-NEXT: Loop %for.cond: backedge-taken count is ({{%n smax 0|0 smax %n}})
// CHECK-NEXT: constant max backedge-taken count is 2147483647
// CHECK: = {0,+,1}<%for.cond><nuw><nsw> in [0, 2147483647]
void upwards(int n) { for (int i = 0; i < n; i++) use(i); }

// CHECK-LABEL: Function @guarded:
// CHECK-NEXT: backedge-taken count is (-1 + %n)
void guarded(long n) { long i = 0; if (n > 0) do use(i); while (++i < n); }

// CHECK-LABEL: Function @by_threes:
// CHECK-NEXT: : backedge-taken count is
// CHECK-NEXT: constant max backedge-taken count is 171
void by_threes(void) { for (unsigned char i = 0; i != 1; i += 3) use(i); }

// CHECK-LABEL: Function @may_step_over:
// CHECK-NEXT: Unpredictable backedge-taken count.
void may_step_over(unsigned n) { for (unsigned i = 0; i < n; i += 2) use(i); }

// CHECK-LABEL: Function @may_never_end:
// CHECK-NEXT: Unpredictable backedge-taken count.
void may_never_end(unsigned n) { for (unsigned i = 0; i <= n; i++) use(i); }

// CHECK-LABEL: Function @two_exits:
// CHECK-NEXT: <multiple exits> backedge-taken count is (%a umin_seq %b)
void two_exits(unsigned a, unsigned b) {
  for (unsigned i = 0; i != a; i++) {
    use(i);
    if (i == b) break;
  }
}

// CHECK-LABEL: Function @only_a_maximum:
// CHECK-NEXT: <multiple exits> Unpredictable backedge-taken count.
// CHECK-NEXT: constant max backedge-taken count is 10
void only_a_maximum(int *p) {
  for (int i = 0; i < 10; i++) {
    use(i);
    if (p[i]) break;
  }
}

// CHECK-LABEL: Function @by_running:
// CHECK-NEXT: backedge-taken count is 7
void by_running(void) { for (unsigned x = 1; x < 1000; x *= 3) use(x); }

// CHECK-LABEL: Function @squares:
// CHECK: {0,+,{1,+,2}<%for.cond>}<%for.cond> {{.*}} exits as 10000
void squares(void) { for (long i = 0; i < 100; i++) use(i * i); }

// CHECK-LABEL: Function @nested:
// CHECK: {{\{\{}}0,+,%m}<%for.cond>,+,1}
void nested(long n, long m) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++) use(i * m + j);
}
