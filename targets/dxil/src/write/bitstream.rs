//! LLVM's bitstream: nested blocks of records of numbers. No record is abbreviated.

/// The width of the code that says what comes next, which has only these three values here.
const CODE_BITS: u32 = 2;
const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const RECORD: u64 = 3;

pub struct Bitstream {
    bytes: Vec<u8>,
    /// Fewer than 8 bits that are not in `bytes` yet, and their number.
    pending: (u64, u32),
}

impl Bitstream {
    pub fn new(magic: [u8; 4]) -> Self {
        Bitstream {
            bytes: magic.into(),
            pending: (0, 0),
        }
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    fn fixed(&mut self, value: u64, width: u32) {
        let (mut bits, mut count) = (
            self.pending.0 | value << self.pending.1,
            self.pending.1 + width,
        );
        while count >= 8 {
            self.bytes.push(bits as u8);
            (bits, count) = (bits >> 8, count - 8);
        }
        self.pending = (bits, count);
    }

    /// In chunks of `width` bits, whose top bit says that another follows.
    fn variable(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (8 - self.pending.1) % 8);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }

    pub fn block(&mut self, id: u64, contents: impl FnOnce(&mut Self)) {
        self.fixed(ENTER_BLOCK, CODE_BITS);
        self.variable(id, 8);
        self.variable(CODE_BITS.into(), 4);
        self.align();
        self.fixed(0, 32);
        let start = self.bytes.len();
        contents(self);
        self.fixed(END_BLOCK, CODE_BITS);
        self.align();
        let words = (self.bytes.len() - start) as u32 / 4;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
    }

    pub fn record(&mut self, code: u64, operands: &[u64]) {
        self.fixed(RECORD, CODE_BITS);
        self.variable(code, 6);
        self.variable(operands.len() as u64, 6);
        operands
            .iter()
            .for_each(|&operand| self.variable(operand, 6));
    }

    /// A record of these operands, and then one for each byte of `text`.
    pub fn text_record(&mut self, code: u64, operands: &[u64], text: &[u8]) {
        let bytes = text.iter().map(|&byte| byte.into());
        self.record(
            code,
            &operands.iter().copied().chain(bytes).collect::<Vec<u64>>(),
        );
    }
}
