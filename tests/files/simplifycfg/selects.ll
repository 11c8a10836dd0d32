; RUN: --passes simplifycfg --emit llvm-ir

; CHECK-LABEL: @cheap_arm
; CHECK-NOT: br
; CHECK: select i1 %c, i32 %more, i32 %x
define i32 @cheap_arm(i1 %c, i32 %x) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %more = add i32 %x, 5
  br label %join
join:
  %r = phi i32 [ %more, %arm ], [ %x, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @arm_may_fault
; CHECK: br i1 %c
; CHECK: load
define i32 @arm_may_fault(i1 %c, ptr %p) {
entry:
  br i1 %c, label %arm, label %join
arm:
  %x = load i32, ptr %p
  br label %join
join:
  %r = phi i32 [ %x, %arm ], [ 0, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @predictable
; CHECK: br i1 %c
define i32 @predictable(i1 %c, i32 %x) {
entry:
  br i1 %c, label %arm, label %join, !prof !0
arm:
  br label %join
join:
  %r = phi i32 [ 1, %arm ], [ %x, %entry ]
  ret i32 %r
}

!0 = !{!"branch_weights", i32 1, i32 2000}
