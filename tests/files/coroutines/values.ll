; Values that live across suspensions, with the signatures of LLVM 15.
; EXECUTE
; OUTPUT: 5 7.5
; OUTPUT: 6 7.5
; OUTPUT: 7 7.5
@format = private constant [9 x i8] c"%d %.1f\0A\00"
declare i32 @printf(ptr, ...)
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare i1 @llvm.coro.end(ptr, i1)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr)

define ptr @count(i32 %first, double %ratio) presplitcoroutine {
entry:
  %scaled = fmul double %ratio, 3.0
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  br label %loop
loop:
  %step = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %step, 1
  %number = add i32 %first, %step
  call i32 (ptr, ...) @printf(ptr @format, i32 %number, double %scaled)
  %way = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %way, label %leave [ i8 0, label %loop i8 1, label %clean ]
clean:
  %own = call ptr @llvm.coro.free(token %id, ptr %frame)
  call void @free(ptr %own)
  br label %leave
leave:
  %unused = call i1 @llvm.coro.end(ptr %frame, i1 false)
  ret ptr %frame
}

define i32 @main() {
  %frame = call ptr @count(i32 5, double 2.5)
  call void @llvm.coro.resume(ptr %frame)
  call void @llvm.coro.resume(ptr %frame)
  call void @llvm.coro.destroy(ptr %frame)
  ret i32 0
}
; -----
; FAIL: -O0
; CHECK: in @f: the intrinsic @llvm.coro.prepare.retcon is not supported
declare ptr @llvm.coro.prepare.retcon(ptr)
define ptr @f(ptr %p) {
  %q = call ptr @llvm.coro.prepare.retcon(ptr %p)
  ret ptr %q
}
; -----
; FAIL: -O0
; CHECK: a coroutine needs one llvm.coro.id and one llvm.coro.begin
declare i64 @llvm.coro.size.i64()
define i64 @f() {
  %size = call i64 @llvm.coro.size.i64()
  ret i64 %size
}
