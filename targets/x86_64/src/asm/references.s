call g
jmp g@PLT
jne g
call *g@GOTPCREL(%rip)
movq g@GOTPCREL(%rip), %rax
cmpq $$0, g@GOTPCREL(%rip)
leaq g+8(%rip), %r9
movl $$5, g-4(%rip)
movl $$g, %eax
movq $$g+1, %rax
movabsq $$g, %rax
movq $$g, h(,%rax,8)
addl $$g, 8(%rsp)
movl g(%rax), %ecx
movl %fs:t@TPOFF, %eax
addq t@GOTTPOFF(%rip), %rax
leaq t@TLSGD(%rip), %rdi
leaq t@TLSLD(%rip), %rdi
leaq t@DTPOFF+4(%rax), %rax
1: leaq 2f(%rip), %rax
.p2align 3
jrcxz 1b
call 2f
loop 1b
2: movl $$1b, %eax
.balign 32,,3
.long 2b - 1b, g + 4
.quad 1b
