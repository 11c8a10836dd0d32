.macro entry name, size=4
.pushsection .data.table, "aw", %progbits
.balign \size
\name: .long \name - ., (1 << 3) + 'a'
.ascii "x\n"; .fill 2, 2, 7
.popsection
.endm
entry first
.irp n, 1, 2
.if \n == 2 && 1
1: .byte \n
.else
.set limit, 3 * \n
.endif
.endr
.globl f2; .type f2, %function
f2: .cfi_startproc
.cfi_def_cfa_offset 16
.cfi_endproc
.size f2, . - f2
.rept 2
.uleb128 300
.endr
