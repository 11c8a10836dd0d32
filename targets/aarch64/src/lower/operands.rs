//! Says an instruction's operands once, for both the register allocator and the encoder.

use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::{Area, Role};
use regalloc2::{Operand, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

use super::Lower;
use crate::encode::Modifier;
use crate::inst::{Address, Inst, SP, Shape, ZR};
use crate::selected::{FIRST_OPERAND, Plain, Selected, Symbol};
use crate::table::Op;

pub(super) type Operands = SmallVec<[Operand; 8]>;

#[derive(Clone, Copy)]
pub(super) enum Arg {
    Read(VReg),
    /// One of the instruction's registers, with constraints of its own.
    Register(Operand),
    /// A register that is both a result and the input that it replaces.
    Update(VReg, VReg),
    /// An operand of the allocator's that the instruction does not name.
    Hidden(Operand),
    Named(u8),
    Number(i64),
    Memory(Address<VReg>),
    Stack(Area, i32),
    /// Goes with a number or an address, whose place it takes.
    Reference(Symbol, Modifier, i32),
    /// See [`Plain::is_ordered`].
    Ordered,
}

pub(super) use Arg::{Named, Number, Read};
pub(super) const ZERO: Arg = Named(ZR);

pub(super) fn number(value: impl Into<i64>) -> Arg {
    Number(value.into())
}

/// An instruction whose operands are being added.
struct Assembly {
    plain: Plain,
    operands: Operands,
    registers: usize,
    numbers: usize,
}

impl Assembly {
    #[inline]
    fn operand(&mut self, operand: Operand) -> u8 {
        self.operands.push(operand);
        FIRST_OPERAND + self.operands.len() as u8 - 1
    }

    #[inline]
    fn add(&mut self, arg: Arg) {
        let register = match arg {
            Read(register) => self.operand(Operand::reg_use(register)),
            Arg::Register(operand) => self.operand(operand),
            Arg::Update(result, source) => {
                self.operand(Operand::reg_reuse_def(result, self.operands.len() + 1));
                self.operand(Operand::reg_use(source))
            }
            Named(register) => register,
            _ => return self.add_other(arg),
        };
        self.plain.inst.registers[self.registers] = register;
        self.registers += 1;
    }

    #[inline]
    fn add_other(&mut self, arg: Arg) {
        match arg {
            Arg::Hidden(operand) => self.operands.push(operand),
            Number(value) => {
                self.plain.inst.numbers[self.numbers] = value;
                self.numbers += 1;
            }
            Arg::Memory(address) => {
                self.plain.inst.address =
                    address.map(|register| self.operand(Operand::reg_use(register)))
            }
            Arg::Stack(area, offset) => {
                (self.plain.area, self.plain.inst.address) = (Some(area), Address::at(SP, offset))
            }
            Arg::Reference(symbol, modifier, addend) => {
                self.plain.reference = Some((symbol, modifier, addend))
            }
            _ => self.plain.is_ordered = true,
        }
    }
}

impl Lower<'_, '_> {
    #[inline]
    pub(super) fn fresh(&mut self, shape: Shape) -> VReg {
        let class = if shape.is_general() {
            RegClass::Int
        } else {
            RegClass::Float
        };
        let register = self.machine.new_register(class);
        if shape == Shape::W {
            self.machine.limit_width(register, 32);
        } else if shape.bits() == 128 {
            self.extras().fills_vectors = true;
        }
        register
    }

    /// Asks for a node in a register. A constant vector is made anew for each use, as a scalar is. So
    /// is the pattern that fills memory, which could otherwise be the one wide value across a call.
    #[inline]
    pub(super) fn source(&mut self, node: Node) -> VReg {
        let inner = self.dag.without_bitcast(node);
        match self.dag.kind(inner) {
            Kind::BuildVector
                if self.dag.ty(node).is_vector()
                    && (!self.target.holds_wide || self.dag.is_constant_vector(inner)) =>
            {
                self.build_vector(inner)
            }
            _ => self.register(node),
        }
    }

    #[inline]
    pub(super) fn input(&mut self, node: Node) -> Arg {
        Read(self.source(node))
    }

    /// For the places where register 31 is zero.
    #[inline]
    pub(super) fn input_or_zero(&mut self, node: Node) -> Arg {
        match self.dag.kind(node) {
            Kind::Int(0) => ZERO,
            _ => self.input(node),
        }
    }

    /// The node's first operands.
    #[inline]
    pub(super) fn inputs<const COUNT: usize>(&mut self, node: Node) -> [Arg; COUNT] {
        std::array::from_fn(|index| self.input(self.dag.operand(node, index)))
    }

    /// Whether to compute a cheap node within its user, rather than ask for its register.
    #[inline]
    pub(super) fn folds(&self, node: Node) -> bool {
        !self.is_wanted(node)
    }

    /// Likewise, for one that is not worth computing twice.
    #[inline]
    pub(super) fn folds_once(&self, node: Node, kind: Kind) -> bool {
        self.dag.kind(node) == kind && self.has_one_use(node)
    }

    #[inline]
    pub(super) fn op_as(
        &mut self,
        role: Role,
        op: Op,
        shape: Shape,
        first: Option<Arg>,
        args: &[Arg],
    ) {
        let mut assembly = Assembly {
            plain: Plain {
                inst: Inst::new(op, shape, &[], &[]),
                area: None,
                reference: None,
                is_ordered: false,
            },
            operands: Operands::new(),
            registers: 0,
            numbers: 0,
        };
        first.iter().chain(args).for_each(|&arg| assembly.add(arg));
        if let Some(area) = assembly.plain.area {
            self.use_area(area);
        }
        self.emit_as(
            role,
            Selected::Plain(assembly.plain),
            &assembly.operands,
            PRegSet::empty(),
        );
    }

    /// An instruction without a result.
    #[inline]
    pub(super) fn op(&mut self, op: Op, shape: Shape, args: &[Arg]) {
        self.op_as(Role::Plain, op, shape, None, args);
    }

    #[inline]
    pub(super) fn define_with(&mut self, role: Role, op: Op, shape: Shape, args: &[Arg]) -> VReg {
        let result = self.fresh(op.first_shape(shape));
        self.op_as(
            role,
            op,
            shape,
            Some(Arg::Register(Operand::reg_def(result))),
            args,
        );
        result
    }

    /// An instruction whose first register is its result.
    #[inline]
    pub(super) fn define(&mut self, op: Op, shape: Shape, args: &[Arg]) -> VReg {
        self.define_with(Role::Plain, op, shape, args)
    }

    /// An instruction whose first register is `old` and becomes its result.
    pub(super) fn update(&mut self, op: Op, shape: Shape, old: VReg, args: &[Arg]) -> VReg {
        let result = self.fresh(op.first_shape(shape));
        self.op_as(Role::Plain, op, shape, Some(Arg::Update(result, old)), args);
        result
    }

    /// A sequence that has one result and no input, and always gives the same.
    pub(super) fn define_constant(&mut self, inst: Selected, shape: Shape) -> VReg {
        let result = self.fresh(shape);
        self.emit_as(
            Role::Constant,
            inst,
            &[Operand::reg_def(result)],
            PRegSet::empty(),
        );
        result
    }
}
