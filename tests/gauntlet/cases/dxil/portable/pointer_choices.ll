; Pointers that are chosen, walked, compared, subtracted and kept in memory.
@first = internal constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@second = internal constant [2 x [2 x i32]] [[2 x i32] [i32 50, i32 60], [2 x i32] [i32 70, i32 80]]
@table = internal constant [3 x ptr] [ptr @first, ptr getelementptr (i8, ptr @second, i32 8), ptr getelementptr (i8, ptr @first, i32 4)]

define void @work(ptr %in, ptr %out) {
entry:
  %local = alloca [4 x i32]
  %kept = alloca [2 x ptr]
  %key = load i32, ptr %in
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %local, ptr align 4 %in, i32 16, i1 false)
  %which = urem i32 %key, 3
  %row = getelementptr inbounds ptr, ptr @table, i32 %which
  %listed = load ptr, ptr %row
  store ptr %listed, ptr %kept
  %kept.1 = getelementptr inbounds ptr, ptr %kept, i32 1
  store ptr %local, ptr %kept.1
  %bits = lshr i32 %key, 4
  %side = and i32 %bits, 1
  %kept.at = getelementptr inbounds ptr, ptr %kept, i32 %side
  %taken = load ptr, ptr %kept.at
  %high = icmp slt i32 %key, 0
  %start = select i1 %high, ptr %in, ptr %taken
  %end = getelementptr inbounds i32, ptr %start, i32 2
  br label %walk

walk:
  %at = phi ptr [ %start, %entry ], [ %next, %walk ]
  %to = phi ptr [ %out, %entry ], [ %to.next, %walk ]
  %word = load i32, ptr %at
  store i32 %word, ptr %to
  %next = getelementptr inbounds i32, ptr %at, i32 1
  %to.next = getelementptr inbounds i32, ptr %to, i32 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %walk, label %done

done:
  %maybe = select i1 %high, ptr null, ptr %taken
  %is_null = icmp eq ptr %maybe, null
  %is_local = icmp eq ptr %taken, %local
  %one = insertelement <2 x i1> poison, i1 %is_null, i32 0
  %both = insertelement <2 x i1> %one, i1 %is_local, i32 1
  %truths = zext <2 x i1> %both to <2 x i32>
  store <2 x i32> %truths, ptr %to.next, align 4
  %further = getelementptr inbounds i32, ptr %taken, i32 %side
  %far = ptrtoint ptr %further to i32
  %near = ptrtoint ptr %taken to i32
  %distance = sub i32 %far, %near
  %out.4 = getelementptr inbounds i32, ptr %out, i32 4
  store i32 %distance, ptr %out.4
  ret void
}
