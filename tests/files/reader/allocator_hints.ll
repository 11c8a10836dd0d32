; RUN: --passes none --emit llvm-ir
; LLVM rejects these hints without `allockind`, so they go with it.
; CHECK-NOT: alloc-
; CHECK: "probe-stack"="inline-asm"
; CHECK-NOT: alloc-
declare ptr @allocate(i64) allockind("alloc,uninitialized") "alloc-family"="heap" "alloc-variant-zeroed"="allocate_zeroed" "probe-stack"="inline-asm"
declare ptr @allocate_zeroed(i64) allockind("alloc,zeroed") "alloc-family"="heap"
