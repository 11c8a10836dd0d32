; FAIL:
; CHECK: llvm.aarch64.sve.cntb
target triple = "aarch64-linux-gnu"
define i64 @scalable() {
  %r = call i64 @llvm.aarch64.sve.cntb(i32 31)
  ret i64 %r
}

; -----
; FAIL:
; CHECK: 'llvm.aarch64.neon.sqrshrn.v8i8': no instruction takes these types and constants
target triple = "aarch64-linux-gnu"
define <8 x i8> @too_far(<8 x i16> %a) {
  %r = call <8 x i8> @llvm.aarch64.neon.sqrshrn.v8i8(<8 x i16> %a, i32 9)
  ret <8 x i8> %r
}

; -----
; FAIL:
; CHECK: in the assembly 'add x0, x1, #4097': no form of 'add' takes these operands
target triple = "aarch64-linux-gnu"
define void @out_of_range() {
  call void asm sideeffect "add x0, x1, #4097", ""()
  ret void
}

; -----
; FAIL:
; CHECK: the B key
target triple = "aarch64-linux-gnu"
define void @other_key() "sign-return-address"="all" "sign-return-address-key"="b_key" {
  ret void
}

; -----
; FAIL: --features +reserve-x3
; CHECK: the feature 'reserve-x3'
target triple = "aarch64-linux-gnu"
define void @reserved() {
  ret void
}

; -----
; FAIL:
; CHECK: aarch64_be-linux-gnu
target triple = "aarch64_be-linux-gnu"
define void @big_endian() {
  ret void
}
