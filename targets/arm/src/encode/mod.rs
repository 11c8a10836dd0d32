//! Writes Thumb-2 into a code buffer, as bytes or as text. Callers do the same for both.
//!
//! No assembler chooses between `cbz` and a comparison, or finds places for literal pools. So text
//! is laid out as bytes too, and says what was decided there.

mod blocks;
mod branch;
mod gap;
mod literal;
mod loops;
mod print;
mod unwind;

use rcc_codegen::asm::Scope;
use rcc_codegen::buffer::{CodeBuffer, Pool};
use rcc_ir::{Align, Error, GlobalId, Result};
use rcc_object::{Code, LocalData};

use crate::asm::Announced;
use crate::features::Features;
use crate::inst::{Arg, Condition, Inst, PC};
use crate::mnemonic::Mnemonic;
use crate::table::{self, Encoded, Width};
use blocks::Block;
use unwind::Unwind;

pub use crate::asm::AsmOperand;
pub(crate) use gap::{Gap, Thumb, branch_fields, immediate_fields};
pub(crate) use literal::Literal;
pub use literal::{Reach, Reference};
pub(crate) use print::Printed;
pub use rcc_codegen::buffer::Label;
pub use unwind::Save;

/// The most that one instruction adds to the code, with the start of its block.
const LONGEST_STEP: u64 = 8;

/// The bytes of the shortest encoding, without any `it`; `None` if there is none.
pub fn size(inst: &Inst, features: Features) -> Option<u32> {
    table::encode(inst, features, Width::Any, &mut None).map(|encoded| encoded.row.size.into())
}

/// Whether arithmetic and logic take `value` as it is.
#[inline]
pub fn is_modified_immediate(value: u32) -> bool {
    table::modified_immediate(value).is_some()
}

/// Whether `vmov` takes the single with these bits.
pub fn is_float_immediate(single_bits: u32) -> bool {
    table::float_immediate(single_bits).is_some()
}

/// Serves one thread, one function after another.
#[derive(Default)]
pub struct Writer {
    pub(crate) buffer: CodeBuffer<Thumb>,
    pub(crate) features: Features,
    /// The labels of the function's inline assembly.
    pub(crate) scope: Scope,
    /// What inline assembly has said of the next instructions.
    pub(crate) announced: Announced,
    pool: Pool<Literal>,
    /// The pools of the buffer's other parts.
    other_pools: Vec<Pool<Literal>>,
    block: Block,
    unwind: Unwind,
    /// The first failure, which [`Self::finish`] reports.
    error: Option<Error>,
}

impl Writer {
    /// Starts a function, as `assembly` text or as bytes.
    pub fn begin(&mut self, function: GlobalId, features: Features, assembly: bool) {
        self.buffer.begin(function, assembly, false);
        self.buffer.assume_align(Align::of(2));
        self.pool.clear();
        (self.features, self.error) = (features, None);
        (self.announced, self.block) = Default::default();
        self.scope.begin(function);
        self.other_pools.clear();
        self.begin_unwind();
    }

    #[inline]
    pub fn new_label(&mut self) -> Label {
        self.buffer.new_label()
    }

    #[inline]
    pub fn bind(&mut self, label: Label) {
        self.buffer.bind(label);
    }

    /// Makes `label` the block with this number in [`rcc_ir::Function::labels`].
    pub fn export_label(&mut self, number: u32, label: Label) {
        self.buffer.export_label(number, label);
    }

    pub fn align(&mut self, align: Align) {
        self.reserve(align.bytes());
        self.buffer.align(align, u32::MAX);
    }

    /// Writes the shortest encoding. Runs of conditional or predicated instructions become blocks.
    #[inline]
    pub fn inst(&mut self, inst: &Inst) {
        self.reserve(LONGEST_STEP);
        self.emit(inst, Width::Any);
        if leaves(inst) {
            self.end_block();
            if inst.condition == Condition::Always {
                self.offer_pool();
            }
        }
    }

    /// As [`Self::inst`], but no pool comes before or after it.
    pub(crate) fn emit(&mut self, inst: &Inst, width: Width) {
        let mut synonym = None;
        let Some(encoded) = table::encode(inst, self.features, width, &mut synonym) else {
            return self.fail(Error::new(format!(
                "cannot encode '{}'",
                Printed::bare(inst)
            )));
        };
        let inst = synonym.as_ref().unwrap_or(inst);
        if inst.condition == Condition::Always && !self.features.contains(Features::MVE) {
            self.put(inst, encoded, width);
        } else {
            self.put_in_block(inst, encoded, width);
        }
    }

    /// Writes an instruction and nothing else.
    #[inline]
    pub(crate) fn put(&mut self, inst: &Inst, encoded: Encoded, width: Width) {
        gap::put(self.buffer.output(), encoded.bits, encoded.row.size.into());
        if self.buffer.is_text() {
            self.buffer
                .write(format_args!("\t{}\n", Printed::new(inst, encoded, width)));
        }
    }

    pub(crate) fn put_raw(&mut self, bits: u32, size: u32) {
        gap::put(self.buffer.output(), bits, size);
        if self.buffer.is_text() {
            let width = if size == 2 { 'n' } else { 'w' };
            self.buffer
                .write(format_args!("\t.inst.{width}\t{bits:#x}\n"));
        }
    }

    /// Makes the pool that of `part`, before the buffer switches to that.
    pub(crate) fn switch_pool(&mut self, part: usize) {
        (self.other_pools).resize_with(self.buffer.part_count(), Pool::default);
        std::mem::swap(&mut self.pool, &mut self.other_pools[self.buffer.part()]);
        std::mem::swap(&mut self.pool, &mut self.other_pools[part]);
    }

    #[cold]
    fn fail(&mut self, error: Error) {
        self.error.get_or_insert(error);
    }

    pub(crate) fn take_error(&mut self) -> Result<()> {
        self.error.take().map_or(Ok(()), Err)
    }

    /// The function's code and data, or the first thing that could not be written.
    pub fn finish(&mut self) -> Result<(Code, Vec<LocalData>)> {
        self.place_pool();
        let entry = self.finish_unwind();
        self.take_error()?;
        self.scope.finish()?;
        let (mut code, data) = self.buffer.finish()?;
        if let Code::Machine(code) = &mut code {
            code.index_entry = Some(entry);
        }
        Ok((code, data))
    }
}

/// Whether control goes elsewhere, and does not come back.
#[inline]
pub(crate) fn leaves(inst: &Inst) -> bool {
    use Mnemonic::*;
    match inst.name {
        Bx | Bxns => true,
        Pop => inst.args[0].holds(PC),
        Ldm | Ldmdb => inst.args[1].holds(PC),
        Ldr | Mov | Add | Sub => matches!(inst.args[0], Arg::Register(PC)),
        _ => false,
    }
}
