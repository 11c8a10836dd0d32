; FAIL: --target thumbv7em-none-eabihf --cpu cortex-m4
; CHECK: in @f: 'llvm.arm.mve.vctp32': this processor has no MVE
define <4 x i1> @f(i32 %n) {
  %tail = call <4 x i1> @llvm.arm.mve.vctp32(i32 %n)
  ret <4 x i1> %tail
}

; -----
; FAIL: --target thumbv8.1m.main-none-eabihf --cpu cortex-m55
; CHECK: this processor has no 'vrshr' with these operands
define <8 x i16> @f(<8 x i16> %x) {
  %r = call <8 x i16> @llvm.arm.mve.vrshr.imm.v8i16(<8 x i16> %x, i32 17, i32 0)
  ret <8 x i16> %r
}

; -----
; FAIL: --target thumbv8.1m.main-none-eabihf --cpu cortex-m55
; CHECK: its arguments or its result are not those of the intrinsic
define i32 @f(<8 x i16> %x, i32 %flag) {
  %r = call i32 @llvm.arm.mve.addv.v8i16(<8 x i16> %x, i32 %flag)
  ret i32 %r
}

; -----
; FAIL: --target thumbv8.1m.main-none-eabihf --cpu cortex-m55 --features -mve.fp
; CHECK: this processor has no 'vcmul' with these operands
define <4 x float> @f(<4 x float> %x) {
  %r = call <4 x float> @llvm.arm.mve.vcmulq.v4f32(i32 0, <4 x float> %x, <4 x float> %x)
  ret <4 x float> %r
}
