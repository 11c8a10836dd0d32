; FAIL: -O0
; CHECK: larger than the limit
@huge = constant [35184372088832 x i8] zeroinitializer
; -----
; FAIL: -O0
; CHECK: section .bss.own can hold only zeros
@one = global i32 1, section ".bss.own"
; -----
; FAIL: -O0
; CHECK: a distance across sections is not supported
@a = external global i8
@b = external global i8
@distance = global i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64))
; -----
; FAIL: -O0
; CHECK: assembly defines f again
module asm "f: nop"
define void @f() {
  ret void
}
