//! Shuffles of legal vectors, as the instructions that the processor has. The cheapest shapes are
//! tried first; a shuffle that fits none is left to be done by halves, or lane by lane.

mod across;
mod pattern;
mod within;

use iced_x86::Code;
use pattern::{BLOCK, Pattern};
use rcc_codegen::dag::{Dag, Kind, Node};
use rcc_ir::{BinaryOp, Type};
use smallvec::SmallVec;

use crate::features::Features;
use crate::opcodes::*;
use crate::operation::instruction;
use crate::registers::Size;

const SIZES: [Size; 4] = [Size::Qword, Size::Dword, Size::Word, Size::Byte];

struct Shuffler<'s, 'a> {
    dag: &'s mut Dag<'a>,
    features: Features,
    /// The type of every node that is made. Instructions take operands of any type of its size.
    ty: Type,
}

/// The `wanted` lanes of `sources` laid end to end.
pub fn lower(dag: &mut Dag, features: Features, sources: &[Node], wanted: &[i32]) -> Option<Node> {
    let ty = dag.ty(sources[0]);
    let pattern = Pattern::of_lanes(wanted, Size::of(ty).bytes());
    Shuffler { dag, features, ty }.shuffle(&pattern, sources)
}

impl Shuffler<'_, '_> {
    fn has(&self, code: Code) -> bool {
        self.features.has_vector(code, self.ty.bits())
    }

    /// `None` if the processor lacks the instruction at this width.
    fn make(&mut self, code: Code, vectors: &[Node], immediate: Option<u8>) -> Option<Node> {
        self.has(code)
            .then(|| instruction(self.dag, code, self.ty, vectors, immediate))
    }

    /// The first of these equivalents that the processor has. The first is for floats, the second
    /// for integers, and each kind prefers its own.
    fn make_either(
        &mut self,
        mut codes: [Code; 2],
        vectors: &[Node],
        immediate: Option<u8>,
    ) -> Option<Node> {
        if self.ty.has_ints() {
            codes.reverse();
        }
        codes
            .into_iter()
            .find_map(|code| self.make(code, vectors, immediate))
    }

    /// A constant with a lane of `size` for each place of `pattern`.
    fn constant(
        &mut self,
        pattern: &Pattern,
        size: Size,
        lane: impl Fn(Option<usize>) -> i64,
    ) -> Node {
        let ty = Type::int(size.bits()).vector(pattern.len() as u32);
        self.dag
            .int_lanes(ty, |index| lane(pattern.0[index as usize]))
    }

    fn logic(&mut self, op: BinaryOp, left: Node, right: Node) -> Node {
        let words = Type::I64.vector(self.ty.bits() / 64);
        let [left, right] = [left, right].map(|side| self.dag.bitcast(side, words));
        let result = self.dag.binary(op, left, right);
        self.dag.bitcast(result, self.ty)
    }

    fn shuffle(&mut self, bytes: &Pattern, sources: &[Node]) -> Option<Node> {
        let (bytes, sources) = self.needed(bytes, sources);
        match *sources {
            [] => Some(self.dag.undef(self.ty)),
            [only] if bytes.is(|place| place) => Some(only),
            [only] => self.of_one(&bytes, only),
            [first, second] => self.of_two(&bytes, [first, second]),
            _ => self.of_many(&bytes, &sources),
        }
    }

    /// The same shuffle of only the sources that it needs, each once and in their order.
    fn needed(&self, bytes: &Pattern, sources: &[Node]) -> (Pattern, SmallVec<[Node; 4]>) {
        let mut used: SmallVec<[usize; 16]> =
            bytes.moves().map(|(_, from)| from / bytes.len()).collect();
        used.sort_unstable();
        let mut kept = SmallVec::<[Node; 4]>::new();
        for source in used.into_iter().map(|number| sources[number]) {
            if self.dag.kind(source) != Kind::Undef && !kept.contains(&source) {
                kept.push(source);
            }
        }
        let renumbered = bytes.map(|_, from| {
            let number = kept
                .iter()
                .position(|&source| source == sources[from / bytes.len()])?;
            Some(number * bytes.len() + from % bytes.len())
        });
        (renumbered, kept)
    }

    fn of_one(&mut self, bytes: &Pattern, source: Node) -> Option<Node> {
        let block = bytes.repeated();
        (block
            .as_ref()
            .and_then(|block| self.one_step_of_one(block, source)))
        .or_else(|| self.broadcast(bytes, source))
        .or_else(|| self.look_up_bytes(bytes, &[source]))
        .or_else(|| self.pack(block.as_ref()?, [source; 2]))
        .or_else(|| self.permute_words(block.as_ref()?, source))
        .or_else(|| self.permute_across(bytes, source))
        .or_else(|| self.across_blocks(bytes, &[source]))
    }

    fn of_two(&mut self, bytes: &Pattern, sources: [Node; 2]) -> Option<Node> {
        let block = bytes.repeated();
        (self.blend_by_immediate(bytes, sources))
            .or_else(|| self.one_step_of_two(block.as_ref()?, sources))
            .or_else(|| self.pick_blocks(bytes, sources))
            .or_else(|| self.blend_by_bits(bytes, sources))
            .or_else(|| self.permute_two(bytes, sources))
            .or_else(|| self.pack(block.as_ref()?, sources))
            .or_else(|| self.slide_by_shifts(block.as_ref()?, sources))
            .or_else(|| self.rounds_then_blocks(bytes, sources))
            .or_else(|| self.blend_then_permute(bytes, &sources))
            .or_else(|| self.permute_then_blend(bytes, sources, Size::Dword))
            .or_else(|| self.gather_dwords(block.as_ref()?, sources))
            .or_else(|| self.look_up_bytes(bytes, &sources))
            .or_else(|| self.across_blocks(bytes, &sources))
            .or_else(|| self.permute_then_blend(bytes, sources, Size::Byte))
    }

    /// `None` also where taking in one source after the other is as good.
    fn of_many(&mut self, bytes: &Pattern, sources: &[Node]) -> Option<Node> {
        let (size, _) = widest_lanes(bytes);
        if self.has(VPERMT2[size]) {
            return None;
        }
        let blended = self.blend_then_permute(bytes, sources);
        if blended.is_some() || size >= Size::Dword {
            return blended;
        }
        self.look_up_bytes(bytes, sources)
            .or_else(|| self.across_blocks(bytes, sources))
    }

    fn blend_by_immediate(&mut self, bytes: &Pattern, sources: [Node; 2]) -> Option<Node> {
        is_blend(bytes).then_some(())?;
        if let Some(dwords) = bytes.regroup(4).filter(|dwords| dwords.len() <= 8) {
            let codes = [
                Code::Blendps_xmm_xmmm128_imm8,
                Code::VEX_Vpblendd_xmm_xmm_xmmm128_imm8,
            ];
            return self.make_either(codes, &sources, Some(dwords.second_source_bits()));
        }
        let words = bytes.repeated()?.regroup(2)?;
        self.make(
            Code::Pblendw_xmm_xmmm128_imm8,
            &sources,
            Some(words.second_source_bits()),
        )
    }

    fn blend_by_bits(&mut self, bytes: &Pattern, [first, second]: [Node; 2]) -> Option<Node> {
        is_blend(bytes).then_some(())?;
        let [of_first, of_second] = [0, 1].map(|source| {
            self.constant(&bytes.part_from(source), Size::Byte, |from| {
                -i64::from(from.is_some())
            })
        });
        match [first, second].map(|source| self.dag.is_zeros(source)) {
            [_, true] => Some(self.logic(BinaryOp::And, first, of_first)),
            [true, _] => Some(self.logic(BinaryOp::And, second, of_second)),
            _ => self
                .make(
                    VPTERNLOG,
                    &[first, second, of_first],
                    Some(THIRD_PICKS_FIRST),
                )
                .or_else(|| {
                    let kept = self.logic(BinaryOp::And, first, of_first);
                    let other = self.logic(BinaryOp::And, second, of_second);
                    Some(self.logic(BinaryOp::Or, kept, other))
                }),
        }
    }

    fn blend_then_permute(&mut self, bytes: &Pattern, sources: &[Node]) -> Option<Node> {
        bytes.regroup(4)?;
        let [blend, permutation] = bytes.as_blend_first()?;
        let mut blended = sources[0];
        for (number, &source) in sources.iter().enumerate().skip(1) {
            let step = blend
                .map(|to, from| Some(to + usize::from(from / bytes.len() == number) * bytes.len()));
            blended = self.blend_by_immediate(&step, [blended, source])?;
        }
        self.shuffle(&permutation, &[blended])
    }

    /// For lanes of at least `least`; dwords need a blend by an immediate to pay.
    fn permute_then_blend(
        &mut self,
        bytes: &Pattern,
        sources: [Node; 2],
        least: Size,
    ) -> Option<Node> {
        bytes.regroup(least.bytes())?;
        let mut placed = sources;
        for (number, source) in placed.iter_mut().enumerate() {
            if !self.dag.is_zeros(*source) {
                *source = self.shuffle(&bytes.part_from(number), &[*source])?;
            }
        }
        let blend = bytes.map(|to, from| Some(to + from / bytes.len() * bytes.len()));
        let blended = self.blend_by_immediate(&blend, placed);
        blended.or_else(|| (least < Size::Dword).then(|| self.blend_by_bits(&blend, placed))?)
    }
}

/// The table of `vpternlog` that gives its first operand where its third is set, else its second.
const THIRD_PICKS_FIRST: u8 = 0xe4;

fn is_blend(bytes: &Pattern) -> bool {
    bytes.moves().all(|(to, from)| from % bytes.len() == to)
}

/// The pattern in the largest lanes that move as a whole.
fn widest_lanes(bytes: &Pattern) -> (Size, Pattern) {
    let regrouped = SIZES
        .into_iter()
        .find_map(|size| Some((size, bytes.regroup(size.bytes())?)));
    regrouped.unwrap_or_else(|| (Size::Byte, bytes.clone()))
}
