; A pointer that walks through shared memory stays there. A choice with an unknown pointer is flat.
; RUN: --passes infer-address-spaces --emit llvm-ir
; CHECK: %p = phi ptr addrspace(3) [ @shared, %entry ], [ %next, %loop ]
; CHECK: load float, ptr addrspace(3) %p
; CHECK: icmp ne ptr addrspace(3) %next, getelementptr
; CHECK: %either = select i1 %which, ptr %{{\w+}}, ptr %unknown
; CHECK: store float %x, ptr %either
; CHECK: store volatile float %x, ptr %
; CHECK: store ptr %{{\w+}}, ptr addrspace(3) %next
target triple = "dxil-pc-shadermodel6.0-compute"
@shared = addrspace(3) global [64 x float] undef

define void @walk(ptr %unknown, i1 %which) {
entry:
  %flat = addrspacecast ptr addrspace(3) @shared to ptr
  br label %loop
loop:
  %p = phi ptr [ %flat, %entry ], [ %next, %loop ]
  %x = load float, ptr %p
  %next = getelementptr inbounds float, ptr %p, i32 1
  %again = icmp ne ptr %next, getelementptr (i8, ptr addrspacecast (ptr addrspace(3) @shared to ptr), i32 128)
  br i1 %again, label %loop, label %done
done:
  %either = select i1 %which, ptr %next, ptr %unknown
  store float %x, ptr %either
  store volatile float %x, ptr %next
  store ptr %p, ptr %next
  ret void
}

; -----
; Copies, atomics and casts back; spaces with indexes of different widths; two spaces that meet.
; RUN: --passes infer-address-spaces --emit llvm-ir
; CHECK: trunc i64 %i to i32
; CHECK: %chosen = select i1 %which, ptr addrspace(3) %at, ptr addrspace(3) undef
; CHECK: call void @llvm.memcpy.p3.p1.i64(ptr addrspace(3) %chosen, ptr addrspace(1) %far
; CHECK: atomicrmw add ptr addrspace(3) %at
; CHECK: store i32 1, ptr %mixed
; CHECK: ret ptr addrspace(3) %chosen
target datalayout = "e-p:64:64-p3:32:32"
target triple = "nvptx64-nvidia-cuda"

define ptr addrspace(3) @uses(ptr addrspace(3) %near, ptr addrspace(1) %far, i64 %i, i1 %which) {
  %flat.near = addrspacecast ptr addrspace(3) %near to ptr
  %flat.far = addrspacecast ptr addrspace(1) %far to ptr
  %at = getelementptr i32, ptr %flat.near, i64 %i
  %chosen = select i1 %which, ptr %at, ptr poison
  call void @llvm.memcpy.p0.p0.i64(ptr %chosen, ptr %flat.far, i64 8, i1 false)
  %old = atomicrmw add ptr %at, i32 1 monotonic
  %mixed = select i1 %which, ptr %at, ptr %flat.far
  store i32 1, ptr %mixed
  %back = addrspacecast ptr %chosen to ptr addrspace(3)
  ret ptr addrspace(3) %back
}

; -----
; No space of x86-64 holds the others.
; RUN: --passes infer-address-spaces --emit llvm-ir
; CHECK: load i32, ptr %flat
target triple = "x86_64-unknown-linux-gnu"

define i32 @segment(ptr addrspace(256) %p) {
  %flat = addrspacecast ptr addrspace(256) %p to ptr
  %x = load i32, ptr %flat
  ret i32 %x
}
