1: lock addl $1, $2
movl $3, ${0:k}
leaq 8(%rax,%rcx,4), %rdx
vaddps (%rax){1to16}, %zmm1, %zmm2{%k1}{z}
call f@PLT
jne 1b
jmp ${5:l}
.intel_syntax noprefix
mov eax, dword ptr [rip + g]
.att_syntax
