// NEON as codecs, hashes and parsers use it.
#include <arm_neon.h>
#include "../lanes.h"

__attribute__((noinline)) uint8x16x3_t rotate(uint8x16x3_t colours, uint8x8_t weight) {
    uint16x8_t grey = vmlal_u8(vmull_u8(vget_low_u8(colours.val[0]), weight), vget_high_u8(colours.val[1]), weight);
    return (uint8x16x3_t){{colours.val[2], vcombine_u8(vqrshrn_n_u16(grey, 7), vmovn_u16(grey)), colours.val[0]}};
}

int main(void) {
    fill();
    for (int at = 0; at < 900; at += 38) {
        uint8_t *bytes = (uint8_t *)data + at, out[48];
        uint8x16_t a = vld1q_u8(bytes), b = vld1q_u8(bytes + 16);
        int16x8_t x = vreinterpretq_s16_u8(a), y = vreinterpretq_s16_u8(b);
        vst3q_u8(out, rotate(vld3q_u8(bytes), vld1_dup_u8(bytes + 50)));
        mix("pixels", out, sizeof out);
        MIX("probe", vshrn_n_u16(vreinterpretq_u16_u8(vceqq_u8(a, vdupq_n_u8(bytes[5]))), 4));
        MIX("motion", vpadalq_u16(vdupq_n_u32(at), vpaddlq_u8(vabdq_u8(vrhaddq_u8(a, b), vqsubq_u8(a, b)))));
        MIX("filter", vqmovun_s16(vqaddq_s16(vqrdmulhq_s16(x, y), vshlq_s16(x, vshrq_n_s16(y, 12)))));
        MIX("lookup", vtbl2_u8((uint8x8x2_t){{vget_low_u8(a), vget_high_u8(a)}}, vshr_n_u8(vget_low_u8(b), 3)));
        MIX("permute", vzipq_u8(vextq_u8(a, b, 3), vrev32q_u8(vbslq_u8(vtstq_u8(a, b), vcntq_u8(a), vclzq_u8(b)))));
        MIX("insert", vsriq_n_u8(vshlq_n_u8(a, 5), vsetq_lane_u8(vgetq_lane_u8(a, 9), b, 2), 3));
        float32x4_t real = vcvtq_n_f32_s32(vmovl_s16(vget_low_s16(x)), 4);
        MIX("real", vcvtq_s32_f32(vmaxq_f32(vmulq_lane_f32(real, vget_high_f32(real), 1), vrecpeq_f32(real))));
        MIX("across", vaddlvq_u8(vqtbl1q_u8(a, vshrq_n_u8(b, 3))) + vmaxvq_s16(vpaddq_s16(x, y)));
        MIX("fused", vcvtnq_s32_f32(vfmaq_laneq_f32(real, vsqrtq_f32(vabsq_f32(real)), real, 3)));
    }
    report();
}
