; RUN: --passes jump-threading --emit llvm-ir
declare void @effect(i32)

; CHECK-LABEL: @same_test_twice
; CHECK: br i1 %c
; CHECK-NOT: br i1
; CHECK: }
define i32 @same_test_twice(i32 %x) {
entry:
  %c = icmp sgt i32 %x, 10
  br i1 %c, label %large, label %join
large:
  call void @effect(i32 0)
  br label %join
join:
  %rank = phi i32 [ 1, %large ], [ 2, %entry ]
  %sum = add i32 %rank, %x
  %again = icmp slt i32 %x, 11
  br i1 %again, label %small, label %done
small:
  call void @effect(i32 %sum)
  br label %done
done:
  ret i32 %sum
}

; CHECK-LABEL: @may_not_be_copied
; CHECK: br i1 %flag
define void @may_not_be_copied(i1 %c) {
entry:
  br i1 %c, label %other, label %join
other:
  call void @effect(i32 0)
  br label %join
join:
  %flag = phi i1 [ true, %other ], [ false, %entry ]
  call void @effect(i32 1) convergent
  br i1 %flag, label %more, label %done
more:
  call void @effect(i32 2)
  br label %done
done:
  ret void
}
