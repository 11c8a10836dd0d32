; RUN: --passes none --emit asm
target triple = "x86_64-unknown-linux-gnu"

; No load of a copy spans two stores that have just been made.
; CHECK-LABEL: copy_after_stores
; CHECK-NOT: xmm
; CHECK: ret
define void @copy_after_stores(ptr %to, ptr %from, i64 %x, i32 %y) {
  store i64 %x, ptr %from
  %last = getelementptr i8, ptr %from, i64 12
  store i32 %y, ptr %last
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: copy_after_other_stores
; CHECK: movups (%rsi), %xmm
define void @copy_after_other_stores(ptr %to, ptr %from, i64 %x) {
  %past = getelementptr i8, ptr %from, i64 16
  store i64 %x, ptr %past
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 16, i1 false)
  ret void
}

; CHECK-LABEL: is_multiple
; CHECK: imull $-1431655765
; CHECK-NOT: mul
; CHECK: ret
define i1 @is_multiple(i32 %x) {
  %rest = srem i32 %x, 6
  %is = icmp eq i32 %rest, 0
  ret i1 %is
}

; A factor that was extended before the loop has no upper half to multiply.
; CHECK-LABEL: scale
; CHECK: mulq
; CHECK-NOT: imul
; CHECK: ret
define void @scale(ptr %start, ptr %end, i64 %factor) {
entry:
  %wide = zext i64 %factor to i128
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %digit = load i64, ptr %p
  %x = zext i64 %digit to i128
  %product = mul i128 %x, %wide
  store i128 %product, ptr %p
  %next = getelementptr i8, ptr %p, i64 16
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

declare void @work(ptr, ptr, ptr)

; A value that is passed to several calls has one saved register throughout.
; CHECK-LABEL: passed_often
; CHECK-NOT: (%rsp)
; CHECK: ret
define void @passed_often(ptr %x, ptr %end) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %x, %entry ], [ %next, %loop ]
  call void @work(ptr %p, ptr null, ptr null)
  call void @work(ptr null, ptr %p, ptr null)
  call void @work(ptr null, ptr null, ptr %p)
  %next = load ptr, ptr %p
  %done = icmp eq ptr %next, %end
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
