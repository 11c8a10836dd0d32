// RUN: --emit asm
// CLANG: -march=x86-64-v4
// CHECK: vaddps {{.*}}{1to16}, %zmm{{.*}}{%k{{[1-7]}}}{z}
#include <immintrin.h>
__m512 masked(__m512 x, float *y, __mmask16 lanes) {
  __asm__("vaddps %2%{1to16%}, %0, %0 %{%1%}%{z%}" : "+v"(x) : "Yk"(lanes), "m"(*y));
  return x;
}
