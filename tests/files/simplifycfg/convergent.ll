; A convergent intrinsic is neither shared between paths nor speculated, though it touches no memory.
; RUN: --passes simplifycfg<hoist-common-insts;sink-common-insts>,instcombine,simplifycfg --emit llvm-ir
; CHECK: br i1 %which
; CHECK: call i32 @llvm.dx.wave.reduce.usum.i32
; CHECK: call i32 @llvm.dx.wave.reduce.usum.i32
target triple = "dxil-pc-shadermodel6.0-compute"

define i32 @sums(i32 %x, i1 %which) {
  br i1 %which, label %some, label %others
some:
  %a = call i32 @llvm.dx.wave.reduce.usum.i32(i32 %x)
  br label %done
others:
  %b = call i32 @llvm.dx.wave.reduce.usum.i32(i32 %x)
  br label %done
done:
  %sum = phi i32 [ %a, %some ], [ %b, %others ]
  ret i32 %sum
}

declare i32 @llvm.dx.wave.reduce.usum.i32(i32) convergent willreturn memory(none)
