; RUN: --passes loop-simplify --emit llvm-ir
; Two entries, two back edges and a shared exit each get one block.
; CHECK: loop:
; CHECK-NEXT: %i = phi i32 {{\[[^]]*\], \[[^]]*\]$}}
; CHECK: exit:
; CHECK-NEXT: %r = phi i32 {{\[[^]]*\], \[[^]]*\]$}}
define i32 @tangled(i32 %x, i1 %c) {
entry:
  switch i32 %x, label %exit [ i32 1, label %loop
                               i32 2, label %side ]
side:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %side ], [ 2, %again ], [ 3, %more ]
  br i1 %c, label %again, label %more
again:
  br i1 %c, label %loop, label %exit
more:
  br i1 %c, label %loop, label %exit
exit:
  %r = phi i32 [ 0, %entry ], [ %i, %again ], [ 5, %more ]
  ret i32 %r
}
; -----
; RUN: --passes loop-simplify --emit llvm-ir
; A landing pad that code outside the loop shares is split in two.
; CHECK: %e = phi { ptr, i32 }
; CHECK: landingpad
; CHECK: landingpad
declare void @f()
declare i32 @personality(...)
define void @throws() personality ptr @personality {
entry:
  invoke void @f() to label %loop unwind label %pad
loop:
  invoke void @f() to label %loop unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}
; -----
; RUN: --passes loop-simplify --emit llvm-ir
; The edge of an indirectbr cannot be moved.
; CHECK: indirectbr ptr %p, [label %loop, label %exit]
define void @indirect(ptr %p, i1 %c) {
entry:
  indirectbr ptr %p, [label %loop, label %exit]
loop:
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
