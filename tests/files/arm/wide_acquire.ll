; Only a load that acquires by itself stays behind a store that releases by itself.
; RUN: --emit asm
; CHECK-LABEL: store_then_load:
; CHECK: stl
; CHECK: ldaexd
; CHECK-LABEL: relaxed:
; CHECK: ldrexd
target triple = "thumbv8a-unknown-linux-gnueabihf"
define i64 @store_then_load(ptr %p, ptr %q) {
  store atomic i32 1, ptr %p seq_cst, align 4
  %x = load atomic i64, ptr %q seq_cst, align 8
  ret i64 %x
}

define i64 @relaxed(ptr %p) {
  %x = load atomic i64, ptr %p monotonic, align 8
  ret i64 %x
}
