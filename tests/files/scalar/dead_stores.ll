; RUN: --passes dse --emit llvm-ir
declare void @may_throw() memory(none)
declare void @use(ptr)
declare noalias ptr @malloc(i64)
declare void @free(ptr)

; CHECK-LABEL: @overwritten_in_halves
; CHECK-NEXT: store i32 1
define void @overwritten_in_halves(ptr %p) {
  store i64 0, ptr %p
  store i32 1, ptr %p
  %high = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %high
  ret void
}

; CHECK-LABEL: @seen_by_a_handler
; CHECK-NEXT: store i32 0
define void @seen_by_a_handler(ptr %p) {
  store i32 0, ptr %p
  call void @may_throw()
  store i32 1, ptr %p
  ret void
}

; CHECK-LABEL: @end_of_a_local
; CHECK: store i32 1
; CHECK-NEXT: call void @use
; CHECK-NEXT: store volatile i32 2
; CHECK-NEXT: ret void
define void @end_of_a_local() {
  %x = alloca i32
  store i32 1, ptr %x
  call void @use(ptr %x)
  store volatile i32 2, ptr %x
  store i32 3, ptr %x
  ret void
}

; The second store is to another element than the first of the iteration before.
; CHECK-LABEL: @next_iteration
; CHECK: store i32 0
; CHECK: store i32 1
define void @next_iteration(i1 %more) {
entry:
  %a = alloca [9 x i32]
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %element = getelementptr i32, ptr %a, i64 %i
  store i32 0, ptr %element
  br i1 %more, label %latch, label %done
latch:
  store i32 1, ptr %element
  %next = add i64 %i, 1
  br label %loop
done:
  call void @use(ptr %a)
  ret void
}

; CHECK-LABEL: @never_read
; CHECK-NEXT: ret void
define void @never_read(i64 %i) {
  %p = call ptr @malloc(i64 64)
  %element = getelementptr i8, ptr %p, i64 %i
  store i8 1, ptr %element
  call void @free(ptr %p)
  ret void
}
