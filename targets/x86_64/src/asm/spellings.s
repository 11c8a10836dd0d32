add %eax, %ebx
ADD $0xffffffff, %EAX
mov $0x123456789, %rax
movq $-1, %rax
mov %fs:0x28, %rax
movl %gs:8(,%rax,4), %eax
mov (%eax,%ebx), %ecx
mov (1+2)*4(%rsp), %al
mov $'a', %al
mov $1<<4+010-0b11, %eax
movabs 0x1122334455667788, %al
movzb (%rax), %ecx
movzx %al, %ecx
movsx %ax, %rcx
movd %rax, %xmm1
cqo
cdqe
cltd
shl %eax
sall $3, (%rax)
sar %cl, %rdx
shld %eax, %ebx
imul $5, %eax
imull $500, (%rax), %ecx
imulq %rcx
test (%rax), %ecx
xchg (%rax), %rcx
xchg %eax, %eax
xchg %rax, %rdx
push $1000
push (%rax)
pop %rbx
pushf
popfq
ret
retq
leave
call *%rax
jmp *8(%rax)
callq *(%rax)
setz %al
setnae (%rax)
setnb %cl
cmovc %eax, %ebx
cmovnzq %rax, %rbx
cmovnl %eax, %ebx
cmovll %eax, %ebx
lock; xaddl %eax, (%rbx)
lock cmpxchgq %rcx, (%rdx)
lock cmpxchg16b (%rdx)
rep movsb
rep; stosq
repne scasb
repz cmpsb
rep; nop
rep bsf %eax, %ecx
lodsl
stos %al, (%rdi)
inb %dx, %al
outb %al, (%dx)
in $0x60, %al
xlatb
enter $16, $0
fld %st(1)
fld %st
fstp %st(0)
fxch
fxch %st(2)
faddp
fadd %st(2)
fadd %st, %st(2)
fsubp
fsubrp %st, %st(1)
fdivr %st(3), %st
fdiv %st, %st(3)
fmulp %st(2)
fucomip %st(1), %st
fucompi %st(1)
fcom
fldt 16(%rsp)
fildq (%rax)
fistpll (%rax)
fnstsw
fnstsw %ax
fstcw (%rax)
fwait
fpatan
cmpltps %xmm1, %xmm2
vcmpneqsd %xmm1, %xmm2, %xmm3
pblendvb %xmm0, %xmm1, %xmm2
maskmovdqu %xmm1, %xmm2
crc32b %al, %ecx
cvtsi2sd %rax, %xmm0
vpgatherdd %xmm0, (%rax,%xmm1,4), %xmm2
vaddps %zmm17, %zmm1, %zmm2
cpuid /* comment */
rdtsc // comment
syscall
int3
ud2
pause
mfence
xgetbv
prefetcht0 (%rax)
bswap %eax
nopl 0(%rax,%rax,1)
lea 8(%rip), %rax
