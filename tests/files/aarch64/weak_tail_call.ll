; The linker makes a `nop` of a branch to an undefined weak function, so it cannot be a tail call.
; RUN: --emit asm
; CHECK-LABEL: to_weak:
; CHECK: bl hook
; CHECK-LABEL: to_strong:
; CHECK: b other
target triple = "aarch64-unknown-linux-gnu"
declare extern_weak void @hook()
declare void @other()

define void @to_weak() {
  tail call void @hook()
  ret void
}

define void @to_strong() {
  tail call void @other()
  ret void
}
