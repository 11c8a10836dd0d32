; What AVX-512 writes between braces, where the processor would fault or read it as something else.
; FAIL: --target x86_64-linux-gnu
; CHECK: one mask, from k1 to k7
module asm "vaddps %zmm0, %zmm1, %zmm2{%k0}"
; -----
; FAIL: --target x86_64-linux-gnu
; CHECK: one mask, from k1 to k7
module asm "vaddps %zmm0, %zmm1, %zmm2{%k1}{%k2}"
; -----
; FAIL: --target x86_64-linux-gnu
; CHECK: 'vaddps' does not take these operands
module asm "vaddps %zmm0, %zmm1, %zmm2{z}"
; -----
; FAIL: --target x86_64-linux-gnu
; CHECK: 'vmovaps' does not take these operands
module asm "vmovaps %zmm0, (%rax){%k1}{z}"
; -----
; FAIL: --target x86_64-linux-gnu
; CHECK: 'vaddps' does not take these operands
module asm "vaddps {rn-sae}, (%rax), %zmm1, %zmm2"
