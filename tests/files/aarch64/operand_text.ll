; RUN: --passes none --emit asm
target triple = "aarch64-linux-gnu"

@counter = internal global i64 0, align 8

; CHECK-LABEL: prefetch_variable:
; CHECK: prfm pstl1keep, [x{{\d+}}, :lo12:counter]
define void @prefetch_variable() {
  call void @llvm.prefetch.p0(ptr @counter, i32 1, i32 3, i32 1)
  ret void
}

; CHECK-LABEL: truth_is_one:
; CHECK: add x0, x1, #1
define void @truth_is_one() {
  call void asm sideeffect "add x0, x1, $0", "i,~{x0}"(i1 true)
  ret void
}

declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
