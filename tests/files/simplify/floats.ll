; RUN: --passes instcombine --emit llvm-ir

; CHECK-LABEL: @exact_reciprocal
; CHECK-NEXT: fmul double %x, 2.500000e-01
; CHECK-NEXT: fdiv double %a, 3.000000e+00
define double @exact_reciprocal(double %x) {
  %a = fdiv double %x, 4.0
  %b = fdiv double %a, 3.0
  ret double %b
}

; Adding positive zero changes negative zero.
; CHECK-LABEL: @zeros
; CHECK-NEXT: fadd double %x, 0.000000e+00
; CHECK-NEXT: ret
define double @zeros(double %x) {
  %a = fadd double %x, -0.0
  %b = fadd double %a, 0.0
  ret double %b
}

; CHECK-LABEL: @single_precision_suffices
; CHECK-NEXT: fmul float %x, 1.500000e+00
define float @single_precision_suffices(float %x) {
  %wide = fpext float %x to double
  %product = fmul double %wide, 1.5
  %r = fptrunc double %product to float
  ret float %r
}

; CHECK-LABEL: @constant_needs_double
; CHECK: fmul double
define float @constant_needs_double(float %x) {
  %wide = fpext float %x to double
  %product = fmul double %wide, 0.1
  %r = fptrunc double %product to float
  ret float %r
}
