; RUN: --passes reassociate --emit llvm-ir

; The product is the last term to be ready, so it is added last, and without the promise of no overflow.
; CHECK-LABEL: @late_term
; CHECK: add i32 {{%[0-9]+}}, %late
; CHECK-NEXT: ret
define i32 @late_term(i32 %a, i32 %b, i32 %c, i32 %d) {
  %late = mul i32 %a, %a
  %first = add nsw i32 %late, %b
  %second = add nsw i32 %first, %c
  %third = add nsw i32 %second, %d
  ret i32 %third
}

; CHECK-LABEL: @in_order_already
; CHECK: %third = add nsw i32 %second, %late
define i32 @in_order_already(i32 %a, i32 %b, i32 %c, i32 %d) {
  %late = mul i32 %a, %a
  %first = add nsw i32 %d, %b
  %second = add nsw i32 %first, %c
  %third = add nsw i32 %second, %late
  ret i32 %third
}
