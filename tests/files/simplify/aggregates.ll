; RUN: --passes instcombine,simplifycfg --emit llvm-ir
declare void @throws()
declare void @destroy() nounwind
declare i32 @personality(...)

; The first handler only passes its exception on, through the block that all of them share.
; CHECK-LABEL: @shared_resume
; CHECK-NEXT: call void @throws()
; CHECK-NEXT: invoke void @throws()
; CHECK-NOT: insertvalue
; CHECK: resume
define void @shared_resume() personality ptr @personality {
  invoke void @throws() to label %second unwind label %idle
second:
  invoke void @throws() to label %done unwind label %cleanup
done:
  ret void
idle:
  %a = landingpad { ptr, i32 } cleanup
  %a0 = extractvalue { ptr, i32 } %a, 0
  %a1 = extractvalue { ptr, i32 } %a, 1
  br label %leave
cleanup:
  %b = landingpad { ptr, i32 } cleanup
  %b0 = extractvalue { ptr, i32 } %b, 0
  %b1 = extractvalue { ptr, i32 } %b, 1
  call void @destroy()
  br label %leave
leave:
  %object = phi ptr [ %a0, %idle ], [ %b0, %cleanup ]
  %selector = phi i32 [ %a1, %idle ], [ %b1, %cleanup ]
  %half = insertvalue { ptr, i32 } poison, ptr %object, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %selector, 1
  resume { ptr, i32 } %whole
}

; CHECK-LABEL: @members_exchanged
; CHECK: ret { i32, i32 } %whole
define { i32, i32 } @members_exchanged({ i32, i32 } %pair) {
  %first = extractvalue { i32, i32 } %pair, 0
  %second = extractvalue { i32, i32 } %pair, 1
  %half = insertvalue { i32, i32 } poison, i32 %second, 0
  %whole = insertvalue { i32, i32 } %half, i32 %first, 1
  ret { i32, i32 } %whole
}

; CHECK-LABEL: @checked_size
; CHECK-NEXT: icmp ugt i8 %count, 21
define i1 @checked_size(i8 %count) {
  %product = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %count, i8 12)
  %overflows = extractvalue { i8, i1 } %product, 1
  ret i1 %overflows
}
