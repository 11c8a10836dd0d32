; RUN: --passes tailcallelim --emit llvm-ir
declare void @use(ptr)

; CHECK-LABEL: @marks
; CHECK: tail call void @use(ptr %p)
; CHECK-NOT: tail call
define void @marks(ptr %p) {
  %local = alloca i32
  call void @use(ptr %p)
  call void @use(ptr %local)
  call void @use(ptr %p)
  ret void
}

; CHECK-LABEL: define i32 @factorial
; CHECK: phi i32 [ 1, %entry ]
; CHECK-NOT: call
; CHECK-NOT: nsw
define i32 @factorial(i32 %n) {
entry:
  %last = icmp eq i32 %n, 0
  br i1 %last, label %done, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @factorial(i32 %less)
  %product = mul nsw i32 %rest, %n
  br label %done
done:
  %result = phi i32 [ 1, %entry ], [ %product, %more ]
  ret i32 %result
}

; CHECK-LABEL: define i32 @not_associative
; CHECK: call i32 @not_associative
define i32 @not_associative(i32 %n) {
  %rest = call i32 @not_associative(i32 %n)
  %difference = sub i32 %n, %rest
  ret i32 %difference
}
