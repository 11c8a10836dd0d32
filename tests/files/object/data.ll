; Every kind of global, read back by the program itself.
; EXECUTE:
; EXECUTE: -function-sections -data-sections
; OUTPUT: early
; OUTPUT: usual
; OUTPUT: 13 3 -1 99 2
; OUTPUT: 5 7 0 42 1
; OUTPUT: text 8 1.5 30 0
; OUTPUT: late
$shared = comdat any

@early = private unnamed_addr constant [6 x i8] c"early\00"
@usual = private unnamed_addr constant [6 x i8] c"usual\00"
@0 = private unnamed_addr constant [5 x i8] c"late\00"
@numbers = private unnamed_addr constant [16 x i8] c"%d %d %d %d %d\0A\00"
@mixed = private unnamed_addr constant [17 x i8] c"%s %d %Lg %d %d\0A\00"
@"odd \22name\22" = internal constant [6 x i8] c"_text\00"

@bits = global <4 x i1> <i1 1, i1 0, i1 1, i1 1>
@array = global [3 x i32] [i32 1, i32 3, i32 5]
@second = alias i32, getelementptr (i8, ptr @array, i64 4)
@third = hidden alias i32, getelementptr (i8, ptr @second, i64 4)
@minus_one = global ptr inttoptr (i64 -1 to ptr)
@"\01verbatim" = weak global i32 99
@verbatim = external global i32
@shared = linkonce_odr global i32 2, comdat
@thread = thread_local global i32 7
@tentative = common global i32 0
@huge = internal global [100000000 x i8] zeroinitializer
@absent = extern_weak global i32
@never_used = extern_weak hidden global i32
@padded = global { x86_fp80, i8 } { x86_fp80 0xK3FFFC000000000000000, i8 8 }
@relative = constant { i32, i32 } { i32 0, i32 trunc (i64 sub (
    i64 ptrtoint (ptr getelementptr (i8, ptr @"odd \22name\22", i64 1) to i64),
    i64 ptrtoint (ptr @relative to i64)) to i32) }, section "distances"
@jump = internal constant i32 trunc (i64 sub (i64 ptrtoint (ptr blockaddress(@computed, %far) to i64),
    i64 ptrtoint (ptr blockaddress(@computed, %near) to i64)) to i32)
@ten = internal global i32 10, section "entries", align 4
@twenty = internal global i32 20, section "entries", align 4
@__start_entries = external global [2 x i32]
@chosen = ifunc i32 (), ptr @choose

@llvm.used = appending global [2 x ptr] [ptr @ten, ptr @twenty], section "llvm.metadata"
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
    { i32, ptr, ptr } { i32 65535, ptr @say_usual, ptr @shared },
    { i32, ptr, ptr } { i32 101, ptr @say_early, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [
    { i32, ptr, ptr } { i32 65535, ptr @say_late, ptr null }]

declare i32 @puts(ptr)
declare i32 @printf(ptr, ...)

define internal void @say_early() {
  call i32 @puts(ptr @early)
  ret void
}

define internal void @say_usual() comdat($shared) {
  call i32 @puts(ptr @usual)
  ret void
}

define private void @say_late() section ".text.late" {
  call i32 @puts(ptr @0)
  ret void
}

define internal i32 @answer() {
  ret i32 42
}

define internal ptr @choose() {
  ret ptr @answer
}

define i32 @computed() noinline {
  %distance = load volatile i32, ptr @jump
  %to = getelementptr i8, ptr blockaddress(@computed, %near), i32 %distance
  indirectbr ptr %to, [label %near, label %far]
near:
  ret i32 0
far:
  ret i32 1
}

define i32 @main() {
  %bits = load volatile i8, ptr @bits
  %a = zext i8 %bits to i32
  %b = load volatile i32, ptr @second
  %c = load volatile i32, ptr @minus_one
  %d = load volatile i32, ptr @verbatim
  %e = load volatile i32, ptr @shared
  call i32 (ptr, ...) @printf(ptr @numbers, i32 %a, i32 %b, i32 %c, i32 %d, i32 %e)

  %f = load volatile i32, ptr @third
  %own = call ptr @llvm.threadlocal.address.p0(ptr @thread)
  %g = load volatile i32, ptr %own
  %low = load volatile i32, ptr @tentative
  %high = load volatile i32, ptr getelementptr (i8, ptr @huge, i64 99999996)
  %h = or i32 %low, %high
  %i = call i32 @chosen()
  %j = call i32 @computed()
  call i32 (ptr, ...) @printf(ptr @numbers, i32 %f, i32 %g, i32 %h, i32 %i, i32 %j)

  %offset = load volatile i32, ptr getelementptr (i8, ptr @relative, i64 4)
  %k = getelementptr i8, ptr @relative, i32 %offset
  %after = load volatile i8, ptr getelementptr (i8, ptr @padded, i64 16)
  %l = zext i8 %after to i32
  %m = load volatile x86_fp80, ptr @padded
  %first = load volatile i32, ptr @__start_entries
  %next = load volatile i32, ptr getelementptr (i8, ptr @__start_entries, i64 4)
  %n = add i32 %first, %next
  %present = icmp ne ptr @absent, null
  %o = zext i1 %present to i32
  call i32 (ptr, ...) @printf(ptr @mixed, ptr %k, i32 %l, x86_fp80 %m, i32 %n, i32 %o)
  ret i32 0
}

!llvm.module.flags = !{!0}
!0 = !{i32 8, !"PIC Level", i32 2}
