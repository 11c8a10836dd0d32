; A target's own type is promoted whole, through copies too, but never read as bits.
; RUN: --passes sroa --emit llvm-ir
; CHECK-LABEL: @copied
; CHECK-NOT: alloca
; CHECK: ret target("dx.Sampler", 0) %handle
; CHECK-LABEL: @punned
; CHECK: load i32
target triple = "dxil-unknown-shadermodel6.0-compute"

define target("dx.Sampler", 0) @copied(target("dx.Sampler", 0) %handle) {
  %first = alloca { i32, target("dx.Sampler", 0) }
  %second = alloca { i32, target("dx.Sampler", 0) }
  %to = getelementptr i8, ptr %first, i32 4
  store target("dx.Sampler", 0) %handle, ptr %to
  call void @llvm.memcpy.p0.p0.i32(ptr %second, ptr %first, i32 8, i1 false)
  %from = getelementptr i8, ptr %second, i32 4
  %copy = load target("dx.Sampler", 0), ptr %from
  ret target("dx.Sampler", 0) %copy
}

define i32 @punned(target("dx.Sampler", 0) %handle) {
  %slot = alloca i32
  store target("dx.Sampler", 0) %handle, ptr %slot
  %bits = load i32, ptr %slot
  ret i32 %bits
}
