; RUN: --passes correlated-propagation --emit llvm-ir
declare void @effect(i32)

; CHECK-LABEL: @implied
; CHECK: call void @effect(i32 1)
; CHECK: icmp ult i32 %x, 20
define void @implied(i32 %x) {
  %small = icmp ult i32 %x, 10
  br i1 %small, label %inside, label %after
inside:
  %known = icmp slt i32 %x, 20
  %one = zext i1 %known to i32
  call void @effect(i32 %one)
  br label %after
after:
  %unknown = icmp ult i32 %x, 20
  %either = zext i1 %unknown to i32
  call void @effect(i32 %either)
  ret void
}

; CHECK-LABEL: @dereferenced
; CHECK: ret i1 false
define i1 @dereferenced(ptr %p) {
  store i32 0, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; CHECK-LABEL: @null_is_valid
; CHECK: icmp eq ptr %p, null
define i1 @null_is_valid(ptr %p) null_pointer_is_valid {
  store i32 0, ptr %p
  %null = icmp eq ptr %p, null
  ret i1 %null
}

; An equal pointer may belong to another object.
; CHECK-LABEL: @equal_pointers
; CHECK: store i32 1, ptr %p
@variable = global i32 0
define void @equal_pointers(ptr %p) {
  %same = icmp eq ptr %p, @variable
  br i1 %same, label %write, label %done
write:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: @impossible_case
; CHECK-NOT: i32 4,
; CHECK: ret void
define void @impossible_case(i32 %x) {
  %low = and i32 %x, 3
  switch i32 %low, label %done [ i32 1, label %one
                                 i32 4, label %one ]
one:
  call void @effect(i32 0)
  br label %done
done:
  ret void
}
