; RUN: --passes none --emit llvm-ir
declare i32 @personality(...)
declare signext i8 @narrow(i8 zeroext)

; CHECK-LABEL: @atomics
; CHECK-NEXT: load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
; CHECK-NEXT: atomicrmw umax ptr %p, i32 %a monotonic, align 4
; CHECK-NEXT: cmpxchg weak ptr %p, i32 %a, i32 %b acq_rel acquire, align 4
; CHECK-NEXT: fence seq_cst
define void @atomics(ptr %p) {
  %a = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4
  %b = atomicrmw umax ptr %p, i32 %a monotonic
  %c = cmpxchg weak ptr %p, i32 %a, i32 %b acq_rel acquire
  fence seq_cst
  ret void
}

; CHECK-LABEL: @nested_member
; CHECK-NEXT: %1 = extractvalue { i8, [2 x i32] } %s, 1
; CHECK-NEXT: %2 = insertvalue [2 x i32] %1, i32 7, 0
; CHECK-NEXT: %t = insertvalue { i8, [2 x i32] } %s, [2 x i32] %2, 1
define { i8, [2 x i32] } @nested_member({ i8, [2 x i32] } %s) {
  %t = insertvalue { i8, [2 x i32] } %s, i32 7, 1, 0
  ret { i8, [2 x i32] } %t
}

; CHECK-LABEL: @repeated_edges
; CHECK: ], !prof !{!"branch_weights", i32 1, i32 2, i32 3}
; CHECK: phi i32 [ 1, %entry ], [ 1, %entry ], [ 2, %other ]
define i32 @repeated_edges(i32 %x) {
entry:
  switch i32 %x, label %other [ i32 0, label %join  i32 1, label %join ], !prof !0
other:
  br label %join
join:
  %r = phi i32 [ 2, %other ], [ 1, %entry ], [ 1, %entry ]
  ret i32 %r
}

; A call passes its arguments as the declaration says.
; CHECK-LABEL: @exceptions
; CHECK-NEXT: invoke signext i8 @narrow(i8 zeroext 1) to label %ok unwind label %pad
; CHECK: landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
define i8 @exceptions() personality ptr @personality {
  %r = invoke i8 @narrow(i8 1) to label %ok unwind label %pad
ok:
  ret i8 %r
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %e
}

; CHECK-LABEL: @assembly
; CHECK-NEXT: callbr void asm sideeffect "jmp ${0:l}", "!i"() to label %a [label %b]
; CHECK: fadd nnan contract float
define float @assembly(float %x) {
  callbr void asm sideeffect "jmp ${0:l}", "!i"() to label %a [label %b]
a:
  %y = fadd contract nnan float %x, %x
  ret float %y
b:
  unreachable
}

!0 = !{!"branch_weights", !"expected", i32 1, i32 2, i32 3}
