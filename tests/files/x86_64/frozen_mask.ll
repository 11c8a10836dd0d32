; Each lane of a frozen mask is true or false, whatever its register held.
; EXECUTE: --passes none
define <4 x i32> @extend(<4 x i32> %junk) noinline {
  %mask = freeze <4 x i1> poison
  %lanes = sext <4 x i1> %mask to <4 x i32>
  ret <4 x i32> %lanes
}

define i32 @main() {
  %lanes = call <4 x i32> @extend(<4 x i32> splat (i32 5))
  %raised = add <4 x i32> %lanes, splat (i32 1)
  %most = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %raised)
  %wrong = icmp ugt i32 %most, 1
  %status = zext i1 %wrong to i32
  ret i32 %status
}
