; The atomic operations that DXIL lacks, and those that it has, in a buffer, a local and group-shared memory.
@shared = internal addrspace(3) global [64 x [4 x i32]] undef

define void @update(ptr %cells, ptr %in, ptr %out) {
  %x = load i32, ptr %in
  %in.1 = getelementptr inbounds i32, ptr %in, i32 1
  %y = load i32, ptr %in.1
  %cell.1 = getelementptr inbounds i32, ptr %cells, i32 1
  %cell.2 = getelementptr inbounds i32, ptr %cells, i32 2
  store atomic i32 %x, ptr %cells monotonic, align 4
  store i32 %y, ptr %cell.1
  store atomic float 1.5, ptr %cell.2 release, align 4
  %a = atomicrmw sub ptr %cells, i32 %y monotonic
  %b = atomicrmw nand ptr %cells, i32 %x monotonic
  %c = atomicrmw max ptr %cells, i32 %y monotonic
  %d = atomicrmw umin ptr %cell.1, i32 %x monotonic
  %e = atomicrmw uinc_wrap ptr %cell.1, i32 %x monotonic
  %f = atomicrmw fadd ptr %cell.2, float 2.25 monotonic
  %g = cmpxchg ptr %cells, i32 %y, i32 %d seq_cst seq_cst
  fence seq_cst
  %won = extractvalue { i32, i1 } %g, 1
  %now = load atomic i32, ptr %cells acquire, align 4
  %chosen = select i1 %won, i32 %b, i32 %c
  %sum = add i32 %chosen, %now
  store i32 %sum, ptr %out
  %out.1 = getelementptr inbounds i32, ptr %out, i32 1
  call void @llvm.memcpy.p0.p0.i32(ptr align 4 %out.1, ptr align 4 %cells, i32 12, i1 false)
  ret void
}

define void @work(ptr %in, ptr %out) {
  %local = alloca [4 x i32]
  %out.1 = getelementptr inbounds i32, ptr %out, i32 4
  %out.2 = getelementptr inbounds i32, ptr %out, i32 8
  %out.3 = getelementptr inbounds i32, ptr %out, i32 12
  call void @update(ptr %out, ptr %in, ptr %out.1)
  call void @update(ptr %local, ptr %in, ptr %out.2)
  %row.at = getelementptr inbounds i8, ptr %in, i32 60
  %row = load i32, ptr %row.at
  %mine = getelementptr inbounds [4 x i32], ptr addrspace(3) @shared, i32 %row
  %flat = addrspacecast ptr addrspace(3) %mine to ptr
  call void @update(ptr %flat, ptr %in, ptr %out.3)
  ret void
}
