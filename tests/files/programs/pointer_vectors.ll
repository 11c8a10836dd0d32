; PLATFORMS: x86_64 aarch64
; EXECUTE
define <2 x ptr> @round_down(<2 x ptr> %pointers, <2 x i64> %steps) noinline {
  %moved = getelementptr i32, <2 x ptr> %pointers, <2 x i64> %steps
  %aligned = call <2 x ptr> @llvm.ptrmask.v2p0.v2i64(<2 x ptr> %moved, <2 x i64> splat (i64 -16))
  ret <2 x ptr> %aligned
}

@cells = global [8 x i32] [i32 9, i32 9, i32 9, i32 9, i32 0, i32 9, i32 9, i32 9], align 16

define i32 @main() {
  %both = call <2 x ptr> @round_down(<2 x ptr> <ptr @cells, ptr @cells>, <2 x i64> <i64 1, i64 6>)
  %second = extractelement <2 x ptr> %both, i32 1
  %zero = load i32, ptr %second
  ret i32 %zero
}
