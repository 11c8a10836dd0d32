; The entry of a portable case: each of 64 threads calls @work with 64 bytes to read and 4,096 to write.
target datalayout = "e-m:e-p:32:32-i1:32-i8:8-i16:16-i32:32-i64:64-f16:16-f32:32-f64:64-n8:16:32:64-v48:16:16-v96:32:32-v192:64:64"
target triple = "dxilv1.5-unknown-shadermodel6.5-compute"

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="64,1,1" {
  %inputs = call target("dx.RawBuffer", i8, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i8_0_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  %outputs = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.RawBuffer_i8_1_0t(i32 0, i32 0, i32 1, i32 0, ptr null)
  %id = call i32 @llvm.dx.flattened.thread.id.in.group()
  %from = mul i32 %id, 64
  %to = mul i32 %id, 4096
  %in = call ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i8_0_0t(target("dx.RawBuffer", i8, 0, 0) %inputs, i32 %from)
  %out = call ptr @llvm.dx.resource.getpointer.p0.tdx.RawBuffer_i8_1_0t(target("dx.RawBuffer", i8, 1, 0) %outputs, i32 %to)
  call void @work(ptr %in, ptr %out)
  ret void
}

