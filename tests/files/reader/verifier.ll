; FAIL: --emit llvm-ir
; CHECK: invalid types for 'fadd'
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = fadd i32 %x, %x
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: invalid types for 'zext'
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = zext i32 %x to i8
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: invalid types for 'bitcast'
@g = global i64 bitcast (ptr @g to i64)
; -----
; FAIL: --emit llvm-ir
; CHECK: invalid types for 'br'
define void @f(i32 %x, ptr %p, i1 %c) {
  br i32 %x, label %a, label %a
a:
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: invalid types for 'llvm.smax'
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = call i32 @llvm.smax.i32(i32 %x, i64 1)
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: argument 2 of llvm.ctlz must be a constant
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = call i32 @llvm.ctlz.i32(i32 %x, i1 %c)
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the function must return void
define void @f(i32 %x, ptr %p, i1 %c) {
  ret i32 %x
}
; -----
; FAIL: --emit llvm-ir
; CHECK: not defined on every path
define void @f(i32 %x, ptr %p, i1 %c) {
  br i1 %c, label %a, label %b
a:
  %y = add i32 %x, 1
  br label %b
b:
  store i32 %y, ptr %p
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: not defined on every path
define void @f(i32 %x, ptr %p, i1 %c) {
  %q = getelementptr i8, ptr %q, i64 0
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: not defined on every path
define i32 @f(ptr %p) personality ptr null {
  %y = invoke i32 %p() to label %a unwind label %b
a:
  ret i32 %y
b:
  %e = landingpad i32 cleanup
  ret i32 %y
}
; -----
; FAIL: --emit llvm-ir
; CHECK: must unwind to a block that starts with a landingpad
define i32 @f(ptr %p) personality ptr null {
  %y = invoke i32 %p() to label %a unwind label %a
a:
  ret i32 0
}
; -----
; FAIL: --emit llvm-ir
; CHECK: needs a personality
define void @f(i32 %x, ptr %p, i1 %c) {
  resume i32 %x
}
; -----
; FAIL: --emit llvm-ir
; CHECK: a phi must stand at the start
define void @f(i32 %x, ptr %p, i1 %c) {
entry:
  br label %a
a:
  fence seq_cst
  %y = phi i32 [ 1, %entry ]
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: nothing may branch to the entry block
define void @f(i32 %x, ptr %p, i1 %c) {
entry:
  br label %entry
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the same case twice
define void @f(i32 %x, ptr %p, i1 %c) {
  switch i32 %x, label %a [ i32 1, label %a  i32 1, label %a ]
a:
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: cannot have the ordering 'release'
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = load atomic i32, ptr %p release, align 4
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: names a lane that its operands do not have
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = shufflevector <2 x i8> undef, <2 x i8> undef, <1 x i32> <i32 4>
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: musttail call must be followed by a return
define void @f(i32 %x, ptr %p, i1 %c) {
  musttail call void @f(i32 %x, ptr %p, i1 %c)
  unreachable
}
; -----
; FAIL: --emit llvm-ir
; CHECK: !range must list pairs
!0 = !{i8 0, i8 2}
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = load i32, ptr %p, !range !0
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: only an integer can be 'zeroext'
declare void @f(float zeroext)
; -----
; FAIL: --emit llvm-ir
; CHECK: the alias leads back to itself
@a = alias i8, ptr @b
@b = alias i8, ptr @a
; -----
; FAIL: --emit llvm-ir
; CHECK: cannot have 'internal' linkage
declare internal void @f()
