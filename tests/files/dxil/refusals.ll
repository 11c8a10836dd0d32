; What DXIL cannot express, or the shader model lacks, is refused by name.
; FAIL: -O0
; CHECK: in @pong: the call of @ping is recursive
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  call void @ping()
  ret void
}

define void @ping() {
  call void @pong()
  ret void
}

define void @pong() {
  call void @ping()
  ret void
}

; -----
; FAIL: -O0
; CHECK: in @apply: DXIL cannot express an indirect call
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  call void @apply(ptr @main)
  ret void
}

define void @apply(ptr %f) {
  call void %f()
  ret void
}

; -----
; FAIL: -O0
; CHECK: in @main: DXIL has no calls, and @missing cannot be inlined: it has no definition
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  call void @missing()
  ret void
}

declare void @missing()

; -----
; FAIL: -O0
; CHECK: in @main: the address space of a pointer cannot be inferred: it may be
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %id = call i32 @llvm.dx.thread.id(i32 0)
  %local = alloca i32
  %odd = trunc i32 %id to i1
  %p = select i1 %odd, ptr %local, ptr addrspacecast (ptr addrspace(3) @shared to ptr)
  %x = atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

@shared = addrspace(3) global i32 undef

; -----
; FAIL: -O0
; CHECK: in @main: the address space of a pointer cannot be inferred: it comes from 'inttoptr'
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %id = call i32 @llvm.dx.thread.id(i32 0)
  %p = inttoptr i32 %id to ptr
  store i32 1, ptr %p
  ret void
}

; -----
; FAIL: -O0
; CHECK: in @main: a handle is used that is never given a binding
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %x = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) poison, i8 1)
  ret void
}

; -----
; FAIL: -O0
; CHECK: the operation Dot4AddU8Packed needs shader model 6.4, and the target is 6.3
target triple = "dxil-unknown-shadermodel6.3-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %id = call i32 @llvm.dx.thread.id(i32 0)
  %x = call i32 @llvm.dx.dot4add.u8packed(i32 %id, i32 %id, i32 %id)
  store i32 %x, ptr addrspace(3) @shared
  ret void
}

@shared = addrspace(3) global i32 undef

; -----
; FAIL: -O0
; CHECK: a 16-bit type needs shader model 6.2, and the target is 6.0
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %id = call i32 @llvm.dx.thread.id(i32 0)
  %h = uitofp i32 %id to half
  %x = fptoui half %h to i32
  store i32 %x, ptr addrspace(3) @shared
  ret void
}

@shared = addrspace(3) global i32 undef

; -----
; FAIL: -O0
; CHECK: a 64-bit atomic operation needs shader model 6.6
target triple = "dxil-unknown-shadermodel6.5-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %x = atomicrmw add ptr addrspace(3) @long, i64 1 monotonic
  ret void
}

@long = addrspace(3) global i64 undef

; -----
; FAIL: -O0
; CHECK: DXIL's operation Sqrt does not take the type double
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %id = call i32 @llvm.dx.thread.id(i32 0)
  %d = uitofp i32 %id to double
  %root = call double @llvm.sqrt.f64(double %d)
  %x = fptoui double %root to i32
  store i32 %x, ptr addrspace(3) @shared
  ret void
}

@shared = addrspace(3) global i32 undef

; -----
; FAIL: -O0
; CHECK: a compute shader cannot use the operation Discard
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  call void @llvm.dx.discard(i1 true)
  ret void
}

; -----
; FAIL: -O0
; CHECK: @llvm.dx.load.input needs a signature, and the module has no !dx.inputs
target triple = "dxil-unknown-shadermodel6.0-pixel"

define void @main() "hlsl.shader"="pixel" {
  %b = call float @llvm.dx.load.input.f32(i32 4, i32 0, i32 0, i8 0, i32 poison)
  %dark = fcmp olt float %b, 0.5
  call void @llvm.dx.discard(i1 %dark)
  ret void
}

; -----
; FAIL: -O0
; CHECK: @llvm.dx.store.output needs a signature, and the module has no !dx.outputs
target triple = "dxil-unknown-shadermodel6.0-vertex"

define void @main() "hlsl.shader"="vertex" {
  call void @llvm.dx.store.output.f32(i32 4, i32 0, i32 0, i8 0, i32 poison, float 1.0)
  ret void
}

; -----
; FAIL: -O0
; CHECK: element 0 of !dx.outputs has a semantic that this stage cannot have there
target triple = "dxil-unknown-shadermodel6.0-vertex"

define void @main() "hlsl.shader"="vertex" {
  ret void
}

!dx.outputs = !{!0}
!0 = !{!"SV_Depth", i32 0, !"float", i32 1, i32 1}

; -----
; FAIL: -O0
; CHECK: a call of @llvm.dx.frac.i32 has the wrong types
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %x = call i32 @llvm.dx.frac.i32(i32 1)
  ret void
}

; -----
; FAIL: -O0
; CHECK: the intrinsic @llvm.dx.teleport is not supported
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  call void @llvm.dx.teleport()
  ret void
}

; -----
; FAIL: -O0
; CHECK: both have register u2 in space 0
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  %a = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 0, i32 3, i32 0, ptr null)
  %b = call target("dx.RawBuffer", i32, 1, 0) @llvm.dx.resource.handlefrombinding(i32 0, i32 2, i32 1, i32 0, ptr null)
  %x = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %a, i8 1)
  %y = call i32 @llvm.dx.resource.updatecounter(target("dx.RawBuffer", i32, 1, 0) %b, i8 1)
  ret void
}

; -----
; FAIL: -O0
; CHECK: group-shared memory is over Direct3D's limit
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  store i32 1, ptr addrspace(3) @large
  ret void
}

@large = addrspace(3) global [8193 x i32] undef

; -----
; FAIL: -O0
; CHECK: "hlsl.numthreads" must give a group 1 to 1024 threads
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="64,64,1" {
  ret void
}

; -----
; FAIL: -O0
; CHECK: shader model 6.9 is not supported
target triple = "dxil-unknown-shadermodel6.9-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="4,1,1" {
  ret void
}

; -----
; FAIL: -O0
; CHECK: the shader stage 'mesh' is not supported
target triple = "dxil-unknown-shadermodel6.5-mesh"

define void @main() "hlsl.shader"="mesh" {
  ret void
}
