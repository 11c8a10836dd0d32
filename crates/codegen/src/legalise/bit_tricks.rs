//! Counting and reversing bits with shifts and masks, on lanes of 8, 16, 32 or 64 bits.

use rcc_ir::BinaryOp::*;
use rcc_ir::Intrinsic;

use crate::dag::{Dag, Node};

/// Alternate groups of `width` bits, the lowest one set: 0x55…, 0x33…, 0x0f… and so on.
fn alternating(width: u32) -> i64 {
    (u64::MAX / ((1 << width) + 1)) as i64
}

/// 1, 2, 4 and so on, from `first` to below `end`.
fn doubling(first: u32, end: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(first), |width| Some(width * 2))
        .take_while(move |&width| width < end)
}

impl Dag<'_> {
    pub(super) fn expand_bit_trick(&mut self, intrinsic: Intrinsic, value: Node) -> Option<Node> {
        let bits = self.ty(value).scalar_bits();
        Some(match intrinsic {
            Intrinsic::Ctpop => self.population_count(value),
            Intrinsic::Ctlz => {
                let smeared = doubling(1, bits).fold(value, |value, by| {
                    let shifted = self.binary_int(LShr, value, by);
                    self.binary(Or, value, shifted)
                });
                let leading = self.not(smeared);
                self.intrinsic(Intrinsic::Ctpop, &[leading])
            }
            Intrinsic::Cttz => {
                let (less, inverse) = (self.binary_int(Add, value, -1), self.not(value));
                let trailing = self.binary(And, less, inverse);
                self.intrinsic(Intrinsic::Ctpop, &[trailing])
            }
            Intrinsic::Bswap => {
                doubling(8, bits).fold(value, |value, width| self.swap_groups(value, width))
            }
            Intrinsic::BitReverse => {
                let swapped = if bits > 8 {
                    self.intrinsic(Intrinsic::Bswap, &[value])
                } else {
                    value
                };
                doubling(1, 8).fold(swapped, |value, width| self.swap_groups(value, width))
            }
            _ => return None,
        })
    }

    /// The even and the odd groups of `width` bits, both moved to the even places.
    fn split_groups(&mut self, value: Node, width: u32) -> [Node; 2] {
        let shifted = self.binary_int(LShr, value, width);
        [value, shifted].map(|half| self.binary_int(And, half, alternating(width)))
    }

    fn swap_groups(&mut self, value: Node, width: u32) -> Node {
        let [even, odd] = self.split_groups(value, width);
        let raised = self.binary_int(Shl, even, width);
        self.binary(Or, raised, odd)
    }

    fn population_count(&mut self, value: Node) -> Node {
        let ty = self.ty(value);
        let bits = ty.scalar_bits();
        let bytes = doubling(1, 8).fold(value, |value, width| {
            let [even, odd] = self.split_groups(value, width);
            self.binary(Add, even, odd)
        });
        let totals = if ty.is_vector() {
            doubling(8, bits).fold(bytes, |sums, by| {
                let shifted = self.binary_int(Shl, sums, by);
                self.binary(Add, sums, shifted)
            })
        } else {
            self.binary_int(Mul, bytes, 0x0101_0101_0101_0101i64)
        };
        self.binary_int(LShr, totals, bits - 8)
    }
}
