; EXECUTE
declare void @llvm.donothing()

define i32 @personality(...) {
  ret i32 0
}

define i32 @main() personality ptr @personality {
  invoke void @llvm.donothing() to label %done unwind label %pad
done:
  ret i32 0
pad:
  %exception = landingpad { ptr, i32 } cleanup
  ret i32 1
}
