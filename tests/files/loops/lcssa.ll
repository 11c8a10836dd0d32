; RUN: --passes lcssa --emit llvm-ir
; CHECK: left:
; CHECK-NEXT: phi i32 [ %x, %loop ]
; CHECK: right:
; CHECK-NEXT: phi i32 [ %x, %latch ]
; CHECK: merge:
; CHECK-NEXT: phi i32
; CHECK-NOT: %x
; CHECK-SAME: {{$}}
; An invariant needs no phi.
; CHECK-NEXT: add i32 %{{[0-9a-z.]+}}, %n
define i32 @two_exits(ptr %p, i32 %n, i1 %c) {
entry:
  br label %loop
loop:
  %x = load volatile i32, ptr %p
  br i1 %c, label %left, label %latch
latch:
  %done = icmp eq i32 %x, %n
  br i1 %done, label %right, label %loop
left:
  br label %merge
right:
  br label %merge
merge:
  %r = add i32 %x, %n
  ret i32 %r
}
