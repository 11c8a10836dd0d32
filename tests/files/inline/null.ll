; A variable offset from a local may lead to null.
; EXECUTE
define internal i32 @status(ptr %p) {
  %is_null = icmp eq ptr %p, null
  br i1 %is_null, label %right, label %wrong
right:
  ret i32 0
wrong:
  ret i32 1
}

define i32 @moved(i64 %factor) noinline {
  %local = alloca i32
  %address = ptrtoint ptr %local to i64
  %offset = mul i64 %address, %factor
  %p = getelementptr i8, ptr %local, i64 %offset
  %status = call i32 @status(ptr %p)
  ret i32 %status
}

define i32 @main() {
  %status = call i32 @moved(i64 -1)
  ret i32 %status
}

; -----
; Where null is valid, a pointer that has been read through may still be null.
; RUN: --passes always-inline,instcombine --emit llvm-ir
define internal i32 @read(ptr %p) alwaysinline null_pointer_is_valid {
  %value = load i32, ptr %p
  %is_null = icmp eq ptr %p, null
  %result = select i1 %is_null, i32 %value, i32 7
  ret i32 %result
}

; CHECK-LABEL: @invalid
; CHECK: call i32 @read
define i32 @invalid(ptr %p) {
  %result = call i32 @read(ptr %p)
  ret i32 %result
}

; CHECK-LABEL: @valid
; CHECK: icmp eq ptr %p, null
define i32 @valid(ptr %p) null_pointer_is_valid {
  %result = call i32 @read(ptr %p)
  ret i32 %result
}
