//! Constants and the addresses of symbols. Everything is relative to the instruction pointer, so the
//! same code serves static and position-independent links.

use iced_x86::{Code, OpKind};
use rcc_codegen::dag::{Kind, Node};
use rcc_codegen::machine::Role;
use rcc_codegen::target::Lowering;
use rcc_ir::Type;
use regalloc2::{Operand, VReg};
use smallvec::SmallVec;

use super::Lower;
use super::operands::{Arg, immediate, read};
use crate::encode::Modifier;
use crate::features::Features;
use crate::inst::{Address, Base, Inst, Symbol};
use crate::opcodes::ADD;
use crate::registers::Size;

pub type Bytes = SmallVec<[u8; 16]>;

impl Lower<'_, '_> {
    pub(super) fn constant(&mut self, node: Node) -> VReg {
        let ty = self.dag.ty(node);
        match self.dag.kind(node) {
            Kind::Int(value) => self.integer_constant(value),
            Kind::Undef if ty == Type::I1 => self.integer_constant(0),
            Kind::Undef => {
                let class = self.target.register_class(ty);
                let result = self.machine.new_register(class);
                self.emit_marker(Role::Definition, &[Operand::reg_def(result)]);
                result
            }
            Kind::Stack { area, offset } => self.lea(Address::new(Base::Stack(area), offset)),
            Kind::Global { .. } if let Some(address) = self.near_symbol(node) => self.lea(address),
            Kind::Global { id, offset } => {
                let start =
                    self.symbol_address(Symbol::Global(id), self.target.reaches(self.module, id));
                self.add_constant(start, offset)
            }
            Kind::External(name) => {
                self.symbol_address(Symbol::External(name), self.target.system.is_windows())
            }
            Kind::BlockAddress { function, label } => {
                self.symbol_address(Symbol::BlockAddress { function, label }, true)
            }
            _ => {
                let bytes = self
                    .constant_bytes(node)
                    .unwrap_or_else(|| self.unselectable(node));
                self.load_constant(ty, bytes)
            }
        }
    }

    /// Zero changes the flags.
    pub(super) fn integer_constant(&mut self, value: u64) -> VReg {
        let result = match value {
            0 => self.zero(Size::Dword),
            1..=0xffff_ffff => self.define(
                Code::Mov_r32_imm32,
                Size::Dword,
                &[immediate(value as i64, Size::Dword)],
            ),
            _ => self.define(
                Code::Mov_r64_imm64,
                Size::Qword,
                &[Arg::Immediate(OpKind::Immediate64, value as i64)],
            ),
        };
        self.machine.limit_width(result, 64 - value.leading_zeros());
        result
    }

    pub(super) fn zero(&mut self, size: Size) -> VReg {
        let result = self.fresh(size);
        self.emit(Inst::Zero, &[Operand::reg_def(result)]);
        result
    }

    pub(super) fn ones(&mut self) -> VReg {
        if self.width == Size::Ymm && !self.has(Features::AVX2) {
            let address = self.pooled(Bytes::from_elem(0xff, self.width.bytes()));
            return self.load_into_xmm(self.width.bits(), address);
        }
        let (result, width) = (self.fresh(Size::Xmm), self.width);
        self.emit(Inst::Ones(width), &[Operand::reg_def(result)]);
        result
    }

    pub(super) fn lea(&mut self, address: Address<VReg>) -> VReg {
        self.define(Code::Lea_r64_m, Size::Qword, &[Arg::Memory(address)])
    }

    fn add_constant(&mut self, value: VReg, constant: i64) -> VReg {
        match i32::try_from(constant) {
            Ok(0) => value,
            Ok(small) => self.lea(Address::new(Base::Register(value), small)),
            Err(_) => {
                let large = self.integer_constant(constant as u64);
                self.arithmetic(&ADD, Size::Qword, large, read(value, Size::Qword))
            }
        }
    }

    pub(super) fn symbol_address(&mut self, symbol: Symbol, is_near: bool) -> VReg {
        match is_near {
            true => self.lea(Address::of_symbol(symbol, Modifier::None)),
            false => self.load(Type::I64, Address::of_symbol(symbol, Modifier::GotPcRel)),
        }
    }

    /// The image in memory of a constant float or vector, with zeros for undefined lanes.
    pub(super) fn constant_bytes(&self, node: Node) -> Option<Bytes> {
        let lanes = match self.dag.kind(node) {
            Kind::BuildVector => self.dag.operands(node),
            Kind::Cast(rcc_ir::CastOp::Bitcast)
                if self.dag.kind(self.dag.operand(node, 0)) == Kind::BuildVector =>
            {
                self.dag.operands(self.dag.operand(node, 0))
            }
            _ => return Some(self.dag.bits(node)?.le_bytes().collect()),
        };
        let mut bytes = Bytes::new();
        for &lane in lanes {
            match self.dag.kind(lane) {
                Kind::Undef => bytes.resize(bytes.len() + self.dag.ty(lane).bits() as usize / 8, 0),
                _ => bytes.extend(self.dag.bits(lane)?.le_bytes()),
            }
        }
        Some(bytes)
    }

    /// The address of read-only bytes, aligned to their size.
    pub(super) fn pooled(&mut self, mut bytes: Bytes) -> Address<VReg> {
        bytes.resize(bytes.len().next_power_of_two(), 0);
        self.machine.constants.push(bytes);
        Address::of_symbol(
            Symbol::Constant(self.machine.constants.len() as u32 - 1),
            Modifier::None,
        )
    }

    /// A read-only vector with `lane`, of `bits` bits, over and over.
    pub(super) fn repeated(&mut self, lane: u128, bits: u32) -> Arg {
        let bytes = lane
            .to_le_bytes()
            .into_iter()
            .take(bits as usize / 8)
            .cycle()
            .take(self.width.bytes());
        Arg::Memory(self.pooled(bytes.collect()))
    }

    pub(super) fn load_constant(&mut self, ty: Type, bytes: Bytes) -> VReg {
        if bytes.iter().all(|&byte| byte == 0) {
            return self.zero(Size::Xmm);
        }
        if bytes.iter().all(|&byte| byte == 0xff) {
            return self.ones();
        }
        let address = self.pooled(bytes);
        self.load(ty, address)
    }
}
