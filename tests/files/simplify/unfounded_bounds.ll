; RUN: --passes instcombine --emit llvm-ir
; %d is not negative only while %t has its flag, which it loses to %u.
; CHECK: define i1 @frozen_after_lost_flag
; CHECK: icmp slt
define i1 @frozen_after_lost_flag(i32 noundef range(i32 0, -2147483648) %a, ptr %p) {
  %t = mul nsw i32 %a, 3
  %d = xor i32 %t, 5
  %u = mul i32 %a, 3
  store volatile i32 %u, ptr %p
  %f = freeze i32 %d
  store volatile i32 %f, ptr %p
  %c = icmp slt i32 %f, 0
  ret i1 %c
}

; An access of no bytes may go through null.
; CHECK: define i1 @empty_access
; CHECK: icmp eq ptr %p, null
define i1 @empty_access(ptr %p) {
  store {} zeroinitializer, ptr %p
  %c = icmp eq ptr %p, null
  ret i1 %c
}
