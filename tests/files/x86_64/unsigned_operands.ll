; A constant is printed in the reading that its constraint allows.
; RUN: --target x86_64-linux-gnu --emit asm
; CHECK: .quad 128
; CHECK-NEXT: .quad 4294967295
; CHECK-NEXT: .quad 4294967295
; CHECK-NEXT: .quad -128
define void @f() {
  call void asm sideeffect ".quad ${0:c}; .quad ${1:c}; .quad ${2:c}; .quad ${3:c}", "N,Z,L,K"(i8 128, i32 -1, i32 -1, i8 128)
  ret void
}
