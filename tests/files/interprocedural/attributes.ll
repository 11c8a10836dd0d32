; RUN: --passes function-attrs --emit llvm-ir
@kept = global ptr null

; CHECK: @copy(ptr captures(none) writeonly %to, ptr captures(none) readonly %from) #0
define void @copy(ptr %to, ptr %from) {
  %x = load i32, ptr %from
  store i32 %x, ptr %to
  ret void
}

; CHECK: @through_callee(ptr captures(none) readonly %p)
define void @through_callee(ptr %p) {
  %local = alloca i32
  call void @copy(ptr %local, ptr %p)
  ret void
}

; CHECK: @keeps(ptr %p) #{{\d}}
define void @keeps(ptr %p) {
  store ptr %p, ptr @kept
  br label %spin
spin:
  br label %spin
}

; Another copy of this may do more.
; CHECK: @inexact(ptr %p) {
define linkonce_odr void @inexact(ptr %p) {
  ret void
}

; CHECK: #0 = { norecurse nounwind willreturn memory(argmem: readwrite) }
; CHECK: { norecurse noreturn nounwind memory(write, argmem: none, inaccessiblemem: none) }
