// The intrinsics that libraries reach after asking `cpuid`, against known answers.
// CLANG: -msse4.2 -maes -mpclmul
// EXECUTE
#include <immintrin.h>
#include <stdlib.h>

#define REQUIRE(condition) if (!(condition)) exit(__LINE__)
static volatile int one = 1;
static const unsigned char digits[16] = "123456789";

int main(void) {
  unsigned sum = -one;
  for (int i = 0; i < 9; i++) sum = _mm_crc32_u8(sum, digits[i]);
  REQUIRE(~sum == 0xe3069283);

  __m128i zero = _mm_set1_epi8(one - 1), text = _mm_loadu_si128((const __m128i *)digits);
  __m128i substituted = _mm_aesenclast_si128(zero, zero);
  REQUIRE(_mm_cvtsi128_si64(substituted) == 0x6363636363636363);
  REQUIRE(_mm_testz_si128(_mm_aesdeclast_si128(substituted, zero), _mm_set1_epi8(-1)));
  REQUIRE(_mm_cvtsi128_si64(_mm_clmulepi64_si128(_mm_set_epi64x(7 * one, 0), _mm_set_epi64x(0, 3), 0x01)) == 9);
  REQUIRE(_mm_cmpistri(_mm_cvtsi32_si128('7' * one), text, _SIDD_CMP_EQUAL_ANY) == 6);
  REQUIRE(_mm_cvtsi128_si32(_mm_shuffle_epi8(text, _mm_cvtsi32_si128(0x80000108 * one))) == 0x00313239);
  REQUIRE(_mm_cvtsi128_si32(_mm_sad_epu8(text, zero)) == 8 * '0' + 36);
  REQUIRE(_mm_movemask_epi8(_mm_cmpeq_epi8(text, zero)) == 0xfe00);

  unsigned long long low, high;
  REQUIRE(_addcarry_u64(_addcarry_u64(0, -one, 2, &low), -1, 0, &high) == 1 && low == 1 && high == 0);
}
