; RUN: --passes globalopt,globaldce --emit llvm-ir
$group = comdat any
; CHECK: @only_read = internal constant i32 1
; CHECK-NOT: @only_written
; CHECK: @changed = internal global
; CHECK: @escaped = internal global
; CHECK: @watched = internal global
; CHECK: @in_group = linkonce_odr global
; CHECK-NOT: @unused
@only_read = internal global i32 1
@only_written = internal global [2 x i32] zeroinitializer
@changed = internal global i32 1
@escaped = internal global i32 1
@watched = internal global i32 1
@group = linkonce_odr global i32 1, comdat
@in_group = linkonce_odr global i32 1, comdat($group)

define i32 @user(i64 %i, ptr %out) {
  %a = load i32, ptr @only_read
  store i32 1, ptr @only_read
  %p = getelementptr i32, ptr @only_written, i64 %i
  store i32 %a, ptr %p
  %b = load i32, ptr @changed
  store i32 2, ptr @changed
  store ptr @escaped, ptr %out
  store volatile i32 2, ptr @watched
  store i32 2, ptr @group
  %sum = add i32 %a, %b
  ret i32 %sum
}

define internal void @unused() {
  call void @unused()
  ret void
}
