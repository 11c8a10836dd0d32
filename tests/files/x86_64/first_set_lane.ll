; EXECUTE: --passes none
define i32 @first(<8 x i16> %lanes) noinline {
  %large = icmp ugt <8 x i16> %lanes, splat (i16 9)
  %index = call i32 @llvm.experimental.cttz.elts.i32.v8i1(<8 x i1> %large, i1 false)
  ret i32 %index
}

define i32 @main() {
  %five = call i32 @first(<8 x i16> <i16 0, i16 1, i16 9, i16 3, i16 4, i16 50, i16 6, i16 70>)
  %eight = call i32 @first(<8 x i16> zeroinitializer)
  %both = mul i32 %five, %eight
  %wrong = sub i32 %both, 40
  ret i32 %wrong
}
