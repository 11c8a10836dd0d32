; Each lane of a mask in a frozen aggregate is true or false, whatever its register held.
; EXECUTE: --passes none
define <4 x i32> @extend({ i32, <4 x i1> } %pair) noinline {
  %frozen = freeze { i32, <4 x i1> } %pair
  %mask = extractvalue { i32, <4 x i1> } %frozen, 1
  %lanes = sext <4 x i1> %mask to <4 x i32>
  ret <4 x i32> %lanes
}

define <4 x i32> @extend_poison(<4 x i32> %junk) noinline {
  %pair = insertvalue { i32, <4 x i1> } { i32 0, <4 x i1> zeroinitializer }, <4 x i1> poison, 1
  %frozen = freeze { i32, <4 x i1> } %pair
  %mask = extractvalue { i32, <4 x i1> } %frozen, 1
  %lanes = sext <4 x i1> %mask to <4 x i32>
  ret <4 x i32> %lanes
}

define i32 @main() {
  %any = call <4 x i32> @extend_poison(<4 x i32> splat (i32 5))
  %raised = add <4 x i32> %any, splat (i32 1)
  %most = call i32 @llvm.vector.reduce.umax.v4i32(<4 x i32> %raised)
  %is_torn = icmp ugt i32 %most, 1
  %kept = call <4 x i32> @extend({ i32, <4 x i1> } { i32 0, <4 x i1> <i1 1, i1 0, i1 1, i1 1> })
  %sum = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %kept)
  %is_changed = icmp ne i32 %sum, -3
  %wrong = or i1 %is_torn, %is_changed
  %status = zext i1 %wrong to i32
  ret i32 %status
}
