; RUN: --passes simplifycfg --emit llvm-ir
declare void @effect()

; CHECK-LABEL: @cases_at_both_ends
; CHECK-NEXT: switch i64 %x
define void @cases_at_both_ends(i64 %x) {
  switch i64 %x, label %exit [ i64 0, label %hit
                               i64 -1, label %hit ]
hit:
  call void @effect()
  br label %exit
exit:
  ret void
}

; Where the load did not run, the memory may hold another type.
; CHECK-LABEL: @speculated_load
; CHECK: load i32
; CHECK-NOT: !tbaa
; CHECK: select
define i32 @speculated_load(i1 %is_int, ptr align 4 dereferenceable(4) %p) {
entry:
  br i1 %is_int, label %read, label %exit
read:
  %value = load i32, ptr %p, align 4, !tbaa !0
  br label %exit
exit:
  %result = phi i32 [ %value, %read ], [ 0, %entry ]
  ret i32 %result
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}
