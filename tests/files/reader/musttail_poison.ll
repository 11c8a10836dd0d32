; RUN: -O0 --target x86_64-linux-gnu --emit asm
; CHECK: jmp callee
declare i32 @callee()

define i32 @caller() {
  %unused = musttail call i32 @callee()
  ret i32 poison
}
