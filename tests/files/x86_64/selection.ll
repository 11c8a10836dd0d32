; RUN: --passes none --emit asm
target triple = "x86_64-unknown-linux-gnu"
@table = dso_local global [8 x i32] zeroinitializer
@elsewhere = external global i32
declare i32 @callee(i32)

; CHECK-LABEL: address_mode:
; CHECK: addl 12(%rdi,%rsi,4), %e
define i32 @address_mode(ptr %base, i64 %index, i32 %x) {
  %row = getelementptr i32, ptr %base, i64 %index
  %cell = getelementptr i32, ptr %row, i64 3
  %value = load i32, ptr %cell
  %sum = add i32 %x, %value
  ret i32 %sum
}

; CHECK-LABEL: update_in_place:
; CHECK: orw $4, (%rdi)
define void @update_in_place(ptr %p) {
  %old = load i16, ptr %p
  %new = or i16 %old, 4
  store i16 %new, ptr %p
  ret void
}

; CHECK-LABEL: load_stays_before_a_store:
; CHECK: movl (%rdi), %e
; CHECK: movl $0, (%rsi)
; CHECK-NOT: (%rdi)
; CHECK: ret
define i32 @load_stays_before_a_store(ptr %p, ptr %q, i32 %x) {
  %old = load i32, ptr %p
  store i32 0, ptr %q
  %sum = xor i32 %x, %old
  ret i32 %sum
}

; CHECK-LABEL: narrow_load_is_not_widened:
; CHECK: movzbl (%rdi)
define i8 @narrow_load_is_not_widened(ptr %p, i8 %x) {
  %value = load i8, ptr %p
  %both = xor i8 %x, %value
  ret i8 %both
}

; CHECK-LABEL: fused_compare:
; CHECK-NOT: set
; CHECK: testb $1, 1(%rdi)
; CHECK-NEXT: j
define i32 @fused_compare(ptr %p) {
  %word = load i32, ptr %p
  %bit = and i32 %word, 256
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %no, label %yes
yes:
  ret i32 7
no:
  ret i32 9
}

; CHECK-LABEL: two_selects_one_compare:
; CHECK: cmp
; CHECK-NOT: cmp
; CHECK: cmov
; CHECK-NOT: cmp
; CHECK: cmov
define i64 @two_selects_one_compare(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f) {
  %less = icmp ult i64 %a, %b
  %x = select i1 %less, i64 %c, i64 %d
  %y = select i1 %less, i64 %e, i64 %f
  %both = xor i64 %x, %y
  ret i64 %both
}

; CHECK-LABEL: by_constants:
; CHECK-NOT: div
; CHECK: lea{{.*}},4)
; CHECK: ret
define i32 @by_constants(i32 %x) {
  %quotient = sdiv i32 %x, 7
  %product = mul i32 %quotient, 5
  ret i32 %product
}

; CHECK-LABEL: one_division:
; CHECK: divq
; CHECK-NOT: divq
; CHECK: ret
define i64 @one_division(i64 %a, i64 %b) {
  %remainder = urem i64 %a, %b
  %quotient = udiv i64 %a, %b
  %both = xor i64 %quotient, %remainder
  ret i64 %both
}

; CHECK-LABEL: free_extension:
; CHECK: imull
; CHECK-NOT: movl
; CHECK: ret
define i64 @free_extension(i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  br label %next
next:
  %wide = zext i32 %product to i64
  ret i64 %wide
}

; CHECK-LABEL: symbols:
; CHECK: elsewhere@GOTPCREL(%rip)
; CHECK: table+8(%rip)
define void @symbols() {
  %value = load i32, ptr @elsewhere
  store i32 %value, ptr getelementptr (i32, ptr @table, i64 2)
  ret void
}

; CHECK-LABEL: short_copy:
; CHECK-NOT: memcpy
; CHECK: movups 11(%rsi)
; CHECK-LABEL: long_copy:
; CHECK: memcpy
define void @short_copy(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 27, i1 false)
  ret void
}
define void @long_copy(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 2700, i1 false)
  ret void
}

; CHECK-LABEL: sibling:
; CHECK: jmp callee
define i32 @sibling(i32 %x) {
  %result = tail call i32 @callee(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: early_exit_needs_no_frame:
; CHECK-NOT: %rsp
; CHECK: test
; CHECK: call
define i32 @early_exit_needs_no_frame(i32 %x) {
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %quick, label %slow
quick:
  ret i32 0
slow:
  %result = call i32 @callee(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: loop_is_aligned_and_cold_code_last:
; CHECK: .p2align 4
; CHECK: ret
; CHECK: call{{.*}}callee
define void @loop_is_aligned_and_cold_code_last(ptr %p) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %p, %entry ], [ %next, %on ]
  %value = load i32, ptr %at
  %bad = icmp eq i32 %value, 5
  br i1 %bad, label %fail, label %on
fail:
  call i32 @callee(i32 1)
  unreachable
on:
  %next = getelementptr i32, ptr %at, i64 1
  %more = icmp ugt i32 %value, 9
  br i1 %more, label %loop, label %done
done:
  ret void
}
