//! Writing an instruction as an opcode and arguments, from which both the allocator's operands and
//! the encoder's follow.

use iced_x86::{Code, OpKind, Register};
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use regalloc2::{Operand, OperandKind, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

use super::Lower;
use crate::features::Features;
use crate::inst::{Address, Base, Inst, Place, Plain, Prefixes};
use crate::opcodes::Arithmetic;
use crate::registers::Size;

#[derive(Clone, Copy)]
pub enum Arg {
    Operand(Operand, Size),
    /// A result in the register of an input.
    Tied(VReg, VReg, Size),
    /// An operand that the opcode implies.
    Hidden(Operand),
    Named(Register),
    Memory(Address<VReg>),
    Immediate(OpKind, i64),
    Callee(Address<VReg>),
    /// Memory whose index is a vector of this size.
    Scattered(Address<VReg>, Size),
    /// The mask register that says which lanes to work on.
    Mask(VReg),
    /// Likewise, and the other lanes become zero. It comes after any [`Arg::Prefixes`].
    ZeroingMask(VReg),
    /// What is left of the mask that the instruction changes, and that mask.
    ConsumedMask(VReg, VReg),
    Prefixes(Prefixes),
}

pub type Args = SmallVec<[Arg; 10]>;

impl Arg {
    /// Whether it is one of the opcode's own operands.
    pub fn has_place(&self) -> bool {
        !matches!(
            self,
            Arg::Hidden(_)
                | Arg::Mask(_)
                | Arg::ZeroingMask(_)
                | Arg::ConsumedMask(..)
                | Arg::Prefixes(_)
        )
    }
}

pub fn read(register: VReg, size: Size) -> Arg {
    Arg::Operand(Operand::reg_use(register), size)
}

pub fn xmm(register: VReg) -> Arg {
    read(register, Size::Xmm)
}

/// The immediate of an instruction of this size, which has at most 32 bits.
pub fn immediate(value: i64, size: Size) -> Arg {
    let kinds = [
        OpKind::Immediate8,
        OpKind::Immediate16,
        OpKind::Immediate32,
        OpKind::Immediate32to64,
    ];
    Arg::Immediate(kinds[size as usize], value)
}

pub fn byte(value: impl Into<i64>) -> Arg {
    immediate(value.into(), Size::Byte)
}

pub type Operands = SmallVec<[Operand; 6]>;

/// Adds an argument that has no place.
fn describe_masking(arg: Arg, plain: &mut Plain, operands: &mut Operands) {
    let number = operands.len();
    match arg {
        Arg::Mask(mask) => operands.push(Operand::reg_use(mask)),
        Arg::ConsumedMask(rest, mask) => operands.extend([
            Operand::reg_reuse_def(rest, number + 1),
            Operand::reg_use(mask),
        ]),
        Arg::ZeroingMask(mask) => {
            plain.prefixes.zeroing = true;
            operands.push(Operand::reg_use(mask))
        }
        Arg::Prefixes(prefixes) => plain.prefixes = prefixes,
        _ => {}
    }
    plain.mask = plain
        .mask
        .or((operands.len() > number).then_some(number as u8));
}

impl Lower<'_, '_> {
    #[inline]
    pub(super) fn fresh(&mut self, size: Size) -> VReg {
        self.machine.new_register(match size {
            Size::Xmm | Size::Ymm | Size::Zmm => RegClass::Float,
            Size::Mask => RegClass::Vector,
            _ => RegClass::Int,
        })
    }

    #[inline]
    pub(super) fn op(&mut self, code: Code, args: &[Arg]) {
        self.op_as(Role::Plain, code, args, PRegSet::empty());
    }

    #[inline]
    pub(super) fn op_as(&mut self, role: Role, code: Code, args: &[Arg], clobbers: PRegSet) {
        if self.has(Features::AVX)
            && let Some((code, args)) = self.with_avx(code, args)
        {
            return self.exactly(role, code, &args, clobbers);
        }
        self.exactly(role, code, args, clobbers);
    }

    #[inline(never)]
    fn exactly(&mut self, role: Role, code: Code, args: &[Arg], clobbers: PRegSet) {
        let mut operands = Operands::new();
        let plain = self.describe(code, args, &mut operands);
        self.emit_as(role, Inst::Plain(plain), &operands, clobbers);
    }

    pub(super) fn locked(&mut self, code: Code, args: &[Arg]) {
        let prefixes = Prefixes {
            lock: true,
            ..Prefixes::default()
        };
        let args = [args, &[Arg::Prefixes(prefixes)]].concat();
        self.exactly(Role::Plain, code, &args, PRegSet::empty());
    }

    #[inline(always)]
    fn describe(&mut self, code: Code, args: &[Arg], operands: &mut Operands) -> Plain {
        let mut plain = Plain {
            code,
            places: [Place::None; 4],
            prefixes: Prefixes::default(),
            mask: None,
            address: Address::new(Base::None, 0),
            immediate: 0,
        };
        let mut count = 0;
        for arg in args {
            let number = operands.len() as u8;
            plain.places[count.min(3)] = match *arg {
                Arg::Mask(_) | Arg::ZeroingMask(_) | Arg::ConsumedMask(..) | Arg::Prefixes(_) => {
                    describe_masking(*arg, &mut plain, operands);
                    continue;
                }
                Arg::Scattered(address, size) => {
                    // The indexes must not share the result's register.
                    plain.address = self.number_address(address, operands, Operand::reg_use_at_end);
                    Place::Scattered(size)
                }
                Arg::Hidden(operand) => {
                    operands.push(operand);
                    continue;
                }
                Arg::Operand(operand, size) => {
                    if operand.kind() == OperandKind::Def {
                        self.note_written(operand.vreg(), size);
                    }
                    operands.push(operand);
                    Place::Operand(number, size)
                }
                Arg::Tied(result, input, size) => {
                    self.note_written(result, size);
                    operands.push(Operand::reg_reuse_def(result, usize::from(number) + 1));
                    operands.push(Operand::reg_use(input));
                    Place::Operand(number, size)
                }
                Arg::Named(register) => Place::Named(register),
                Arg::Memory(address) | Arg::Callee(address) => {
                    plain.address = self.number_address(address, operands, Operand::reg_use);
                    if matches!(arg, Arg::Memory(_)) {
                        Place::Memory
                    } else {
                        Place::Callee
                    }
                }
                Arg::Immediate(kind, value) => {
                    plain.immediate = value;
                    Place::Immediate(kind)
                }
            };
            count += 1;
        }
        plain
    }

    /// Writing 32 bits of a register clears the rest.
    #[inline]
    fn note_written(&mut self, register: VReg, size: Size) {
        if size == Size::Dword {
            self.machine.limit_width(register, 32);
        }
    }

    /// Appends the registers of `address` to `operands`, and gives it with their numbers.
    #[inline(always)]
    pub(super) fn number_address(
        &mut self,
        address: Address<VReg>,
        operands: &mut Operands,
        usage: fn(VReg) -> Operand,
    ) -> Address<u8> {
        if let Base::Stack(area) = address.base {
            self.use_area(area);
        }
        address.map(|register| {
            operands.push(usage(register));
            operands.len() as u8 - 1
        })
    }

    /// Emits an instruction that writes a new register, and then takes `sources`.
    #[inline]
    pub(super) fn define(&mut self, code: Code, size: Size, sources: &[Arg]) -> VReg {
        let result = self.fresh(size);
        self.with_first(code, Arg::Operand(Operand::reg_def(result), size), sources);
        result
    }

    /// Emits an instruction that changes `input` into a new register, and then takes `sources`.
    #[inline]
    pub(super) fn modify(&mut self, code: Code, size: Size, input: VReg, sources: &[Arg]) -> VReg {
        let result = self.fresh(size);
        self.with_first(code, Arg::Tied(result, input, size), sources);
        result
    }

    #[inline]
    fn with_first(&mut self, code: Code, first: Arg, rest: &[Arg]) {
        match *rest {
            [] => self.op(code, &[first]),
            [second] => self.op(code, &[first, second]),
            [second, third] => self.op(code, &[first, second, third]),
            _ => self.op(code, &[&[first], rest].concat()),
        }
    }

    /// `left op right` on XMM registers.
    pub(super) fn sse(&mut self, code: Code, left: VReg, right: VReg) -> VReg {
        self.modify(code, Size::Xmm, left, &[xmm(right)])
    }

    /// `left op right`, where `right` is an immediate, a register or memory.
    pub(super) fn arithmetic(
        &mut self,
        forms: &Arithmetic,
        size: Size,
        left: VReg,
        right: Arg,
    ) -> VReg {
        let codes = if matches!(right, Arg::Immediate(..)) {
            &forms.immediate
        } else {
            &forms.from_memory
        };
        self.modify(codes[size], size, left, &[right])
    }

    /// A constant that fits in a sign-extended 32-bit immediate.
    #[inline]
    pub(super) fn small_constant(&self, node: Node) -> Option<i64> {
        let value = match self.dag.ty(node).scalar_bits() {
            1 => self.dag.as_int(node)? as i64,
            _ => self.dag.as_signed(node)?,
        };
        i32::try_from(value).is_ok().then_some(value)
    }

    #[inline]
    pub(super) fn in_register(&mut self, node: Node, size: Size) -> Arg {
        read(self.register(node), size)
    }

    /// The address of `node`, if it is a load of at least `bits` bits that may be folded. So an
    /// instruction that reads `bits` bits reads nothing that the program would not.
    #[inline]
    pub(super) fn folded_load(&mut self, node: Node, bits: u32) -> Option<Address<VReg>> {
        let Kind::Load(memory) = self.dag.kind(node) else {
            return None;
        };
        let is_foldable = self.can_fold_load(node)
            && self.dag.ty(node).bits() >= bits
            && super::address::segment(memory.address_space).is_ok();
        is_foldable.then(|| self.memory_address(self.dag.operand(node, 0), memory))
    }

    /// An integer operand of `size` in a register, a spill slot or memory.
    #[inline]
    pub(super) fn source(&mut self, node: Node, size: Size) -> Arg {
        match self.folded_load(node, size.bits()) {
            Some(address) => Arg::Memory(address),
            None => self.anywhere(node, size),
        }
    }

    /// A scalar in a register or a spill slot.
    #[inline]
    pub(super) fn anywhere(&mut self, node: Node, size: Size) -> Arg {
        let may_be_spilled = self.dag.optimise && !self.dag.kind(node).is_rematerialised();
        let register = self.register(node);
        Arg::Operand(
            if may_be_spilled {
                Operand::any_use(register)
            } else {
                Operand::reg_use(register)
            },
            size,
        )
    }

    #[inline]
    pub(super) fn source_or_immediate(&mut self, node: Node, size: Size) -> Arg {
        match self.small_constant(node) {
            Some(value) => immediate(value, size),
            None => self.source(node, size),
        }
    }

    /// Orders the operands of a commutative operation so that the first, which is overwritten, is
    /// one that dies here, and the second one that can be folded.
    pub(super) fn commute(&self, left: Node, right: Node) -> (Node, Node) {
        let preference = |node: Node| match self.dag.kind(node) {
            Kind::Int(_) if self.small_constant(node).is_some() => 4,
            _ if self.can_fold_load(node) => 3,
            Kind::BuildVector if self.dag.is_constant_vector(node) && !self.dag.is_zeros(node) => 3,
            Kind::Int(_) => 0,
            Kind::Input(_) if !self.is_wanted(node) => 1,
            kind if kind.is_rematerialised() || self.is_wanted(node) => 2,
            _ => 0,
        };
        if preference(left) > preference(right) {
            (right, left)
        } else {
            (left, right)
        }
    }
}
