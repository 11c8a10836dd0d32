; RUN: --passes lower-expect,lower-constant-intrinsics --emit llvm-ir
declare void @only_for_constants()
declare ptr @allocate(i64) allocsize(0)
declare void @sizes(i64, i64, i64, i64)

; CHECK-LABEL: @unlikely
; CHECK-NEXT: icmp ne i64 %x, 0
; CHECK-NEXT: br i1 {{.*}} !{!"branch_weights", i32 525, i32 1048052}
define i32 @unlikely(i64 %x) noinline optnone {
  %hinted = call i64 @llvm.expect.i64(i64 %x, i64 0)
  %set = icmp ne i64 %hinted, 0
  br i1 %set, label %rare, label %usual
rare:
  ret i32 1
usual:
  ret i32 0
}

; CHECK-LABEL: @not_constant
; CHECK-NOT: call
define void @not_constant(i32 %x) {
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  br i1 %known, label %special, label %done
special:
  call void @only_for_constants()
  br label %done
done:
  ret void
}

; CHECK-LABEL: @objects
; CHECK: call void @sizes(i64 7, i64 20, i64 7, i64 -1)
define void @objects(i1 %c, ptr %unknown) {
  %local = alloca [10 x i8]
  %inside = getelementptr i8, ptr %local, i64 3
  %heap = call ptr @allocate(i64 20)
  %either = select i1 %c, ptr %inside, ptr %heap
  %rest = call i64 @llvm.objectsize.i64.p0(ptr %inside, i1 false, i1 true, i1 false)
  %most = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 false, i1 true, i1 false)
  %least = call i64 @llvm.objectsize.i64.p0(ptr %either, i1 true, i1 true, i1 false)
  %none = call i64 @llvm.objectsize.i64.p0(ptr %unknown, i1 false, i1 true, i1 false)
  call void @sizes(i64 %rest, i64 %most, i64 %least, i64 %none)
  ret void
}
