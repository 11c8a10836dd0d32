; An exception that the landing pad does not ask for leaves by no exit, so the store stays.
; RUN: --passes licm --emit llvm-ir
; CHECK: loop:
; CHECK: store i32 %i, ptr %p
; CHECK: invoke
@type = external constant ptr
declare i1 @more()
declare i32 @__gxx_personality_v0(...)
define void @passed_over(ptr noalias %p) personality ptr @__gxx_personality_v0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  store i32 %i, ptr %p
  %again = invoke i1 @more() to label %latch unwind label %pad
latch:
  %next = add i32 %i, 1
  br i1 %again, label %loop, label %done
pad:
  %caught = landingpad { ptr, i32 } catch ptr @type
  ret void
done:
  ret void
}

; -----
; A loop that never ends has no exit to store at.
; RUN: --passes licm --emit llvm-ir
; CHECK: store i32 %i, ptr @buffer
@buffer = global i32 0
@doorbell = external global i32
define void @for_ever() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr @buffer
  store volatile i32 1, ptr @doorbell
  %next = add i32 %i, 1
  br label %loop
}

; -----
; Stores may give memory a new type, so tags do not show that a copy's two ranges are apart.
; RUN: --passes loop-idiom --emit llvm-ir
; CHECK-NOT: memcpy
; CHECK: store i64
define void @retype(ptr %to, ptr %from, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %source = getelementptr inbounds i64, ptr %from, i64 %i
  %target = getelementptr inbounds i64, ptr %to, i64 %i
  %value = load i64, ptr %source, !tbaa !3
  store i64 %value, ptr %target, !tbaa !4
  %next = add nuw i64 %i, 1
  %again = icmp ne i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
!0 = !{!"root"}
!1 = !{!"long", !0, i64 0}
!2 = !{!"long long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

; -----
; The hoisted load may have the wrong type. Once it stands for the other, it must see the first store.
; RUN: --passes licm,gvn,dse --emit llvm-ir
; CHECK: store i64 %x, ptr %q
; CHECK: load i64, ptr %p
define i64 @speculated(ptr align 8 dereferenceable(8) %p, ptr %q, i64 %x, i1 %is_long, i64 %n) {
entry:
  store i64 %x, ptr %q, !tbaa !4
  br label %loop
loop:
  %sum = phi i64 [ 0, %entry ], [ %next, %latch ]
  br i1 %is_long, label %read, label %latch
read:
  %long = load i64, ptr %p, !tbaa !3
  br label %latch
latch:
  %step = phi i64 [ 1, %loop ], [ %long, %read ]
  %next = add i64 %sum, %step
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  %result = load i64, ptr %p, !tbaa !4
  store i64 0, ptr %q, !tbaa !4
  %total = add i64 %result, %next
  ret i64 %total
}
!0 = !{!"root"}
!1 = !{!"long", !0, i64 0}
!2 = !{!"long long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
