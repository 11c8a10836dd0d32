; llvm.load.relative reads its table, so the first store is not dead.
; RUN: -O2 --emit llvm-ir
; CHECK: store i32 8
; CHECK: @llvm.load.relative
; CHECK: store i32 16
define ptr @between_stores(ptr %table) {
  store i32 8, ptr %table
  %entry = call ptr @llvm.load.relative.i32(ptr %table, i32 0)
  store i32 16, ptr %table
  ret ptr %entry
}
