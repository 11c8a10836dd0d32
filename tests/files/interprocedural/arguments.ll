; RUN: --passes ipsccp,deadargelim --emit llvm-ir
declare void @use(i32, i64)
@pointer = global ptr @address_taken

; CHECK: define internal void @closed(i64 %varies)
; CHECK-NEXT: call void @use(i32 5, i64 %varies)
; CHECK-NEXT: call void @closed(i64 3)
define internal i32 @closed(i32 %fixed, float %passed_on, i64 %varies) {
  call void @use(i32 %fixed, i64 %varies)
  call i32 @closed(i32 %fixed, float %passed_on, i64 3)
  ret i32 9
}

; CHECK: define internal i32 @address_taken(i32 %x, i32 %unused)
; CHECK-NEXT: ret i32 %x
define internal i32 @address_taken(i32 %x, i32 %unused) {
  ret i32 %x
}

; CHECK: define i32 @caller
; CHECK-NEXT: call void @closed(i64 1)
; CHECK: ret i32 9
define i32 @caller(float %f) {
  %a = call i32 @closed(i32 5, float %f, i64 1)
  %b = call i32 @address_taken(i32 1, i32 2)
  ret i32 %a
}
