//! Instructions as text, by the syntax of their rows.

use rcc_codegen::flags::Condition;

use super::{Reference, Writer, float_value};
use crate::inst::{Address, Extend, Inst, Offset, Shape, Shift};
use crate::registers::name;
use crate::table::{Field, Number, Piece, View, system_register_name};

fn register_text(register: u8, view: View, shape: Shape, count: u8) -> String {
    let one = |step: u8| match view.suffix(shape) {
        Some(suffix) => format!("v{}.{suffix}", (register + step) % 32),
        None => name(register, view.of(shape)),
    };
    match count {
        0 => one(0),
        _ => format!("{{{}}}", (0..count).map(one).collect::<Vec<_>>().join(", ")),
    }
}

fn number_text(number: Number, value: i64, shape: Shape) -> String {
    let (kind, amount) = (value as usize >> 8, value & 0xff);
    match number {
        _ if let Some(word) = number.words().iter().find(|word| word.1 == value) => word.0.into(),
        Number::System => system_register_name(value),
        Number::Barrier | Number::Prefetch => format!("#{value}"),
        Number::Condition | Number::Opposite => Condition::ALL[value as usize].keyword().into(),
        Number::Shift | Number::Rotation => format!("{} #{amount}", Shift::ALL[kind].keyword()),
        Number::Extend => format!("{} #{amount}", Extend::ALL[kind].keyword()),
        Number::Mask | Number::Unmask | Number::ByteMask => {
            format!("{:#x}", value as u64 & rcc_ir::low_mask(shape.lane_bits()))
        }
        Number::Float | Number::Floats => format!("{:?}", float_value(value as u8)),
        Number::FloatZero => "0.0".into(),
        _ => value.to_string(),
    }
}

impl Writer {
    pub(super) fn print(&mut self, inst: &Inst, reference: Option<&Reference>) {
        let (shape, mut pieces) = (inst.shape, inst.op.form().pieces.iter());
        let (mut registers, mut numbers) = (inst.registers.into_iter(), inst.numbers.into_iter());
        let gap = if pieces.len() == 0 { "" } else { "\t" };
        self.write(format_args!("\t{}{gap}", inst.op.mnemonic(shape)));
        while let Some(&piece) = pieces.next() {
            match piece {
                Piece::Optional(count) if numbers.as_slice()[0] == 0 => _ = pieces.nth(count - 1),
                Piece::Optional(_) => {}
                Piece::Text("#") if reference.is_some() => {}
                Piece::Text(text) => self.write(text),
                Piece::Field(Field::Register { view, count, .. }) => self.write(register_text(
                    registers.next().unwrap_or(0),
                    view,
                    shape,
                    count,
                )),
                Piece::Field(Field::Number(Number::Addend | Number::Page))
                    if let Some(reference) = reference =>
                {
                    self.print_reference(reference)
                }
                Piece::Field(Field::Number(number)) => {
                    self.write(number_text(number, numbers.next().unwrap_or(0), shape))
                }
                Piece::Field(Field::Address(_)) => self.print_address(inst.address, reference),
            }
        }
        self.write("\n");
    }

    fn print_address(&mut self, address: Address<u8>, reference: Option<&Reference>) {
        self.write(format_args!("[{}", name(address.base, Shape::X)));
        if let Some(reference) = reference {
            self.write(", ");
            self.print_reference(reference);
        }
        self.write(match address.offset {
            Offset::Fixed(0) => "]".to_owned(),
            Offset::Fixed(offset) => format!(", #{offset}]"),
            Offset::Before(step) => format!(", #{step}]!"),
            Offset::After(step) => format!("], #{step}"),
            Offset::AfterBy(step) => format!("], x{step}"),
            Offset::Index(index, extend, shift) => {
                let index = name(index, extend.source());
                match (extend, shift) {
                    (Extend::Uxtx, 0) => format!(", {index}]"),
                    (_, 0) => format!(", {index}, {}]", extend.keyword()),
                    _ => format!(", {index}, {} #{shift}]", extend.keyword()),
                }
            }
        });
    }
}
