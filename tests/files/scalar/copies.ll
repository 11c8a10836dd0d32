; RUN: --passes memcpyopt,dse --emit llvm-ir
@primes = constant [4 x i32] [i32 2, i32 3, i32 5, i32 7], align 4
declare void @make(ptr sret([64 x i8]) captures(none)) nounwind
declare void @borrow(ptr captures(none))

; CHECK-LABEL: @through_a_temporary
; CHECK-NEXT: memcpy{{.*}}%to, ptr {{.*}}%from
; CHECK-NEXT: ret void
define void @through_a_temporary(ptr noalias %to, ptr %from) {
  %t = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 64, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 64, i1 false)
  ret void
}

; CHECK-LABEL: @source_changes
; CHECK: memcpy{{.*}}%to, ptr {{.*}}%t,
define void @source_changes(ptr noalias %to, ptr %from) {
  %t = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %from, i64 64, i1 false)
  store i8 0, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 64, i1 false)
  ret void
}

; CHECK-LABEL: @result_in_place
; CHECK: call void @make(ptr {{.*}}%kept)
; CHECK-NEXT: call void @borrow
define void @result_in_place() {
  %t = alloca [64 x i8]
  %kept = alloca [64 x i8]
  call void @make(ptr sret([64 x i8]) %t)
  call void @llvm.memcpy.p0.p0.i64(ptr %kept, ptr %t, i64 64, i1 false)
  call void @borrow(ptr %kept)
  ret void
}

; The callee may read the destination through another pointer.
; CHECK-LABEL: @result_may_be_seen
; CHECK: memcpy
define void @result_may_be_seen(ptr dereferenceable(64) %to) {
  %t = alloca [64 x i8]
  call void @make(ptr sret([64 x i8]) %t)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %t, i64 64, i1 false)
  ret void
}

; CHECK-LABEL: @local_table
; CHECK-NEXT: getelementptr {{.*}}@primes
define i32 @local_table(i64 %i) {
  %t = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr @primes, i64 16, i1 false)
  %element = getelementptr i32, ptr %t, i64 %i
  %x = load i32, ptr %element
  ret i32 %x
}

; -----
; The offset is that of the whole chain of addresses, however long.
; RUN: --passes memcpyopt --emit llvm-ir
; CHECK: %whole, i64 88
; CHECK-NEXT: call void @fill
declare void @fill(ptr captures(none)) nounwind
declare void @read(ptr captures(none))
define void @long_chain() {
  %whole = alloca [96 x i8], align 8
  %temporary = alloca i64, align 8
  %p1 = getelementptr i8, ptr %whole, i64 8
  %p2 = getelementptr i8, ptr %p1, i64 8
  %p3 = getelementptr i8, ptr %p2, i64 8
  %p4 = getelementptr i8, ptr %p3, i64 8
  %p5 = getelementptr i8, ptr %p4, i64 8
  %p6 = getelementptr i8, ptr %p5, i64 8
  %p7 = getelementptr i8, ptr %p6, i64 8
  %p8 = getelementptr i8, ptr %p7, i64 8
  %p9 = getelementptr i8, ptr %p8, i64 8
  %p10 = getelementptr i8, ptr %p9, i64 8
  %p11 = getelementptr i8, ptr %p10, i64 8
  call void @fill(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr %p11, ptr %temporary, i64 8, i1 false)
  call void @read(ptr %whole)
  ret void
}
