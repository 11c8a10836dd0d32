; A call that passes a wide vector in two registers does not move to where it would use one.
; RUN: --passes inline --emit llvm-ir
target triple = "x86_64-unknown-linux-gnu"

declare void @take_wide(<8 x float>)
declare void @take_narrow(<4 x float>)

define void @wide() {
  call void @take_wide(<8 x float> zeroinitializer)
  ret void
}

define void @narrow() {
  call void @take_narrow(<4 x float> zeroinitializer)
  ret void
}

; CHECK-LABEL: @with_avx
; CHECK: call void @wide()
; CHECK: call void @take_narrow
define void @with_avx() "target-features"="+avx" {
  call void @wide()
  call void @narrow()
  ret void
}

; CHECK-LABEL: @without_avx
; CHECK: call void @take_wide
define void @without_avx() {
  call void @wide()
  ret void
}
