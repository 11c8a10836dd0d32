; FAIL: -O0 --target x86_64-linux-gnu
; CHECK: an expression that no relocation can stand for
@target = global i32 0
@cut = global ptr inttoptr (i32 ptrtoint (ptr @target to i32) to ptr)
; -----
; FAIL: -O0 --target x86_64-linux-gnu
; CHECK: the local common symbol own
module asm ".local own"
define void @f() {
  call void asm sideeffect ".comm own, 4, 4", ""()
  ret void
}
