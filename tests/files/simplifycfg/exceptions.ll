; RUN: --passes simplifycfg --emit llvm-ir
declare void @throws()
declare void @safe() nounwind
declare i32 @personality(...)

; CHECK-LABEL: @handlers
; CHECK-NEXT: call void @safe()
; CHECK-NEXT: call void @throws()
; CHECK-NEXT: invoke void @throws()
define void @handlers() personality ptr @personality {
  invoke void @safe() to label %second unwind label %cleanup
second:
  invoke void @throws() to label %third unwind label %idle
third:
  invoke void @throws() to label %done unwind label %cleanup
done:
  ret void
idle:
  %passing = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %passing
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  call void @safe()
  resume { ptr, i32 } %exception
}
