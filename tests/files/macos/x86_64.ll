; RUN: --target x86_64-apple-darwin22 --emit asm
; CHECK: .build_version macos, 13, 0, 0 sdk_version 14, 2, 0
; CHECK-LABEL: _addresses:
; CHECK: _own(%rip)
; CHECK: _replaceable@GOTPCREL(%rip)
; CHECK: verbatim@GOTPCREL(%rip)
; CHECK: _thread@TLVP(%rip), %rdi
; CHECK-NEXT: callq *(%rdi)
; CHECK-LABEL: _library:
; CHECK: movzwl {{%\w+}}, %e
; CHECK: callq ___extendhfsf2
; CHECK: ___exp10f
; CHECK-LABEL: _wrapper:
; CHECK: pushq %rcx
; CHECK: pushq %r11
; CHECK: .no_dead_strip _own
; CHECK: .weak_def_can_be_hidden _replaceable
; CHECK: .quad _thread$tlv$init
; CHECK: .section __DATA,__thread_bss,thread_local_zerofill
; CHECK: .section __DATA,__objc_classlist,regular,no_dead_strip
; CHECK: .alt_entry _inner
; CHECK: .linker_option "-framework", "Foundation"
@own = global [2 x i32] [i32 1, i32 2]
@replaceable = linkonce_odr unnamed_addr constant i32 0
@"\01verbatim" = external global i32
@thread = thread_local global i32 0
@placed = global ptr @own, section "__DATA, __objc_classlist, regular, no_dead_strip"
@llvm.used = appending global [1 x ptr] [ptr @own], section "llvm.metadata"
@inner = alias i32, getelementptr (i32, ptr @own, i64 1)

define void @addresses() {
  load volatile i32, ptr @own
  load volatile i32, ptr @replaceable
  load volatile i32, ptr @"\01verbatim"
  load volatile i32, ptr @thread
  ret void
}

define float @library(half %x) {
  %wide = fpext half %x to float
  %power = call float @llvm.exp10.f32(float %wide)
  ret float %power
}

declare void @initialise()
define cxx_fast_tlscc ptr @wrapper() {
  call void @initialise()
  ret ptr @thread
}

!llvm.linker.options = !{!0}
!llvm.module.flags = !{!1}
!0 = !{!"-framework", !"Foundation"}
!1 = !{i32 2, !"SDK Version", [2 x i32] [i32 14, i32 2]}

; -----
; In assembly, names have their underscore, and labels start with an L.
; RUN: --target x86_64-apple-macosx --passes none --emit asm
; CHECK: .p2align 3
; CHECK: {{(?m)^}}Lagain:
; CHECK: callq _callee
; CHECK: .section __TEXT,__const
; CHECK: .weak_reference _callee
declare extern_weak void @callee()
define void @caller() {
  call void asm sideeffect ".align 3; Lagain: call _callee; .const; .long 1; .text", ""()
  ret void
}
