; An x87 instruction stays as it is within an operation that also has a wide vector.
; RUN: --passes none --cpu haswell --emit asm
target triple = "x86_64-linux-gnu"

declare x86_fp80 @total(<8 x float>)

; CHECK-LABEL: result:
; CHECK: callq total
; CHECK: fstpt
define void @result(<8 x float> %lanes, ptr %to) {
  %sum = call x86_fp80 @total(<8 x float> %lanes)
  store x86_fp80 %sum, ptr %to
  ret void
}

; CHECK-LABEL: choice:
; CHECK: faddp
; CHECK: fldt
; CHECK: fldt
; CHECK: fucomip
define <8 x float> @choice(<8 x float> %yes, <8 x float> %no, x86_fp80 %a, x86_fp80 %b) {
  %sum = fadd x86_fp80 %a, %b
  %less = fcmp olt x86_fp80 %sum, %b
  %chosen = select i1 %less, <8 x float> %yes, <8 x float> %no
  ret <8 x float> %chosen
}
