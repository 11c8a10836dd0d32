; Even `alwaysinline` does not mix strict and plain arithmetic. A callee that only moves floats is inlined.
; RUN: --passes inline --emit llvm-ir
declare i32 @fesetround(i32)

define double @plain_sum(double %a, double %b) alwaysinline {
  %sum = fadd double %a, %b
  ret double %sum
}

define double @fetch(ptr %place) alwaysinline {
  %value = load double, ptr %place
  ret double %value
}

define double @upward_sum(double %a, double %b) alwaysinline strictfp {
  call i32 @fesetround(i32 2048) strictfp
  %sum = call double @llvm.experimental.constrained.fadd.f64(double %a, double %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  call i32 @fesetround(i32 0) strictfp
  ret double %sum
}

; CHECK-LABEL: define double @strict
; CHECK: load double
; CHECK: call double @plain_sum
define double @strict(double %a, ptr %place) strictfp {
  %b = call double @fetch(ptr %place) strictfp
  %sum = call double @plain_sum(double %a, double %b) strictfp
  call i32 @fesetround(i32 2048) strictfp
  ret double %sum
}

; CHECK-LABEL: define double @plain
; CHECK: call double @upward_sum
define double @plain(double %a, double %b) {
  %product = fmul double %a, %b
  %sum = call double @upward_sum(double %product, double %b)
  ret double %sum
}
