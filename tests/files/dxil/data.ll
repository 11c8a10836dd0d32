; Vectors in variables become arrays, and every field keeps its offset.
; RUN: --passes dxil-data-scalarization --emit llvm-ir
; CHECK: @shared = addrspace(3) global [8 x [3 x float]] undef
; CHECK: @pair = constant [2 x i32] [i32 1, i32 2]
; CHECK: @padded = constant <{ i32, [12 x i8], [4 x float] }> <{ i32 7, [12 x i8] zeroinitializer, [4 x float] [float 1
; CHECK: alloca [2 x [4 x i32]], align 16
target triple = "dxil-unknown-shadermodel6.0-compute"
@shared = addrspace(3) global [8 x <3 x float>] undef
@pair = constant <2 x i32> <i32 1, i32 2>
@padded = constant { i32, <4 x float> } { i32 7, <4 x float> splat (float 1.0) }

define void @f() {
  %local = alloca [2 x <4 x i32>]
  ret void
}

; -----
; Arrays of arrays become one dimension. A constant address still names the same element.
; RUN: --passes dxil-flatten-arrays,instcombine --emit llvm-ir
; CHECK: @table = constant [6 x i32] [i32 1, i32 2, i32 3, i32 0, i32 0, i32 0]
; CHECK: alloca [24 x float]
; CHECK: ret i32 3
target triple = "dxil-unknown-shadermodel6.0-compute"
@table = constant [2 x [3 x i32]] [[3 x i32] [i32 1, i32 2, i32 3], [3 x i32] zeroinitializer]

define i32 @f() {
  %local = alloca [2 x [3 x [4 x float]]]
  call void @keep(ptr %local)
  %x = load i32, ptr getelementptr ([2 x [3 x i32]], ptr @table, i32 0, i32 0, i32 2)
  ret i32 %x
}

declare void @keep(ptr)

; -----
; RUN: --passes scalarizer --emit llvm-ir
; CHECK: fadd fast float
; CHECK: fadd fast float
; CHECK: call float @llvm.dx.frac.f32
; CHECK-NOT: <2 x float>
; CHECK: ret void
target triple = "dxil-unknown-shadermodel6.0-compute"

define void @f(ptr %p) {
  %v = load <2 x float>, ptr %p
  %twice = fadd fast <2 x float> %v, %v
  %part = call <2 x float> @llvm.dx.frac.v2f32(<2 x float> %twice)
  store <2 x float> %part, ptr %p
  ret void
}
