; RUN: --passes inline --emit llvm-ir
declare void @work(i32)

define void @mostly_large(i1 %all) {
  br i1 %all, label %large, label %done
large:
  call void @work(i32 1)
  call void @work(i32 2)
  call void @work(i32 3)
  call void @work(i32 4)
  call void @work(i32 5)
  call void @work(i32 6)
  call void @work(i32 7)
  call void @work(i32 8)
  call void @work(i32 9)
  br label %done
done:
  ret void
}

; CHECK-LABEL: define void @constant_argument
; CHECK-NOT: call
; CHECK-LABEL: define void @unknown_argument
; CHECK-NEXT: call void @mostly_large
define void @constant_argument() {
  call void @mostly_large(i1 false)
  ret void
}

define void @unknown_argument(i1 %all) {
  call void @mostly_large(i1 %all)
  ret void
}

define void @apply(ptr %f) {
  call void %f()
  ret void
}

define void @small() {
  call void @work(i32 10)
  ret void
}

; CHECK-LABEL: define void @uncovered_call
; CHECK-NEXT: call void @work(i32 10)
define void @uncovered_call() {
  call void @apply(ptr @small)
  ret void
}

define weak void @replaceable() {
  ret void
}

define void @marked() noinline {
  ret void
}

define void @newer_cpu() "target-features"="+avx2" {
  ret void
}

define void @dynamic_frame(i32 %n) {
  %p = alloca i8, i32 %n
  ret void
}

; CHECK-LABEL: define void @all_stay
; CHECK-NEXT: call void @replaceable
; CHECK-NEXT: call void @marked
; CHECK-NEXT: call void @newer_cpu
; CHECK-NEXT: call void @dynamic_frame
; CHECK-NEXT: call void @small(i32 1)
; CHECK-NEXT: call void @all_stay
define void @all_stay() {
  call void @replaceable()
  call void @marked()
  call void @newer_cpu()
  call void @dynamic_frame(i32 1)
  call void @small(i32 1)
  call void @all_stay()
  ret void
}
