; RUN: --passes sccp --emit llvm-ir

; CHECK-LABEL: @loops
; CHECK: ret i32 %count
; CHECK: ret i32 1
define i32 @loops(i1 %more, i1 %which) {
entry:
  br label %loop
loop:
  %state = phi i32 [ 1, %entry ], [ %next, %latch ]
  %count = phi i32 [ 1, %entry ], [ %counted, %latch ]
  %usual = icmp eq i32 %state, 1
  br i1 %usual, label %latch, label %change
change:
  br label %latch
latch:
  %next = phi i32 [ %state, %loop ], [ 2, %change ]
  %counted = add i32 %count, 1
  br i1 %more, label %loop, label %done
done:
  br i1 %which, label %varying, label %constant
varying:
  ret i32 %count
constant:
  ret i32 %next
}
