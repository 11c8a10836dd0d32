; A constant is printed in the reading that its constraint allows.
; RUN: --target x86_64-linux-gnu --emit asm
; CHECK: # $128 $4294967295 $4294967295 $-128
define void @f() {
  call void asm sideeffect "# $0 $1 $2 $3", "N,Z,L,K"(i8 128, i32 -1, i32 -1, i8 128)
  ret void
}
