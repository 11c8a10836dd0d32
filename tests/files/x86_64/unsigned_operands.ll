; A constant is printed in the reading that its constraint allows.
; RUN: --target x86_64-linux-gnu --emit asm
; CHECK: $128, %rax
; CHECK-NEXT: $4294967295, %rcx
; CHECK-NEXT: $4294967295, %rdx
; CHECK-NEXT: $-128, %rsi
define void @f() {
  call void asm sideeffect "movq $0, %rax; movq $1, %rcx; movq $2, %rdx; movq $3, %rsi",
      "N,Z,L,K,~{rax},~{rcx},~{rdx},~{rsi}"(i8 128, i32 -1, i32 -1, i8 128)
  ret void
}
