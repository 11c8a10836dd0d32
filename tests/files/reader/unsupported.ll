; FAIL: --emit llvm-ir
; CHECK: the calling convention 'ghccc' is not supported
declare ghccc void @f()
; -----
; FAIL: --emit llvm-ir
; CHECK: the attribute 'swifterror' is not supported
declare void @f(ptr swifterror)
; -----
; FAIL: --emit llvm-ir
; CHECK: the attribute 'sanitize_address' is not supported
attributes #0 = { nounwind sanitize_address }
define void @f() #0 {
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the attribute "split-stack" is not supported
define void @f() "split-stack" {
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the property 'gc' is not supported
define void @f() gc "statepoint-example" {
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the function data 'prefix' is not supported
define void @f() prefix { i32 } { i32 1 } {
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the operand bundle "deopt" is not supported
define void @f(i32 %x, ptr %p, i1 %c) {
  call void %p() [ "deopt"() ]
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the funclet instruction 'cleanuppad' is not supported
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = cleanuppad within none []
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: the intrinsic @llvm.memcpy.element.unordered.atomic.p0.p0.i32 is not supported
define void @f(i32 %x, ptr %p, i1 %c) {
  call void @llvm.memcpy.element.unordered.atomic.p0.p0.i32(ptr %p, ptr %p, i32 %x, i32 1)
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: a scalable vector is not supported
declare <vscale x 4 x i32> @f()
; -----
; FAIL: --emit llvm-ir
; CHECK: the type 'ppc_fp128' is not supported
declare ppc_fp128 @f()
; -----
; FAIL: --emit llvm-ir
; CHECK: wider than the limit of 65535 bits
declare i65536 @f()
; -----
; FAIL: --emit llvm-ir
; CHECK: larger than the limit of 1048576 bytes
define void @f(i32 %x, ptr %p, i1 %c) {
  %y = load [1099511627776 x {}], ptr %p
  ret void
}
; -----
; FAIL: --emit llvm-ir
; CHECK: larger than the limit of 2147483648 bytes
@g = constant [1099511627776 x i8] zeroinitializer
