; Plain arithmetic stays out of a strict function, where it could move past a change of rounding.
; RUN: --passes inline --emit llvm-ir
declare i32 @fesetround(i32)

define double @sum(double %a, double %b) {
  %sum = fadd double %a, %b
  ret double %sum
}

; CHECK-LABEL: @strict
; CHECK: call double @sum
define double @strict(double %a, double %b) strictfp {
  %sum = call double @sum(double %a, double %b) strictfp
  %status = call i32 @fesetround(i32 2048) strictfp
  ret double %sum
}
