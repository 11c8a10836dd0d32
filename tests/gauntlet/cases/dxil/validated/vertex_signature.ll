; A vertex shader with system values, a matrix of inputs, packed and 16-bit outputs, and an unused element.
target triple = "dxil-unknown-shadermodel6.2-vertex"

define void @main() "hlsl.shader"="vertex" {
  %vertex = call i32 @llvm.dx.load.input.i32(i32 0, i32 0, i32 0, i8 0, i32 poison)
  %instance = call i32 @llvm.dx.load.input.i32(i32 0, i32 1, i32 0, i8 0, i32 poison)
  %row = and i32 %vertex, 3
  %point = call <4 x float> @llvm.dx.load.input.v4f32(i32 0, i32 2, i32 %row, i8 0, i32 poison)
  %uv = call <2 x float> @llvm.dx.load.input.v2f32(i32 0, i32 3, i32 0, i8 0, i32 poison)
  %heights = call target("dx.Texture", <4 x float>, 0, 0, 0, 2) @llvm.dx.resource.handlefrombinding.tdx.heights(i32 0, i32 0, i32 1, i32 0, ptr null)
  %linear = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding.tdx.linear(i32 0, i32 0, i32 1, i32 0, ptr null)
  %height = call <4 x float> @llvm.dx.resource.samplelevel(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %heights, target("dx.Sampler", 0) %linear, <2 x float> %uv, float 0.0, <2 x i32> zeroinitializer)
  %moved = fadd <4 x float> %point, %height
  %z = extractelement <4 x float> %moved, i32 2
  %shade = fptrunc float %z to half
  call void @llvm.dx.store.output.v4f32(i32 0, i32 0, i32 0, i8 0, i32 poison, <4 x float> %moved)
  call void @llvm.dx.store.output.v2f32(i32 0, i32 1, i32 0, i8 0, i32 poison, <2 x float> %uv)
  call void @llvm.dx.store.output.f32(i32 0, i32 2, i32 0, i8 1, i32 poison, float %z)
  call void @llvm.dx.store.output.f16(i32 0, i32 3, i32 0, i8 0, i32 poison, half %shade)
  call void @llvm.dx.store.output.f32(i32 0, i32 4, i32 0, i8 0, i32 poison, float %z)
  call void @llvm.dx.store.output.i32(i32 0, i32 5, i32 0, i8 0, i32 poison, i32 %instance)
  ret void
}

!dx.inputs = !{!0, !1, !2, !3, !4}
!dx.outputs = !{!5, !6, !7, !8, !9, !10}
!0 = !{!"SV_VertexID", i32 0, !"uint", i32 1, i32 1}
!1 = !{!"SV_InstanceID", i32 0, !"uint", i32 1, i32 1}
!2 = !{!"CORNERS", i32 0, !"float", i32 4, i32 4}
!3 = !{!"TEXCOORD", i32 0, !"float", i32 1, i32 2}
!4 = !{!"UNUSED", i32 3, !"int", i32 1, i32 3}
!5 = !{!"SV_Position", i32 0, !"float", i32 1, i32 4}
!6 = !{!"TEXCOORD", i32 0, !"float", i32 1, i32 2}
!7 = !{!"TEXCOORD", i32 1, !"float", i32 1, i32 2, !"linear", i32 1, i32 2}
!8 = !{!"SHADE", i32 0, !"half", i32 1, i32 1, !"noperspective"}
!9 = !{!"SV_ClipDistance", i32 0, !"float", i32 1, i32 1}
!10 = !{!"SV_RenderTargetArrayIndex", i32 0, !"uint", i32 1, i32 1}
