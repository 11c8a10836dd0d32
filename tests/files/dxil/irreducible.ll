; Each cycle with two entries gets a header: one in another, and one after them. A plain loop gets none.
; RUN: --passes dxil-legalize --emit llvm-ir
; CHECK: switch
; CHECK: switch
; CHECK: switch
; CHECK-NOT: switch
target triple = "dxil-unknown-shadermodel6.0-compute"

define i32 @cycles(i1 %c, i1 %d) {
entry:
  br i1 %c, label %left, label %right
left:
  %count = phi i32 [ 0, %entry ], [ %raised, %right ]
  br i1 %d, label %inner_left, label %inner_right
inner_left:
  br i1 %c, label %inner_right, label %right
inner_right:
  br i1 %d, label %inner_left, label %plain
right:
  %old = phi i32 [ 5, %entry ], [ %count, %inner_left ]
  %raised = add i32 %old, 1
  br label %left
plain:
  br i1 %c, label %plain, label %fork
fork:
  br i1 %d, label %last_left, label %last_right
last_left:
  br i1 %c, label %last_right, label %done
last_right:
  br label %last_left
done:
  ret i32 %count
}
