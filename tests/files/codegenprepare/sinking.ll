; RUN: --passes codegenprepare --emit llvm-ir
target triple = "x86_64-unknown-linux-gnu"
declare i32 @other(ptr)

; CHECK-LABEL: @sunk
; CHECK: use:
; CHECK-NEXT: getelementptr
; CHECK-NEXT: load
; CHECK-NEXT: icmp
define i32 @sunk(ptr %base, i64 %index, i1 %wanted) {
entry:
  %address = getelementptr i32, ptr %base, i64 %index
  %large = icmp ugt i64 %index, 1
  br i1 %wanted, label %use, label %skip
use:
  %value = load i32, ptr %address
  %result = select i1 %large, i32 %value, i32 0
  ret i32 %result
skip:
  ret i32 0
}

; The address is needed in a register anyway.
; CHECK-LABEL: @kept
; CHECK: use:
; CHECK-NEXT: load
define i32 @kept(ptr %base, i64 %index) {
entry:
  %address = getelementptr i32, ptr %base, i64 %index
  call i32 @other(ptr %address)
  br label %use
use:
  %value = load i32, ptr %address
  ret i32 %value
}

; CHECK-LABEL: @split
; CHECK-NOT: and i1
; CHECK: br i1 %first
; CHECK: br i1 %second
define i32 @split(i32 %a, i32 %b) {
  %first = icmp sgt i32 %a, 3
  %second = icmp sgt i32 %b, 4
  %both = and i1 %first, %second
  br i1 %both, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 0
}

; CHECK-LABEL: @returns
; CHECK: %called = tail call
; CHECK-NEXT: ret i32 %called
define i32 @returns(ptr %p, i1 %wanted) {
entry:
  br i1 %wanted, label %call, label %done
call:
  %called = tail call i32 @other(ptr %p)
  br label %done
done:
  %result = phi i32 [ %called, %call ], [ 0, %entry ]
  ret i32 %result
}
