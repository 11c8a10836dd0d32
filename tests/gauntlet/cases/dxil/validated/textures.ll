; Every operation on textures and samplers, in a pixel shader with most kinds of input and output.
target triple = "dxil-unknown-shadermodel6.6-pixel"

define void @shade() "hlsl.shader"="pixel" {
  %position = call <4 x float> @llvm.dx.load.input.v4f32(i32 0, i32 0, i32 0, i8 0, i32 poison)
  %uv = call <2 x float> @llvm.dx.load.input.v2f32(i32 0, i32 1, i32 0, i8 0, i32 poison)
  %layer = call i32 @llvm.dx.load.input.i32(i32 0, i32 2, i32 0, i8 0, i32 poison)
  %row = and i32 %layer, 1
  %weight = call float @llvm.dx.load.input.f32(i32 0, i32 3, i32 %row, i8 1, i32 poison)
  %front = call i32 @llvm.dx.load.input.i32(i32 0, i32 4, i32 0, i8 0, i32 poison)
  %sample = call i32 @llvm.dx.load.input.i32(i32 0, i32 5, i32 0, i8 0, i32 poison)
  %varying = call i32 @llvm.dx.resource.nonuniformindex(i32 %layer)
  %colour = call target("dx.Texture", <4 x float>, 0, 0, 0, 2) @llvm.dx.resource.handlefrombinding.tdx.colour(i32 0, i32 8, i32 -1, i32 %varying, ptr null)
  %cubes = call target("dx.Texture", float, 0, 0, 0, 9) @llvm.dx.resource.handlefrombinding.tdx.cubes(i32 0, i32 1, i32 1, i32 0, ptr null)
  %volume = call target("dx.Texture", <2 x float>, 0, 0, 0, 4) @llvm.dx.resource.handlefrombinding.tdx.volume(i32 0, i32 2, i32 1, i32 0, ptr null)
  %samples = call target("dx.MSTexture", <2 x i32>, 0, 4, 1, 3) @llvm.dx.resource.handlefrombinding.tdx.samples(i32 0, i32 3, i32 1, i32 0, ptr null)
  %counts = call target("dx.Texture", i32, 1, 0, 0, 7) @llvm.dx.resource.handlefrombinding.tdx.counts(i32 0, i32 2, i32 1, i32 0, ptr null)
  %ordered = call target("dx.Texture", <4 x float>, 1, 1, 0, 2) @llvm.dx.resource.handlefrombinding.tdx.ordered(i32 0, i32 3, i32 1, i32 0, ptr null)
  %linear = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding.tdx.linear(i32 0, i32 0, i32 1, i32 0, ptr null)
  %nearest = call target("dx.Sampler", 0) @llvm.dx.resource.handlefrombinding.tdx.nearest(i32 0, i32 1, i32 1, i32 0, ptr null)
  %shadow = call target("dx.Sampler", 1) @llvm.dx.resource.handlefrombinding.tdx.shadow(i32 0, i32 2, i32 1, i32 0, ptr null)
  %is_front = icmp ne i32 %front, 0
  %chosen = select i1 %is_front, target("dx.Sampler", 0) %linear, target("dx.Sampler", 0) %nearest
  %dx = call <2 x float> @llvm.dx.ddx.fine.v2f32(<2 x float> %uv)
  %dy = call <2 x float> @llvm.dx.ddy.coarse.v2f32(<2 x float> %uv)
  %xyz = shufflevector <4 x float> %position, <4 x float> poison, <3 x i32> <i32 0, i32 1, i32 2>
  %texel = fptosi <2 x float> %uv to <2 x i32>
  %texel3 = fptosi <3 x float> %xyz to <3 x i32>

  %a = call <4 x float> @llvm.dx.resource.sample(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %colour, target("dx.Sampler", 0) %linear, <2 x float> %uv, <2 x i32> <i32 1, i32 -8>)
  %b = call <4 x float> @llvm.dx.resource.samplebias.clamp(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %colour, target("dx.Sampler", 0) %linear, <2 x float> %uv, float 0.5, <2 x i32> zeroinitializer, float %weight)
  %c = call <4 x float> @llvm.dx.resource.samplegrad(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %colour, target("dx.Sampler", 0) %chosen, <2 x float> %uv, <2 x float> %dx, <2 x float> %dy, <2 x i32> zeroinitializer)
  %d = call <4 x float> @llvm.dx.resource.gather(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %colour, target("dx.Sampler", 0) %linear, <2 x float> %uv, i32 2, <2 x i32> %texel)
  %e = call <4 x float> @llvm.dx.resource.gather.cmp(target("dx.Texture", float, 0, 0, 0, 9) %cubes, target("dx.Sampler", 1) %shadow, <4 x float> %position, float %weight, i32 0, i32 0)
  %f = call <4 x float> @llvm.dx.resource.load.level(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %colour, <2 x i32> %texel, i32 1, <2 x i32> <i32 2, i32 0>)
  %g = call <2 x float> @llvm.dx.resource.samplelevel(target("dx.Texture", <2 x float>, 0, 0, 0, 4) %volume, target("dx.Sampler", 0) %nearest, <3 x float> %xyz, float 2.0, <3 x i32> zeroinitializer)
  %h = call float @llvm.dx.resource.samplecmp(target("dx.Texture", float, 0, 0, 0, 9) %cubes, target("dx.Sampler", 1) %shadow, <4 x float> %position, float %weight, i32 0)
  %i = call float @llvm.dx.resource.samplecmplevelzero(target("dx.Texture", float, 0, 0, 0, 9) %cubes, target("dx.Sampler", 1) %shadow, <4 x float> %position, float %h, i32 0)
  %lod = call float @llvm.dx.resource.calculate.lod(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %colour, target("dx.Sampler", 0) %linear, <2 x float> %g)
  %j = call <2 x i32> @llvm.dx.resource.load.ms(target("dx.MSTexture", <2 x i32>, 0, 4, 1, 3) %samples, <2 x i32> %texel, i32 %sample, <2 x i32> zeroinitializer)
  %size = call <3 x i32> @llvm.dx.resource.getdimensions.levels.xy(target("dx.Texture", <4 x float>, 0, 0, 0, 2) %colour, i32 1)
  %extent = call <4 x i32> @llvm.dx.resource.getdimensions(target("dx.Texture", i32, 1, 0, 0, 7) %counts, i32 0)

  %count.at = call ptr @llvm.dx.resource.getpointer.p0.tdx.counts(target("dx.Texture", i32, 1, 0, 0, 7) %counts, <3 x i32> %texel3)
  %total = call i32 @llvm.vector.reduce.add(<4 x i32> %extent)
  %old = atomicrmw add ptr %count.at, i32 %total monotonic
  call void @llvm.dx.resource.store.texture(target("dx.Texture", i32, 1, 0, 0, 7) %counts, <3 x i32> %size, i32 %old)
  %pixel.at = call ptr @llvm.dx.resource.getpointer.p0.tdx.ordered(target("dx.Texture", <4 x float>, 1, 1, 0, 2) %ordered, <2 x i32> %j)
  %green.at = getelementptr inbounds float, ptr %pixel.at, i32 1
  store float %lod, ptr %green.at

  %ab = fadd <4 x float> %a, %b
  %cd = fadd <4 x float> %c, %d
  %ef = fadd <4 x float> %e, %f
  %abcd = fmul <4 x float> %ab, %cd
  %is_faint = fcmp olt float %i, 0.25
  call void @llvm.dx.discard(i1 %is_faint)
  call void @llvm.dx.store.output.v4f32(i32 0, i32 0, i32 0, i8 0, i32 poison, <4 x float> %abcd)
  call void @llvm.dx.store.output.v4f32(i32 0, i32 1, i32 0, i8 0, i32 poison, <4 x float> %ef)
  call void @llvm.dx.store.output.f32(i32 0, i32 2, i32 0, i8 0, i32 poison, float %i)
  call void @llvm.dx.store.output.i32(i32 0, i32 3, i32 0, i8 0, i32 poison, i32 %old)
  call void @llvm.dx.store.output.i32(i32 0, i32 4, i32 0, i8 0, i32 poison, i32 %layer)
  ret void
}

!dx.inputs = !{!0, !1, !2, !3, !4, !5}
!dx.outputs = !{!6, !7, !8, !9, !10}
!0 = !{!"SV_Position", i32 0, !"float", i32 1, i32 4}
!1 = !{!"TEXCOORD", i32 0, !"float", i32 1, i32 2, !"centroid"}
!2 = !{!"LAYER", i32 0, !"uint", i32 1, i32 1}
!3 = !{!"TEXCOORD", i32 1, !"float", i32 2, i32 3}
!4 = !{!"SV_IsFrontFace", i32 0, !"uint", i32 1, i32 1, !"", i32 2, i32 1}
!5 = !{!"SV_SampleIndex", i32 0, !"uint", i32 1, i32 1}
!6 = !{!"SV_Target", i32 2, !"float", i32 1, i32 4}
!7 = !{!"SV_Target", i32 0, !"float", i32 1, i32 4}
!8 = !{!"SV_Depth", i32 0, !"float", i32 1, i32 1}
!9 = !{!"SV_Coverage", i32 0, !"uint", i32 1, i32 1}
!10 = !{!"SV_StencilRef", i32 0, !"uint", i32 1, i32 1}
