; RUN: -O0 --emit asm
; CHECK: .section .rodata.str2.2,"aMS",@progbits,2
@wide = private unnamed_addr constant [2 x i16] [i16 65, i16 0]
; CHECK: .section .rodata.cst8,"aM",@progbits,8
@number = private unnamed_addr constant i64 5
; CHECK: .section .rodata,"a",@progbits
@inner_zero = private unnamed_addr constant [3 x i8] c"\00a\00"
; CHECK: .section .data.rel.ro,"aw",@progbits
@pointers = constant [3 x ptr] [ptr @wide, ptr @number, ptr @inner_zero]
; CHECK: .section .tbss,"awT",@nobits
@thread = thread_local global i32 0
; CHECK: .section .bss.own,"aw",@nobits
@zero = global i32 0, section ".bss.own"
; CHECK: .section .note.own,"a",@note
@note = constant i32 1, section ".note.own"
; CHECK: .section "two words","a",@progbits
@fixed = constant i32 1, section "two words"
; CHECK: .section "two words","aw",@progbits,unique,
@changing = global i32 1, section "two words"
; CHECK: .section .data.grouped,"awG",@progbits,group,comdat
$group = comdat any
@grouped = weak_odr protected global i32 1, comdat($group)
; CHECK: .section .data.kept,"awR",@progbits
@kept = internal global i32 1
@llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
; CHECK-NOT: unused
@unused = extern_weak global i32
; CHECK: .ident "rcc-backend

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
