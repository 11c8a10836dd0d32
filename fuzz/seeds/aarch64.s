1: ldaxr ${0:w}, $2
add ${0:w}, ${1:w}, $3, lsl #12
adrp x0, g
ldr x1, [x0, :lo12:g]
ldp q0, q1, [sp, #-32]!
ld2 {v0.4s, v1.4s}, [x0], #32
fmla v0.4s, v1.4s, v2.s[3]
ubfx x0, x1, #3, #9
and w0, w1, #0xff00
mrs x0, s3_3_c4_c4_0
ldr x0, =0x123456789
fmov d0, #1.5
tbnz w0, #3, 1b
b.ne ${5:l}
