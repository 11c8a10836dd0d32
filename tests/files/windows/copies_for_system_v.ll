; Windows' memcpy owns the 32 bytes above its return address, where this argument lies.
; RUN: --target x86_64-w64-windows-gnu --emit asm
; CHECK-LABEL: pass:
; CHECK-NOT: memcpy
; CHECK: callq take
declare x86_64_sysvcc void @take(ptr byval([400 x i8]))

define void @pass(ptr %bytes) {
  call x86_64_sysvcc void @take(ptr byval([400 x i8]) %bytes)
  ret void
}
