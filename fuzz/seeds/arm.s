1: ldrex $0, $2
adds $0, $1, $3
ite eq
moveq r0, r1, lsl #2
ldrne r0, =g
push {r4-r6, lr}
vldr d0, [r0, #8]
vpst
vaddt.i32 q0, q1, q2
cbz r0, ${5:l}
bne 1b
.ltorg
