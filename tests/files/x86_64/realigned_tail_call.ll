; The callee needs the stack as this function has aligned it, so the call is no jump.
; RUN: --target x86_64-linux-gnu --emit asm
; CHECK: realigns:
; CHECK: call{{q?}} callee
; CHECK: trusts:
; CHECK: jmp callee
declare void @callee()

define void @realigns() alignstack(16) "stackrealign" {
  tail call void @callee()
  ret void
}

define void @trusts() {
  tail call void @callee()
  ret void
}
