; RUN: --passes reassociate,sink --emit llvm-ir
declare void @use(i32)

; CHECK-LABEL: @invariants_gather
; CHECK: sub i32 %a, %b
; CHECK: loop:
; CHECK: %shared = xor i32 %i, %a
; CHECK-NEXT: xor i32 %shared, %b
define void @invariants_gather(i32 %a, i32 %b, i1 %more) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %partial = add i32 %a, %i
  %next = sub i32 %partial, %b
  %shared = xor i32 %i, %a
  %mixed = xor i32 %shared, %b
  call void @use(i32 %shared)
  call void @use(i32 %mixed)
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @needed_on_one_side
; CHECK-NEXT: load i32
; CHECK-NEXT: store
; CHECK: rare:
; CHECK-NEXT: mul
define void @needed_on_one_side(ptr %p, i1 %c) {
  %old = load i32, ptr %p
  %square = mul i32 %old, %old
  store i32 0, ptr %p
  br i1 %c, label %rare, label %done
rare:
  call void @use(i32 %square)
  br label %done
done:
  ret void
}
