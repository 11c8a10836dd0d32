//! One vector instruction, with nodes for operands. Intrinsics and the IR's own operations both
//! become a plan, which selection may then merge with a user: a predicate, or a sum.

use rcc_codegen::dag::{Dag, Node};
use rcc_ir::Type;
use smallvec::SmallVec;

use crate::inst::Arg;
use crate::mnemonic::Data;
use crate::mnemonic::Mnemonic::{self, *};

/// The registers that an operand may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    Vector,
    Predicate,
    Core,
    Even,
    Odd,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    /// With a node, the register holds that before.
    Result(Home, Option<Node>),
    Input(Home, Node),
    /// A vector, or a core register if it is the same in all lanes.
    Either(Node),
    /// The scalar that is in all the lanes of this vector.
    Scalar(Node),
    Literal(Arg),
    /// The address of adjacent elements.
    Place(Node),
    /// A base, a vector of offsets, and how far those are shifted.
    Offsets(Node, Node, u8),
    /// A vector of addresses and an offset. If they are written back, they are a result too.
    Bases {
        bases: Node,
        offset: i32,
        steps: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub name: Mnemonic,
    pub data: [Data; 2],
    /// In the order of assembly.
    pub parts: SmallVec<[Part; 5]>,
    pub predicate: Option<Node>,
    /// For an addition with carry, the status word that has the carry. The new one is a result.
    pub carry: Option<Node>,
}

impl Part {
    pub const NEW: Part = Part::Result(Home::Vector, None);

    pub fn vector(node: Node) -> Self {
        Part::Input(Home::Vector, node)
    }

    pub fn updated(node: Node) -> Self {
        Part::Result(Home::Vector, Some(node))
    }

    pub fn number(value: impl Into<i64>) -> Self {
        Part::Literal(Arg::Immediate(value.into() as i32))
    }

    pub fn is_address(self) -> bool {
        matches!(
            self,
            Part::Place(_) | Part::Offsets(..) | Part::Bases { .. }
        )
    }
}

impl Data {
    /// The type for the lanes of `ty`: floats, or else integers with this letter.
    pub(crate) fn of_lanes(letter: char, ty: Type) -> Data {
        let is_float = ty.has_floats() && letter != 'b';
        Data::sized(if is_float { 'f' } else { letter }, ty.scalar_bits())
    }

    /// The letter `b` stands for none.
    pub(crate) fn sized(letter: char, bits: u32) -> Data {
        use Data::*;
        let sizes = match letter {
            'i' => [I8, I16, I32, I64],
            's' => [S8, S16, S32, S64],
            'u' => [U8, U16, U32, U64],
            'f' => [None, F16, F32, F64],
            'p' => [P8, P16, None, None],
            _ => [B8, B16, B32, B64],
        };
        let index = (bits / 8).checked_ilog2();
        let found = index.and_then(|index| sizes.get(index as usize));
        found.copied().unwrap_or(None)
    }
}

/// The instruction that adds the result of a reduction to what its registers held.
fn accumulating(name: Mnemonic) -> Option<Mnemonic> {
    Some(match name {
        Vaddv => Vaddva,
        Vaddlv => Vaddlva,
        Vmladav => Vmladava,
        Vmladavx => Vmladavax,
        Vmlsdav => Vmlsdava,
        Vmlsdavx => Vmlsdavax,
        Vmlaldav => Vmlaldava,
        Vmlaldavx => Vmlaldavax,
        Vmlsldav => Vmlsldava,
        Vmlsldavx => Vmlsldavax,
        Vrmlaldavh => Vrmlaldavha,
        Vrmlaldavhx => Vrmlaldavhax,
        Vrmlsldavh => Vrmlsldavha,
        Vrmlsldavhx => Vrmlsldavhax,
        _ => return None,
    })
}

impl Plan {
    pub fn new(name: Mnemonic, data: Data, parts: &[Part]) -> Self {
        Plan {
            name,
            data: [data, Data::None],
            parts: parts.into(),
            predicate: None,
            carry: None,
        }
    }

    pub fn under(mut self, predicate: Option<Node>) -> Self {
        self.predicate = predicate;
        self
    }

    /// Whether it is a sum across lanes that starts from nothing.
    pub fn is_fresh_sum(&self) -> bool {
        accumulating(self.name).is_some()
    }

    /// Makes such a sum start from the words of `total`, unless they are zero.
    pub fn starting_from(mut self, dag: &Dag, total: &[Node]) -> Self {
        let is_zero = total.iter().all(|&word| dag.as_int(word) == Some(0));
        for (part, &word) in self.parts.iter_mut().zip(total) {
            if let Part::Result(_, old) = part {
                *old = (!is_zero).then_some(word);
            }
        }
        self.name = accumulating(self.name)
            .filter(|_| !is_zero)
            .unwrap_or(self.name);
        self
    }

    /// Whether the node is one of the vectors that it reads.
    pub fn reads(&self, node: Node) -> bool {
        [Part::vector(node), Part::Either(node), Part::updated(node)]
            .iter()
            .any(|part| self.parts.contains(part))
    }
}
