// What not every machine can run is only disassembled here.
// CLANG: -march=icelake-server
// RUN: --emit asm
#include <immintrin.h>

// CHECK-LABEL: hash:
// CHECK: sha256rnds2
__m128i hash(__m128i a, __m128i b, __m128i c) { return _mm_sha256rnds2_epu32(a, b, c); }

// CHECK-LABEL: dot:
// CHECK: vpdpbusd {{.*}}%zmm
__m512i dot(__m512i sum, __m512i a, __m512i b) { return _mm512_dpbusd_epi32(sum, a, b); }

// CHECK-LABEL: carryless:
// CHECK: vpclmulqdq $17, {{.*}}%zmm
__m512i carryless(__m512i a, __m512i b) { return _mm512_clmulepi64_epi128(a, b, 0x11); }

// CHECK-LABEL: keep:
// CHECK: vpcompressd {{.*}}{%k
// CHECK: vzeroupper
void keep(int *out, const __m512i *in, __mmask16 lanes) { _mm512_mask_compressstoreu_epi32(out, lanes, *in); }

// CHECK-LABEL: below:
// CHECK: vucomiss
int below(__m128 a, __m128 b) { return _mm_comi_round_ss(a, b, _CMP_LT_OQ, _MM_FROUND_NO_EXC); }
