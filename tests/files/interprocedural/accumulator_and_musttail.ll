; No accumulator may come between a musttail call and its return.
; RUN: --passes tailcallelim --emit llvm-ir
declare i32 @last(i32)

; CHECK: %result = musttail call i32 @last
; CHECK-NEXT: ret i32 %result
; CHECK: call i32 @sum
define i32 @sum(i32 %n) {
  %is_done = icmp eq i32 %n, 0
  br i1 %is_done, label %done, label %again
done:
  %result = musttail call i32 @last(i32 %n)
  ret i32 %result
again:
  %fewer = add i32 %n, -1
  %rest = call i32 @sum(i32 %fewer)
  %total = add i32 %rest, %n
  ret i32 %total
}
