//! Checks every row, over a spread of operands, against llvm-mc, GNU as and the inline assembler.

use std::collections::HashSet;

use rcc_ir::{GlobalId, Triple};
use rcc_object::Code;

use super::operand::{Class, Number, Shifts};
use super::*;
use crate::encode::{Printed, Writer};
use crate::inst::{Arg, Condition, Flags, Indexing, Inst, Register, SP, Shift};
use crate::testing::{Random, assemble};

const SAMPLES: usize = 12;
const ATTEMPTS: usize = 600;

impl Random {
    fn register(&mut self, class: &Class) -> Register {
        let numbers: Vec<u8> = (0..32)
            .filter(|number| class.allowed >> number & 1 != 0)
            .collect();
        Register {
            bank: class.bank,
            number: self.pick(&numbers),
        }
    }

    fn number(&mut self, number: &Number) -> i32 {
        let ([least, most], step) = (number.range, number.scale.abs());
        let between = least + self.below(((most - least) / step + 1) as u32) as i64 * step;
        self.pick(&[least, most, between, between, between]) as i32
    }

    fn arg(&mut self, operand: &Operand, previous: Arg) -> Arg {
        match operand {
            Operand::Register(class) => self.register(class).into(),
            Operand::Next => {
                let first = previous.register().unwrap();
                Register {
                    number: (first.number + 1) % 32,
                    ..first
                }
                .into()
            }
            Operand::WrittenBack(class) => Arg::WrittenBack(self.register(class)),
            Operand::Lane(class, lanes) => {
                Arg::Lane(self.register(class), self.number(lanes) as u8)
            }
            Operand::Shifted { class, shifts, .. } => {
                let count = if *shifts == Shifts::Rotate {
                    8 + 8 * self.below(3)
                } else {
                    1 + self.below(32)
                };
                Arg::Shifted(self.register(class), self.pick(Shift::ALL), count as u8)
            }
            Operand::Immediate(number) => self.number(number).into(),
            Operand::Modified(_) => {
                let scale = 1 << self.below(25);
                ((self.below(256) * self.pick(&[scale, scale, 0x10001, 0x1000100, 0x1010101]))
                    as i32)
                    .into()
            }
            Operand::Float(_) => {
                Arg::Float(self.below(2) << 31 | (124 + self.below(8)) << 23 | self.below(16) << 19)
            }
            Operand::Bytes(_) => Arg::ByteMask(self.below(256) as u8),
            Operand::Power(_) => (1 << self.below(4)).into(),
            Operand::Width { .. } => (1 + self.below(32) as i32).into(),
            Operand::Memory { base, offset, .. } => {
                let indexing = self.pick(&[Indexing::Offset, Indexing::Before, Indexing::After]);
                Arg::Memory(
                    self.register(base),
                    self.number(offset) * self.pick(&[1, -1]),
                    indexing,
                )
            }
            Operand::Stepped(class) => Arg::Memory(self.register(class), 0, Indexing::Before),
            Operand::Indexed { base, index, shift } => Arg::Indexed(
                self.register(base),
                self.register(index),
                self.number(shift) as u8,
            ),
            Operand::List { allowed, .. } => {
                Arg::List(crate::inst::Bank::Core, self.below(1 << 16) & allowed)
            }
            Operand::Run { first, count } => {
                let run = ((1u64 << self.number(count)) - 1) << self.register(first).number;
                Arg::List(first.bank, run as u32)
            }
            Operand::Name(words, _) => Arg::Name(self.pick(words).0),
        }
    }

    fn inst(&mut self, name: Mnemonic, row: &Row) -> Inst {
        let mut args: Vec<Arg> = Vec::new();
        for operand in &row.operands {
            let fresh = self.arg(operand, args.last().copied().unwrap_or(Arg::None));
            // Some rows want an operand twice.
            args.push(match (args.first(), fresh) {
                (Some(&first @ Arg::Register(_)), Arg::Register(_)) if self.below(3) == 0 => first,
                _ => fresh,
            });
        }
        Inst {
            data: row.data,
            flags: self.pick(&[Flags::Kept, Flags::Set, Flags::Dead]),
            condition: self.pick(&[
                Condition::Always,
                Condition::Always,
                Condition::Lt,
                Condition::Hi,
            ]),
            predicated: row.traits.contains(Traits::VECTOR) && self.below(3) == 0,
            ..Inst::new(name, &args)
        }
    }
}

/// The table takes a few operands that `llvm-mc` refuses, or for which it picks an equal encoding.
fn is_comparable(inst: &Inst, features: Features) -> bool {
    match inst.args {
        [Arg::Immediate(0 | 4), ..] => inst.name != Mnemonic::Dsb,
        [
            Arg::Register(Register {
                bank: crate::inst::Bank::Q,
                ..
            }),
            Arg::Memory(SP, _, indexing),
            ..,
        ] => indexing == Indexing::Offset,
        [_, Arg::Memory(crate::inst::PC, 0, _), ..] => inst.name != Mnemonic::Ldr,
        [_, Arg::Immediate(number @ 256..0x10000), ..] if inst.name == Mnemonic::Mov => {
            modified_immediate(number as u32).is_none()
        }
        // Which coprocessors there may be differs between the versions of Armv8.
        [Arg::Name(name), ..] if name.starts_with('p') && inst.args[2] != Arg::None => {
            !features.contains(Features::V8)
        }
        _ => true,
    }
}

/// Instructions for which this row is the one chosen, and whether they have to ask for its width.
fn samples(
    random: &mut Random,
    name: Mnemonic,
    row: &Row,
    features: Features,
) -> Vec<(Inst, Width)> {
    let chosen = |width| {
        move |inst: Inst| {
            let encoded = encode(&inst, features, width, &mut None)?;
            is_comparable(&inst, features).then_some(())?;
            std::ptr::eq(encoded.row, row).then_some((inst, width))
        }
    };
    let mut all = |width| -> Vec<_> {
        (0..ATTEMPTS)
            .map(|_| random.inst(name, row))
            .filter_map(chosen(width))
            .take(SAMPLES)
            .collect()
    };
    Some(all(Width::Any))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| all(Width::Wide))
}

fn written(features: Features, assembly: bool, write: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut writer = Writer::default();
    writer.begin(GlobalId::NONE, features, assembly);
    write(&mut writer);
    match writer.finish().unwrap().0 {
        Code::Machine(code) => code.bytes,
        Code::Assembly(code) => code.text,
    }
}

/// Each instruction's text and bytes, which have its `it` or `vpst`.
fn cases(
    features: Features,
    reached: &mut HashSet<*const Row>,
    faults: &mut Vec<String>,
) -> Vec<(String, Vec<u8>)> {
    let (mut random, mut cases) = (Random::new(1), Vec::new());
    for &name in Mnemonic::ALL {
        for row in rows(name)
            .iter()
            .filter(|row| features.contains(row.features))
        {
            for (inst, width) in samples(&mut random, name, row, features) {
                reached.insert(row);
                let [bytes, text] = [false, true].map(|assembly| {
                    written(features, assembly, |writer| writer.emit(&inst, width))
                });
                let text = String::from_utf8(text)
                    .unwrap()
                    .replace("\t.fnstart\n", "")
                    .replace("\t.fnend\n", "");
                let reread = written(features, false, |writer| {
                    writer
                        .assemble_template(text.to_uppercase().as_bytes(), &[])
                        .unwrap();
                });
                if reread != bytes {
                    faults.push(format!(
                        "'{}' is read back as {reread:02x?}",
                        Printed::bare(&inst)
                    ));
                }
                cases.push((text, bytes));
            }
        }
    }
    cases
}

#[test]
fn every_row_agrees_with_llvm_mc() {
    /// Each case starts on a boundary, so that one difference does not hide the others.
    const SLOT: usize = 8;
    let (mut reached, mut faults) = (HashSet::new(), Vec::new());
    for (cpu, list) in [
        ("cortex-m3", ""),
        ("cortex-m4", ""),
        ("cortex-m55", ""),
        ("cortex-a9", ""),
        ("cortex-a53", "+fullfp16"),
    ] {
        let features =
            Features::new(&Triple::parse("arm-none-eabi").unwrap(), Some(cpu), &[list]).unwrap();
        let cases = cases(features, &mut reached, &mut faults);
        let mut source = format!(
            "\t.syntax unified\n{}\t.thumb\n",
            crate::elf::processor_directives(features)
        );
        source.extend(
            cases
                .iter()
                .map(|(text, _)| format!("{text}\t.balign {SLOT}, 0xff\n")),
        );
        let theirs = assemble(&source);
        assert_eq!(theirs.len(), SLOT * cases.len());
        for ((text, ours), slot) in cases.iter().zip(theirs.chunks(SLOT)) {
            let (start, rest) = slot.split_at(ours.len());
            if start != ours || rest.iter().any(|&byte| byte != 0xff) {
                faults.push(format!(
                    "{cpu}: {text:?}: ours {ours:02x?}, theirs {slot:02x?}"
                ));
            }
        }
    }
    for &name in Mnemonic::ALL {
        let missed = rows(name)
            .iter()
            .enumerate()
            .filter(|(_, row)| !reached.contains(&std::ptr::from_ref(*row)));
        faults.extend(missed.map(|(index, _)| format!("row {index} of {name:?} is never chosen")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_table_and_the_mnemonics_have_the_same_names() {
    assert_eq!(INDEX.rows.len(), Mnemonic::ALL.len());
}
