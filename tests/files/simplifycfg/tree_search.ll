; RUN: --passes simplifycfg<hoist-common-insts;sink-common-insts> --emit llvm-ir

; CHECK-LABEL: @child
; CHECK: select i1 %less, ptr %left, ptr %right
; CHECK-NEXT: load ptr
; CHECK-NEXT: ret
define ptr @child(ptr %node, i1 %less) {
  br i1 %less, label %go_left, label %go_right
go_left:
  %left = getelementptr i8, ptr %node, i64 16
  %x = load ptr, ptr %left
  br label %done
go_right:
  %right = getelementptr i8, ptr %node, i64 24
  %y = load ptr, ptr %right
  br label %done
done:
  %next = phi ptr [ %x, %go_left ], [ %y, %go_right ]
  ret ptr %next
}

; CHECK-LABEL: @unrelated
; CHECK: br i1 %less
define ptr @unrelated(ptr %left, ptr %right, i1 %less) {
  br i1 %less, label %go_left, label %go_right
go_left:
  %x = load ptr, ptr %left
  br label %done
go_right:
  %y = load ptr, ptr %right
  br label %done
done:
  %next = phi ptr [ %x, %go_left ], [ %y, %go_right ]
  ret ptr %next
}
