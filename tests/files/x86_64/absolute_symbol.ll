; FAIL:
; CHECK: '!absolute_symbol' on the dso_local @a
target triple = "x86_64-unknown-linux-gnu"
@a = external dso_local global i8, !absolute_symbol !0
define ptr @near() {
  ret ptr @a
}
!0 = !{i64 0, i64 256}

; -----
; RUN: --emit asm
; CHECK: a@GOTPCREL
target triple = "x86_64-unknown-linux-gnu"
@a = external global i8, !absolute_symbol !0
define ptr @through_table() {
  ret ptr @a
}
!0 = !{i64 0, i64 256}
