; FAIL: --passes none
; CHECK: of inline assembly, for this i8 operand, is not supported
define i8 @f() {
  %flags = call i8 asm "lahf", "={ah}"()
  ret i8 %flags
}

; -----
; RUN: --passes none --emit asm
; CHECK: pushq %rbx
define void @f() {
  call void asm sideeffect "movb $$0, %bh", "~{bh}"()
  ret void
}
