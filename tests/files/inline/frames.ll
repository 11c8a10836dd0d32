; RUN: -O0 --emit llvm-ir
declare void @use(ptr)

; CHECK-NOT: @callee
define internal void @callee(ptr byval(i64) %copy, i32 %n) alwaysinline {
  %fixed = alloca i32
  %varying = alloca i8, i32 %n
  call void @use(ptr %copy)
  tail call void @use(ptr null)
  ret void
}

; CHECK: define void @caller
; CHECK-NEXT: %1 = alloca i32
; CHECK-NEXT: %2 = alloca i64
; CHECK-NEXT: %late = alloca i8
; CHECK: call void @llvm.memcpy.p0.p0.i64(ptr align 8 %2, ptr %p, i64 8, i1 false)
; CHECK-NEXT: @llvm.lifetime.start.p0(ptr %1)
; CHECK-NEXT: @llvm.stacksave
; CHECK-NEXT: alloca i8, i32 %n
; CHECK-NEXT: call void @use(ptr %2)
; CHECK-NOT: tail
; CHECK: @llvm.lifetime.end.p0(ptr %1)
; CHECK: @llvm.stackrestore
define void @caller(ptr %p, i32 %n) noinline optnone {
  call void @callee(ptr byval(i64) %p, i32 %n)
  %late = alloca i8
  ret void
}
