; A constant `true` is 1 in inline assembly.
; PLATFORMS: aarch64 armv7
; EXECUTE
define i32 @main() {
  %any = call i32 asm "mov $0, $1", "=r,i"(i1 true)
  %number = call i32 asm "mov $0, $1", "=r,n"(i1 true)
  %sum = add i32 %any, %number
  %wrong = icmp ne i32 %sum, 2
  %status = zext i1 %wrong to i32
  ret i32 %status
}
