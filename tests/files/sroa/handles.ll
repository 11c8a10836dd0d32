; A target's own type is promoted whole, through copies too, but never read as bits.
; RUN: --passes sroa --emit llvm-ir
; CHECK-LABEL: @copied
; CHECK-NOT: alloca
; CHECK: store target("dx.Sampler", 0) %handle, ptr %out
; CHECK-LABEL: @punned
; CHECK: load i32
; CHECK-LABEL: @half_copied
; CHECK: store target("dx.Sampler", 0) %handle, ptr %slot
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @copied(ptr %out) {
  %handle = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding.tdx.Sampler_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  %first = alloca { i32, target("dx.Sampler", 0) }
  %second = alloca { i32, target("dx.Sampler", 0) }
  %to = getelementptr i8, ptr %first, i32 4
  store target("dx.Sampler", 0) %handle, ptr %to
  call void @llvm.memcpy.p0.p0.i32(ptr %second, ptr %first, i32 8, i1 false)
  %from = getelementptr i8, ptr %second, i32 4
  %copy = load target("dx.Sampler", 0), ptr %from
  store target("dx.Sampler", 0) %copy, ptr %out
  ret void
}

define i32 @punned() {
  %handle = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding.tdx.Sampler_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  %slot = alloca i32
  store target("dx.Sampler", 0) %handle, ptr %slot
  %bits = load i32, ptr %slot
  ret i32 %bits
}

define void @half_copied(ptr %out) {
  %handle = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding.tdx.Sampler_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  %slot = alloca target("dx.Sampler", 0)
  store target("dx.Sampler", 0) %handle, ptr %slot
  call void @llvm.memcpy.p0.p0.i32(ptr %out, ptr %slot, i32 2, i1 false)
  ret void
}
