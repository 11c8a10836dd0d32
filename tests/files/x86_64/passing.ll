; EXECUTE: --passes none
; What C never asks of the convention: large and odd results, masks, and the va_arg instruction.
%big = type { i64, [3 x double], i1, <3 x i16>, i200 }
@format = constant [19 x i8] c"%ld %g %g %d %d %d\00"
@line = constant [17 x i8] c" %ld %g %ld %Lg\0A\00"
declare i32 @printf(ptr, ...)

define %big @make(i1 %flag, i200 %wide) noinline {
  %a = insertvalue %big { i64 7, [3 x double] [double 1.0, double 2.0, double 3.5], i1 0, <3 x i16> <i16 4, i16 5, i16 6>, i200 0 }, i1 %flag, 2
  %b = insertvalue %big %a, i200 %wide, 4
  ret %big %b
}

define { double, double, double } @three(<4 x i1> %mask) noinline {
  %bits = bitcast <4 x i1> %mask to i4
  %number = uitofp i4 %bits to double
  %all = insertvalue { double, double, double } zeroinitializer, double %number, 2
  ret { double, double, double } %all
}

define void @variadic(i64, i64, i64, i64, i64, ...) noinline {
  %list = alloca [24 x i8], align 8
  call void @llvm.va_start.p0(ptr %list)
  %in_register = va_arg ptr %list, i64
  %float = va_arg ptr %list, double
  %on_stack = va_arg ptr %list, i64
  %long = va_arg ptr %list, x86_fp80
  call i32 (ptr, ...) @printf(ptr @line, i64 %in_register, double %float, i64 %on_stack, x86_fp80 %long)
  ret void
}

; OUTPUT: 7 3.5 13 1 6 -2 11 2.5 12 1
define i32 @main() {
  %big = call %big @make(i1 true, i200 -2)
  %three = call { double, double, double } @three(<4 x i1> <i1 1, i1 0, i1 1, i1 1>)
  %a = extractvalue %big %big, 0
  %b = extractvalue %big %big, 1, 2
  %c = extractvalue { double, double, double } %three, 2
  %flag = extractvalue %big %big, 2
  %d = zext i1 %flag to i32
  %lanes = extractvalue %big %big, 3
  %lane = extractelement <3 x i16> %lanes, i32 2
  %e = zext i16 %lane to i32
  %wide = extractvalue %big %big, 4
  %f = trunc i200 %wide to i32
  call i32 (ptr, ...) @printf(ptr @format, i64 %a, double %b, double %c, i32 %d, i32 %e, i32 %f)
  call void (i64, i64, i64, i64, i64, ...) @variadic(i64 0, i64 0, i64 0, i64 0, i64 0, i64 11, double 2.5, i64 12, x86_fp80 0xK3FFF8000000000000000)
  ret i32 0
}
