//! Mapping symbols, which tell linkers and disassemblers where code stops and data starts.

use object::elf;

use crate::draft::Draft;

impl Draft<'_> {
    pub(super) fn add_mapping_symbols(&mut self) {
        let Some([code, data]) = self.target.mapping_symbols else {
            return;
        };
        let mut latest = vec![""; self.sections.len()];
        for (piece, start) in self.plan.pieces.iter().zip(&self.layout.pieces) {
            let mut mark = |name, offset: u32| {
                if std::mem::replace(&mut latest[start.section], name) != name {
                    self.symbols.add_marker(name, start.plus(offset.into()));
                }
            };
            if !self.sections[start.section].header.has(elf::SHF_EXECINSTR) {
                continue;
            }
            let Some(function) = piece.machine_code() else {
                mark(data, 0);
                continue;
            };
            let mut done = 0;
            for run in &function.data_runs {
                if run.start > done {
                    mark(code, done);
                }
                mark(data, run.start);
                done = run.end;
            }
            if function.bytes.len() > done as usize {
                mark(code, done);
            }
        }
    }
}
