; The frame must stand while a later block can reach a local through a pointer.
; RUN: --passes none --target x86_64-linux-gnu --emit asm
; CHECK-LABEL: through_pointer:
; CHECK: subq {{.*}}, %rsp
; CHECK-NOT: addq
; CHECK: movl $1,
; CHECK: addq {{.*}}, %rsp
define void @through_pointer(i1 %c, ptr %p) nounwind {
entry:
  %local = alloca [64 x i32]
  br i1 %c, label %publish, label %join
publish:
  store ptr %local, ptr %p
  br label %join
join:
  %q = load ptr, ptr %p
  store volatile i32 1, ptr %q
  ret void
}

; An access that no use of the frame comes before needs none.
; CHECK-LABEL: early_exit:
; CHECK-NOT: %rsp
; CHECK: test
; CHECK: subq {{.*}}, %rsp
define void @early_exit(i1 %c, ptr %p) nounwind {
entry:
  %local = alloca [64 x i32]
  br i1 %c, label %slow, label %fast
slow:
  call void @fill(ptr %local)
  ret void
fast:
  store i32 1, ptr %p
  ret void
}

declare void @fill(ptr)
