; RUN: --passes loop-idiom --emit llvm-ir
; CHECK-NOT: memset
; CHECK: store i8 0, ptr addrspace(256)
define void @clear(ptr addrspace(256) %start) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr inbounds i8, ptr addrspace(256) %start, i64 %i
  store i8 0, ptr addrspace(256) %at
  %next = add nuw nsw i64 %i, 1
  %more = icmp ult i64 %next, 1000
  br i1 %more, label %loop, label %done
done:
  ret void
}
