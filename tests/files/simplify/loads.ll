; RUN: --passes inferattrs,early-cse --emit llvm-ir
declare void @unknown()
declare void @keeps(ptr)
declare void @borrows(ptr captures(none))
declare i64 @strlen(ptr)

; CHECK-LABEL: @across_a_merge
; CHECK-NOT: load
; CHECK: phi i32
define i32 @across_a_merge(ptr %p, i1 %c) {
  store i32 1, ptr %p
  br i1 %c, label %change, label %join
change:
  store i32 2, ptr %p
  br label %join
join:
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: @part_of_a_store
; CHECK: ret i8 3
define i8 @part_of_a_store(ptr %p) {
  store i32 u0x04030201, ptr %p
  %third = getelementptr i8, ptr %p, i64 2
  %r = load i8, ptr %third
  ret i8 %r
}

; CHECK-LABEL: @distinct_places
; CHECK: ret i32 1
define i32 @distinct_places(ptr %p, ptr noalias %own, ptr %real, i64 %i, i64 %j) {
  %first = getelementptr { i32, i32 }, ptr %p, i64 %i, i32 0
  %second = getelementptr { i32, i32 }, ptr %p, i64 %j, i32 1
  store i32 1, ptr %first, !tbaa !4
  store i32 2, ptr %second
  store i32 3, ptr %own
  store float 4.0, ptr %real, !tbaa !5
  %length = call i64 @strlen(ptr %p)
  store i64 %length, ptr %own
  %r = load i32, ptr %first, !tbaa !4
  ret i32 %r
}

; CHECK-LABEL: @characters_alias_anything
; CHECK: load i32
define i32 @characters_alias_anything(ptr %p, ptr %text) {
  store i32 1, ptr %p, !tbaa !4
  store i8 0, ptr %text, !tbaa !6
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}

; CHECK-LABEL: @private_local
; CHECK: ret i32 1
define i32 @private_local() {
  %x = alloca i32
  call void @borrows(ptr %x)
  store i32 1, ptr %x
  call void @unknown()
  %r = load i32, ptr %x
  ret i32 %r
}

; CHECK-LABEL: @escaped_local
; CHECK: load i32
define i32 @escaped_local() {
  %x = alloca i32
  call void @keeps(ptr %x)
  store i32 1, ptr %x
  call void @unknown()
  %r = load i32, ptr %x
  ret i32 %r
}

; CHECK-LABEL: @acquire
; CHECK: load atomic
; CHECK-NEXT: load i32
define i32 @acquire(ptr %p) {
  store i32 1, ptr %p, !tbaa !4
  %ready = load atomic float, ptr @flag acquire, align 4, !tbaa !5
  %r = load i32, ptr %p, !tbaa !4
  ret i32 %r
}
@flag = global float 0.0

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}

; -----
; A store that changes only the memory's type is needed: the load would not see the first one.
; RUN: --passes instcombine,dse --emit llvm-ir
; CHECK: store i64 7, ptr %p
; CHECK: load i64, ptr %q
define i64 @retyped(ptr %p, ptr %q) {
  store i64 7, ptr %p, !tbaa !3
  store i64 7, ptr %p, !tbaa !4
  %result = load i64, ptr %q, !tbaa !4
  store i64 0, ptr %p, !tbaa !4
  ret i64 %result
}
!0 = !{!"root"}
!1 = !{!"long", !0, i64 0}
!2 = !{!"long long", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
