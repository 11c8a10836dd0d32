; A static chain takes r12, so a jump through a register needs another.
; RUN: --emit asm --passes none
; CHECK-LABEL: through_pointer:
; CHECK: bx r{{[1-3]$}}
target triple = "thumbv7m-none-eabi"
define i32 @through_pointer(ptr nest %chain, ptr %callee) {
  %r = musttail call i32 %callee(ptr nest %chain, ptr %callee)
  ret i32 %r
}

; -----
; RUN: --emit asm --passes none --features +long-calls
; CHECK-LABEL: far_away:
; CHECK: bx r{{[1-3]$}}
target triple = "thumbv7m-none-eabi"
declare i32 @callee(ptr nest, i32)
define i32 @far_away(ptr nest %chain, i32 %a) {
  %r = tail call i32 @callee(ptr nest %chain, i32 %a)
  ret i32 %r
}

; -----
; FAIL: --passes none
; CHECK: an indirect tail call with 'nest' and four words of arguments
target triple = "thumbv7m-none-eabi"
define void @crowded(ptr nest %chain, ptr %callee, i32 %a, i32 %b, i32 %c) {
  musttail call void %callee(ptr nest %chain, ptr %callee, i32 %a, i32 %b, i32 %c)
  ret void
}
