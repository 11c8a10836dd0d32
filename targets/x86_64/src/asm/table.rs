//! The names of instructions and registers, as iced-x86's AT&T formatter spells them. The tables
//! are built on first use, so a module without assembly pays nothing.

use std::sync::LazyLock;

use iced_x86::{
    Code, CodeSize, CpuidFeature, EncodingKind, FormatMnemonicOptions, Formatter, GasFormatter,
    Instruction, Mnemonic, OpCodeOperandKind, OpKind, Register,
};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

static REGISTER_NAMES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut formatter = GasFormatter::new();
    let name = |register| match register {
        Register::None => String::new(),
        _ => formatter.format_register(register).to_owned(),
    };
    Register::values().map(name).collect()
});

type Table = FxHashMap<String, SmallVec<[Code; 4]>>;

static INSTRUCTIONS: LazyLock<Table> = LazyLock::new(build_table);
static INTEL_INSTRUCTIONS: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table::default();
    for code in usable_codes() {
        let name = format!("{:?}", code.mnemonic()).to_ascii_lowercase();
        add(&mut table, &name, code);
    }
    table
});

static REGISTERS: LazyLock<FxHashMap<&str, Register>> = LazyLock::new(|| {
    let named = Register::values().map(|register| (register_name(register), register));
    let top = ["%st", "%st(0)"].map(|name| (name, Register::ST0));
    named.skip(1).chain(top).collect()
});

/// With its `%`; empty for [`Register::None`].
pub(super) fn register_name(register: Register) -> &'static str {
    &REGISTER_NAMES[register as usize]
}

pub(crate) fn find_register(name: &str) -> Option<Register> {
    REGISTERS.get(name).copied()
}

/// The forms of the instruction with this name, in the order of their opcodes.
pub(super) fn find_codes(name: &str, is_intel: bool) -> &'static [Code] {
    // Either syntax takes the names of the other that it has no use for: `movabs`, `movzx`, `cqo`.
    let tables = match is_intel {
        true => [&INTEL_INSTRUCTIONS, &INSTRUCTIONS],
        false => [&INSTRUCTIONS, &INTEL_INSTRUCTIONS],
    };
    let found = tables.into_iter().find_map(|table| table.get(name));
    found.map_or(&[], |codes| codes)
}

/// The instructions of 64-bit mode that an assembler may choose.
pub(super) fn usable_codes() -> impl Iterator<Item = Code> {
    Code::values().filter(|code| {
        let info = code.op_code();
        let is_undocumented =
            info.is_reserved_nop() || matches!(code.mnemonic(), Mnemonic::Sal | Mnemonic::Fstpnce);
        let is_decoded = info.intel_decoder64()
            && info.amd_decoder64()
            && code.cpuid_features() != [CpuidFeature::KNC];
        let is_encoded = matches!(
            info.encoding(),
            EncodingKind::Legacy | EncodingKind::VEX | EncodingKind::EVEX
        );
        info.is_instruction() && info.mode64() && is_decoded && is_encoded && !is_undocumented
    })
}

fn build_table() -> Table {
    let mut formatters = [false, true].map(|suffix| {
        let mut formatter = GasFormatter::new();
        formatter
            .options_mut()
            .set_gas_show_mnemonic_size_suffix(suffix);
        formatter.options_mut().set_use_pseudo_ops(false);
        formatter
    });
    let (mut table, mut name) = (Table::default(), String::new());
    for code in usable_codes() {
        for shape in [false, true].map(|in_memory| shape(code, in_memory)) {
            for formatter in &mut formatters {
                let options = FormatMnemonicOptions::NO_PREFIXES;
                name.clear();
                formatter.format_mnemonic_options(&shape, &mut name, options);
                add(&mut table, &name, code);
            }
        }
    }
    table
}

fn add(table: &mut Table, name: &str, code: Code) {
    match table.get_mut(name) {
        Some(codes) if codes.last() == Some(&code) => {}
        Some(codes) => codes.push(code),
        None => drop(table.insert(name.to_owned(), smallvec![code])),
    }
}

/// Enough of an instruction for the formatter to name it, which may depend on a memory operand.
fn shape(code: Code, in_memory: bool) -> Instruction {
    let mut instruction = Instruction::default();
    instruction.set_code(code);
    instruction.set_code_size(CodeSize::Code64);
    for (index, &kind) in (0..).zip(code.op_code().op_kinds()) {
        let kind = match kind {
            OpCodeOperandKind::st0 => {
                instruction.set_op_register(index, Register::ST0);
                continue;
            }
            OpCodeOperandKind::seg_rSI => OpKind::MemorySegRSI,
            OpCodeOperandKind::es_rDI => OpKind::MemoryESRDI,
            OpCodeOperandKind::seg_rDI => OpKind::MemorySegRDI,
            _ if in_memory && super::matching::takes_memory(kind) => OpKind::Memory,
            _ => continue,
        };
        instruction.set_op_kind(index, kind);
    }
    instruction
}
