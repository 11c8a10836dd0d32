; RUN: --passes codegenprepare --emit llvm-ir
; EXECUTE: --passes none
; CHECK-NOT: call i8 @llvm.scmp
; CHECK: icmp sgt i32 %a, %b
; CHECK: icmp slt i32 %a, %b
define i32 @order(i32 %a, i32 %b) {
entry:
  %order = call i8 @llvm.scmp.i8.i32(i32 %a, i32 %b)
  switch i8 %order, label %done [ i8 -1, label %less
                                  i8 0, label %equal ]
less:
  br label %done
equal:
  br label %done
done:
  %result = phi i32 [ 100, %entry ], [ 10, %less ], [ 1, %equal ]
  ret i32 %result
}

define i32 @main() {
  %greater = call i32 @order(i32 1, i32 -1)
  %less = call i32 @order(i32 -1, i32 1)
  %equal = call i32 @order(i32 5, i32 5)
  %scaled = mul i32 %less, %less
  %high = sub i32 %greater, %scaled
  %low = sub i32 %equal, 1
  %status = or i32 %high, %low
  ret i32 %status
}
