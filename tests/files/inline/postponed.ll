; RUN: --passes default<O2> --emit llvm-ir

; A function with one call is left to its caller. This caller cannot inline it, so it is optimised later.
; CHECK-LABEL: define internal i32 @kept
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 %x
define internal i32 @kept(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ %x, %entry ], [ %flipped, %loop ]
  %flipped = xor i32 %sum, 1
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %done
done:
  ret i32 %flipped
}

define i32 @refuses(i32 %x) {
  %result = call i32 @kept(i32 %x) noinline
  ret i32 %result
}

; -----
; RUN: --passes default<O2> --emit llvm-ir

; What `noalias` promises is used before it is lost: the quotient stays in a register.
; CHECK-LABEL: define void @caller
; CHECK: phi i32
; CHECK: br i1
; CHECK: store i32
define internal void @divide(ptr noalias %total, ptr %terms, i64 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %place = getelementptr i32, ptr %terms, i64 %i
  %term = load i32, ptr %place
  %old = load i32, ptr %total
  %new = sdiv i32 %old, %term
  store i32 %new, ptr %total
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @caller(ptr %total, ptr %terms, i64 %count) optsize {
  call void @divide(ptr %total, ptr %terms, i64 %count)
  ret void
}

; -----
; RUN: --passes default<O2> --emit llvm-ir

; Only the late passes on @kept show that @handle is dead, and so that nothing can change @limit.
; CHECK-LABEL: define internal i32 @kept
; CHECK-NOT: load
; CHECK: ret i32 7
@limit = internal global i32 7
@handle = internal global ptr @limit

declare void @publish(ptr)

define internal i32 @kept() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %odd = phi i1 [ false, %entry ], [ %flipped, %loop ]
  %flipped = xor i1 %odd, true
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 2
  br i1 %more, label %loop, label %counted
counted:
  br i1 %flipped, label %never, label %done
never:
  call void @publish(ptr @handle)
  br label %done
done:
  %limit = load i32, ptr @limit
  ret i32 %limit
}

define i32 @refuses() {
  %result = call i32 @kept() noinline
  ret i32 %result
}
