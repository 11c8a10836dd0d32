; RUN: --target x86_64-linux-gnu --cpu x86-64-v3 --emit asm
; CHECK-LABEL: fenced:
; CHECK: vmulss
; CHECK: vaddss
; CHECK-LABEL: fused:
; CHECK: vfmadd
define float @fenced(float %a, float %b, float %c) {
  %product = fmul fast float %a, %b
  %kept = call fast float @llvm.arithmetic.fence.f32(float %product)
  %sum = fadd fast float %kept, %c
  ret float %sum
}

define float @fused(float %a, float %b, float %c) {
  %product = fmul fast float %a, %b
  %sum = fadd fast float %product, %c
  ret float %sum
}
