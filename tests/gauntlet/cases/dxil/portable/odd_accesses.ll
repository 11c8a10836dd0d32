; Loads and stores of every size at every alignment, in a buffer, a local, a constant and group-shared memory.
@bytes = internal constant [11 x i8] c"\01\23\45\67\89\AB\CD\EF\10\32\54"
@mixed = internal constant { i16, double, [2 x <3 x i8>], float } { i16 -7, double 2.5, [2 x <3 x i8>] [<3 x i8> <i8 1, i8 2, i8 3>, <3 x i8> <i8 4, i8 5, i8 6>], float 1.5 }
@shared = internal addrspace(3) global [64 x [19 x i8]] undef

define void @scramble(ptr %to, ptr %from, i32 %key) {
  %a = and i32 %key, 7
  %key.b = lshr i32 %key, 3
  %b = and i32 %key.b, 7
  %from.a = getelementptr inbounds i8, ptr %from, i32 %a
  %to.b = getelementptr inbounds i8, ptr %to, i32 %b
  %long = load i64, ptr %from.a, align 1
  store i64 %long, ptr %to.b, align 1
  %from.3 = getelementptr inbounds i8, ptr %from, i32 3
  %to.14 = getelementptr inbounds i8, ptr %to, i32 14
  %odd = load i24, ptr %from.3, align 1
  store i24 %odd, ptr %to.14, align 1
  %from.short = getelementptr inbounds i16, ptr %from, i32 %b
  %to.short = getelementptr inbounds i16, ptr %to, i32 %a
  %short = load i16, ptr %from.short, align 1
  store i16 %short, ptr %to.short, align 1
  %bits = load <8 x i1>, ptr %from.a, align 1
  %flipped = shufflevector <8 x i1> %bits, <8 x i1> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  %to.18 = getelementptr inbounds i8, ptr %to, i32 18
  store <8 x i1> %flipped, ptr %to.18, align 1
  ret void
}

define void @work(ptr %in, ptr %out) {
  %local = alloca [19 x i8]
  %key = load i32, ptr %in
  %data = getelementptr inbounds i8, ptr %in, i32 4
  call void @scramble(ptr %out, ptr %data, i32 %key)

  call void @llvm.memset.p0.i32(ptr %local, i8 9, i32 19, i1 false)
  call void @scramble(ptr %local, ptr %data, i32 %key)
  %out.1 = getelementptr inbounds i8, ptr %out, i32 33
  call void @llvm.memcpy.p0.p0.i32(ptr %out.1, ptr %local, i32 19, i1 false)

  ; Threads have neighbouring rows, which share words.
  %row.at = getelementptr inbounds i8, ptr %in, i32 60
  %row = load i32, ptr %row.at
  %mine = getelementptr inbounds [19 x i8], ptr addrspace(3) @shared, i32 %row
  %flat = addrspacecast ptr addrspace(3) %mine to ptr
  call void @llvm.memset.p0.i32(ptr %flat, i8 -3, i32 19, i1 false)
  call void @scramble(ptr %flat, ptr %local, i32 %key)
  %out.2 = getelementptr inbounds i8, ptr %out, i32 64
  call void @llvm.memcpy.p0.p0.i32(ptr %out.2, ptr %flat, i32 19, i1 false)

  %at = and i32 %key, 7
  %bytes.at = getelementptr inbounds i8, ptr @bytes, i32 %at
  %word = load i32, ptr %bytes.at, align 1
  %out.3 = getelementptr inbounds i8, ptr %out, i32 96
  store i32 %word, ptr %out.3
  %lanes = getelementptr inbounds i8, ptr @mixed, i32 16
  %third = urem i32 %key, 3
  %lane.at = getelementptr inbounds i8, ptr %lanes, i32 %third
  %lane = load i8, ptr %lane.at
  %out.4 = getelementptr inbounds i8, ptr %out, i32 101
  store i8 %lane, ptr %out.4
  ret void
}
