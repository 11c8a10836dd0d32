; RUN: --emit asm

; The members of a result follow each other in the registers, as LLVM has them. Only a double that
; the processor has registers for starts at an even one.
; CHECK-LABEL: integers:
; CHECK: r0, #1
; CHECK: r2, #3
; CHECK: r1, #2
; CHECK-LABEL: without_fpu:
; CHECK: r2, #3
; CHECK: r1, #2
; CHECK-LABEL: with_fpu:
; CHECK: r2, #2
; CHECK: r3, #3
target triple = "thumbv7m-none-eabi"

define { i32, i64 } @integers() {
  ret { i32, i64 } { i32 1, i64 u0x300000002 }
}

define { i32, double } @without_fpu() {
  ret { i32, double } { i32 1, double 0x0000000300000002 }
}

define { i32, double } @with_fpu() "target-cpu"="cortex-m4" {
  ret { i32, double } { i32 1, double 0x0000000300000002 }
}
