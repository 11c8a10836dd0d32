; RUN: --passes simplifycfg<hoist-common-insts;sink-common-insts> --emit llvm-ir
declare void @left()
declare void @right()
declare void @report(i32)

; CHECK-LABEL: @both_ends
; CHECK-NEXT: store i32 0, ptr %p
; CHECK-NEXT: br i1 %c
; CHECK: phi i32
; CHECK-NEXT: call void @report
define void @both_ends(i1 %c, ptr %p) {
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p
  call void @left()
  call void @report(i32 1)
  br label %join
b:
  store i32 0, ptr %p
  call void @right()
  call void @report(i32 2)
  br label %join
join:
  ret void
}

; CHECK-LABEL: @kept_apart
; CHECK: call void @report(i32 1)
; CHECK: call void @report(i32 1)
define void @kept_apart(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @report(i32 1) nomerge
  br label %join
b:
  call void @report(i32 1) nomerge
  br label %join
join:
  ret void
}
