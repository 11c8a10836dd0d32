; RUN: --passes loop-vectorize,loop-unroll,instcombine,simplifycfg,instcombine --emit llvm-ir

; The first iteration's condition is poison, but the later ones replace what it picked.
; CHECK-LABEL: define i32 @any_of
; CHECK-NOT: ret i32 poison
; CHECK: ret i32
target triple = "x86_64-unknown-linux-gnu"

define i32 @any_of() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %found = phi i32 [ 3, %entry ], [ %picked, %loop ]
  %amount = sub i32 32, %i
  %bits = lshr i32 -1, %amount
  %holds = icmp ne i32 %bits, 0
  %picked = select i1 %holds, i32 7, i32 %found
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 4
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret i32 %picked
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
