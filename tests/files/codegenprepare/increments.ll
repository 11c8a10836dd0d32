; RUN: --passes codegenprepare --emit llvm-ir
; The update stays before a call that takes it as its seventieth argument.
; CHECK: %next = add i32 %i, 1
; CHECK-NEXT: @many(
declare i1 @many(...)
define void @f() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = call i1 (...) @many(i32 %i,
    i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0,
    i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0,
    i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0,
    i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0,
    i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0,
    i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 %next)
  br i1 %again, label %loop, label %exit
exit:
  ret void
}
