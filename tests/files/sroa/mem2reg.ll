; RUN: --passes mem2reg --emit llvm-ir

; A variable whose life starts in the loop needs no phi at its head.
; CHECK-LABEL: define i32 @count
; CHECK-NOT: alloca
; CHECK: loop:
; CHECK-NEXT: %total = phi i32
; CHECK-NEXT: add i32 %total, 3
define i32 @count(i1 %again) {
entry:
  %total = alloca i32
  %step = alloca i32
  store i32 0, ptr %total
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %step)
  store i32 3, ptr %step
  %old = load i32, ptr %total
  %by = load i32, ptr %step
  %new = add i32 %old, %by
  store i32 %new, ptr %total
  br i1 %again, label %loop, label %done
done:
  ret i32 %new
}

; CHECK-LABEL: define float @two_types
; CHECK-NEXT: alloca
define float @two_types() {
  %x = alloca i32
  store i32 1, ptr %x
  %r = load float, ptr %x
  ret float %r
}
