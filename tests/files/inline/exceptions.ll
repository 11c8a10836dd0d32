; RUN: --passes inline --emit llvm-ir
declare i32 @personality(...)
declare void @may_throw(i32)
@type = external constant i8

define void @callee() personality ptr @personality {
  call void @may_throw(i32 1)
  invoke void @may_throw(i32 2) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
}

; CHECK-LABEL: define i32 @caller
; CHECK: invoke void @may_throw(i32 1) to label %{{\w+}} unwind label %pad
; CHECK: landingpad { ptr, i32 } cleanup catch ptr @type
; CHECK-NOT: resume
; CHECK: %e = phi { ptr, i32 }
; CHECK-NOT: resume
define i32 @caller() personality ptr @personality {
entry:
  invoke void @callee() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %where = phi i32 [ 7, %entry ]
  %e = landingpad { ptr, i32 } catch ptr @type
  ret i32 %where
}
