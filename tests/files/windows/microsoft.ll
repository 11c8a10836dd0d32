; RUN: --target x86_64-pc-windows-msvc19.33.0 --emit asm
; CHECK-LABEL: guarded:
; CHECK: callq __chkstk
; CHECK: __security_cookie(%rip)
; CHECK: elsewhere(%rip)
; CHECK: callq __security_check_cookie
; CHECK-LABEL: library:
; CHECK: callq ldexp{{$}}
; CHECK: callq pow{{$}}
; CHECK: callq llroundf
; CHECK: .section .rdata,"dr",largest,"??_7A@@6B@"
; CHECK: .long guarded@IMGREL
; CHECK: .section .CRT$XCU,"dr"
; CHECK: .section .CRT$XCA00101,"dr"
; CHECK: .ascii " /DEFAULTLIB:libcmt.lib /EXPORT:guarded"
$"??_7A@@6B@" = comdat largest
@__ImageBase = external dso_local constant i8
@elsewhere = external global i32
@0 = private constant [2 x ptr] [ptr null, ptr @guarded], comdat($"??_7A@@6B@")
@offset = constant i32 trunc (i64 sub (i64 ptrtoint (ptr @guarded to i64), i64 ptrtoint (ptr @__ImageBase to i64)) to i32)
@llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @guarded, ptr null }, { i32, ptr, ptr } { i32 101, ptr @guarded, ptr null }]
@"??_7A@@6B@" = alias ptr, getelementptr (ptr, ptr @0, i64 1)
declare void @use(ptr, ptr)

define dllexport void @guarded() sspreq {
  %buffer = alloca [5000 x i8]
  call void @use(ptr %buffer, ptr @elsewhere)
  ret void
}

define i64 @library(float %x, i32 %n) {
  %scaled = call float @llvm.ldexp.f32.i32(float %x, i32 %n)
  %power = call float @llvm.powi.f32.i32(float %scaled, i32 %n)
  %whole = call i64 @llvm.lround.i64.f32(float %power)
  ret i64 %whole
}

!llvm.linker.options = !{!0}
!0 = !{!"/DEFAULTLIB:libcmt.lib"}

; -----
; With AVX, a call loses the upper halves of xmm6 to xmm15, but that is no reason to save them.
; RUN: --target x86_64-pc-windows-msvc --features +avx --emit asm
; CHECK-NOT: savexmm
; CHECK: vmovups %ymm{{[0-9]+}}, {{[0-9]*}}(%r{{[sb]}}p)
; CHECK: callq other
declare void @other()
define void @keeps(ptr %address) {
  %wide = load volatile <8 x float>, ptr %address
  call void @other()
  store <8 x float> %wide, ptr %address
  ret void
}

; -----
; A function of System V's convention does change them.
; RUN: --target x86_64-pc-windows-msvc --features +avx --emit asm
; RUN: --target x86_64-pc-windows-msvc --emit asm
; CHECK: .seh_pushreg %rsi
; CHECK: .seh_savexmm %xmm6
; CHECK: .seh_savexmm %xmm15
declare x86_64_sysvcc void @other()
define void @crosses() {
  call x86_64_sysvcc void @other()
  ret void
}
