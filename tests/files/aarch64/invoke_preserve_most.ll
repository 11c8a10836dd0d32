; The unwinder does not restore the registers that only these conventions preserve.
; PLATFORMS: aarch64
; LINK: -lstdc++
; EXECUTE
@seed = global i64 1234567
@_ZTIi = external constant ptr

declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare i32 @__gxx_personality_v0(...)

define preserve_mostcc void @fail() noinline {
  call void asm sideeffect "mov x9, #0", "~{x9}"()
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  ret void
}

define i32 @main() personality ptr @__gxx_personality_v0 {
  %a = load volatile i32, ptr @seed
  invoke preserve_mostcc void @fail() to label %ok unwind label %pad
ok:
  ret i32 9
pad:
  %l = landingpad {ptr, i32} catch ptr null
  %r = icmp ne i32 %a, 1234567
  %z = zext i1 %r to i32
  ret i32 %z
}
