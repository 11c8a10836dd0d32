; RUN: --passes simple-loop-unswitch --emit llvm-ir
declare void @effect()

; CHECK-LABEL: @leaves_at_once(
; CHECK: br i1 %c
; CHECK: loop:
; CHECK-NOT: br i1
; CHECK: exit:
define void @leaves_at_once(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %exit, label %body
body:
  call void @effect()
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @has_an_effect_first(
; CHECK: call void @effect
; CHECK-NEXT: br i1 %c
define void @has_an_effect_first(i1 %c) {
entry:
  br label %loop
loop:
  call void @effect()
  br i1 %c, label %exit, label %loop
exit:
  ret void
}
; -----
; RUN: --passes simple-loop-unswitch<nontrivial> --emit llvm-ir
; CHECK: freeze i1 %c
; CHECK-NOT: br i1 %c
declare i1 @more()
declare void @effect()

define void @is_copied(i1 %c) {
entry:
  br label %loop
loop:
  %more = call i1 @more()
  br i1 %c, label %sometimes, label %latch
sometimes:
  call void @effect()
  br label %latch
latch:
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
