; RUN: --passes instcombine --emit llvm-ir
declare i32 @pure(i32) memory(none) nounwind willreturn

; Out of its range the first call is poison, but the second is not.
; CHECK-LABEL: @range_of_one_call
; CHECK-NEXT: %first = call i32 @pure(i32 %x)
; CHECK-NOT: !range
; CHECK: ret i32 %first
define i32 @range_of_one_call(i32 %x, ptr %p) {
  %first = call i32 @pure(i32 %x), !range !0
  store i32 %first, ptr %p
  %second = call i32 @pure(i32 %x)
  ret i32 %second
}

!0 = !{i32 0, i32 2}
