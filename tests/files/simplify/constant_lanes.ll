; RUN: -O2 --emit llvm-ir
; CHECK: ret <5 x i12> <i12 513, i12 48, i12 64, i12 80, i12 96>
define <5 x i12> @odd_numbers_of_lanes() {
  %cast = bitcast <3 x i20> <i20 197121, i20 1024, i20 24581> to <5 x i12>
  ret <5 x i12> %cast
}
