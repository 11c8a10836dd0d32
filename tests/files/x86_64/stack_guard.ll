; Only Linux keeps the guard beside the thread pointer.
; RUN: --target x86_64-unknown-none --emit asm
; CHECK-NOT: %fs
; CHECK: __stack_chk_guard
; CHECK-NOT: %fs
define void @f() sspreq {
  ret void
}

; -----
; RUN: --target x86_64-linux-gnu --emit asm
; CHECK: %fs:40
define void @f() sspreq {
  ret void
}
