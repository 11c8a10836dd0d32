; FAIL: --target x86_64-pc-windows-gnu
; CHECK: in COFF, an ifunc is not supported
@chosen = ifunc void (), ptr @choose
define ptr @choose() { ret ptr null }

; -----
; FAIL: --target x86_64-pc-windows-gnu
; CHECK: aligned past COFF's limit of 8192 bytes
@page = global i8 1, align 16384

; -----
; FAIL: --target x86_64-pc-windows-gnu
; CHECK: the personality @__gxx_personality_v0 is not supported
declare i32 @__gxx_personality_v0(...)
declare void @risky()
define void @careful() personality ptr @__gxx_personality_v0 {
  invoke void @risky() to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } catch ptr null
  ret void
done:
  ret void
}

; -----
; FAIL: --target x86_64-pc-windows-gnu
; CHECK: on Windows, the calling convention 'preserve_mostcc' is not supported
define preserve_mostcc void @rare() { ret void }

; -----
; FAIL: --target x86_64-pc-windows-msvc
; CHECK: the module flag "cfguard" is not supported
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"cfguard", i32 2}

; -----
; FAIL: --target x86_64-pc-windows-gnu
; FAIL: --target x86_64-pc-windows-gnu --emit asm
; CHECK: suffix is for another object format
define void @thread() {
  call void asm sideeffect "movq variable@GOTTPOFF(%rip), %rax", "~{rax}"()
  ret void
}
