; A long has 32 bits here.
; RUN: --target x86_64-pc-windows-gnu --emit asm
; CHECK: wide:
; CHECK: {{\sllround\b}}
; CHECK: narrow:
; CHECK: {{\slround\b}}
define i64 @wide(double %x) {
  %rounded = call i64 @llvm.lround.i64.f64(double %x)
  ret i64 %rounded
}

define i32 @narrow(double %x) {
  %rounded = call i32 @llvm.lround.i32.f64(double %x)
  ret i32 %rounded
}
