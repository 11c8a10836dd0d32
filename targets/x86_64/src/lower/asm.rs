//! Inline assembly: the constraint letters, and the operands as the register allocator sees them.

use std::sync::Arc;

use bstr::ByteSlice;
use iced_x86::Code;
use rcc_codegen::asm::{Operands, Placed};
use rcc_codegen::constraints::{self, Clobber, Constraint};
use rcc_codegen::dag::{Kind, Memory, Node};
use rcc_codegen::machine::Role;
use rcc_ir::{Align, Error, GlobalId, InlineAsm, Result, Type};
use regalloc2::{Operand, PReg, PRegSet, RegClass};

use super::Lower;
use super::operands::Arg;
use crate::asm::find_register;
use crate::features::Features;
use crate::inst::{Address, Base, Inst};
use crate::registers::*;

const FLAG_PREFIX: &str = "{@cc";
/// Stands for the next free place on the x87 stack.
const ANY_X87: u8 = u8::MAX;

/// What does not fit in an [`Inst`].
#[derive(Default)]
pub struct Extras {
    /// Each use of inline assembly, as texts that share operands, and those in their order.
    pub asms: Vec<(Vec<Arc<InlineAsm>>, Vec<AsmPlace>)>,
}

/// Registers are numbers of the allocator's operands.
#[derive(Clone, Copy)]
pub enum AsmPlace {
    Register(u8, Size),
    Named(iced_x86::Register),
    Memory(Address<u8>),
    Immediate(i64),
    Symbol(GlobalId, i64),
    Label(u32),
}

/// Constraints name a register in either case, and without its `%`.
fn named_register(name: &str) -> Option<iced_x86::Register> {
    find_register(&format!("%{}", name.to_ascii_lowercase()))
}

/// The stack pointer is not the allocator's to give.
fn allocatable(name: &str) -> Option<PReg> {
    containing(named_register(name)?).filter(|register| *register != RSP)
}

pub fn asm_constraint(code: &str, ty: Type) -> Option<Constraint> {
    let is_x87 = matches!(ty, Type::F32 | Type::F64 | Type::F80);
    Some(match code {
        "m" | "o" | "V" => Constraint::Memory,
        "i" | "n" | "s" => Constraint::Constant,
        "I" => Constraint::Integer(0..=31),
        "J" => Constraint::Integer(0..=63),
        "K" => Constraint::Integer(-128..=127),
        "M" => Constraint::Integer(0..=3),
        "N" => Constraint::Integer(0..=255),
        "O" => Constraint::Integer(0..=127),
        "e" => Constraint::Integer(i32::MIN.into()..=i32::MAX.into()),
        "Z" => Constraint::Integer(0..=u32::MAX.into()),
        "L" => Constraint::Satisfies(|value| matches!(value, 0xff | 0xffff | 0xffff_ffff)),
        "^Ws" => Constraint::Constant,
        "{st}" | "t" if is_x87 => Constraint::Reserved(0),
        "{st(1)}" | "u" if is_x87 => Constraint::Reserved(1),
        "f" if is_x87 => Constraint::Reserved(ANY_X87),
        _ if ty == Type::F80 => return None,
        _ if code.starts_with(FLAG_PREFIX) && ty.is_int() => Constraint::Register(RegClass::Int),
        "k" | "^Yk" => Constraint::Register(RegClass::Vector),
        "^Yz" => Constraint::Fixed(xmm(0)),
        "x" | "v" => Constraint::Register(RegClass::Float),
        "r" | "q" | "l" | "p" if ty.bits() <= 64 => Constraint::Register(RegClass::Int),
        "Q" => Constraint::OneOf(&[RAX, RCX, RDX, RBX]),
        "R" => Constraint::OneOf(&[RAX, RCX, RDX, RSI, RDI, RBX]),
        "a" => Constraint::Fixed(RAX),
        "A" if ty.bits() <= 64 => Constraint::Fixed(RAX),
        "b" => Constraint::Fixed(RBX),
        "c" => Constraint::Fixed(RCX),
        "d" => Constraint::Fixed(RDX),
        "S" => Constraint::Fixed(RSI),
        "D" => Constraint::Fixed(RDI),
        // An operand always lies in the low bits of its register.
        _ if matches!(
            &*code.to_ascii_lowercase(),
            "{ah}" | "{bh}" | "{ch}" | "{dh}"
        ) =>
        {
            return None;
        }
        _ => Constraint::Fixed(allocatable(code.strip_prefix('{')?.strip_suffix('}')?)?),
    })
}

pub fn asm_clobber(features: Features, name: &str) -> Option<Clobber> {
    let holds_no_value = matches!(
        name,
        "memory" | "cc" | "flags" | "eflags" | "dirflag" | "fpsr" | "fpcr" | "mxcsr"
    ) || name.starts_with("st")
        || name.starts_with("tmm")
        || name.starts_with('k') && !features.contains(Features::AVX512F)
        || named_register(name)
            .is_some_and(|register| containing(register).is_none_or(|whole| whole == RSP));
    if holds_no_value {
        Some(Clobber::Other)
    } else {
        allocatable(name).map(Clobber::Register)
    }
}

fn operand_size(ty: Type) -> Size {
    match ty {
        _ if ty.is_int() => Size::of(ty),
        _ if ty.scalar() == Type::I1 => Size::Mask,
        _ => Size::of_vector(ty.bits()),
    }
}

/// The instructions that turn the flag outputs among `constraints` into numbers.
fn flag_readers(constraints: &[u8]) -> Option<InlineAsm> {
    let mut template = String::new();
    for (number, item) in constraints.split_str(",").enumerate() {
        if let Some((_, condition)) = item.split_once_str(FLAG_PREFIX) {
            let condition = condition.trim_end_with(|sign| sign == '}').as_bstr();
            template += &format!(
                "set{condition} ${{{number}:b}}; movzbl ${{{number}:b}}, ${{{number}:k}};"
            );
        }
    }
    (!template.is_empty()).then(|| InlineAsm {
        template: template.into(),
        ..InlineAsm::default()
    })
}

impl Lower<'_, '_> {
    pub(super) fn inline_asm(&mut self, node: Node, site: u32) -> Result<()> {
        let (dag, width) = (self.dag, self.width);
        let site = &dag.tables.asms[site as usize];
        let (operands, placed) =
            self.asm_operands(node, site, |selector, address, space, operands| {
                super::address::segment(space)?;
                Ok(Lower { selector, width }.asm_address(address, space, operands))
            })?;
        // The x87 inputs with their depths, and likewise the outputs.
        let mut stacked: [Vec<(u8, Node)>; 2] = Default::default();
        let named = |place: &constraints::AsmPlace| {
            matches!(
                place,
                constraints::AsmPlace::Reserved {
                    number: 0 | 1,
                    output: false
                }
            )
        };
        let mut depths = site.places.iter().filter(|place| named(place)).count() as u8..;
        let mut places = Vec::new();
        for (placed, place) in placed.into_iter().zip(&site.places) {
            places.push(match placed {
                Placed::Register(value, number) => {
                    let size = operand_size(dag.ty(value));
                    if size.is_wide() {
                        let source = self.register(value);
                        self.note_size(source, size);
                        self.note_size(operands[number].vreg(), size);
                    }
                    AsmPlace::Register(number as u8, size)
                }
                Placed::Reserved(value, number) => {
                    let depth = if number == ANY_X87 {
                        depths.next()
                    } else {
                        None
                    }
                    .unwrap_or(number);
                    let is_output =
                        matches!(place, constraints::AsmPlace::Reserved { output: true, .. });
                    stacked[usize::from(is_output)].push((depth, value));
                    AsmPlace::Named(iced_x86::Register::ST0 + u32::from(depth % 8))
                }
                Placed::Memory(address) => AsmPlace::Memory(address),
                Placed::Constant(value) => match dag.kind(value) {
                    Kind::Global { id, offset } => AsmPlace::Symbol(id, offset),
                    _ => AsmPlace::Immediate(dag.as_signed(value).unwrap_or(0)),
                },
            });
        }
        places.extend(site.labels.clone().map(AsmPlace::Label));
        let texts = [
            Some(Arc::clone(&site.asm)),
            flag_readers(&site.asm.constraints).map(Arc::new),
        ];
        self.extras()
            .asms
            .push((texts.into_iter().flatten().collect(), places));
        let inst = Inst::Asm(self.extras().asms.len() as u32 - 1);
        self.around_x87(stacked, &site.asm, |this| {
            this.emit_as(Role::Unique, inst, &operands, PRegSet::empty())
        })
    }

    /// Pushes the x87 inputs before `emit`, and leaves that stack empty after it. The assembly pops
    /// an input that it clobbers, or whose place an output takes.
    fn around_x87(
        &mut self,
        mut stacked: [Vec<(u8, Node)>; 2],
        asm: &InlineAsm,
        emit: impl FnOnce(&mut Self),
    ) -> Result<()> {
        for values in &mut stacked {
            values.sort_unstable();
            if values.len() > 8 || (0..).zip(&*values).any(|(depth, value)| depth != value.0) {
                return Err(Error::new(
                    "the x87 operands of inline assembly must lie at the top of the stack",
                ));
            }
        }
        let [inputs, outputs] = stacked;
        inputs
            .iter()
            .rev()
            .for_each(|&(_, value)| self.push_x87(value));
        emit(self);
        for &(_, result) in &outputs {
            let value = self.pop_x87(self.dag.ty(result));
            self.define_as(result, value);
        }
        let named = inputs.len()
            - asm
                .constraints
                .split_str(",")
                .filter(|item| *item == b"f")
                .count();
        for depth in 0..inputs.len() {
            let is_clobbered = asm.constraints.contains_str(format!("~{{st({depth})}}"))
                || depth == 0 && asm.constraints.contains_str("~{st}");
            if depth >= named || depth >= outputs.len() && !is_clobbered {
                self.op(Code::Fstp_sti, &[Arg::Named(iced_x86::Register::ST0)]);
            }
        }
        Ok(())
    }

    /// An address that needs at most one register, which stays valid throughout the assembly.
    fn asm_address(
        &mut self,
        node: Node,
        address_space: u16,
        operands: &mut Operands,
    ) -> Address<u8> {
        let mut address = self.memory_address(
            node,
            Memory {
                address_space,
                ..Memory::plain(Align::ONE)
            },
        );
        if address.index.is_some() {
            let computed = self.lea(Address {
                segment: iced_x86::Register::None,
                ..address
            });
            address = Address {
                segment: address.segment,
                ..Address::new(Base::Register(computed), 0)
            };
        }
        if let Base::Stack(area) = address.base {
            self.use_area(area);
        }
        address.map(|register| {
            operands.push(Operand::reg_use_at_end(register));
            operands.len() as u8 - 1
        })
    }
}
