; FAIL: --emit llvm-ir
; CHECK: invalid.ll:5:8: error: unknown instruction 'plus'
; CHECK-NEXT: %y = plus i32 %x, 1
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = plus i32 %x, 1
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: has the type i32, but i64 is needed
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = add i64 %x, 1
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: %y has the type i32, but was used as i64
define void @f(i32 %x, ptr %p, i1 %c) {
  %z = add i64 %y, 1
  %y = add i32 %x, 1
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: %y is not defined
define void @f(i32 %x, ptr %p, i1 %c) {
  store i32 %y, ptr %p
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: %x is defined twice
define void @f(i32 %x, ptr %p, i1 %c) {
  %x = add i32 1, 1
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: no block is named %nowhere
define void @f(i32 %x, ptr %p, i1 %c) {
  br label %nowhere
}
; -----
; FAIL: --emit llvm-ir
; CHECK: has no terminator
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = add i32 %x, 1
next:
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: gives no value to name
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = store i32 %x, ptr %p
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: @g is not defined
define void @f(i32 %x, ptr %p, i1 %c) {
  call void @g()
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: !3 is not defined
define void @f(i32 %x, ptr %p, i1 %c) {
  ret void, !dbg !3
}
; -----
; FAIL: --emit llvm-ir
; CHECK: this '{' is never closed
define void @f() {
  ret void
; -----
; FAIL: --emit llvm-ir
; CHECK: %a is recursive
%a = type { %b }
%b = type [2 x %a]
; -----
; FAIL: --emit llvm-ir
; CHECK: too few members for [2 x i8]
@g = global [2 x i8] [i8 1]
; -----
; FAIL: --emit llvm-ir
; CHECK: float cannot hold this number exactly
@g = global float 0.1
; -----
; FAIL: --emit llvm-ir
; CHECK: an alignment must be a power of two
@g = global i8 0, align 3
; -----
; FAIL: --emit llvm-ir
; CHECK: must be the constant number of one of its fields
define void @f(i32 %x, ptr %p, i1 %c) {
  %q = getelementptr { i8, i8 }, ptr %p, i32 0, i32 %x
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the arguments do not match the function type
define void @f(i32 %x, ptr %p, i1 %c) {
  call void (ptr, ...) %p(i32 %x)
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the phi has two values for this block
define void @f(i32 %x, ptr %p, i1 %c) {
entry:
  br i1 %c, label %a, label %a
a:
  %y = phi i32 [ 1, %entry ], [ 2, %entry ]
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the phi must name each block
define void @f(i32 %x, ptr %p, i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  br label %b
b:
  %y = phi i32 [ 1, %a ], [ 1, %a ]
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the location is inlined at itself
!0 = !{}
!1 = !DILocation(scope: !0, inlinedAt: !1)
define void @f(i32 %x, ptr %p, i1 %c) {
  ret void, !dbg !1
}
