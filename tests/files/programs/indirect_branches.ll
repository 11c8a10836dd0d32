; PLATFORMS: x86_64 aarch64
; EXECUTE: --passes none
; Two indirect branches share their destinations, and give the phis there different values.
@targets = constant [2 x ptr] [ptr blockaddress(@run, %add), ptr blockaddress(@run, %scale)]

define i32 @run(i1 %first, i64 %which) noinline {
entry:
  %slot = getelementptr ptr, ptr @targets, i64 %which
  %address = load ptr, ptr %slot
  br i1 %first, label %one, label %two
one:
  indirectbr ptr %address, [label %add, label %scale]
two:
  indirectbr ptr %address, [label %scale, label %add]
add:
  %a = phi i32 [ 1, %one ], [ 2, %two ]
  ret i32 %a
scale:
  %b = phi i32 [ 30, %one ], [ 40, %two ]
  ret i32 %b
}

@format = constant [13 x i8] c"%d %d %d %d\0A\00"
declare i32 @printf(ptr, ...)

; OUTPUT: 1 2 30 40
define i32 @main() {
  %a = call i32 @run(i1 true, i64 0)
  %b = call i32 @run(i1 false, i64 0)
  %c = call i32 @run(i1 true, i64 1)
  %d = call i32 @run(i1 false, i64 1)
  call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c, i32 %d)
  ret i32 0
}
