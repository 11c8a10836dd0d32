; RUN: --passes gvn --emit llvm-ir
declare void @unknown()
declare void @may_exit() memory(none)

; CHECK-LABEL: @reloaded_after_a_call
; CHECK: call void @unknown()
; CHECK-NEXT: load i32
; CHECK: phi i32
; CHECK-NEXT: ret
define i32 @reloaded_after_a_call(ptr %p) {
  %old = load i32, ptr %p
  %full = icmp eq i32 %old, 0
  br i1 %full, label %refill, label %join
refill:
  call void @unknown()
  br label %join
join:
  %new = load i32, ptr %p
  ret i32 %new
}

; CHECK-LABEL: @carried_round_a_loop
; CHECK: load i32
; CHECK: loop:
; CHECK-NOT: load
; CHECK: ret void
define void @carried_round_a_loop(ptr %a, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %i, 1
  %from = getelementptr i32, ptr %a, i64 %i
  %to = getelementptr i32, ptr %a, i64 %next
  %x = load i32, ptr %from
  %y = mul i32 %x, 3
  store i32 %y, ptr %to
  %more = icmp ult i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @load_may_never_run
; CHECK: call void @may_exit()
; CHECK-NEXT: load i32
define i32 @load_may_never_run(ptr %p, i1 %c) {
  br i1 %c, label %write, label %join
write:
  store i32 1, ptr %p
  br label %join
join:
  call void @may_exit()
  %x = load i32, ptr %p
  ret i32 %x
}
