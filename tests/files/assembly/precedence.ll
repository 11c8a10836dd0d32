; RUN: -O0 --target x86_64-linux-gnu --emit asm
; CHECK: .byte 0x01
; CHECK: .byte 0x07
define void @f() {
  call void asm sideeffect ".byte 1 || 0 && 0, 1 + 2 | 2 * 2", ""()
  ret void
}
