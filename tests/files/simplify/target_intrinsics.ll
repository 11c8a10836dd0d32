; A target's intrinsic is merged or dropped only if its declaration allows that.
; RUN: --passes instcombine --emit llvm-ir
; CHECK: %a = call i32 @llvm.x86.sse42.crc32.32.32
; CHECK-NOT: crc32
; CHECK: call i64 @llvm.x86.rdtsc()
; CHECK: mul i32 %a, %a
define i32 @f(i32 %x) {
  %a = call i32 @llvm.x86.sse42.crc32.32.32(i32 1, i32 %x)
  %b = call i32 @llvm.x86.sse42.crc32.32.32(i32 1, i32 %x)
  %unused = call i64 @llvm.x86.rdtsc()
  %c = mul i32 %a, %b
  ret i32 %c
}

declare i32 @llvm.x86.sse42.crc32.32.32(i32, i32) nounwind willreturn memory(none)
