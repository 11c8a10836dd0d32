; RUN: --passes indvars --emit llvm-ir

; In 32 bits, 32769 is 65535 * -32768 plus a number that has wrapped, so that sum overflows.
; CHECK-LABEL: define void @least_factor
; CHECK-NOT: add nsw i32 {{.*}}, -2147483647
; CHECK: ret void
target triple = "thumbv7m-none-eabi"

define void @least_factor(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i16 [ -1, %entry ], [ %next, %loop ]
  %wide = zext i16 %i to i32
  store volatile i32 %wide, ptr %p
  %product = mul i16 %i, -32768
  %sum = add i16 %product, 1
  %wide_sum = zext i16 %sum to i32
  store volatile i32 %wide_sum, ptr %p
  %next = add i16 %i, 1
  %done = icmp eq i16 %i, -1
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
