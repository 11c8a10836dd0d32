; RUN: -O2 --emit llvm-ir
; CHECK: add i32 1, 2
define i32 @left_alone() noinline optnone {
  %x = add i32 1, 2
  ret i32 %x
}

; -----
; RUN: --passes instcombine --opt-bisect-limit 1 --emit llvm-ir
; CHECK: ret i32 3
; CHECK: add i32 3, 4
; CHECK: BISECT: running pass (1) instcombine on @first
; CHECK-NEXT: BISECT: NOT running pass (2) instcombine on @second
define i32 @first() {
  %x = add i32 1, 2
  ret i32 %x
}

define i32 @second() {
  %x = add i32 3, 4
  ret i32 %x
}

; -----
; RUN: --passes mem2reg,instcombine --print-after mem2reg --time-passes --emit llvm-ir
; CHECK: ret i32 2
; CHECK: after mem2reg on @f
; CHECK: add i32 1, 1
; CHECK: ms all passes
define i32 @f() {
  %p = alloca i32
  store i32 1, ptr %p
  %x = load i32, ptr %p
  %y = add i32 %x, 1
  ret i32 %y
}

; -----
; FAIL: --passes sora
; CHECK: unknown pass 'sora'
; CHECK-SAME: sroa
