; RUN: --passes sroa,instcombine --emit llvm-ir
declare void @use(ptr)

; CHECK-LABEL: define i32 @copied_fields
; CHECK-NEXT: ret i32 %a
define i32 @copied_fields(i32 %a) {
  %s = alloca { i64, i32, float }
  %t = alloca { i64, i32, float }
  call void @llvm.memset.p0.i64(ptr %s, i8 0, i64 16, i1 false)
  %in = getelementptr i8, ptr %s, i64 8
  store i32 %a, ptr %in
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 16, i1 false)
  %out = getelementptr i8, ptr %t, i64 8
  %x = load i32, ptr %out
  ret i32 %x
}

; CHECK-LABEL: define float @word_of_two_floats
; CHECK-NOT: alloca
; CHECK: lshr i64 %word, 32
define float @word_of_two_floats(i64 %word) {
  %pair = alloca [2 x float], align 8
  store i64 %word, ptr %pair
  %high = getelementptr i8, ptr %pair, i64 4
  %x = load float, ptr %high
  ret float %x
}

; CHECK-LABEL: define <4 x float> @lane
; CHECK-NEXT: insertelement <4 x float> %v, float %x, i64 2
define <4 x float> @lane(<4 x float> %v, float %x) {
  %u = alloca <4 x float>
  store <4 x float> %v, ptr %u
  %third = getelementptr i8, ptr %u, i64 8
  store float %x, ptr %third
  %r = load <4 x float>, ptr %u
  ret <4 x float> %r
}

; CHECK-LABEL: define i64 @aggregate
; CHECK-NEXT: extractvalue { ptr, i64 } %slice, 1
; CHECK-NEXT: ret
define i64 @aggregate({ ptr, i64 } %slice) {
  %s = alloca { ptr, i64 }
  store { ptr, i64 } %slice, ptr %s
  %length = getelementptr i8, ptr %s, i64 8
  %x = load i64, ptr %length
  ret i64 %x
}

; The piece keeps only the alignment that its offset gives it.
; CHECK-LABEL: define i32 @volatile_field
; CHECK-NEXT: alloca [4 x i8], align 4
; CHECK-NEXT: store volatile i32 1, ptr {{.*}}, align 4
; CHECK-NEXT: ret i32 2
define i32 @volatile_field() {
  %s = alloca [2 x i32], align 16
  %second = getelementptr i8, ptr %s, i64 4
  store i32 2, ptr %s
  store volatile i32 1, ptr %second
  %x = load i32, ptr %s
  ret i32 %x
}

; CHECK-LABEL: define i32 @address_in_a_local
; CHECK-NEXT: ret i32 7
define i32 @address_in_a_local() {
  %x = alloca i32
  %holder = alloca ptr
  store ptr %x, ptr %holder
  %p = load ptr, ptr %holder
  store i32 7, ptr %p
  %r = load i32, ptr %x
  ret i32 %r
}

; CHECK-LABEL: define i32 @escaped_and_indexed
; CHECK-NEXT: alloca [2 x i32]
; CHECK-NEXT: alloca [2 x i32]
define i32 @escaped_and_indexed(i64 %i) {
  %escaped = alloca [2 x i32]
  %indexed = alloca [2 x i32]
  call void @use(ptr %escaped)
  store i64 1, ptr %indexed, align 4
  %element = getelementptr i32, ptr %indexed, i64 %i
  %x = load i32, ptr %element
  ret i32 %x
}
