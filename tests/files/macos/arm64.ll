; The frame record is on top, and a register is saved along with its partner.
; RUN: --target arm64-apple-macosx --emit asm
; CHECK: .build_version macos, 11, 0, 0
; CHECK-LABEL: _keeps:
; CHECK: stp d9, d8, [sp, #-48]!
; CHECK: stp x22, x21, [sp, #16]
; CHECK: stp x29, x30, [sp, #32]
; CHECK: add x29, sp, #32
; CHECK: bl _fmod
; CHECK: sub sp, x29, #32
; CHECK-LABEL: _wrapper:
; CHECK: x1, x2
; CHECK: d30, d31
; CHECK: _thread@TLVPPAGE
@thread = thread_local global i32 0

define double @keeps(double %x, i64 %size) "frame-pointer"="non-leaf" {
  %room = alloca i8, i64 %size
  call void asm sideeffect "", "r,~{x22},~{d8}"(ptr %room)
  %rest = frem double %x, 3.0
  ret double %rest
}

declare void @initialise()
define cxx_fast_tlscc ptr @wrapper() {
  call void @initialise()
  ret ptr @thread
}
