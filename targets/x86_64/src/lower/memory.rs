//! Loads and stores, and stores that update memory in place.

use iced_x86::Code;
use rcc_codegen::dag::{Kind, Memory, Node};
use rcc_ir::{AtomicOrdering, Intrinsic, Type};
use regalloc2::VReg;

use super::Lower;
use super::integer::{arithmetic_forms, shift_forms};
use super::operands::{Arg, byte, immediate, read, xmm};
use crate::features::Features;
use crate::inst::Address;
use crate::opcodes::{Arithmetic, MOV, MOVBE_STORE, XCHG};
use crate::registers::Size;

impl Lower<'_, '_> {
    #[inline]
    pub(super) fn load(&mut self, ty: Type, address: Address<VReg>) -> VReg {
        if ty.is_int() {
            return self.zero_extend_from(Size::of(ty), Arg::Memory(address));
        }
        self.load_into_xmm(ty.bits(), address)
    }

    /// Reads exactly `bits` bits.
    pub(super) fn load_into_xmm(&mut self, bits: u32, address: Address<VReg>) -> VReg {
        let code = match bits {
            8 | 16 => {
                let narrow = self.load(Type::int(bits), address);
                return self.move_to_xmm(narrow, Size::Dword);
            }
            32 => Code::Movss_xmm_xmmm32,
            64 => Code::Movsd_xmm_xmmm64,
            80 => {
                self.op(Code::Fld_m80fp, &[Arg::Memory(address)]);
                return self.pop_x87(Type::F80);
            }
            _ => Code::Movups_xmm_xmmm128,
        };
        self.define(code, Size::Xmm, &[Arg::Memory(address)])
    }

    pub(super) fn store(&mut self, node: Node, memory: Memory) {
        let (value, place) = self.dag.pair(node);
        let ty = self.dag.ty(value);
        if memory.access.is_plain() && self.update_in_place(value, place, memory) {
            return;
        }
        let address = self.memory_address(place, memory);
        let (size, target) = (Size::of(ty), Arg::Memory(address));
        match self.dag.kind(value) {
            _ if memory.access.ordering == AtomicOrdering::SeqCst => {
                let (input, old) = (self.register(value), self.fresh(size));
                self.op(XCHG[size], &[target, Arg::Tied(old, input, size)]);
            }
            Kind::Undef if memory.access.is_plain() => {}
            Kind::Float(bits) if size < Size::Qword || bits == 0 => {
                self.op(MOV.immediate[size], &[target, immediate(bits as i64, size)])
            }
            Kind::ExtractLane(0) if size >= Size::Dword => {
                let vector = self.first_operand(value);
                self.store_from_xmm(ty.bits(), address, vector);
            }
            Kind::Intrinsic(Intrinsic::Bswap)
                if ty.is_int() && self.has(Features::MOVBE) && self.has_one_use(value) =>
            {
                let swapped = self.first_operand(value);
                self.op(MOVBE_STORE[size], &[target, read(swapped, size)]);
            }
            _ if ty.is_int() => self.apply_to_memory(&MOV, address, value),
            _ if ty == Type::F80 => {
                self.push_x87(value);
                self.op(Code::Fstp_m80fp, &[target]);
            }
            _ => {
                let register = self.register(value);
                self.store_from_xmm(ty.bits(), address, register);
            }
        }
    }

    pub(super) fn store_from_xmm(&mut self, bits: u32, address: Address<VReg>, value: VReg) {
        let (code, source) = match bits {
            16 => (
                Code::Mov_rm16_r16,
                read(self.move_from_xmm(value, Size::Dword), Size::Word),
            ),
            32 => (Code::Movss_xmmm32_xmm, xmm(value)),
            64 => (Code::Movsd_xmmm64_xmm, xmm(value)),
            _ => (Code::Movups_xmmm128_xmm, xmm(value)),
        };
        self.op(code, &[Arg::Memory(address), source]);
    }

    /// The opcode and source for `[memory] op= value`.
    pub(super) fn memory_form(&mut self, forms: &Arithmetic, value: Node) -> (Code, Arg) {
        let size = Size::of(self.dag.ty(value));
        match self.small_constant(value) {
            Some(constant) => (forms.immediate[size], immediate(constant, size)),
            None => (forms.to_memory[size], self.in_register(value, size)),
        }
    }

    #[inline]
    fn apply_to_memory(&mut self, forms: &Arithmetic, address: Address<VReg>, value: Node) {
        let (code, source) = self.memory_form(forms, value);
        self.op(code, &[Arg::Memory(address), source]);
    }

    /// Emits `[place] op= other`, if `value` is that and nothing else needs it.
    #[inline]
    fn update_in_place(&mut self, value: Node, place: Node, memory: Memory) -> bool {
        let (Kind::Binary(op), true) = (
            self.dag.kind(value),
            self.dag.ty(value).is_int() && self.has_one_use(value),
        ) else {
            return false;
        };
        let is_old_value = |node: Node| {
            matches!(self.dag.kind(node), Kind::Load(loaded) if loaded.address_space == memory.address_space)
                && self.can_fold_load(node)
                && self.dag.operand(node, 0) == place
        };
        let other = match self.dag.pair(value) {
            (left, right) if is_old_value(left) => right,
            (left, right) if is_old_value(right) && op.is_commutative() => left,
            _ => return false,
        };
        if let Some(forms) = arithmetic_forms(op) {
            let address = self.memory_address(place, memory);
            self.apply_to_memory(forms, address, other);
            return true;
        }
        let Some(amount) = self.dag.as_int(other).filter(|_| op.is_shift()) else {
            return false;
        };
        let address = self.memory_address(place, memory);
        self.op(
            shift_forms(op).by_immediate[Size::of(self.dag.ty(value))],
            &[Arg::Memory(address), byte(amount as u8)],
        );
        true
    }
}
