; A `memmove` between a flat pointer and a shared one may overlap, so its loop picks a direction.
; RUN: -O2 --emit asm
; CHECK: icmp {{[su][gl]t}} i32
; CHECK: phi i32
; CHECK: select i1
; CHECK: store i32 %{{\d+}}, i32 addrspace(3)*
target triple = "dxil-unknown-shadermodel6.5-compute"

@shared = addrspace(3) global [128 x i32] undef

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %table = alloca [2 x ptr]
  %flat = addrspacecast ptr addrspace(3) @shared to ptr
  %near = getelementptr i32, ptr %flat, i32 1
  %far = getelementptr i32, ptr %flat, i32 2
  %second = getelementptr ptr, ptr %table, i32 1
  store ptr %near, ptr %table
  store ptr %far, ptr %second
  %id = call i32 @llvm.dx.thread.id(i32 0)
  %entry = getelementptr ptr, ptr %table, i32 %id
  %to = load ptr, ptr %entry
  call void @llvm.memmove.p0.p3.i32(ptr align 4 %to, ptr addrspace(3) align 4 @shared, i32 400, i1 false)
  ret void
}
