; Loads from one address that differ only in their results' types are not shared.
; RUN: --target thumbv8.1m.main-none-eabihf --cpu cortex-m55 --emit asm -o -
; CHECK: vld20.8
; CHECK: vld20.16
define void @split(ptr %from, ptr %bytes, ptr %halves) {
  %first = call { <16 x i8>, <16 x i8> } @llvm.arm.mve.vld2q.v16i8.p0(ptr %from)
  %second = call { <8 x i16>, <8 x i16> } @llvm.arm.mve.vld2q.v8i16.p0(ptr %from)
  %odd_bytes = extractvalue { <16 x i8>, <16 x i8> } %first, 1
  %odd_halves = extractvalue { <8 x i16>, <8 x i16> } %second, 1
  store <16 x i8> %odd_bytes, ptr %bytes
  store <8 x i16> %odd_halves, ptr %halves
  ret void
}

declare { <16 x i8>, <16 x i8> } @llvm.arm.mve.vld2q.v16i8.p0(ptr)
declare { <8 x i16>, <8 x i16> } @llvm.arm.mve.vld2q.v8i16.p0(ptr)
