; Copies and fills that are long, of a length known only at run time, or that overlap.
define void @work(ptr %in, ptr %out) {
  %words = alloca [100 x i32]
  %key = load i32, ptr %in
  %byte = trunc i32 %key to i8
  call void @llvm.memset.p0.i32(ptr align 4 %words, i8 %byte, i32 400, i1 false)
  %length = and i32 %key, 31
  %middle = getelementptr inbounds i8, ptr %words, i32 21
  call void @llvm.memcpy.p0.p0.i32(ptr %middle, ptr %in, i32 %length, i1 false)
  %shifted = lshr i32 %key, 8
  %start = and i32 %shifted, 15
  %moved = getelementptr inbounds i32, ptr %words, i32 %start
  %source = getelementptr inbounds i8, ptr %words, i32 24
  %count = and i32 %key, 60
  call void @llvm.memmove.p0.p0.i32(ptr align 4 %moved, ptr align 4 %source, i32 %count, i1 false)
  call void @llvm.memmove.p0.p0.i32(ptr %middle, ptr %source, i32 13, i1 false)
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %out, ptr align 4 %words, i32 400, i1 false)
  %inside = getelementptr inbounds i8, ptr %out, i32 %start
  %further = getelementptr inbounds i8, ptr %out, i32 9
  call void @llvm.memmove.p0.p0.i32(ptr %inside, ptr %further, i32 %length, i1 false)
  ret void
}
