//! Describes an instruction to the register allocator and to emission at once, from one list.

pub use rcc_codegen::asm::Operands;
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{BinaryOp, Intrinsic, Type};
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

use super::Lower;
use super::address::Address;
use crate::encode::is_modified_immediate;
use crate::inst::{Arg, Bank, Condition, Flags, Indexing, Inst, Register, SP, Shift};
use crate::mnemonic::{Data, Mnemonic};
use crate::registers::bank_of;
use crate::selected::{Plain, Selected, operand_register};

/// An instruction without its operands.
#[derive(Clone, Copy)]
pub struct Opcode {
    pub name: Mnemonic,
    pub data: [Data; 2],
    pub condition: Condition,
    pub flags: Flags,
}

impl From<Mnemonic> for Opcode {
    fn from(name: Mnemonic) -> Self {
        Opcode {
            name,
            data: [Data::None; 2],
            condition: Condition::Always,
            flags: Flags::Kept,
        }
    }
}

impl Opcode {
    pub fn typed(name: Mnemonic, data: Data) -> Self {
        Opcode::converting(name, data, Data::None)
    }

    pub fn converting(name: Mnemonic, to: Data, from: Data) -> Self {
        Opcode {
            data: [to, from],
            ..name.into()
        }
    }

    pub fn setting_flags(name: Mnemonic) -> Self {
        Opcode {
            flags: Flags::Set,
            ..name.into()
        }
    }

    pub fn when(self, condition: Condition) -> Self {
        Opcode { condition, ..self }
    }
}

/// A virtual register seen as a register of `bank`, or as one of several that it holds.
#[derive(Clone, Copy)]
pub struct View {
    pub register: VReg,
    pub bank: Bank,
    pub lane: u8,
}

impl View {
    pub fn new(register: VReg, bank: Bank) -> Self {
        View {
            register,
            bank,
            lane: 0,
        }
    }
}

impl From<VReg> for View {
    fn from(register: VReg) -> Self {
        View::new(register, Bank::Core)
    }
}

/// One operand of an instruction.
#[derive(Clone, Copy)]
pub enum Given {
    Read(View),
    Write(View),
    /// Written, in the register that held this value.
    Update(View, VReg),
    Shifted(VReg, Shift, u8),
    Memory(Address),
    Literal(Arg),
}

pub fn read(register: VReg) -> Given {
    Given::Read(register.into())
}

pub fn write(register: VReg) -> Given {
    Given::Write(register.into())
}

pub fn immediate(value: impl Into<i64>) -> Given {
    Given::Literal(Arg::Immediate(value.into() as i32))
}

pub fn named(register: Register) -> Given {
    Given::Literal(Arg::Register(register))
}

pub fn word(name: &'static str) -> Given {
    Given::Literal(Arg::Name(name))
}

/// The operands of an instruction so far.
#[derive(Default)]
struct Description {
    operands: Operands,
    /// The index of each operand that is updated, and its old value.
    updates: SmallVec<[(usize, VReg); 2]>,
}

impl Description {
    #[inline]
    fn add(&mut self, view: View, kind: OperandKind) -> Register {
        let position = if kind == OperandKind::Use {
            OperandPos::Early
        } else {
            OperandPos::Late
        };
        self.operands.push(Operand::new(
            view.register,
            OperandConstraint::Reg,
            kind,
            position,
        ));
        operand_register(self.operands.len() - 1, view.bank, view.lane)
    }

    fn read(&mut self, register: VReg) -> Register {
        self.add(register.into(), OperandKind::Use)
    }

    #[inline]
    fn describe(&mut self, given: Given) -> Arg {
        match given {
            Given::Read(view) => self.add(view, OperandKind::Use).into(),
            Given::Write(view) => self.add(view, OperandKind::Def).into(),
            Given::Update(view, old) => {
                self.updates.push((self.operands.len(), old));
                self.add(view, OperandKind::Def).into()
            }
            Given::Shifted(register, shift, amount) => {
                Arg::Shifted(self.read(register), shift, amount)
            }
            Given::Memory(Address::Offset(base, offset)) => {
                Arg::Memory(self.read(base), offset, Indexing::Offset)
            }
            Given::Memory(Address::Indexed(base, index, shift)) => {
                Arg::Indexed(self.read(base), self.read(index), shift)
            }
            Given::Memory(Address::Stack(_, offset)) => Arg::Memory(SP, offset, Indexing::Offset),
            Given::Literal(arg) => arg,
        }
    }

    /// Appends the old values of what is updated.
    fn finish(mut self) -> Operands {
        // The allocator keeps inputs clear of the copies that it makes for one tie only.
        for operand in self.operands.iter_mut().filter(|_| self.updates.len() > 1) {
            if operand.kind() == OperandKind::Use {
                *operand = Operand::reg_use_at_end(operand.vreg());
            }
        }
        for &(index, old) in &self.updates {
            self.operands[index] =
                Operand::reg_reuse_def(self.operands[index].vreg(), self.operands.len());
            self.operands.push(Operand::reg_use(old));
        }
        self.operands
    }
}

/// An instruction as emission will see it, and its operands for the allocator.
#[inline]
pub fn describe(opcode: Opcode, given: &[Given]) -> (Plain, Operands) {
    let mut description = Description::default();
    let mut plain = Plain::new(Inst {
        data: opcode.data,
        condition: opcode.condition,
        flags: opcode.flags,
        ..Inst::new(opcode.name, &[])
    });
    for (arg, &given) in plain.inst.args.iter_mut().zip(given) {
        *arg = description.describe(given);
        if let Given::Memory(Address::Stack(area, _)) = given {
            plain.area = Some(area);
        }
    }
    (plain, description.finish())
}

impl Lower<'_, '_> {
    #[inline]
    pub(super) fn fresh(&mut self) -> VReg {
        self.machine.new_register(RegClass::Int)
    }

    pub(super) fn fresh_in(&mut self, bank: Bank) -> View {
        let class = if bank == Bank::Core {
            RegClass::Int
        } else {
            RegClass::Float
        };
        View::new(self.machine.new_register(class), bank)
    }

    #[inline]
    pub(super) fn op(&mut self, opcode: impl Into<Opcode>, given: &[Given]) {
        self.op_as(Role::Plain, opcode, given);
    }

    #[inline]
    pub(super) fn op_as(&mut self, role: Role, opcode: impl Into<Opcode>, given: &[Given]) {
        let (plain, operands) = describe(opcode.into(), given);
        self.emit_as(role, Selected::Plain(plain), &operands, PRegSet::empty());
    }

    fn with_first(&mut self, opcode: Opcode, first: Given, rest: &[Given]) {
        let mut given = SmallVec::<[Given; 6]>::from_elem(first, 1);
        given.extend_from_slice(rest);
        self.op(opcode, &given);
    }

    /// Emits an instruction whose first operand is a new core register.
    pub(super) fn define(&mut self, opcode: impl Into<Opcode>, sources: &[Given]) -> VReg {
        self.define_in(Bank::Core, opcode, sources)
    }

    pub(super) fn define_in(
        &mut self,
        bank: Bank,
        opcode: impl Into<Opcode>,
        sources: &[Given],
    ) -> VReg {
        let result = self.fresh_in(bank);
        self.with_first(opcode.into(), Given::Write(result), sources);
        result.register
    }

    /// Emits an instruction that changes its first operand, which holds `old` before.
    pub(super) fn update(
        &mut self,
        opcode: impl Into<Opcode>,
        old: impl Into<View>,
        sources: &[Given],
    ) -> VReg {
        let old = old.into();
        let register = self.fresh_in(old.bank).register;
        self.with_first(
            opcode.into(),
            Given::Update(View { register, ..old }, old.register),
            sources,
        );
        register
    }

    /// Asks for a node in a register of the bank that fits its type.
    #[inline]
    pub(super) fn view(&mut self, node: Node) -> View {
        View::new(self.register(node), bank_of(self.dag.ty(node)))
    }

    #[inline]
    pub(super) fn input(&mut self, node: Node) -> Given {
        let word = (self.dag.ty(node) == Type::F32).then(|| self.word_in_vector(node));
        Given::Read(word.flatten().unwrap_or_else(|| self.view(node)))
    }

    /// The first `N` operands of a node, in registers.
    pub(super) fn inputs<const N: usize>(&mut self, node: Node) -> [Given; N] {
        std::array::from_fn(|index| self.input(self.dag.operand(node, index)))
    }

    #[inline]
    pub(super) fn as_word(&self, node: Node) -> Option<u32> {
        self.dag.as_int(node).map(|value| value as u32)
    }

    /// The left operand and the constant right one, if the node is this operation.
    #[inline]
    pub(super) fn with_constant(&self, node: Node, op: BinaryOp) -> Option<(Node, u32)> {
        (self.dag.kind(node) == Kind::Binary(op)).then_some(())?;
        let (left, right) = self.dag.pair(node);
        Some((left, self.as_word(right)?))
    }

    /// Whether to compute a cheap node within its user, rather than ask for its register.
    #[inline]
    pub(super) fn folds(&self, node: Node) -> bool {
        self.has_one_use(node) || !self.target.for_size && !self.is_wanted(node)
    }

    /// A shift or rotation by a constant.
    pub(super) fn as_shift(&self, node: Node) -> Option<(Node, Shift, u8)> {
        let operands = self.dag.operands(node);
        let amount = self.as_word(*operands.last()?)? % 32;
        let (shift, amount) = match self.dag.kind(node) {
            _ if amount == 0 => return None,
            Kind::Binary(BinaryOp::Shl) => (Shift::Lsl, amount),
            Kind::Binary(BinaryOp::LShr) => (Shift::Lsr, amount),
            Kind::Binary(BinaryOp::AShr) => (Shift::Asr, amount),
            Kind::Intrinsic(Intrinsic::Fshr) => (Shift::Ror, amount),
            Kind::Intrinsic(Intrinsic::Fshl) => (Shift::Ror, 32 - amount),
            _ => return None,
        };
        Some((operands[0], shift, amount as u8))
    }

    /// Whether [`Self::flexible`] would do better than a register.
    pub(super) fn is_flexible(&self, node: Node) -> bool {
        self.as_word(node).is_some_and(is_modified_immediate)
            || self.as_shift(node).is_some() && self.folds(node)
    }

    /// The last operand of an arithmetic instruction: an immediate, a shifted register or a register.
    pub(super) fn flexible(&mut self, node: Node) -> Given {
        if let Some(value) = self
            .as_word(node)
            .filter(|&value| is_modified_immediate(value))
        {
            return immediate(value);
        }
        match self.as_shift(node).filter(|_| self.folds(node)) {
            Some((value, shift, amount)) => Given::Shifted(self.register(value), shift, amount),
            None => self.input(node),
        }
    }

    /// The operands of a commutative operation, the one for [`Self::flexible`] last.
    pub(super) fn ordered(&self, left: Node, right: Node) -> (Node, Node) {
        if self.is_flexible(left) && !self.is_flexible(right) && self.as_word(right).is_none() {
            (right, left)
        } else {
            (left, right)
        }
    }
}
