; A handle comes through a call, a global and an alloca, even in a function that is not to be optimised.
; RUN: --passes dxil-inline,dxil-forward-handles --emit llvm-ir
; CHECK: define void @main
; CHECK-NOT: load
; CHECK: @llvm.dx.resource.updatecounter
; CHECK-NOT: define
target triple = "dxil-unknown-shadermodel6.0-compute"
@kept = global target("dx.RawBuffer", i32, 1, 0) poison

define void @main() noinline optnone "hlsl.shader"="compute" "hlsl.numthreads"="1,1,1" {
  %slot = alloca target("dx.RawBuffer", i32, 1, 0)
  call void @bind()
  %first = load target("dx.RawBuffer", i32, 1, 0), ptr @kept
  store target("dx.RawBuffer", i32, 1, 0) %first, ptr %slot
  %second = load target("dx.RawBuffer", i32, 1, 0), ptr %slot
  %count = call i32 @llvm.dx.resource.updatecounter.tdx.RawBuffer_i32_1_0t(target("dx.RawBuffer", i32, 1, 0) %second, i8 1)
  ret void
}

define void @bind() noinline {
  %handle = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i32_1_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  store target("dx.RawBuffer", i32, 1, 0) %handle, ptr @kept
  ret void
}

; -----
; A choice of handles becomes a branch, and the implicit binding takes the first gap that fits it.
; RUN: --emit asm
; CHECK: target triple = "dxil-ms-dx"
; CHECK: @shared = addrspace(3) global [8 x float] undef
; CHECK: load float, float addrspace(3)* getelementptr inbounds ([8 x float], [8 x float] addrspace(3)* @shared, i32 0, i32 6)
; CHECK: switch i32
; CHECK: float undef, float undef, i8 3, i32 4)  ; RawBufferStore
; CHECK: float undef, float undef, i8 3, i32 4)  ; RawBufferStore
; CHECK: !"", i32 0, i32 1, i32 1, i32 12,
; CHECK: !"", i32 0, i32 2, i32 2, i32 12,
target triple = "dxil-unknown-shadermodel6.2-compute"
@shared = external addrspace(3) global [4 x <2 x float>]

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="8,1,1" {
  %id = call i32 @llvm.dx.thread.id(i32 0)
  %one = call target("dx.RawBuffer", <2 x float>, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 1, i32 1, i32 0, ptr null)
  %two = call target("dx.RawBuffer", <2 x float>, 1, 0) @llvm.dx.resource.handlefromimplicitbinding(i32 0, i32 0, i32 2, i32 1, ptr null)
  %odd = trunc i32 %id to i1
  %either = select i1 %odd, target("dx.RawBuffer", <2 x float>, 1, 0) %one, target("dx.RawBuffer", <2 x float>, 1, 0) %two
  %at = call ptr @llvm.dx.resource.getpointer(target("dx.RawBuffer", <2 x float>, 1, 0) %either, i32 %id)
  %pair = load <2 x float>, ptr addrspace(3) getelementptr (<2 x float>, ptr addrspace(3) @shared, i32 3)
  store <2 x float> %pair, ptr %at
  ret void
}

; -----
; A flat pointer into a constant buffer is assumed to be in that space.
; RUN: --passes infer-address-spaces --emit llvm-ir
; CHECK: load float, ptr addrspace(2)
target triple = "dxil-unknown-shadermodel6.0-compute"

define float @f() {
  %handle = call target("dx.CBuffer", <{ float, float }>) @llvm.dx.resource.handlefrombinding.tdx.CBuffer_sl_f32f32st(i32 0, i32 0, i32 1, i32 0, ptr null)
  %start = call ptr @llvm.dx.resource.getpointer.p0.tdx.CBuffer_sl_f32f32st(target("dx.CBuffer", <{ float, float }>) %handle, i32 0)
  %at = getelementptr i8, ptr %start, i32 4
  %x = load float, ptr %at
  ret float %x
}
