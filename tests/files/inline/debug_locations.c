// CLANG: -g
// RUN: -O2 --emit llvm-ir
// CHECK-NOT: call i32 @square
// CHECK: #dbg_value(i32 %0
// CHECK: !DILocation(line: 6, column: {{\d+}}, scope: !{{\d+}}, inlinedAt:
static int square(int x) { return x * x; }
int sum(int a, int b) { return square(a) + square(b); }
