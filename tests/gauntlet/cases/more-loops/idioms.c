/* Idioms of signal and image processing. Run them with `loops --cases`. */
#include <stdint.h>

typedef float exact;

void clamp_u8(int n, uint8_t out[n], const int16_t a[n]) {
    for (int i = 0; i < n; i++) out[i] = a[i] < 0 ? 0 : a[i] > 255 ? 255 : a[i];
}

void sat_add_u8(int n, uint8_t out[n], const uint8_t a[n], const uint8_t b[n]) {
    for (int i = 0; i < n; i++) { int s = a[i] + b[i]; out[i] = s > 255 ? 255 : s; }
}

void q15_mul(int n, int16_t out[n], const int16_t a[n], const int16_t b[n]) {
    for (int i = 0; i < n; i++) out[i] = (a[i] * b[i]) >> 15;
}

void q31_mul(int n, int32_t out[n], const int32_t a[n], const int32_t b[n]) {
    for (int i = 0; i < n; i++) out[i] = ((int64_t)a[i] * b[i]) >> 32;
}

void alpha(int n, uint8_t out[n], const uint8_t a[n], const uint8_t b[n], const uint8_t w[n]) {
    for (int i = 0; i < n; i++) out[i] = (a[i] * w[i] + b[i] * (255 - w[i]) + 128) >> 8;
}

void upper(int n, uint8_t s[n]) {
    for (int i = 0; i < n; i++) if (s[i] >= 'a' && s[i] <= 'z') s[i] -= 32;
}

void relu(int n, float a[n]) {
    for (int i = 0; i < n; i++) a[i] = a[i] > 0 ? a[i] : 0;
}

void unsigned_index(int n, uint32_t out[n], const uint32_t a[n + 1]) {
    for (unsigned i = 0; i < n; i++) out[i] = a[i + 1] - a[i];
}

void diff_restrict(int n, int16_t out[restrict n], const int16_t a[restrict n + 2]) {
    for (int i = 0; i < n; i++) out[i] = a[i + 2] + a[i + 1] + a[i];
}

void blur_f32(int n, float out[restrict n], const float a[restrict n + 2]) {
    for (int i = 0; i < n; i++) out[i] = (a[i] + a[i + 1] + a[i + 2]) * 0.33f;
}

void shift_down(int n, uint32_t a[n + 1]) {
    for (int i = 0; i < n; i++) a[i] = a[i + 1] * 3;
}

void shift_up(int n, uint16_t a[n + 1]) {
    for (int i = n; i > 0; i--) a[i] = a[i - 1] + 1;
}

void distance_eight(int n, uint32_t a[n + 8]) {
    for (int i = 0; i < n; i++) a[i + 8] = a[i] + 1;
}

void reverse_in_place(int n, uint8_t a[n]) {
    for (int i = 0, j = n - 1; i < j; i++, j--) { uint8_t t = a[i]; a[i] = a[j]; a[j] = t; }
}

void interleave(int n, int16_t out[2 * n], const int16_t l[n], const int16_t r[n]) {
    for (int i = 0; i < n; i++) out[2 * i] = l[i], out[2 * i + 1] = r[i];
}

void deinterleave(int n, float l[restrict n], float r[restrict n], const float a[restrict 2 * n]) {
    for (int i = 0; i < n; i++) l[i] = a[2 * i], r[i] = a[2 * i + 1];
}

void rgba_swap(int n, uint8_t p[4 * n]) {
    for (int i = 0; i < n; i++) { uint8_t r = p[4 * i], g = p[4 * i + 1], b = p[4 * i + 2], a = p[4 * i + 3]; p[4 * i] = b + 1, p[4 * i + 1] = a, p[4 * i + 2] = r, p[4 * i + 3] = g; }
}

void grey_to_rgb(int n, uint8_t out[restrict 3 * n], const uint8_t a[restrict n]) {
    for (int i = 0; i < n; i++) out[3 * i] = a[i], out[3 * i + 1] = a[i] >> 1, out[3 * i + 2] = ~a[i];
}

void norm3(int n, float out[restrict n], const float p[restrict 3 * n]) {
    for (int i = 0; i < n; i++) out[i] = p[3 * i] * p[3 * i] + p[3 * i + 1] * p[3 * i + 1] + p[3 * i + 2] * p[3 * i + 2];
}

void strided_store(int n, uint32_t out[restrict 2 * n], const uint32_t a[restrict n]) {
    for (int i = 0; i < n; i++) out[2 * i] = a[i] * 5 + 1;
}

void scatter(int n, uint32_t out[restrict 256], const uint8_t k[restrict n], const uint32_t a[restrict n]) {
    for (int i = 0; i < n; i++) out[k[i]] = a[i] + 1;
}

void lut_u8(int n, uint8_t out[restrict n], const uint8_t a[restrict n], const uint8_t t[restrict 256]) {
    for (int i = 0; i < n; i++) out[i] = t[a[i]];
}

void float_to_q15(int n, int16_t out[n], const exact a[n]) {
    for (int i = 0; i < n; i++) out[i] = (int)(a[i] * 1000);
}

void widen_f64(int n, double out[n], const float a[n]) {
    for (int i = 0; i < n; i++) out[i] = a[i] * 0.1;
}

void iota_float(int n, float out[n]) {
    for (int i = 0; i < n; i++) out[i] = i * 0.5f;
}

void divide_f32(int n, float out[n], const float a[n], const float b[n]) {
    for (int i = 0; i < n; i++) out[i] = a[i] / (__builtin_fabsf(b[i]) + 1);
}

void div7(int n, int32_t a[n]) {
    for (int i = 0; i < n; i++) a[i] = a[i] / 7;
}

void scramble(int n, uint32_t a[n]) {
    for (int i = 0; i < n; i++) { uint32_t x = a[i] * 0x9e3779b1u; x = x << 13 | x >> 19; a[i] = x ^ x >> 7; }
}

void swap_bytes(int n, uint32_t a[n]) {
    for (int i = 0; i < n; i++) a[i] = __builtin_bswap32(a[i]);
}

uint32_t popcount(int n, const uint32_t a[n]) {
    uint32_t s = 0;
    for (int i = 0; i < n; i++) s += __builtin_popcount(a[i]);
    return s;
}

void var_shift(int n, uint32_t a[restrict n], const uint32_t b[restrict n]) {
    for (int i = 0; i < n; i++) a[i] <<= b[i] & 31;
}

void add_u64(int n, uint64_t a[n], const uint64_t b[n]) {
    for (int i = 0; i < n; i++) a[i] += b[i] >> 3;
}

uint32_t product(int n, const uint32_t a[n]) {
    uint32_t p = 1;
    for (int i = 0; i < n; i++) p *= a[i] | 1;
    return p;
}

uint64_t energy(int n, const int32_t a[n]) {
    uint64_t s = 0;
    for (int i = 0; i < n; i++) s += (int64_t)a[i] * a[i];
    return s;
}

uint32_t sum_u8(int n, const uint8_t a[n]) {
    uint32_t s = 0;
    for (int i = 0; i < n; i++) s += a[i];
    return s;
}

uint32_t ssd(int n, const uint8_t a[n], const uint8_t b[n]) {
    uint32_t s = 0;
    for (int i = 0; i < n; i++) { int d = a[i] - b[i]; s += d * d; }
    return s;
}

uint32_t max_u8(int n, const uint8_t a[n]) {
    uint32_t m = 0;
    for (int i = 0; i < n; i++) if (a[i] > m) m = a[i];
    return m;
}

int all_equal(int n, const uint8_t a[n], const uint8_t b[n]) {
    int same = 1;
    for (int i = 0; i < n; i++) if (a[i] != b[i]) same = 0;
    return same;
}

int any_bool(int n, const int32_t a[n]) {
    _Bool any = 0;
    for (int i = 0; i < n; i++) any = any || a[i] == -5;
    return any;
}

int first_negative(int n, const int32_t a[n]) {
    int where = n;
    for (int i = n - 1; i >= 0; i--) if (a[i] < 0) where = i;
    return where;
}

int argmin(int n, const int32_t a[n]) {
    int where = 0, least = INT32_MAX;
    for (int i = 0; i < n; i++) if (a[i] <= least) least = a[i], where = i;
    return where;
}

int last_value(int n, const int32_t a[n]) {
    int last = 0;
    for (int i = 0; i < n; i++) if (a[i] < 0) last = a[i];
    return last;
}

uint32_t alternating(int n, const uint32_t a[n], const uint32_t b[n]) {
    uint32_t s = 0;
    for (int i = 0; i < n; i++) s = s + a[i] - b[i];
    return s;
}

uint32_t plus_or_minus(int n, const int32_t a[n], const uint32_t b[n]) {
    uint32_t s = 0;
    for (int i = 0; i < n; i++) if (a[i] > 0) s += b[i]; else s -= b[i];
    return s;
}

float sum_positive(int n, const exact a[n]) {
#pragma clang fp reassociate(on)
    float s = 0;
    for (int i = 0; i < n; i++) if (a[i] > 0) s += a[i];
    return s;
}

void delay(int n, uint32_t out[restrict n], const uint32_t a[restrict n]) {
    uint32_t previous = 0;
    for (int i = 0; i < n; i++) { out[i] = previous; previous = a[i] * 3; }
}

void cases(int n, int32_t out[restrict n], const int32_t a[restrict n]) {
    for (int i = 0; i < n; i++) switch (a[i] & 7) { case 0: out[i] = a[i] >> 2; break; case 3: out[i] = ~a[i]; break; case 5: out[i] = a[i] ^ 9; break; default: out[i] = 1; }
}

void step_two(int n, uint32_t a[2 * n]) {
    for (int i = 0; i < 2 * n; i += 2) a[i] += a[i + 1];
}

void count_down(int n, int16_t out[n], const int16_t a[n]) {
    while (n-- > 0) *out++ = -*a++;
}

void scale_by_pointer(int n, float a[n], const float k[1]) {
    for (int i = 0; i < n; i++) a[i] *= *k;
}

void matvec(int n, int32_t out[restrict 8], const int16_t m[restrict 8 * n], const int8_t v[restrict n]) {
    for (int r = 0; r < 8; r++) { int s = 0; for (int i = 0; i < n; i++) s += m[r * n + i] * v[i]; out[r] = s; }
}

uint32_t convolve(int n, const int16_t a[n], const int16_t b[n]) {
    uint32_t s = 0;
    for (int i = 0; i < n; i++) s += a[i] * b[n - 1 - i];
    return s;
}

void two_exits(int n, uint32_t a[n]) {
    for (int i = 0; i < n; i++) { if (i >= 900) break; a[i] += i; }
}

void fill_pattern(int n, uint16_t a[n]) {
    for (int i = 0; i < n; i++) a[i] = 0x1234;
}

void select_source(int n, uint32_t out[restrict n], const int32_t c[restrict n], const uint32_t a[restrict n], const uint32_t b[restrict n]) {
    for (int i = 0; i < n; i++) out[i] = c[i] > 0 ? a[i] : b[i];
}

void first_special(int n, uint32_t out[restrict n], const uint32_t a[restrict n]) {
    uint32_t bias = 100;
    for (int i = 0; i < n; i++) { out[i] = a[i] + bias; bias = 1; }
}
