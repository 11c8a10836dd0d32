; RUN: --passes print<iv-descriptors> --emit llvm-ir
; CHECK: %i is an integer induction with step 1
; CHECK-NEXT: %p is a pointer induction with step 4
; CHECK-NEXT: %f is a floating-point induction by fsub of %step, ordered
; CHECK-NEXT: %cast is an integer induction with step 3, in signed i16
; CHECK-NEXT: %sum is a reduction by add through [%sum1, %sum2]{{$}}
; CHECK-NEXT: %product is a reduction by mul through [%product1], conditional
; CHECK-NEXT: %parity is a reduction by xor through [%parity1], in unsigned i8
; CHECK-NEXT: %most is a reduction by smax through [%most1]
; CHECK-NEXT: %least is a reduction by umin through [%least1]
; CHECK-NEXT: %strict is a reduction by fadd through [%strict1], ordered
; CHECK-NEXT: %loose is a reduction by fadd through [%loose1]{{$}}
; CHECK-NEXT: %any is a reduction by any-of 7
; CHECK-NEXT: %last is a reduction by find-last %i
; CHECK-NEXT: %before is a first-order recurrence of %x, sinking [%doubled]
; CHECK-NEXT: %mixed is unknown
; CHECK-NEXT: %watched is a reduction by add through [%watched1], stored
define void @all(ptr %start, ptr %out, float %step, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i1, %loop ]
  %p = phi ptr [ %start, %entry ], [ %p1, %loop ]
  %f = phi float [ 0.0, %entry ], [ %f1, %loop ]
  %cast = phi i32 [ 0, %entry ], [ %cast1, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum2, %loop ]
  %product = phi i32 [ 1, %entry ], [ %product2, %loop ]
  %parity = phi i32 [ 0, %entry ], [ %parity2, %loop ]
  %most = phi i32 [ 0, %entry ], [ %most1, %loop ]
  %least = phi i32 [ -1, %entry ], [ %least1, %loop ]
  %strict = phi float [ 0.0, %entry ], [ %strict1, %loop ]
  %loose = phi float [ 0.0, %entry ], [ %loose1, %loop ]
  %any = phi i32 [ 0, %entry ], [ %any1, %loop ]
  %last = phi i32 [ -1, %entry ], [ %last1, %loop ]
  %before = phi i32 [ 0, %entry ], [ %x, %loop ]
  %mixed = phi i32 [ 0, %entry ], [ %mixed2, %loop ]
  %watched = phi i32 [ 0, %entry ], [ %watched1, %loop ]
  %doubled = shl i32 %before, 1
  %x = load i32, ptr %p
  %y = sitofp i32 %x to float
  %odd = trunc i32 %x to i1
  %i1 = add i32 %i, 1
  %p1 = getelementptr i32, ptr %p, i64 1
  %f1 = fsub float %f, %step
  %short = trunc i32 %cast to i16
  %long = sext i16 %short to i32
  %cast1 = add i32 %long, 3
  %sum1 = add i32 %x, %sum
  %sum2 = sub i32 %sum1, %i
  %product1 = mul i32 %product, %x
  %product2 = select i1 %odd, i32 %product1, i32 %product
  %parity1 = xor i32 %parity, %x
  %parity2 = and i32 %parity1, 255
  %greater = icmp sgt i32 %x, %most
  %most1 = select i1 %greater, i32 %x, i32 %most
  %least1 = call i32 @llvm.umin.i32(i32 %least, i32 %x)
  %strict1 = fadd float %strict, %y
  %loose1 = call reassoc float @llvm.fmuladd.f32(float %y, float %y, float %loose)
  %any1 = select i1 %odd, i32 7, i32 %any
  %last1 = select i1 %odd, i32 %i, i32 %last
  %mixed1 = add i32 %mixed, %x
  %mixed2 = mul i32 %mixed1, %x
  %watched1 = add i32 %watched, %x
  store i32 %watched1, ptr %out
  store i32 %doubled, ptr %out
  %done = icmp eq i32 %i1, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
