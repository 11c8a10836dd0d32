//! One vector instruction has up to six encodings: SSE, VEX and EVEX, at three widths. The rest of
//! the target names any one of them, and this finds the one that the processor has for a width.
//!
//! The families come from iced-x86's own description of each opcode. That takes time to build, so
//! it is not consulted without AVX.

use std::sync::LazyLock;

use iced_x86::{Code, EncodingKind, OpCodeInfo, OpCodeOperandKind as Operand};
use rustc_hash::FxHashMap;

use crate::features::Features;
use crate::registers::Size;

struct Encoding {
    code: Code,
    needs: Features,
    bits: u32,
    may_use_memory: bool,
    must_use_memory: bool,
}

/// What an instruction asks of its encoding.
#[derive(Clone, Copy)]
pub struct Demand {
    pub bits: u32,
    /// A mask or a rounding mode needs EVEX.
    pub evex: bool,
    pub memory: bool,
}

struct Families {
    /// For each opcode, an index into `members`.
    of_code: Vec<u16>,
    /// The VEX encodings, which are shorter, and then the EVEX ones.
    members: Vec<Vec<Encoding>>,
}

static FAMILIES: LazyLock<Families> = LazyLock::new(Families::new);

impl Families {
    fn new() -> Self {
        let (mut numbers, mut members) = (FxHashMap::default(), vec![Vec::new()]);
        let mut family_of = |info: &OpCodeInfo| {
            if !info
                .op_kinds()
                .iter()
                .any(|&kind| register_size(kind).is_some())
            {
                return 0;
            }
            let number = *numbers.entry(family_key(info)).or_insert(members.len());
            members.resize_with(members.len().max(number + 1), Vec::new);
            members[number].extend(Encoding::new(info));
            number as u16
        };
        let of_code = Code::values()
            .map(|code| family_of(code.op_code()))
            .collect();
        for family in &mut members {
            family.sort_by_key(|member: &Encoding| member.code.encoding() == EncodingKind::EVEX);
        }
        Families { of_code, members }
    }
}

/// The same for all encodings of an instruction.
fn family_key(info: &OpCodeInfo) -> impl std::hash::Hash + Eq + use<> {
    let name = format!("{:?}", info.mnemonic()).to_ascii_lowercase();
    let name = match name.trim_start_matches('v') {
        logic @ ("pandd" | "pandnd" | "pord" | "pxord") => logic[..logic.len() - 1].to_owned(),
        other => other.replace("rndscale", "round"),
    };
    let takes_qword = info.op_kinds().iter().any(|kind| {
        matches!(
            kind,
            Operand::r64_reg | Operand::r64_rm | Operand::r64_or_mem
        )
    });
    let opcode = (info.table(), info.op_code(), info.group_index());
    (name, opcode, takes_qword, info.op0_kind() == Operand::k_reg)
}

impl Encoding {
    fn new(info: &OpCodeInfo) -> Option<Self> {
        use Operand::*;
        let (code, kinds) = (info.code(), info.op_kinds());
        let is_tracked = code
            .cpuid_features()
            .iter()
            .all(|&feature| !Features::from_cpuid(feature).is_empty());
        let must_use_memory = kinds
            .iter()
            .any(|&kind| kind == mem || index_size(kind).is_some());
        let is_either = |kind: &Operand| {
            matches!(
                kind,
                r32_or_mem | r64_or_mem | xmm_or_mem | ymm_or_mem | zmm_or_mem
            )
        };
        (is_tracked && matches!(info.encoding(), EncodingKind::VEX | EncodingKind::EVEX)).then(
            || Encoding {
                code,
                needs: Features::needed_for(code),
                bits: if info.is_lig() { 128 } else { 128 << info.l() },
                may_use_memory: must_use_memory || kinds.iter().any(is_either),
                must_use_memory,
            },
        )
    }
}

/// The size of the vector register that an operand may be.
pub fn register_size(kind: Operand) -> Option<Size> {
    use Operand::*;
    match kind {
        xmm_or_mem | xmm_reg | xmm_rm | xmm_vvvv | xmm_is4 => Some(Size::Xmm),
        ymm_or_mem | ymm_reg | ymm_rm | ymm_vvvv | ymm_is4 => Some(Size::Ymm),
        zmm_or_mem | zmm_reg | zmm_rm | zmm_vvvv => Some(Size::Zmm),
        _ => Option::None,
    }
}

/// The size of the vector of indexes in the address of a gather or scatter.
pub fn index_size(kind: Operand) -> Option<Size> {
    use Operand::*;
    match kind {
        mem_vsib32x | mem_vsib64x => Some(Size::Xmm),
        mem_vsib32y | mem_vsib64y => Some(Size::Ymm),
        mem_vsib32z | mem_vsib64z => Some(Size::Zmm),
        _ => Option::None,
    }
}

fn family(code: Code) -> &'static [Encoding] {
    &FAMILIES.members[usize::from(FAMILIES.of_code[code as usize])]
}

impl Features {
    /// The members of the family of `code` that the processor has. One that is named by its EVEX
    /// form may mean more than an older namesake.
    fn encodings(self, code: Code) -> impl Iterator<Item = &'static Encoding> {
        family(code).iter().filter(move |member| {
            self.contains(member.needs)
                && (code.encoding() != EncodingKind::EVEX
                    || member.code.mnemonic() == code.mnemonic())
        })
    }

    /// Whether the processor has the vector instruction `code` for vectors of `bits` bits.
    pub fn has_vector(self, code: Code, bits: u32) -> bool {
        if !self.contains(Features::AVX) || family(code).is_empty() {
            return code != Code::INVALID
                && code.encoding() == EncodingKind::Legacy
                && bits == 128
                && self.contains(Features::needed_for(code));
        }
        self.encodings(code).any(|member| member.bits == bits)
    }

    /// Whether it has that in a form that takes a mask.
    pub fn has_masked(self, code: Code, bits: u32) -> bool {
        let is_masked =
            |member: &Encoding| member.bits == bits && member.code.encoding() == EncodingKind::EVEX;
        self.contains(Features::AVX512F) && self.encodings(code).any(is_masked)
    }

    /// The AVX encoding of `code`; `None` if there is none. An instruction that only ever works on
    /// 128 bits ignores the width asked for.
    pub fn encode_as(self, code: Code, demand: Demand) -> Option<Code> {
        let has_widths = family(code).iter().any(|member| member.bits > 128);
        let fits = |member: &&Encoding| {
            (member.bits == demand.bits || !has_widths)
                && (!demand.evex || member.code.encoding() == EncodingKind::EVEX)
                && if demand.memory {
                    member.may_use_memory
                } else {
                    !member.must_use_memory
                }
        };
        self.encodings(code).find(fits).map(|member| member.code)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortest_encoding_that_the_processor_has_is_chosen() {
        let [v3, v4] = ["x86-64-v3", "x86-64-v4"].map(Features::of_processor);
        let plain = |bits| Demand {
            bits,
            evex: false,
            memory: false,
        };
        let and = Code::Pand_xmm_xmmm128;
        assert_eq!(
            v4.encode_as(and, plain(256)),
            Some(Code::VEX_Vpand_ymm_ymm_ymmm256)
        );
        assert_eq!(
            v4.encode_as(and, plain(512)),
            Some(Code::EVEX_Vpandd_zmm_k1z_zmm_zmmm512b32)
        );
        assert_eq!(v3.encode_as(and, plain(512)), None);
        assert_eq!(
            v3.encode_as(Code::Movq_xmm_rm64, plain(256)),
            Some(Code::VEX_Vmovq_xmm_rm64)
        );
        // The EVEX form writes a mask register, so it is another instruction.
        assert!(!v4.has_vector(Code::Pcmpeqd_xmm_xmmm128, 512));
    }
}
