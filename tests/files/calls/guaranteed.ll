; `tailcc` between functions with different arguments on the stack, a million calls deep.
; PLATFORMS: x86_64 armv7 cortex-m4 aarch64
; EXECUTE
define tailcc i32 @few(i32 %n, i32 %sum) noinline {
  %done = icmp eq i32 %n, 0
  br i1 %done, label %stop, label %go
stop:
  ret i32 %sum
go:
  %next = sub i32 %n, 1
  %r = musttail call tailcc i32 @many(i32 %next, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 %sum)
  ret i32 %r
}

define tailcc i32 @many(i32 %n, i32, i32, i32, i32, i32, i32, i32 %seven, i32, i32 %nine, i32 %sum) noinline {
  %step = sub i32 %nine, %seven
  %total = add i32 %sum, %step
  %r = tail call tailcc i32 @some(i32 %n, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 %total)
  ret i32 %r
}

define tailcc i32 @some(i32 %n, i32, i32, i32, i32, i32, i32, i32 %sum) noinline {
  %callee = load volatile ptr, ptr @pointer
  %r = tail call tailcc i32 %callee(i32 %n, i32 %sum)
  ret i32 %r
}

@pointer = global ptr @few

define i32 @main() {
  %local = alloca i32
  store volatile i32 5, ptr %local
  %first = call tailcc i32 @few(i32 1000000, i32 0)
  %second = call tailcc i32 @some(i32 1, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 %first)
  %five = load volatile i32, ptr %local
  %sum = add i32 %second, %five
  %wrong = icmp ne i32 %sum, 2000007
  %status = zext i1 %wrong to i32
  ret i32 %status
}

; -----
; A thunk passes on arguments that it does not know, copies change places, and a static chain arrives.
; PLATFORMS: x86_64 armv7 aarch64
; EXECUTE
; OUTPUT: 1 2.5 3 4 5 6 7 8.5
; OUTPUT: 20 10
; OUTPUT: 42
@line = constant [26 x i8] c"?%d %g %d %d %d %d %d %g\0A\00"
@pair = constant [7 x i8] c"%d %d\0A\00"
declare i32 @printf(ptr, ...)
%big = type { i32, [9 x i32] }
@ten = constant %big { i32 10, [9 x i32] zeroinitializer }
@twenty = constant %big { i32 20, [9 x i32] zeroinitializer }

define i32 @thunk(ptr %format, ...) noinline {
  %rest = getelementptr i8, ptr %format, i32 1
  %r = musttail call i32 (ptr, ...) @printf(ptr %rest, ...)
  ret i32 %r
}

define void @show(ptr byval(%big) align 4 %a, ptr byval(%big) align 4 %b) noinline {
  %x = load i32, ptr %a
  %y = load i32, ptr %b
  call i32 (ptr, ...) @printf(ptr @pair, i32 %x, i32 %y)
  ret void
}

define void @swap(ptr byval(%big) align 4 %a, ptr byval(%big) align 4 %b) noinline {
  musttail call void @show(ptr byval(%big) align 4 %b, ptr byval(%big) align 4 %a)
  ret void
}

define i32 @closure(ptr nest %environment, i32 %x) noinline {
  %captured = load i32, ptr %environment
  %sum = add i32 %captured, %x
  ret i32 %sum
}

define i32 @main() {
  call i32 (ptr, ...) @thunk(ptr @line, i32 1, double 2.5, i32 3, i32 4, i32 5, i32 6, i32 7, double 8.5)
  call void @swap(ptr byval(%big) align 4 @ten, ptr byval(%big) align 4 @twenty)
  %closed = call i32 @closure(ptr nest @ten, i32 32)
  call i32 (ptr, ...) @printf(ptr getelementptr (i8, ptr @pair, i32 3), i32 %closed)
  ret i32 0
}
