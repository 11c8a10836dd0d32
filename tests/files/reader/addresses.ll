; RUN: --passes none --emit llvm-ir
%row = type { i32, [10 x %cell] }
%cell = type { i16, i64 }

@table = global [4 x %row] zeroinitializer
; CHECK: @field = global ptr getelementptr (i8, ptr @table, i64 216)
@field = global ptr getelementptr ([4 x %row], ptr @table, i64 0, i64 1, i32 1, i64 2, i32 1)

; Each step ends on an address that the original passed through, but not halfway.
; CHECK-LABEL: @two_indexes
; CHECK-NEXT: sext i32 %i to i64
; CHECK-NEXT: getelementptr [168 x i8], ptr %p, i64 %1, i64 8
; CHECK-NEXT: %q = getelementptr inbounds [16 x i8], ptr %2, i64 %j
define ptr @two_indexes(ptr %p, i32 %i, i64 %j) {
  %q = getelementptr inbounds %row, ptr %p, i32 %i, i32 1, i64 %j, i32 0
  ret ptr %q
}

; CHECK-LABEL: @zero_offset
; CHECK-NEXT: ret ptr %p
define ptr @zero_offset(ptr %p) {
  %q = getelementptr %row, ptr %p, i64 0, i32 0
  ret ptr %q
}

; CHECK-LABEL: @huge_scale
; CHECK-NEXT: mul i64 %i, 8589934592
define ptr @huge_scale(ptr %p, i64 %i) {
  %q = getelementptr [8589934592 x i8], ptr %p, i64 %i
  ret ptr %q
}

; CHECK-LABEL: @narrow_constant
; CHECK-NEXT: getelementptr i8, ptr %p, i64 -4
define ptr @narrow_constant(ptr %p) {
  %q = getelementptr nusw i32, ptr %p, i8 255
  ret ptr %q
}

; CHECK-LABEL: @vector
; CHECK: shufflevector <2 x ptr>
; CHECK: getelementptr [4 x i8], ptr %p, <2 x i64> %i
define <2 x ptr> @vector(ptr %p, <2 x i64> %i) {
  %q = getelementptr i32, ptr %p, <2 x i64> %i
  ret <2 x ptr> %q
}
