//! A function's constants and jump tables, which lie outside its code.

use rcc_ir::Align;
use rcc_object::{LocalData, Symbol};

use super::{CodeBuffer, Encoding, Label};

impl<E: Encoding> CodeBuffer<E> {
    /// Read-only bytes. Equal ones are stored once.
    pub fn constant(&mut self, bytes: &[u8], align: Align) -> Symbol {
        let index = self.constants.get(bytes).copied().unwrap_or_else(|| {
            self.constants.insert(bytes.into(), self.data.len() as u32);
            self.add_data(bytes.into())
        });
        let data = &mut self.data[index as usize];
        data.align = data.align.max(align);
        Symbol::Data(index)
    }

    /// A table of 32-bit distances from its own start to each label.
    pub fn jump_table(&mut self, labels: &[Label]) -> Symbol {
        let index = self.add_data(Vec::new());
        self.tables.push((index, labels.into()));
        Symbol::Data(index)
    }

    fn add_data(&mut self, bytes: Vec<u8>) -> u32 {
        self.data.push(LocalData {
            align: Align::ONE,
            bytes,
            relocations: Vec::new(),
        });
        self.data.len() as u32 - 1
    }
}
