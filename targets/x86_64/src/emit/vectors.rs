//! Moves of vector and mask registers, and `vzeroupper`.

use iced_x86::{Code, OpKind};
use rcc_ir::{Block, Convention};
use regalloc2::Allocation;

use super::Emit;
use super::operands::{Arg, register};
use crate::features::Features;
use crate::registers::Size;

impl Emit<'_, '_> {
    fn has_avx(&self) -> bool {
        self.target.features.contains(Features::AVX)
    }

    #[inline]
    pub(super) fn enter_block(&mut self, block: Block) {
        let wide = &self.function.wide;
        if wide.size > 0 {
            self.is_dirty = wide.follows(block);
            self.moved = Size::of_vector(if wide.holds(block) { 8 * wide.size } else { 0 });
        }
    }

    /// For where no wide vector is live in a register.
    pub(super) fn clear_upper_halves(&mut self) {
        if std::mem::take(&mut self.is_dirty) && self.target.convention != Convention::PreserveAll {
            self.op(Code::VEX_Vzeroupper, &[]);
        }
    }

    pub(super) fn copy_vector(&mut self, size: Size, from: Arg, to: Arg) {
        use Code::*;
        let [copy, load, store] = match size {
            Size::Zmm => [
                EVEX_Vmovaps_zmm_k1z_zmmm512,
                EVEX_Vmovups_zmm_k1z_zmmm512,
                EVEX_Vmovups_zmmm512_k1z_zmm,
            ],
            Size::Ymm => [
                VEX_Vmovaps_ymm_ymmm256,
                VEX_Vmovups_ymm_ymmm256,
                VEX_Vmovups_ymmm256_ymm,
            ],
            _ if self.has_avx() => [
                VEX_Vmovaps_xmm_xmmm128,
                VEX_Vmovups_xmm_xmmm128,
                VEX_Vmovups_xmmm128_xmm,
            ],
            _ => [Movaps_xmm_xmmm128, Movups_xmm_xmmm128, Movups_xmmm128_xmm],
        };
        let code = match (from, to) {
            (Arg::Memory(_), _) => load,
            (_, Arg::Memory(_)) => store,
            _ => copy,
        };
        self.is_dirty |= size.is_wide();
        self.op(code, &[to, from]);
    }

    pub(super) fn copy_mask(&mut self, from: Allocation, to: Allocation) {
        let codes = match self.target.features.contains(Features::AVX512BW) {
            true => [Code::VEX_Kmovq_kr_km64, Code::VEX_Kmovq_m64_kr],
            false => [Code::VEX_Kmovw_kr_km16, Code::VEX_Kmovw_m16_kr],
        };
        let args = [to, from].map(|place| self.allocated(place, Size::Mask));
        self.op(codes[usize::from(to.is_stack())], &args);
    }

    /// With AVX, writing an XMM register clears the rest too.
    pub(super) fn clear_vector(&mut self, place: Allocation) {
        let cleared = register(place, Size::Xmm).into();
        match self.has_avx() {
            true => self.op(Code::VEX_Vxorps_xmm_xmm_xmmm128, &[cleared; 3]),
            false => self.op(Code::Xorps_xmm_xmmm128, &[cleared; 2]),
        }
    }

    pub(super) fn fill_vector(&mut self, place: Allocation, size: Size) {
        let filled = register(place, size).into();
        self.is_dirty |= size.is_wide();
        match size {
            Size::Zmm => {
                let always = Arg::Immediate(OpKind::Immediate8, 0xff);
                let code = Code::EVEX_Vpternlogd_zmm_k1z_zmm_zmmm512b32_imm8;
                self.op(code, &[filled, filled, filled, always]);
            }
            Size::Ymm => self.op(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, &[filled; 3]),
            _ if self.has_avx() => self.op(Code::VEX_Vpcmpeqd_xmm_xmm_xmmm128, &[filled; 3]),
            _ => self.op(Code::Pcmpeqd_xmm_xmmm128, &[filled; 2]),
        }
    }
}
