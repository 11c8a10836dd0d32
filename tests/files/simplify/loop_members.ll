; RUN: --passes instcombine --emit llvm-ir
; Each member gets one phi, though the back edge asks for it again.
; CHECK-LABEL: @two_members_kept_round_a_loop
; CHECK-NOT: extractvalue
; CHECK: ret i32 %wide
declare i1 @use(i32, i32)
define i32 @two_members_kept_round_a_loop() {
entry:
  br label %loop
loop:
  %all = phi { i32, i32, i32 } [ { i32 1, i32 2, i32 3 }, %entry ], [ %next, %loop ]
  %first = extractvalue { i32, i32, i32 } %all, 0
  %second = extractvalue { i32, i32, i32 } %all, 1
  %again = call i1 @use(i32 %first, i32 %second)
  %wide = zext i1 %again to i32
  %next = insertvalue { i32, i32, i32 } %all, i32 %wide, 2
  br i1 %again, label %loop, label %exit
exit:
  %third = extractvalue { i32, i32, i32 } %next, 2
  ret i32 %third
}
