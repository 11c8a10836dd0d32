; 2^60 + 2^52 + 1 lies just above the middle of two bfloats, and as a double exactly on it.
; PLATFORMS: x86_64 aarch64 armv7
; EXECUTE: --passes none
define i16 @signed(i64 %x) noinline {
  %near = sitofp i64 %x to bfloat
  %bits = bitcast bfloat %near to i16
  ret i16 %bits
}

define i16 @unsigned(i64 %x) noinline {
  %near = uitofp i64 %x to bfloat
  %bits = bitcast bfloat %near to i16
  ret i16 %bits
}

define i32 @main() {
  %above = call i16 @unsigned(i64 u0x1010000000000001)
  %middle = call i16 @signed(i64 u0x1010000000000000)
  %negative = call i16 @signed(i64 -1157425104234217473)
  %small = call i16 @signed(i64 -3)
  %a = icmp ne i16 %above, u0x5d81
  %b = icmp ne i16 %middle, u0x5d80
  %c = icmp ne i16 %negative, u0xdd81
  %d = icmp ne i16 %small, u0xc040
  %ab = or i1 %a, %b
  %cd = or i1 %c, %d
  %any = or i1 %ab, %cd
  %status = zext i1 %any to i32
  ret i32 %status
}
