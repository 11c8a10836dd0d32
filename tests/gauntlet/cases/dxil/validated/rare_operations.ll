; What the software device or clang cannot do: 64-bit atomics, quads, wave sizes, statuses, and the other wave operations.
target triple = "dxil-unknown-shadermodel6.8-compute"

@total = internal addrspace(3) global i64 undef

define void @main() "hlsl.shader"="compute" "hlsl.numthreads"="8,8,1" "hlsl.wavesize"="16,64,32" {
  %id = call i32 @llvm.dx.flattened.thread.id.in.group()
  %bytes = call target("dx.RawBuffer", i8, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.bytes(i32 0, i32 0, i32 1, i32 0, ptr null)
  %longs = call target("dx.TypedBuffer", i64, 1, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.longs(i32 0, i32 1, i32 1, i32 0, ptr null)
  %doubles = call target("dx.TypedBuffer", <2 x double>, 1, 0, 0) @llvm.dx.resource.handlefrombinding.tdx.doubles(i32 0, i32 2, i32 1, i32 0, ptr null)
  %records = call target("dx.RawBuffer", { i64, <3 x half> }, 1, 0) @llvm.dx.resource.handlefrombinding.tdx.records(i32 0, i32 3, i32 8, i32 %id, ptr null)
  %constants = call target("dx.CBuffer", <{ <4 x i32>, <4 x i32> }>) @llvm.dx.resource.handlefrombinding.tdx.constants(i32 0, i32 0, i32 1, i32 0, ptr null)
  %long = zext i32 %id to i64
  %a = atomicrmw add ptr addrspace(3) @total, i64 %long monotonic
  %long.at = call ptr @llvm.dx.resource.getpointer.p0.tdx.longs(target("dx.TypedBuffer", i64, 1, 0, 0) %longs, i32 %id)
  %b = atomicrmw umax ptr %long.at, i64 %a monotonic
  %record.at = call ptr @llvm.dx.resource.getpointer.p0.tdx.records(target("dx.RawBuffer", { i64, <3 x half> }, 1, 0) %records, i32 %id)
  %c = cmpxchg ptr %record.at, i64 %b, i64 7 monotonic monotonic
  call void @llvm.dx.all.memory.barrier.with.group.sync()
  call void @llvm.dx.device.memory.barrier()
  %loaded = call { <2 x double>, i1 } @llvm.dx.resource.load.typedbuffer(target("dx.TypedBuffer", <2 x double>, 1, 0, 0) %doubles, i32 %id)
  %pair = extractvalue { <2 x double>, i1 } %loaded, 0
  %is_mapped = extractvalue { <2 x double>, i1 } %loaded, 1
  %fused = call <2 x double> @llvm.fma(<2 x double> %pair, <2 x double> %pair, <2 x double> %pair)
  %scanned = call <2 x double> @llvm.dx.wave.prefix.sum(<2 x double> %fused)
  call void @llvm.dx.resource.store.typedbuffer(target("dx.TypedBuffer", <2 x double>, 1, 0, 0) %doubles, i32 %id, <2 x double> %scanned)
  %halves = call { <3 x half>, i1 } @llvm.dx.resource.load.rawbuffer(target("dx.RawBuffer", { i64, <3 x half> }, 1, 0) %records, i32 %id, i32 8)
  %three = extractvalue { <3 x half>, i1 } %halves, 0
  %slope = call <3 x half> @llvm.dx.ddx.coarse(<3 x half> %three)
  %across = call <3 x half> @llvm.dx.quad.read.across.x(<3 x half> %slope)
  %h = extractelement <3 x half> %across, i32 %id
  %dot = call float @llvm.dx.dot2add(float 1.0, half %h, half %h, half %h, half 2.0)
  %packed = call i32 @llvm.dx.legacyf32tof16(float %dot)
  %row = call { i32, i32, i32, i32 } @llvm.dx.resource.load.cbufferrow.4(target("dx.CBuffer", <{ <4 x i32>, <4 x i32> }>) %constants, i32 1)
  %mask = extractvalue { i32, i32, i32, i32 } %row, 2
  %bits = call i32 @llvm.dx.wave.reduce.xor(i32 %packed)
  %first = call i32 @llvm.dx.wave.readlane.first(i32 %mask)
  %same = call i1 @llvm.dx.wave.all.equal(i32 %first)
  %before = call i32 @llvm.dx.wave.prefix.bit.count(i1 %same)
  %ballot = call <4 x i32> @llvm.dx.wave.ballot(i1 %is_mapped)
  %all = insertelement <4 x i32> %ballot, i32 %bits, i32 3
  %at = shl i32 %before, 4
  call void @llvm.dx.resource.store.rawbuffer(target("dx.RawBuffer", i8, 1, 0) %bytes, i32 %at, i32 poison, <4 x i32> %all)
  ret void
}
