//! The nodes for intrinsics.

use rcc_ir::{
    Access, Align, BinaryOp, Error, Flags, IntPredicate, Intrinsic, Result, Type, Value,
    constrained,
};

use super::Builder;
use crate::dag::{Kind, Memory, Node, Nodes};
use crate::target::Target;

impl<T: Target> Builder<'_, T> {
    pub(super) fn build_intrinsic(
        &mut self,
        inst: Value,
        intrinsic: Intrinsic,
        aligns: [Align; 2],
    ) -> Result<Node> {
        use Intrinsic::*;
        match intrinsic {
            LifetimeStart | LifetimeEnd | Assume | SideEffect | DoNothing | NoAliasScopeDecl
            | InvariantEnd | VaEnd => Ok(Node::NONE),
            Target(own) => match constrained::operation(self.module.target_intrinsics.name(own)) {
                Some(name) => self.build_constrained(inst, name),
                None => self.build_target_intrinsic(inst, own),
            },
            _ if let Some(at) = intrinsic.masked_address() => {
                self.build_masked(inst, intrinsic, at, aligns[0])
            }
            EhTypeIdFor => self.build_type_number(inst),
            InvariantStart => Ok(self.dag.undef(self.dag.pointer)),
            Expect
            | ExpectWithProbability
            | ThreadLocalAddress
            | LaunderInvariantGroup
            | StripInvariantGroup
            | ArithmeticFence => self.operand(inst, 0),
            Memcpy | MemcpyInline | Memmove | Memset | MemsetInline => {
                self.build_block_operation(inst, intrinsic, aligns)?;
                Ok(Node::NONE)
            }
            _ => {
                let mut operands = Nodes::new();
                for operand in self.function.operands(inst) {
                    operands.push(self.node(operand)?);
                }
                self.lower_intrinsic(inst, intrinsic, &operands)
            }
        }
    }

    fn build_block_operation(
        &mut self,
        inst: Value,
        intrinsic: Intrinsic,
        aligns: [Align; 2],
    ) -> Result<()> {
        let volatile = self.function.is_volatile(inst);
        let [write, read] = aligns.map(|align| Access {
            volatile,
            ..Access::plain(align)
        });
        let (to, size) = (self.location(inst, 0, write)?, self.operand(inst, 2)?);
        if matches!(intrinsic, Intrinsic::Memset | Intrinsic::MemsetInline) {
            let byte = self.operand(inst, 1)?;
            self.dag.fill_block(intrinsic, to, byte, size);
        } else {
            let from = self.location(inst, 1, read)?;
            self.dag.copy_block(intrinsic, [to, from], size);
        }
        Ok(())
    }

    fn lower_intrinsic(
        &mut self,
        inst: Value,
        intrinsic: Intrinsic,
        operands: &[Node],
    ) -> Result<Node> {
        use Intrinsic::*;
        let ty = self.function.ty(inst);
        let lowered = self.lower_type(ty);
        let word = Memory::plain(Align::of(self.dag.word_size()));
        if let Some((op, signed)) = checked_operation(intrinsic) {
            let result = self.dag.binary(op, operands[0], operands[1]);
            let flag = self.dag.ty(result).with_scalar(Type::I1);
            let overflows = self.dag.node(Kind::Overflow { op, signed }, flag, operands);
            return Ok(self.gather(ty, &[result, overflows]));
        }
        Ok(match intrinsic {
            Frexp | Modf | SinCos => {
                let pair = match intrinsic {
                    Frexp => [Frexp, Frexp],
                    Modf => [Modf, Trunc],
                    _ => [Sin, Cos],
                };
                self.leafwise(ty, |this, index, ty, _| {
                    this.dag.node(Kind::Intrinsic(pair[index]), ty, operands)
                })?
            }
            ReduceFAdd | ReduceFMul if self.function.flags(inst).contains(Flags::REASSOC) => {
                let total = self
                    .dag
                    .node(Kind::Intrinsic(intrinsic), ty, &operands[1..]);
                self.dag.binary(
                    if intrinsic == ReduceFAdd {
                        BinaryOp::FAdd
                    } else {
                        BinaryOp::FMul
                    },
                    operands[0],
                    total,
                )
            }
            CttzElements => {
                let is_set = self.dag.icmp_int(IntPredicate::Ne, operands[0], 0);
                let bits = self
                    .dag
                    .bitcast(is_set, Type::int(self.dag.ty(is_set).lanes()));
                let count = self.dag.intrinsic(Cttz, &[bits, operands[1]]);
                self.dag.resize(count, ty, false)
            }
            PtrMask => {
                let mask = self.dag.resize(operands[1], lowered, true);
                self.dag.binary(BinaryOp::And, operands[0], mask)
            }
            LoadRelative => {
                let offset = self.dag.resize(operands[1], lowered, true);
                let entry = self.dag.binary(BinaryOp::Add, operands[0], offset);
                let distance = self.dag.load(Type::I32, entry, word.at_offset(4));
                let distance = self.dag.resize(distance, lowered, true);
                self.dag.binary(BinaryOp::Add, operands[0], distance)
            }
            VaStart => {
                self.machine.frame.variadic_size = self.target.variadic_area_size();
                self.target
                    .lower_va_start(&mut self.dag, operands[0], &self.parameters);
                Node::NONE
            }
            VaCopy => {
                self.dag.copy_bytes(
                    Memcpy,
                    [(operands[0], word), (operands[1], word)],
                    self.target.va_list_size(),
                );
                Node::NONE
            }
            StackSave
            | StackRestore
            | Prefetch
            | ClearCache
            | ThreadPointer
            | AddressOfReturnAddress
            | FrameAddress
            | ReturnAddress
            | ReadCycleCounter
            | GetRounding
            | Trap
            | DebugTrap
            | UbsanTrap => self.dag.node(Kind::Effect(intrinsic), lowered, operands),
            _ if !ty.is_primitive() || operands.is_empty() => {
                return Err(Error::unsupported(format_args!(
                    "'llvm.{}'",
                    intrinsic.info().name
                )));
            }
            _ => self.dag.node(Kind::Intrinsic(intrinsic), lowered, operands),
        })
    }
}

/// The operation of a `with.overflow` intrinsic, and whether it is signed.
fn checked_operation(intrinsic: Intrinsic) -> Option<(BinaryOp, bool)> {
    Some(match intrinsic {
        Intrinsic::SAddOverflow => (BinaryOp::Add, true),
        Intrinsic::UAddOverflow => (BinaryOp::Add, false),
        Intrinsic::SSubOverflow => (BinaryOp::Sub, true),
        Intrinsic::USubOverflow => (BinaryOp::Sub, false),
        Intrinsic::SMulOverflow => (BinaryOp::Mul, true),
        Intrinsic::UMulOverflow => (BinaryOp::Mul, false),
        _ => return None,
    })
}
