; RUN: --passes codegenprepare --emit llvm-ir
target triple = "x86_64-unknown-linux-gnu"
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)

; CHECK-LABEL: @swaps
; CHECK-NEXT: @llvm.bswap.i32
; CHECK-NEXT: asm "notl
define i32 @swaps(i32 %x) {
  %swapped = call i32 asm "bswap $0", "=r,0,~{flags}"(i32 %x)
  %other = call i32 asm "notl $0", "=r,0"(i32 %swapped)
  ret i32 %other
}

; CHECK-LABEL: @fortified
; CHECK-NEXT: @llvm.memcpy
; CHECK-NEXT: @__memcpy_chk
define void @fortified(ptr %to, ptr %from, i64 %size) {
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %size, i64 -1)
  call ptr @__memcpy_chk(ptr %to, ptr %from, i64 %size, i64 16)
  ret void
}

; CHECK-LABEL: @aligned
; CHECK: @llvm.memset{{.*}}align 4 %inner
define void @aligned() {
  %local = alloca [32 x i8], align 16
  %inner = getelementptr i8, ptr %local, i64 4
  call void @llvm.memset.p0.i64(ptr %inner, i8 0, i64 20, i1 false)
  ret void
}

; CHECK-LABEL: @slow_arm
; CHECK-NOT: fdiv
; CHECK: br i1
; CHECK: phi
; CHECK-NEXT: fadd
; CHECK-NEXT: select
define double @slow_arm(i1 %wanted, double %x, double %y) {
  %quotient = fdiv double %x, %y
  %first = select i1 %wanted, double %quotient, double %x
  %sum = fadd double %first, %y
  %second = select i1 %wanted, double %x, double %sum
  ret double %second
}
