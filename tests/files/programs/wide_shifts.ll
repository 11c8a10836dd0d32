; The high half is a constant, and the low half has the other sign.
; PLATFORMS: x86_64 aarch64 armv7
; EXECUTE: --passes none
define i128 @below_zeros(i64 %low) noinline {
  %wide = zext i64 %low to i128
  %shifted = ashr i128 %wide, 3
  ret i128 %shifted
}

define i128 @below_ones(i64 %low) noinline {
  %wide = zext i64 %low to i128
  %negative = or i128 %wide, -18446744073709551616
  %shifted = ashr i128 %negative, 3
  ret i128 %shifted
}

define i32 @main() {
  %first = call i128 @below_zeros(i64 -1)
  %second = call i128 @below_ones(i64 0)
  %first_is_wrong = icmp ne i128 %first, 2305843009213693951
  %second_is_wrong = icmp ne i128 %second, -2305843009213693952
  %is_wrong = or i1 %first_is_wrong, %second_is_wrong
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
