//! Numbers, and the addresses of symbols and of thread-local variables.

use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{Convention, GlobalId, TlsModel, Type, low_mask};
use regalloc2::{Operand, PRegSet, VReg};
use smallvec::SmallVec;

use super::Lower;
use super::operands::{Arg, Number, Read};
use crate::encode::{Modifier, code_of_bits, make_integer, make_pattern};
use crate::inst::{Address, Shape};
use crate::registers::{LR, general};
use crate::selected::{Selected, Symbol};
use crate::table::Op::*;
use crate::target::is_near;

/// The offsets from a symbol that every object format can put in a relocation.
pub(super) const SYMBOL_OFFSETS: std::ops::Range<i64> = 0..1 << 20;

impl Lower<'_, '_> {
    pub(super) fn constant(&mut self, node: Node) -> VReg {
        let ty = self.dag.ty(node);
        match self.dag.kind(node) {
            Kind::Int(value) => self.integer_constant(value),
            Kind::Float(bits) => self.float_constant(bits, ty),
            Kind::Global { id, offset } => self.global_address(id, offset),
            Kind::External(name) => {
                self.define_constant(Selected::ListedAddress(Symbol::External(name)), Shape::X)
            }
            Kind::BlockAddress { function, label } => self.define_constant(
                Selected::Address(Symbol::BlockAddress { function, label }, 0),
                Shape::X,
            ),
            Kind::Stack { area, offset } => {
                self.use_area(area);
                let result = self.fresh(Shape::X);
                self.emit(
                    Selected::StackAddress(area, offset),
                    &[Operand::reg_def(result)],
                );
                result
            }
            Kind::Undef if ty == Type::I1 => self.integer_constant(0),
            Kind::Undef => self.undefined(ty),
            _ => {
                let bits = self.dag.bits(node).expect("the rest are wide floats");
                self.vector_constant(
                    u128::from(bits.word(1)) << 64 | u128::from(bits.word(0)),
                    128,
                )
            }
        }
    }

    pub(super) fn undefined(&mut self, ty: Type) -> VReg {
        let result = self.fresh(if ty.is_int() { Shape::X } else { Shape::of(ty) });
        self.emit_marker(Role::Definition, &[Operand::reg_def(result)]);
        result
    }

    pub(super) fn integer_constant(&mut self, value: u64) -> VReg {
        let result = self.define_constant(Selected::Bits(value, Shape::X), Shape::X);
        self.machine.limit_width(result, 64 - value.leading_zeros());
        result
    }

    fn float_constant(&mut self, bits: u64, ty: Type) -> VReg {
        let shape = Shape::scalar(ty.bits().max(32));
        if let Some(code) = code_of_bits(bits, ty) {
            return self.define_with(Role::Constant, Fmov_imm, shape, &[Number(code.into())]);
        }
        let repeated = bits * (u64::MAX / low_mask(ty.bits()));
        match self.pattern(repeated, 64) {
            Some(register) => register,
            None if make_integer(0, bits).len() <= 2 => {
                self.define_constant(Selected::Bits(bits, shape), shape)
            }
            None => self.literal(bits.into(), shape),
        }
    }

    fn pattern(&mut self, pattern: u64, bits: u32) -> Option<VReg> {
        let inst = make_pattern(pattern, bits)?;
        // Only the low half counts in a short vector, so it needs no more than that spilled.
        let result = self.fresh(Shape::scalar(bits));
        let numbers = [0, 1].map(|at| Number(inst.numbers[at]));
        self.op_as(
            Role::Constant,
            inst.op,
            inst.shape,
            Some(Arg::Register(Operand::reg_def(result))),
            &numbers,
        );
        Some(result)
    }

    /// A vector register with these low `bits` bits.
    pub(super) fn vector_constant(&mut self, value: u128, bits: u32) -> VReg {
        let low = value as u64;
        if bits == 64 || value >> 64 == low.into() {
            if let Some(register) = self.pattern(low, bits) {
                return register;
            }
            let lane_bits = [16, 32]
                .into_iter()
                .find(|&period| low.rotate_left(period) == low);
            let lane = low & low_mask(lane_bits.unwrap_or(64));
            if make_integer(0, lane).len() <= 2 {
                let shape = Shape::vector(lane_bits.unwrap_or(64), bits);
                return self.define_constant(Selected::Bits(lane, shape), shape);
            }
        }
        self.literal(value, Shape::scalar(bits))
    }

    fn literal(&mut self, value: u128, shape: Shape) -> VReg {
        const RECENT: usize = 64;
        let bytes = SmallVec::from_slice(&value.to_le_bytes()[..shape.bits() as usize / 8]);
        let constants = &mut self.machine.constants;
        let recent = constants.len().saturating_sub(RECENT)..constants.len();
        let index = recent
            .rev()
            .find(|&index| constants[index] == bytes)
            .unwrap_or_else(|| {
                constants.push(bytes);
                constants.len() - 1
            });
        self.define_constant(Selected::Literal(index as u32, shape), shape)
    }

    pub(super) fn is_near(&self, id: GlobalId) -> bool {
        is_near(&self.module.globals[id], self.target.is_apple)
    }

    pub(super) fn global_address(&mut self, id: GlobalId, offset: i64) -> VReg {
        let symbol = Symbol::Global(id);
        let (inst, rest) = match self.is_near(id) {
            true if SYMBOL_OFFSETS.contains(&offset) => {
                (Selected::Address(symbol, offset as i32), 0)
            }
            true => (Selected::Address(symbol, 0), offset),
            false => (Selected::ListedAddress(symbol), offset),
        };
        let start = self.define_constant(inst, Shape::X);
        self.add_constant(start, rest, Shape::X)
    }

    /// The page that a reference lies in.
    pub(super) fn page(&mut self, symbol: Symbol, modifier: Modifier, addend: i32) -> VReg {
        self.define_with(
            Role::Constant,
            Adrp,
            Shape::X,
            &[Arg::Reference(symbol, modifier, addend)],
        )
    }

    pub(super) fn thread_local(&mut self, id: GlobalId) -> VReg {
        let part = |modifier| Arg::Reference(Symbol::Global(id), modifier, 0);
        let offset = match self.target.module.tls_model(&self.module.globals[id]) {
            _ if self.target.is_apple => return self.find_thread_local(id),
            TlsModel::LocalExec => {
                let thread = self.thread_pointer();
                let high = self.define(
                    Add_imm,
                    Shape::X,
                    &[Read(thread), part(Modifier::ThreadHigh)],
                );
                return self.define(Add_imm, Shape::X, &[Read(high), part(Modifier::ThreadLow)]);
            }
            TlsModel::InitialExec => {
                // A linker that relaxes the two wants them to have one register.
                let page = self.page(Symbol::Global(id), Modifier::ThreadGotPage, 0);
                let result = self.fresh(Shape::X);
                let tied = Arg::Register(Operand::reg_reuse_def(result, 1));
                self.op(
                    Ldr,
                    Shape::X,
                    &[
                        tied,
                        Arg::Memory(Address::at(page, 0)),
                        part(Modifier::ThreadGotLow),
                    ],
                );
                result
            }
            _ => self.find_thread_local(id),
        };
        let thread = self.thread_pointer();
        self.define(Add, Shape::X, &[Read(thread), Read(offset)])
    }

    fn find_thread_local(&mut self, id: GlobalId) -> VReg {
        let result = self.fresh(Shape::X);
        let clobbers = match self.target.is_apple {
            true => self.target.call_clobbers(Convention::PreserveAll),
            false => PRegSet::empty().with(general(1)).with(general(LR)),
        };
        self.note_call(0);
        let operand = Operand::reg_fixed_def(result, general(0));
        self.emit_as(
            Role::Plain,
            Selected::FindThreadLocal(id),
            &[operand],
            clobbers,
        );
        result
    }
}
