; A method is inlined once inlining has shown which table it comes from.
; RUN: -O2 --emit llvm-ir
@table = private constant [2 x ptr] [ptr null, ptr @twice]

define internal i32 @innermost(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define internal i32 @inner(i32 %x) {
  %y = call i32 @innermost(i32 %x)
  ret i32 %y
}

define internal i32 @twice(i32 %x) {
  %y = call i32 @inner(i32 %x)
  ret i32 %y
}

define i32 @dispatch(ptr %table, i32 %x) {
  %slot = getelementptr ptr, ptr %table, i64 1
  %method = load ptr, ptr %slot
  %y = call i32 %method(i32 %x)
  ret i32 %y
}

; CHECK-LABEL: @known
; CHECK-NEXT: shl i32 %x, 1
; CHECK-NEXT: ret
define i32 @known(i32 %x) {
  %y = call i32 @dispatch(ptr @table, i32 %x)
  ret i32 %y
}
