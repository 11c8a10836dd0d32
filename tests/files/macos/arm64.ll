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

; -----
; Apple packs named arguments on the stack, and puts every other one there.
; RUN: --passes none --emit asm
; CHECK-LABEL: _caller:
; CHECK: strb w{{\d+}}, [sp]
; CHECK: strh w{{\d+}}, [sp, #2]
; CHECK: str w{{\d+}}, [sp, #4]
; CHECK: bl _packed
; CHECK: str x{{\d+}}, [sp]
; CHECK: bl _variadic
target triple = "arm64-apple-macosx13.0.0"
declare void @packed([8 x i64], i8 signext, i16 zeroext, i32)
declare void @variadic(i32, ...)
define void @caller([8 x i64] %words, i64 %last) {
  call void @packed([8 x i64] %words, i8 signext 1, i16 zeroext 2, i32 3)
  call void (i32, ...) @variadic(i32 1, i64 %last)
  ret void
}
