; EXECUTE: --cpu native
@lanes = global <8 x i32> <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 -28>

define i32 @main() {
  %all = load volatile <8 x i32>, ptr @lanes
  %sum = call i32 @llvm.vector.reduce.add(<8 x i32> %all)
  ret i32 %sum
}
