; RUN: --passes indvars --emit llvm-ir

; The counter steps over its limit. That is defined, as the inner loop stays for ever before the
; counter can wrap, so the outer loop does go round.
; CHECK-LABEL: define void @steps_over_limit
; CHECK: icmp eq i32 %i, 9
; CHECK: br i1 %more, label %outer
define void @steps_over_limit(ptr %p) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br label %inner
inner:
  store atomic i32 %i, ptr %p seq_cst, align 4
  %stays = icmp eq i32 %i, 9
  br i1 %stays, label %inner, label %latch
latch:
  %next = add nsw i32 %i, 3
  %more = icmp ne i32 %next, 4
  br i1 %more, label %outer, label %exit
exit:
  ret void
}
