// CLANG: -g
// RUN: --passes sroa --emit llvm-ir
// CHECK: define {{.*}} @sum
// CHECK-NOT: #dbg_declare
// CHECK: #dbg_value(i32 %0, {{.*}}DW_OP_LLVM_fragment, 0, 32)
// CHECK: #dbg_value(i32 5, {{.*}}DW_OP_LLVM_fragment, 32, 32)
int sum(int a) {
  struct { int x, y; } point = {a, 5};
  return point.x + point.y;
}
