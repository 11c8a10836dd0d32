; FAIL:
; CHECK: llvm.arm.neon.vabds
target triple = "thumbv7a-unknown-linux-gnueabihf"
define <2 x i32> @neon(<2 x i32> %a) {
  %r = call <2 x i32> @llvm.arm.neon.vabds.v2i32(<2 x i32> %a, <2 x i32> %a)
  ret <2 x i32> %r
}

; -----
; FAIL: --cpu cortex-m3
; CHECK: 'llvm.arm.smuad': this processor has no 'smuad'
target triple = "thumbv7m-none-eabi"
define i32 @needs_dsp(i32 %a) {
  %r = call i32 @llvm.arm.smuad(i32 %a, i32 %a)
  ret i32 %r
}

; -----
; FAIL: --cpu cortex-m4
; CHECK: 'llvm.arm.smlad': its arguments or its result are not those
target triple = "thumbv7em-none-eabi"
define i32 @too_few(i32 %a) {
  %r = call i32 @llvm.arm.smlad(i32 %a, i32 %a)
  ret i32 %r
}

; -----
; FAIL:
; CHECK: thumbv6m
target triple = "thumbv6m-none-eabi"
define void @too_old() {
  ret void
}

; -----
; FAIL:
; CHECK: the attribute "cmse_nonsecure_entry"
target triple = "thumbv8m.main-none-eabi"
define void @gateway() "cmse_nonsecure_entry" {
  ret void
}

; -----
; FAIL: --frame-pointer all
; CHECK: inline assembly uses r7
target triple = "thumbv7m-none-eabi"
define void @takes_frame_pointer() {
  call void asm sideeffect "nop", "~{r7}"()
  ret void
}
