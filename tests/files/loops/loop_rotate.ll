; RUN: --passes loop-rotate --emit llvm-ir
declare void @use(i32)
declare void @once() noduplicate

; CHECK-LABEL: @counted(
; CHECK: icmp slt i32 0, %n
; CHECK: call void @use
; CHECK-NEXT: %next = add
; CHECK-NEXT: %more = icmp slt i32 %next, %n
define i32 @counted(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  call void @use(i32 %i)
  %next = add i32 %i, 1
  br label %test
exit:
  ret i32 %i
}

; CHECK-LABEL: @must_not_be_copied(
; CHECK: call void @once
; CHECK-NOT: call void @once
define void @must_not_be_copied(i1 %c) {
entry:
  br label %test
test:
  call void @once()
  br i1 %c, label %body, label %exit
body:
  call void @use(i32 0)
  br label %test
exit:
  ret void
}
