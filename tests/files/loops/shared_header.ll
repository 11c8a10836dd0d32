; RUN: --passes loop-deletion --emit llvm-ir

; Two nested loops share a header. Only the inner one is sure to end, so the outer one must stay.
; CHECK-LABEL: define void @only_inner_ends
; CHECK: icmp eq i32 %x, 6
define void @only_inner_ends(i32 %start) {
entry:
  br label %head
head:
  %x = phi i32 [ %start, %entry ], [ %half, %inner ], [ %x, %outer ]
  %big = icmp ugt i32 %x, 9
  br i1 %big, label %inner, label %outer
inner:
  %half = lshr i32 %x, 1
  br label %head, !llvm.loop !0
outer:
  %done = icmp eq i32 %x, 6
  br i1 %done, label %exit, label %head
exit:
  ret void
}

; CHECK-LABEL: define void @both_edges_promise
; CHECK-NOT: icmp
; CHECK: ret void
define void @both_edges_promise(i32 %start) {
entry:
  br label %head
head:
  %x = phi i32 [ %start, %entry ], [ %half, %first ], [ %x, %second ]
  %big = icmp ugt i32 %x, 9
  br i1 %big, label %first, label %second
first:
  %half = lshr i32 %x, 1
  br label %head, !llvm.loop !1
second:
  %done = icmp eq i32 %x, 6
  br i1 %done, label %exit, label %head, !llvm.loop !1
exit:
  ret void
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.mustprogress"}
