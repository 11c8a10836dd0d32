; FAIL: --emit llvm-ir
; CHECK: the attribute "no_callee_saved_registers" is not supported
declare void @f() "no_callee_saved_registers"
; -----
; FAIL: --emit llvm-ir
; CHECK: the attribute "function-instrument" is not supported
define void @f() "function-instrument"="xray-always" {
  ret void
}
; -----
; RUN: --emit llvm-ir
; CHECK: define void @f()
define void @f() "function-instrument"="xray-never" {
  ret void
}
