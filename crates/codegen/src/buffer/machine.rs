//! Turns a buffer of bytes into finished machine code.

use rcc_ir::{Align, Error, Result};
use rcc_object::{MachineCode, Relocation, Symbol};

use super::{CodeBuffer, Encoding, Field, FieldValue, Filling, Referent};

const TABLE_ENTRY_SIZE: u32 = 4;

impl<E: Encoding> CodeBuffer<E> {
    pub(super) fn finish_machine_code(&mut self) -> Result<MachineCode> {
        self.relax()?;
        let mut code = self.fill_gaps();
        let mut fields = std::mem::take(&mut self.fields);
        code.relocations.reserve_exact(fields.len());
        for field in fields.drain(..) {
            self.fill_field(field, &mut code)?;
        }
        self.fields = fields;
        self.fill_tables();
        for &(number, label) in &self.exports {
            let count = code.labels.len().max(number as usize + 1);
            code.labels.resize(count, 0);
            code.labels[number as usize] = self.label_offset(label) + E::CODE_TAG;
        }
        let steps = self.steps.iter();
        let steps = steps.map(|&(place, step)| (self.offset(place), step));
        match self.has_unwind || !self.written.procedures.is_empty() {
            true => code.unwind = Some(steps.collect()),
            false => code.debug_frame = steps.collect(),
        }
        let marks = self.marks.iter();
        code.marks = marks
            .map(|&(step, place)| (step, self.offset(place)))
            .collect();
        self.place_written(&mut code);
        code.exception_table = self.exception_table();
        Ok(code)
    }

    fn fill_gaps(&self) -> MachineCode {
        let mut code = MachineCode {
            align: self.align,
            ..MachineCode::default()
        };
        for &(place, size) in &self.data_runs {
            code.data_runs
                .push(self.offset(place)..self.offset(place) + size);
        }
        let out = &mut code.bytes;
        out.reserve_exact(self.offset(self.place(0)) as usize);
        let mut done = 0;
        for (index, gap) in self.gaps.iter().enumerate() {
            out.extend_from_slice(&self.bytes[done..gap.bytes as usize]);
            done = gap.bytes as usize;
            match gap.filling {
                Filling::Branch { kind, form, to } => {
                    E::write_branch(out, kind, form.into(), self.branch_distance(index, to));
                }
                Filling::Table { kind, form, list } => {
                    let distances: Vec<_> = self.table_distances(index, list).collect();
                    let data = E::write_table(out, kind, form.into(), &distances);
                    code.data_runs
                        .push((out.len() - data) as u32..out.len() as u32);
                }
                Filling::Padding {
                    fill: Some(byte), ..
                } => out.resize(out.len() + gap.size as usize, byte),
                Filling::Padding { .. } => E::write_padding(out, gap.size as usize),
            }
        }
        code.data_runs.retain(|run| !run.is_empty());
        code.data_runs.sort_by_key(|run| run.start);
        out.extend_from_slice(&self.bytes[done..]);
        code
    }

    fn fill_field(&self, field: Field, code: &mut MachineCode) -> Result<()> {
        let offset = self.offset(field.place);
        match field.value {
            FieldValue::Relocated {
                kind,
                referent,
                from,
            } => {
                let lead = from.map_or(0, |from| {
                    i64::from(offset) - i64::from(self.label_offset(from))
                });
                let (symbol, start) = match referent {
                    Referent::Symbol(symbol) => (symbol, 0),
                    Referent::Label(label) => (Symbol::Code, self.label_offset(label)),
                };
                code.relocations.push(Relocation {
                    offset,
                    kind,
                    symbol,
                    addend: field.addend.wrapping_add(i64::from(start) + lead),
                });
            }
            FieldValue::Distance { size, from, to } => {
                let distance =
                    i64::from(self.label_offset(to)) - i64::from(self.label_offset(from));
                let value = distance.wrapping_add(field.addend);
                if rcc_ir::sign_extend(value as u64, 8 * size as u32) != value {
                    return Err(Error::new(format!(
                        "the distance {value} to a label does not fit in {} bits",
                        8 * size
                    )));
                }
                code.bytes[offset as usize..][..size].copy_from_slice(&value.to_le_bytes()[..size]);
            }
        }
        Ok(())
    }

    fn fill_tables(&mut self) {
        for (index, labels) in &self.tables {
            let offsets = (0..).step_by(TABLE_ENTRY_SIZE as usize);
            // The relocation counts from the entry; the addend takes that back to the table's start.
            let entries = labels
                .iter()
                .zip(offsets)
                .map(|(&label, offset)| Relocation {
                    offset,
                    kind: E::DISTANCE_32,
                    symbol: Symbol::Code,
                    addend: i64::from(self.label_offset(label)) + i64::from(offset),
                });
            let relocations = entries.collect();
            let table = &mut self.data[*index as usize];
            table.align = Align::of(TABLE_ENTRY_SIZE.into());
            table.bytes = vec![0; TABLE_ENTRY_SIZE as usize * labels.len().max(1)];
            table.relocations = relocations;
        }
    }
}
