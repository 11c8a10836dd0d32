; Assembly that does not say `unwind` never reaches the landing pad.
; EXECUTE
define i32 @personality(...) {
  ret i32 0
}

define i32 @main() personality ptr @personality {
entry:
  %zero = invoke i32 asm sideeffect "", "=r,0"(i32 0) to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  br label %done
done:
  %status = phi i32 [ %zero, %entry ], [ 1, %pad ]
  ret i32 %status
}
