; A local common symbol is zeroed, aligned and apart from the others.
; EXECUTE
; PLATFORMS: x86_64 aarch64 armv7
module asm ".local flag, count"
module asm ".comm flag, 1"
module asm ".comm count, 2 * 2, 64"
@flag = external hidden global i8
@count = external hidden global i32

define i32 @main() {
  store volatile i8 1, ptr @flag
  %count = load volatile i32, ptr @count
  %address = ptrtoint ptr @count to i32
  %excess = and i32 %address, 63
  %status = or i32 %count, %excess
  ret i32 %status
}
