; RUN: --passes load-store-vectorizer --emit llvm-ir
target triple = "x86_64-unknown-linux-gnu"

declare void @may_exit() memory(none)

; CHECK-LABEL: @out_of_order
; CHECK: getelementptr i8, ptr %second, i64 -4
; CHECK-NEXT: load <2 x float>
; CHECK: store <2 x float>
define void @out_of_order(ptr %p) {
  %second = getelementptr i8, ptr %p, i64 4
  %b = load float, ptr %second
  %a = load float, ptr %p
  store float %a, ptr %second
  store float %b, ptr %p
  ret void
}

; Three elements are a pair and one more.
; CHECK-LABEL: @three
; CHECK: store <2 x i16>
; CHECK-NEXT: store i16 %x, ptr %third
define void @three(ptr %p, i16 %x) {
  %second = getelementptr i8, ptr %p, i64 2
  %third = getelementptr i8, ptr %p, i64 4
  store i16 1, ptr %p
  store i16 2, ptr %second
  store i16 %x, ptr %third
  ret void
}

; CHECK-LABEL: @local
; CHECK: alloca [4 x i32], align 8
; CHECK: store <2 x i32> {{.*}}, align 8
define void @local(i32 %x, ptr %sink) {
  %array = alloca [4 x i32], align 4
  %second = getelementptr i8, ptr %array, i64 4
  store i32 %x, ptr %array
  store i32 %x, ptr %second
  store volatile ptr %array, ptr %sink
  ret void
}

; CHECK-LABEL: @kept_apart
; CHECK-NOT: <2 x
define i32 @kept_apart(ptr %p, ptr %other, ptr noalias %q) {
  %second = getelementptr i8, ptr %p, i64 4
  %a = load i32, ptr %p
  store i32 0, ptr %other
  %b = load i32, ptr %second
  store i32 %b, ptr %p
  %seen = load i32, ptr %other
  store i32 %a, ptr %second
  %c = load i32, ptr %q
  call void @may_exit()
  %beyond = getelementptr i8, ptr %q, i64 4
  %d = load i32, ptr %beyond
  ret i32 %seen
}
