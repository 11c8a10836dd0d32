; A copy has one address at both ends, whose index becomes constant only through promotion.
; RUN: --passes sroa --emit llvm-ir
; CHECK: define i32 @assigns_to_itself
; CHECK-NOT: alloca
; CHECK: ret i32
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define i32 @assigns_to_itself(i32 %value) {
  %pairs = alloca [4 x { i32, i32 }]
  %index = alloca i64
  %holder = alloca ptr
  store i64 1, ptr %index
  %i = load i64, ptr %index
  %pair = getelementptr { i32, i32 }, ptr %pairs, i64 %i
  store ptr %pairs, ptr %holder
  store i32 %value, ptr %pair
  call void @llvm.memcpy.p0.p0.i64(ptr %pair, ptr %pair, i64 8, i1 false)
  %result = load i32, ptr %pair
  ret i32 %result
}
