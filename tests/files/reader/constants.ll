; RUN: --passes none --emit llvm-ir
; CHECK: @floats = global [3 x float] [float 2.500000e+00, float -0.000000e+00, float 0x7FF0000020000000]
@floats = global [3 x float] [float 2.5, float -0.0, float 0x7FF0000020000000]
; CHECK: { half 0xH3C00, bfloat 0xR3F80, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000 }
@formats = global { half, bfloat, x86_fp80, fp128 } { half 1.0, bfloat 0xR3F80, x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000 }
; CHECK: @wide = global i200 -340282366920938463463374607431768211457
@wide = global i200 -340282366920938463463374607431768211457
; CHECK: @hexadecimal = global i32 255
@hexadecimal = global i32 u0xFF
; CHECK: @mixed = global [3 x i64] [i64 1, i64 ptrtoint (ptr @0 to i64), i64 undef]
@mixed = global [3 x i64] [i64 1, i64 ptrtoint (ptr @7 to i64), i64 undef]
; CHECK: @0 = private constant [4 x i8] c"\22;\5C\00"
@7 = private constant [4 x i8] c"\22;\\\00"
; CHECK: @"a b" = thread_local(initialexec) global <2 x i8> splat (i8 3), section "x\22y", align 2
@"a b" = thread_local(initialexec) global <2 x i8> <i8 3, i8 3>, section "x\22y", align 2
; CHECK: @inside = alias i8, getelementptr (i8, ptr @wide, i64 1)
@inside = alias i8, getelementptr (i8, ptr @wide, i64 1)
; CHECK: @targets = constant [2 x ptr] [ptr blockaddress(@jump, %b), ptr blockaddress(@jump, %a)]
@targets = constant [2 x ptr] [ptr blockaddress(@jump, %b), ptr blockaddress(@jump, %a)]

; A comment names no block: blockaddress(@jump, %none) }
define void @jump(ptr %to) { /* nor does this end the body: } */
  indirectbr ptr %to, [label %a, label %b]
a:
  ret void
b:
  ret void
}
