; RUN: --passes sroa --emit llvm-ir

; CHECK-LABEL: define i32 @through_select
; CHECK-NEXT: select i1 %c, i32 1, i32 2
define i32 @through_select(i1 %c) {
  %x = alloca i32
  %y = alloca i32
  store i32 1, ptr %x
  store i32 2, ptr %y
  %p = select i1 %c, ptr %x, ptr %y
  %r = load i32, ptr %p
  ret i32 %r
}

; The other address may be invalid when it is not chosen.
; CHECK-LABEL: define i32 @unsafe_choice
; CHECK-NOT: {{alloca|load}}
; CHECK: br i1 %c
; CHECK: load i32, ptr %q
define i32 @unsafe_choice(i1 %c, ptr %q) {
  %x = alloca i32
  store i32 1, ptr %x
  %p = select i1 %c, ptr %x, ptr %q
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: define i32 @through_phi
; CHECK-NOT: alloca
; CHECK: phi i32
define i32 @through_phi(i1 %c) {
entry:
  %x = alloca i32
  %y = alloca i32
  store i32 1, ptr %x
  store i32 2, ptr %y
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi ptr [ %x, %entry ], [ %y, %other ]
  %r = load i32, ptr %p
  ret i32 %r
}

; CHECK-LABEL: define i32 @store_in_the_way
; CHECK: phi ptr
define i32 @store_in_the_way(i1 %c) {
entry:
  %x = alloca i32
  %y = alloca i32
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi ptr [ %x, %entry ], [ %y, %other ]
  store i32 1, ptr %x
  %r = load i32, ptr %p
  ret i32 %r
}
