; RUN: --passes loop-deletion --emit llvm-ir

; CHECK-LABEL: @is_counted(
; CHECK-NOT: phi
define void @is_counted(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @must_end(
; CHECK-NOT: load
define void @must_end(ptr %p) mustprogress {
entry:
  br label %loop
loop:
  %done = load i1, ptr %p
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: @may_run_for_ever(
; CHECK: br i1 %done, label %exit, label %loop
define void @may_run_for_ever(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %done = icmp eq i32 %next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
