; RUN: --passes loop-reduce --emit llvm-ir
target triple = "x86_64-unknown-linux-gnu"

; No address is built on an induction that starts undefined.
; CHECK-LABEL: define i64 @unset_counter
; CHECK-NOT: undef
; CHECK: %unset = phi i64 [ undef
; CHECK-NOT: getelementptr {{.*%unset}}
; CHECK: ret i64
define i64 @unset_counter(ptr %p, i32 %wanted) {
entry:
  br label %loop
loop:
  %unset = phi i64 [ undef, %entry ], [ %later, %loop ]
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %offset = shl i64 %i, 2
  %address = getelementptr i8, ptr %p, i64 %offset
  %x = load i32, ptr %address
  %later = add i64 %unset, 1
  %next = add i64 %i, 1
  %more = icmp ne i32 %x, %wanted
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %later
}
