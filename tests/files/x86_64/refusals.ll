; FAIL: --passes none
; CHECK: in @f: the calling convention 'arm_aapcscc' is not supported
define arm_aapcscc void @f() {
  ret void
}

; -----
; FAIL: --passes none
; CHECK: in @f: 'double' on this processor is not supported
define void @f(ptr %p) "target-features"="-sse,-sse2" {
  %x = load double, ptr %p
  %y = fadd double %x, %x
  store double %y, ptr %p
  ret void
}

; -----
; FAIL: --cpu pentium-9
; CHECK: 'pentium-9' is not an x86-64 processor
define void @f() {
  ret void
}

; -----
; FAIL: --passes none
; CHECK: in @f: the stack frame is larger than the limit
declare void @use(ptr)
define void @f() {
  %huge = alloca [5000000000 x i8]
  call void @use(ptr %huge)
  ret void
}

; -----
; FAIL: --passes none
; CHECK: in @f: an aggregate value has more members than the limit
define void @f(ptr %p, ptr %q) {
  %all = load volatile [100000 x i8], ptr %p
  store [100000 x i8] %all, ptr %q
  ret void
}

; -----
; FAIL: --passes none
; CHECK: in @f: invalid inline assembly: it needs more registers than there are
define void @f(i64 %x) {
  call void asm sideeffect "", "r,r,r,~{rax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},~{r11},~{r12},~{r13}"(i64 %x, i64 1, i64 2)
  ret void
}
