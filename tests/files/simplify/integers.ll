; RUN: --passes instcombine --emit llvm-ir
target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: @constants_gather
; CHECK-NEXT: add nsw i32 %x, 4
define i32 @constants_gather(i32 %x) {
  %a = add nsw i32 7, %x
  %b = sub nsw i32 %a, 3
  ret i32 %b
}

; CHECK-LABEL: @overflowing_constants_lose_nsw
; CHECK-NEXT: add i8 %x, -56
define i8 @overflowing_constants_lose_nsw(i8 %x) {
  %a = add nsw i8 %x, 100
  %b = add nsw i8 %a, 100
  ret i8 %b
}

; CHECK-LABEL: @twins_share_only_common_flags
; CHECK-NEXT: %a = add i32 %x, %y
; CHECK-NEXT: mul i32 %a, %a
define i32 @twins_share_only_common_flags(i32 %x, i32 %y) {
  %a = add nsw i32 %x, %y
  %b = add i32 %y, %x
  %r = mul i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @narrowed
; CHECK-NEXT: add i8 %x, %y
; CHECK-NEXT: ret
define i8 @narrowed(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %sum = add i32 %a, %b
  %r = trunc i32 %sum to i8
  ret i8 %r
}

; CHECK-LABEL: @bits_that_nobody_reads
; CHECK-NEXT: and i32 %x, 255
define i32 @bits_that_nobody_reads(i32 %x, i32 %y) {
  %high = shl i32 %y, 8
  %both = or i32 %x, %high
  %r = and i32 %both, 255
  ret i32 %r
}

; CHECK-LABEL: @rotation
; CHECK-NEXT: @llvm.fshl.i32(i32 %x, i32 %x, i32 %n)
define i32 @rotation(i32 %x, i32 %n) {
  %rest = sub i32 32, %n
  %up = shl i32 %x, %n
  %down = lshr i32 %x, %rest
  %r = or i32 %up, %down
  ret i32 %r
}

; CHECK-LABEL: @division_of_a_non_negative
; CHECK-NEXT: lshr i32 %x, 3
define i32 @division_of_a_non_negative(i32 %x) {
  %half = lshr i32 %x, 1
  %r = sdiv i32 %half, 4
  ret i32 %r
}

; CHECK-LABEL: @division_of_any_sign
; CHECK-NEXT: sdiv i32 %x, 4
define i32 @division_of_any_sign(i32 %x) {
  %r = sdiv i32 %x, 4
  ret i32 %r
}

; CHECK-LABEL: @range_test
; CHECK-NEXT: add i32 %c, -48
; CHECK-NEXT: icmp ult i32 {{.*}}, 10
define i1 @range_test(i32 %c) {
  %low = icmp sge i32 %c, 48
  %high = icmp sle i32 %c, 57
  %r = select i1 %low, i1 %high, i1 false
  ret i1 %r
}

; The second condition may be poison when the first is false.
; CHECK-LABEL: @short_circuit
; CHECK: select i1 %first, i1 %second, i1 false
define i1 @short_circuit(i32 %x, i32 %y) {
  %first = icmp eq i32 %x, 0
  %second = icmp eq i32 %y, 0
  %r = select i1 %first, i1 %second, i1 false
  ret i1 %r
}

; CHECK-LABEL: @minimum
; CHECK-NEXT: @llvm.smin.i32(i32 %x, i32 9)
define i32 @minimum(i32 %x) {
  %small = icmp sle i32 %x, 9
  %r = select i1 %small, i32 %x, i32 9
  ret i32 %r
}

; CHECK-LABEL: @distance
; CHECK-NEXT: ret i64 %i
define i64 @distance(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %from = ptrtoint ptr %p to i64
  %to = ptrtoint ptr %q to i64
  %bytes = sub i64 %to, %from
  %r = sdiv exact i64 %bytes, 4
  ret i64 %r
}
