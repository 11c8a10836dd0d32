//! The M-profile vector extension (MVE, or Helium), as far as it is known before selection.
//!
//! A vector fills a Q register. A predicate lies in P0, which has a bit for each byte, so all the
//! bits of a lane are alike. No lane has 64 bits: the few intrinsics with such lanes see words.

mod actions;
mod calls;
mod costs;
mod plan;
mod table;

pub use actions::{joins_predicates, offers};
pub use plan::{Home, Part, Plan};
use rcc_codegen::dag::{Dag, Kind, Node, Reach, TargetOp};
use rcc_ir::Type;
pub use table::{Call, stem};

pub const BITS: u32 = 128;

pub fn is_predicate(ty: Type) -> bool {
    ty.is_vector() && ty.scalar() == Type::I1
}

/// The vector of `element`s that fills a register.
pub fn full(element: Type) -> Type {
    element.vector(BITS / element.bits())
}

/// What a [`Kind::Target`] node is, unless it is a scalar intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Call(Call),
    /// Address. Gives each of two or four interleaved vectors.
    LoadGroup,
    /// Address, two or four vectors, and the number of the stage.
    StoreGroup,
    /// The number of elements, and that of lanes. Gives the count of a loop whose one `vctp` is of
    /// the elements that remain, and which ends when they are no more than the lanes.
    LoopStart,
    /// A loop's count, which is not zero. Gives one less, and the loop ends if that is zero.
    LoopStep,
}

/// Scalar intrinsics are numbered by their mnemonics, below this.
const FIRST_NUMBER: u32 = 1 << 16;
const OWN: [Operation; 4] = [
    Operation::LoadGroup,
    Operation::StoreGroup,
    Operation::LoopStart,
    Operation::LoopStep,
];

impl Operation {
    pub fn of(dag: &Dag, node: Node) -> Option<Self> {
        let Kind::Target(op) = dag.kind(node) else {
            return None;
        };
        let number = op.number.checked_sub(FIRST_NUMBER)?;
        let call = || Operation::Call(Call::from_number(number - OWN.len() as u32));
        Some(OWN.get(number as usize).copied().unwrap_or_else(call))
    }

    pub fn op(self) -> TargetOp {
        let (number, reach) = match self {
            Operation::LoadGroup => (0, Reach::Reads),
            Operation::StoreGroup => (1, Reach::Anything),
            Operation::LoopStart => (2, Reach::Operands),
            Operation::LoopStep => (3, Reach::Operands),
            Operation::Call(call) => (OWN.len() as u32 + call.number(), call.reach()),
        };
        TargetOp {
            number: FIRST_NUMBER + number,
            reach,
        }
    }
}

/// The arguments of the node, if it is a call of the intrinsic `name` without a predicate.
pub fn arguments_of<'d>(dag: &'d Dag, node: Node, name: &str) -> Option<&'d [Node]> {
    (Operation::of(dag, node)? == Operation::Call(Call::named(name)?)).then(|| dag.operands(node))
}
