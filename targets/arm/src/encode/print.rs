//! Instructions as text, in the unified syntax that GNU as and llvm-mc share.

use std::fmt::{Display, Formatter, Result, Write};

use crate::inst::{Arg, Bank, Flags, Indexing, Inst, RRX, Register, Shift};
use crate::mnemonic::Data;
use crate::table::{Encoded, Operand, Width};

pub(crate) struct Printed<'a> {
    inst: &'a Inst,
    data: [Data; 2],
    sets_flags: bool,
    operands: &'a [Operand],
    width: Width,
}

impl<'a> Printed<'a> {
    /// An assembler takes the shortest encoding too, unless `width` says otherwise.
    pub fn new(inst: &'a Inst, encoded: Encoded, width: Width) -> Self {
        Printed {
            inst,
            data: encoded.row.data,
            sets_flags: encoded.sets_flags,
            operands: &encoded.row.operands,
            width,
        }
    }

    /// For an instruction that may have no encoding.
    pub fn bare(inst: &'a Inst) -> Self {
        Printed {
            inst,
            data: inst.data,
            sets_flags: inst.flags == Flags::Set,
            operands: &[],
            width: Width::Any,
        }
    }
}

impl Display for Printed<'_> {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let inst = self.inst;
        f.write_str(inst.name.keyword())?;
        f.write_str(if self.sets_flags { "s" } else { "" })?;
        f.write_str(if inst.predicated {
            "t"
        } else {
            inst.condition.suffix()
        })?;
        f.write_str(if self.width == Width::Wide { ".w" } else { "" })?;
        for data in self.data.iter().filter(|&&data| data != Data::None) {
            write!(f, ".{}", data.keyword())?;
        }
        for (index, arg) in inst
            .args
            .iter()
            .take_while(|&&arg| arg != Arg::None)
            .enumerate()
        {
            f.write_str(if index == 0 { "\t" } else { ", " })?;
            write_arg(f, *arg, self.operands.get(index))?;
        }
        Ok(())
    }
}

fn write_arg(f: &mut Formatter, arg: Arg, operand: Option<&Operand>) -> Result {
    match (arg, operand) {
        (Arg::None, _) => Ok(()),
        (Arg::Register(register), Some(Operand::Register(class)))
            if class.has_zero && register.number == 15 =>
        {
            f.write_str("zr")
        }
        (Arg::Register(register) | Arg::Shifted(register, _, 0), _) => register.fmt(f),
        (Arg::Immediate(value @ 0..0x10000), _) | (Arg::Immediate(value), None) => {
            write!(f, "#{value}")
        }
        (Arg::Immediate(value), _) => write!(f, "#{value:#x}"),
        (Arg::Float(bits), _) => write!(f, "#{:?}", f64::from(f32::from_bits(bits))),
        (Arg::ByteMask(mask), _) => {
            let bytes = std::array::from_fn(|byte| (mask >> byte & 1) * 0xff);
            write!(f, "#{:#x}", u64::from_le_bytes(bytes))
        }
        (Arg::Shifted(register, Shift::Ror, RRX), _) => write!(f, "{register}, rrx"),
        (Arg::Shifted(register, shift, count), _) => {
            write!(f, "{register}, {} #{count}", shift.keyword())
        }
        (Arg::Memory(base, ..), Some(Operand::Stepped(_))) => write!(f, "[{base}]!"),
        (Arg::Memory(base, 0, Indexing::Offset), _) => write!(f, "[{base}]"),
        (Arg::Memory(base, offset, Indexing::Offset), _) => write!(f, "[{base}, #{offset}]"),
        (Arg::Memory(base, offset, Indexing::Before), _) => write!(f, "[{base}, #{offset}]!"),
        (Arg::Memory(base, offset, Indexing::After), _) => write!(f, "[{base}], #{offset}"),
        (Arg::Indexed(base, index, 0), _) => write!(f, "[{base}, {index}]"),
        (Arg::Indexed(base, index, count), _) => {
            let shift = if index.bank == Bank::Q { "uxtw" } else { "lsl" };
            write!(f, "[{base}, {index}, {shift} #{count}]")
        }
        (Arg::WrittenBack(register), _) => write!(f, "{register}!"),
        (Arg::List(bank, mask), _) => List(bank, mask).fmt(f),
        (Arg::Lane(register, lane), _) => write!(f, "{register}[{lane}]"),
        (Arg::Name(name), _) => f.write_str(name),
    }
}

impl Display for Register {
    fn fmt(&self, f: &mut Formatter) -> Result {
        match (self.bank, self.number) {
            (Bank::Core, 13) => f.write_str("sp"),
            (Bank::Core, 14) => f.write_str("lr"),
            (Bank::Core, 15) => f.write_str("pc"),
            (bank, number) => write!(f, "{}{number}", ['r', 's', 'd', 'q'][bank as usize]),
        }
    }
}

/// Registers in braces, with a bit for each.
pub(super) struct List(pub Bank, pub u32);

impl Display for List {
    fn fmt(&self, f: &mut Formatter) -> Result {
        let List(bank, mask) = *self;
        f.write_char('{')?;
        for (index, number) in (0..32).filter(|number| mask >> number & 1 != 0).enumerate() {
            write!(
                f,
                "{}{}",
                if index == 0 { "" } else { ", " },
                Register { bank, number }
            )?;
        }
        f.write_char('}')
    }
}
