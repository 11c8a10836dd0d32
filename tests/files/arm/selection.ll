; RUN: --emit asm --passes none --cpu cortex-m4
target triple = "thumbv7em-none-eabihf"

; CHECK-LABEL: shifted_operand:
; CHECK: sub{{\S*}} r0, r0, r1, lsl #3
define i32 @shifted_operand(i32 %a, i32 %b) {
  %shifted = shl i32 %b, 3
  %r = sub i32 %a, %shifted
  ret i32 %r
}

; CHECK-LABEL: inverted_mask:
; CHECK: bic r0, r0, #65280
define i32 @inverted_mask(i32 %a) {
  %r = and i32 %a, -65281
  ret i32 %r
}

; CHECK-LABEL: unsigned_field:
; CHECK: ubfx r0, r0, #7, #5
define i32 @unsigned_field(i32 %a) {
  %shifted = lshr i32 %a, 7
  %r = and i32 %shifted, 31
  ret i32 %r
}

; The mask reaches past the top of the word, so the sign's copies count.
; CHECK-LABEL: no_field:
; CHECK-NOT: ubfx r0, r0, #28
; CHECK: asr
define i32 @no_field(i32 %a) {
  %shifted = ashr i32 %a, 28
  %r = and i32 %shifted, 63
  ret i32 %r
}

; CHECK-LABEL: inserted_field:
; CHECK: bfi r0, r1, #4, #6
define i32 @inserted_field(i32 %a, i32 %b) {
  %kept = and i32 %a, -1009
  %shifted = shl i32 %b, 4
  %field = and i32 %shifted, 1008
  %r = or i32 %kept, %field
  ret i32 %r
}

; CHECK-LABEL: packed_halves:
; CHECK: pkhbt r0, r0, r1, lsl #16
define i32 @packed_halves(i32 %a, i32 %b) {
  %low = and i32 %a, 65535
  %high = shl i32 %b, 16
  %r = or i32 %high, %low
  ret i32 %r
}

; CHECK-LABEL: long_accumulate:
; CHECK: smlal r0, r1, r2, r3
; CHECK-NEXT: bx lr
define i64 @long_accumulate(i64 %sum, i32 %a, i32 %b) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %r = add i64 %sum, %product
  ret i64 %r
}

; CHECK-LABEL: saturated:
; CHECK: ssat r0, #16, r0, asr #3
define i32 @saturated(i32 %a) {
  %shifted = ashr i32 %a, 3
  %low = call i32 @llvm.smin.i32(i32 %shifted, i32 32767)
  %r = call i32 @llvm.smax.i32(i32 %low, i32 -32768)
  ret i32 %r
}

; CHECK-LABEL: conditional_add:
; CHECK: it
; CHECK-NEXT: add{{lt|ge}}
define i32 @conditional_add(i32 %a, i32 %b, i32 %c) {
  %less = icmp slt i32 %b, %c
  %sum = add i32 %a, 4
  %r = select i1 %less, i32 %sum, i32 %a
  ret i32 %r
}

; CHECK-LABEL: pair:
; CHECK: ldrd
define i64 @pair(ptr %unused, ptr %also_unused, ptr %p) {
  %r = load i64, ptr %p, align 4
  ret i64 %r
}

; `ldrd` and `vldr` fault where `ldr` does not.
; CHECK-LABEL: unaligned_pair:
; CHECK-NOT: ldrd
; CHECK-LABEL: unaligned_float:
; CHECK-NOT: vldr
; CHECK: vmov s0
define i64 @unaligned_pair(ptr %unused, ptr %also_unused, ptr %p) {
  %r = load i64, ptr %p, align 2
  ret i64 %r
}

define float @unaligned_float(ptr %p) {
  %r = load float, ptr %p, align 1
  ret float %r
}

; CHECK-LABEL: volatile_words:
; CHECK-NOT: strd
; CHECK: bx lr
define void @volatile_words(ptr %p, i32 %a, i32 %b) {
  %q = getelementptr i8, ptr %p, i32 4
  store volatile i32 %a, ptr %p, align 8
  store volatile i32 %b, ptr %q, align 4
  ret void
}

; CHECK-LABEL: walk:
; CHECK: ldr{{\S*}} r{{\d}}, [r0], #4
; CHECK-NOT: add
; CHECK: bne
define i32 @walk(ptr %start, i32 %count) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %left = phi i32 [ %count, %entry ], [ %fewer, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %word = load i32, ptr %p
  %more = xor i32 %sum, %word
  %next = getelementptr i8, ptr %p, i32 4
  %fewer = add i32 %left, -1
  %done = icmp eq i32 %fewer, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}

declare i32 @other(i32)

; CHECK-LABEL: skips:
; CHECK: cb{{n?}}z r0
; CHECK: pop {{\{.*pc}}}
define i32 @skips(i32 %a) optsize {
entry:
  %is_zero = icmp eq i32 %a, 0
  br i1 %is_zero, label %exit, label %call
call:
  %first = call i32 @other(i32 %a)
  %second = call i32 @other(i32 %first)
  br label %exit
exit:
  %r = phi i32 [ %a, %entry ], [ %second, %call ]
  ret i32 %r
}

; CHECK-LABEL: table:
; CHECK: tb{{b|h}}
define void @table(i32 %a, ptr %p) {
entry:
  switch i32 %a, label %exit [ i32 0, label %zero  i32 1, label %one  i32 2, label %two  i32 3, label %three ]
zero:
  store i8 1, ptr %p
  br label %exit
one:
  store i16 2, ptr %p
  br label %exit
two:
  store i32 3, ptr %p
  br label %exit
three:
  store ptr %p, ptr %p
  br label %exit
exit:
  ret void
}

; -----
; RUN: --emit asm --cpu cortex-m3
; Without the DSP extension or a floating-point unit.
target triple = "thumbv7m-none-eabi"

; CHECK-LABEL: halves:
; CHECK-NOT: smulbb
; CHECK: mul
define i32 @halves(i16 %a, i16 %b) {
  %x = sext i16 %a to i32
  %y = sext i16 %b to i32
  %r = mul i32 %x, %y
  ret i32 %r
}

; CHECK-LABEL: soft:
; CHECK: __aeabi_fadd
define float @soft(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}

; CHECK-LABEL: divides:
; CHECK: udiv
define i32 @divides(i32 %a, i32 %b) {
  %r = udiv i32 %a, %b
  ret i32 %r
}

; -----
; RUN: --emit asm --cpu cortex-a9
target triple = "armv7-unknown-linux-gnueabihf"

; CHECK-LABEL: divides:
; CHECK: __aeabi_uidiv
define i32 @divides(i32 %a, i32 %b) {
  %r = udiv i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: handler:
; CHECK: push{{\S*}} {{\{r0, r1, r2, r3,.*r12, lr}}}
; CHECK: subs pc, lr, #4
declare void @work()
define void @handler() "interrupt"="IRQ" {
  tail call void @work()
  ret void
}

; A vector of four floats takes s4 to s7, after which a float fills the gap at s1.
; CHECK-LABEL: vector_argument:
; CHECK: vadd.f32 s0, s7, s1
define float @vector_argument(float %a, <4 x float> %v, float %b) {
  %last = extractelement <4 x float> %v, i32 3
  %r = fadd float %last, %b
  ret float %r
}
