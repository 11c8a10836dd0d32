; RUN: --passes dxil-legalize --emit llvm-ir
; CHECK-LABEL: @bytes
; CHECK-NOT: i8
; CHECK: and i32 %{{\w+}}, 255
; CHECK-NOT: i8
; CHECK-LABEL: @newer
; CHECK-NOT: freeze
; CHECK: fsub float -0
; CHECK-LABEL: @memory
; CHECK: alloca [4 x i32]
; CHECK-NOT: memset
; CHECK: store i32 16843009
; CHECK: lshr i32 %offset, 2
target triple = "dxil-unknown-shadermodel6.0-compute"

define i32 @bytes(i32 %x) {
  %low = trunc i32 %x to i8
  %sum = add i8 %low, %low
  %wide = zext i8 %sum to i32
  ret i32 %wide
}

define float @newer(float %x) {
  %frozen = freeze float %x
  %negated = fneg float %frozen
  ret float %negated
}

define i32 @memory(i32 %offset) {
  %local = alloca [16 x i8], align 4
  call void @llvm.memset.p0.i32(ptr align 4 %local, i8 1, i32 16, i1 false)
  %at = getelementptr inbounds i8, ptr %local, i32 %offset
  %x = load i32, ptr %at, align 4
  ret i32 %x
}

; -----
; RUN: --passes dxil-prepare --emit llvm-ir
; CHECK: load i32, ptr %p, align 4{{$}}
; CHECK: %y = or i32 %x, 0
; CHECK-NOT: mustprogress
; CHECK-NOT: frame-pointer
; CHECK-NOT: !custom
target triple = "dxil-unknown-shadermodel6.0-compute"

define i32 @f(ptr %p) mustprogress "frame-pointer"="all" {
  %x = load i32, ptr %p, !noundef !0
  %y = or disjoint i32 %x, poison
  ret i32 %y
}

!custom = !{!0}
!0 = !{}
