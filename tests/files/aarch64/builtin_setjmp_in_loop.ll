; No constant waits in a spill slot across the jump, as later spills may take the slot.
; PLATFORMS: aarch64
; EXECUTE
@buffer = global [5 x ptr] zeroinitializer
@seen = global i64 0
@many = global [24 x i64] zeroinitializer
@rounds = global i32 0

define void @jump() noinline {
  call void @llvm.eh.sjlj.longjmp(ptr @buffer)
  unreachable
}

define i32 @main() {
entry:
  %frame = call ptr @llvm.frameaddress(i32 0)
  store volatile ptr %frame, ptr @buffer
  %stack = call ptr @llvm.stacksave()
  store volatile ptr %stack, ptr getelementptr (ptr, ptr @buffer, i32 2)
  br label %loop
loop:
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr @buffer)
  store volatile i64 1234567, ptr @seen
  %round = load volatile i32, ptr @rounds
  %next = add i32 %round, 1
  store volatile i32 %next, ptr @rounds
  %more = icmp ult i32 %round, 3
  br i1 %more, label %loop, label %out
out:
  %first = icmp eq i32 %round, 3
  br i1 %first, label %spill, label %done
spill:
  %a = load volatile [24 x i64], ptr @many
  call void @touch()
  store volatile [24 x i64] %a, ptr @many
  call void @jump()
  unreachable
done:
  %last = load volatile i64, ptr @seen
  %wrong = icmp ne i64 %last, 1234567
  %status = zext i1 %wrong to i32
  ret i32 %status
}

define void @touch() noinline {
  store volatile i64 0, ptr @seen
  ret void
}
