; Lanes that are no whole bytes cannot be loaded by an instruction that extends them.
; PLATFORMS: x86_64 aarch64 cortex-m55
; EXECUTE: --passes none
@bits = global i16 4371

define i32 @main() {
  %mask = load <16 x i1>, ptr @bits, align 2
  %lanes = zext <16 x i1> %mask to <16 x i32>
  %count = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %lanes)
  %status = sub i32 %count, 5
  ret i32 %status
}
