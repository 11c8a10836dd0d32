; Masked memory in old and new signatures, and a target's own intrinsics.
; RUN: --passes none --emit llvm-ir
; CHECK: @llvm.masked.load.v4i32.p0(ptr align 8 %p, <4 x i1> %m, <4 x i32> poison)
; CHECK: @llvm.masked.gather.v4p0.v4p0(<4 x ptr> align 2 %q, <4 x i1> %m, <4 x ptr> %q)
; CHECK: @llvm.masked.scatter.v4p0.v4p0(<4 x ptr> %b, <4 x ptr> align 4 %q, <4 x i1> %m)
; CHECK: @llvm.masked.store.v4i32.p0(<4 x i32> %a, ptr align 16 %p, <4 x i1> %m)
; CHECK: @llvm.masked.compressstore.v4i32(<4 x i32> %a, ptr align 4 %p, <4 x i1> %m)
define void @masked(ptr %p, <4 x ptr> %q, i32 %i, i32 %n) {
  %m = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i32(i32 %i, i32 %n)
  %a = call <4 x i32> @llvm.masked.load.v4i32.p0(ptr %p, i32 8, <4 x i1> %m, <4 x i32> poison)
  %b = call <4 x ptr> @llvm.masked.gather.v4p0.v4p0(<4 x ptr> align 2 %q, <4 x i1> %m, <4 x ptr> %q)
  call void @llvm.masked.scatter.v4p0.v4p0(<4 x ptr> %b, <4 x ptr> %q, i32 4, <4 x i1> %m)
  call void @llvm.masked.store.v4i32.p0(<4 x i32> %a, ptr align 16 %p, <4 x i1> %m)
  call void @llvm.masked.compressstore.v4i32(<4 x i32> %a, ptr align 4 %p, <4 x i1> %m)
  ret void
}
