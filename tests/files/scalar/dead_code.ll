; RUN: --passes dce --emit llvm-ir
declare i32 @pure() nounwind willreturn memory(read)
declare i32 @may_loop() nounwind memory(read)

; CHECK-LABEL: @unused
; CHECK-NOT: {{phi|add|@pure}}
; CHECK: call i32 @may_loop()
; CHECK-NEXT: load volatile
define void @unused(ptr %p, i1 %more) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %a = call i32 @pure()
  %b = call i32 @may_loop()
  %c = load volatile i32, ptr %p
  br i1 %more, label %loop, label %done
done:
  ret void
}
