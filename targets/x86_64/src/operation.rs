//! A node that stands for one instruction. Shuffles and intrinsics become these while the block is
//! still a DAG, so that equal ones are shared.

use iced_x86::Code;
use rcc_codegen::dag::{Dag, Kind, Node, Reach, TargetOp};
use rcc_ir::Type;

#[derive(Clone, Copy)]
pub struct Operation {
    pub code: Code,
    pub style: Style,
    /// [`Traits`] for the first three styles; what the style says for the others.
    pub detail: u8,
}

/// How the node's operands and results belong to the instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// The instruction writes a register of its own.
    Fresh,
    /// It changes its first operand, unless AVX gives it a form that need not.
    Merge,
    /// It stores its second operand at its first.
    Store,
    /// The result is whether the condition with the detail's number holds afterwards.
    Test,
    /// Like `Merge`, with the last operand in xmm0.
    WithXmm0,
    /// A comparison of strings. The detail is 0 for the index, 1 for the mask, or 2 plus the number
    /// of a condition.
    Strings,
    /// Carry, left, right. Gives the new carry and the result.
    Carry,
    /// Gives a number, and whether the carry flag says that it is good.
    Random,
    /// The detail is an index into [`SYSTEM`](crate::intrinsics::SYSTEM).
    System,
}

const STYLES: [Style; 9] = [
    Style::Fresh,
    Style::Merge,
    Style::Store,
    Style::Test,
    Style::WithXmm0,
    Style::Strings,
    Style::Carry,
    Style::Random,
    Style::System,
];

bitflags::bitflags! {
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Traits: u8 {
        /// The last operand of the instruction is a byte.
        const IMMEDIATE = 1;
        /// The last vector may be in memory.
        const FOLDS = 2;
        /// Two more operands follow: the lanes that are off, and the mask.
        const MASKED = 4;
        /// The instruction writes a mask register, even if the result is an integer.
        const GIVES_MASK = 8;
        /// Exceptions are suppressed.
        const QUIET = 16;
        /// One more than the number of a rounding mode; 0 for the current one.
        const ROUNDING = 7 << 5;
    }
}

impl Traits {
    pub fn rounding(mode: u8) -> Self {
        Traits::from_bits_retain((mode + 1) << 5)
    }

    pub fn rounding_mode(self) -> Option<u8> {
        (self.bits() >> 5).checked_sub(1)
    }
}

impl Operation {
    pub fn new(code: Code, style: Style, traits: Traits) -> Self {
        Operation {
            code,
            style,
            detail: traits.bits(),
        }
    }

    pub fn traits(self) -> Traits {
        Traits::from_bits_retain(self.detail)
    }

    pub fn pack(self, reach: Reach) -> TargetOp {
        let number = self.code as u32 | (self.style as u32) << 16 | u32::from(self.detail) << 24;
        TargetOp { number, reach }
    }

    pub fn unpack(op: TargetOp) -> Self {
        let [_, _, style, detail] = op.number.to_le_bytes();
        Operation {
            code: Code::try_from(op.number as u16 as usize).unwrap_or(Code::INVALID),
            style: STYLES[usize::from(style)],
            detail,
        }
    }
}

/// The pure instruction `code` on one vector, or on two of which SSE would change the first.
pub fn instruction(
    dag: &mut Dag,
    code: Code,
    ty: Type,
    vectors: &[Node],
    immediate: Option<u8>,
) -> Node {
    let style = if vectors.len() > 1 {
        Style::Merge
    } else {
        Style::Fresh
    };
    styled_instruction(
        dag,
        Operation::new(code, style, Traits::FOLDS),
        ty,
        vectors,
        immediate,
    )
}

pub fn styled_instruction(
    dag: &mut Dag,
    mut operation: Operation,
    ty: Type,
    vectors: &[Node],
    immediate: Option<u8>,
) -> Node {
    let mut operands = rcc_codegen::dag::Nodes::from_slice(vectors);
    if let Some(byte) = immediate {
        operands.push(dag.int(Type::I8, byte.into()));
        operation.detail |= Traits::IMMEDIATE.bits();
    }
    dag.node(Kind::Target(operation.pack(Reach::Operands)), ty, &operands)
}
