//! The `llvm.x86.*` intrinsics. Most are one instruction, found in a table; those that the DAG can
//! say for itself become its own nodes.
//!
//! A name is looked up without its instruction set and width, since the types tell those.

mod general;
mod table;

use iced_x86::{Code, ConditionCode, OpCodeOperandKind};
use rcc_codegen::dag::{Dag, Kind, Node, Nodes, Reach};
use rcc_ir::{BinaryOp, CastOp, Error, Result, Type};
pub use table::{SYSTEM, System};

use crate::encodings::register_size;
use crate::features::Features;
use crate::opcodes::*;
use crate::operation::{Operation, Style, Traits};
use crate::registers::Size;

const INSTRUCTION_SETS: [&str; 13] = [
    "sse.", "sse2.", "sse3.", "ssse3.", "sse41.", "sse42.", "avx.", "avx2.", "avx512.", "aesni.",
    "bmi.", "fma.", "f16c.",
];

/// One call.
struct Call<'c, 'a> {
    dag: &'c mut Dag<'a>,
    features: Features,
    results: &'c [Type],
    operands: &'c [Node],
}

fn mismatch() -> Error {
    Error::new("these are not its types")
}

/// `name` without what the types tell.
fn stem(name: &str) -> &str {
    let is_width = |word: &str| {
        matches!(
            word.as_bytes(),
            b"128" | b"256" | b"512" | [b'v', b'0'..=b'9', ..]
        )
    };
    let mut stem = INSTRUCTION_SETS
        .iter()
        .find_map(|set| name.strip_prefix(set))
        .unwrap_or(name);
    while let Some((start, _)) = stem.rsplit_once('.').filter(|(_, last)| is_width(last)) {
        stem = start;
    }
    stem
}

pub fn lower(
    features: Features,
    dag: &mut Dag,
    name: &str,
    results: &[Type],
    operands: &[Node],
) -> Result<Option<Nodes>> {
    let Some(name) = name.strip_prefix("x86.").map(stem) else {
        return Ok(None);
    };
    let mut call = Call {
        dag,
        features,
        results,
        operands,
    };
    if let Some(&(_, code, letters)) = table::INSTRUCTIONS.iter().find(|row| row.0 == name) {
        return call.instruction(code, letters).map(Some);
    }
    if let Some(number) = SYSTEM.iter().position(|row| row.name == name) {
        return call.system(number).map(Some);
    }
    call.special(name)
        .or_else(|| call.general(name))
        .transpose()
}

/// The operands of an instruction, as a signature's letters sort them.
#[derive(Default)]
struct Sorted {
    inputs: Nodes,
    immediate: Option<Node>,
    others: Option<Node>,
    mask: Option<Node>,
    /// What the result is to be cleared outside of.
    filter: Option<Node>,
    rounding: u8,
}

impl Call<'_, '_> {
    fn ty(&self, index: usize) -> Type {
        self.operands
            .get(index)
            .map_or(Type::VOID, |&operand| self.dag.ty(operand))
    }

    fn result(&self) -> Result<Type> {
        match *self.results {
            [only] => Ok(only),
            _ => Err(mismatch()),
        }
    }

    fn constant(&self, node: Node) -> Result<u64> {
        self.dag
            .as_int(node)
            .ok_or_else(|| Error::new("an immediate argument is not a constant"))
    }

    /// Checks that each operand is what its letter says: see [`table::INSTRUCTIONS`].
    fn check(&self, letters: &str) -> Result<()> {
        let fits = |(letter, &operand): (char, &Node)| {
            let ty = self.dag.ty(operand);
            match letter {
                'v' | 'u' | 'x' | 'p' => !ty.is_int() && ty.scalar() != Type::I1,
                'k' | 'f' => ty.is_int() || ty.scalar() == Type::I1,
                'm' => ty == self.dag.pointer,
                _ => ty.is_int() && ty != Type::I1,
            }
        };
        let is_right =
            letters.len() == self.operands.len() && letters.chars().zip(self.operands).all(fits);
        is_right.then_some(()).ok_or_else(mismatch)
    }

    fn require(&self, code: Code, is_evex: bool) -> Result<()> {
        let types = self.operands.iter().map(|&operand| self.dag.ty(operand));
        let bits = types
            .chain(self.results.iter().copied())
            .map(Type::bits)
            .fold(128, u32::max);
        let is_vector = code
            .op_code()
            .op_kinds()
            .iter()
            .any(|&kind| register_size(kind).is_some());
        let is_there = match code.mnemonic() {
            _ if is_evex => self.features.has_masked(code, bits),
            _ if is_vector => self.features.has_vector(code, bits),
            iced_x86::Mnemonic::Crc32 => {
                self.features.intersects(Features::CRC32 | Features::SSE42)
            }
            _ => self.features.contains(Features::needed_for(code)),
        };
        is_there
            .then_some(())
            .ok_or_else(|| Error::new("the function's processor and features lack its instruction"))
    }

    fn make(&mut self, code: Code, style: Style, detail: u8, reach: Reach) -> Result<Nodes> {
        self.require(code, false)?;
        self.dag.target_node(
            Operation {
                code,
                style,
                detail,
            }
            .pack(reach),
            self.results,
            self.operands,
        )
    }

    fn sort(&mut self, letters: &str) -> Result<Sorted> {
        // Only the widest forms, and the scalar ones of AVX-512, take a rounding mode.
        let letters = letters
            .strip_suffix(['r', 's'])
            .filter(|rest| rest.len() == self.operands.len())
            .unwrap_or(letters);
        self.check(letters)?;
        let mut sorted = Sorted::default();
        for (letter, &operand) in letters.chars().zip(self.operands) {
            match letter {
                'x' => sorted.inputs.insert(0, operand),
                'u' => sorted.inputs.extend([operand; 2]),
                'i' => {
                    sorted.immediate = Some(self.dag.int(Type::I8, self.constant(operand)? as i64))
                }
                'p' => sorted.others = Some(operand),
                'k' => sorted.mask = self.mask(operand),
                'f' => sorted.filter = Some(operand),
                'r' | 's' if self.constant(operand)? & 8 == 0 => {}
                'r' => sorted.rounding = Traits::rounding(self.constant(operand)? as u8 & 3).bits(),
                's' => sorted.rounding = Traits::QUIET.bits(),
                _ => sorted.inputs.push(operand),
            }
        }
        Ok(sorted)
    }

    /// A mask in a legal type; `None` if every lane is on.
    fn mask(&mut self, mask: Node) -> Option<Node> {
        let bits = self.dag.ty(mask).bits();
        (!self.dag.is_ones(mask)).then(|| match self.dag.is_legal_type(Type::I1.vector(bits)) {
            true => self.dag.bitcast(mask, Type::I1.vector(bits)),
            false => {
                let integer = self.dag.bitcast(mask, Type::int(bits));
                self.dag.resize(integer, Type::int(bits.max(16)), false)
            }
        })
    }

    fn instruction(&mut self, code: Code, letters: &str) -> Result<Nodes> {
        let (sorted, result) = (self.sort(letters)?, self.result()?);
        self.require(code, sorted.mask.is_some() || sorted.rounding != 0)?;
        let (operation, first) = (describe(code, &sorted), self.dag.ty(sorted.inputs[0]));
        let gives_mask = operation.traits().contains(Traits::GIVES_MASK);
        let gives_vector = register_size(code.op_code().op0_kind()).is_some();
        let is_right = match result.scalar() {
            _ if gives_mask => {
                result == Type::I8 || result.is_vector() && result.scalar() == Type::I1
            }
            Type::I1 => false,
            _ => {
                gives_vector != result.is_int()
                    && (operation.style == Style::Fresh || first.is_int() == result.is_int())
            }
        };
        if !is_right
            || sorted
                .filter
                .is_some_and(|filter| self.dag.ty(filter) != result)
        {
            return Err(mismatch());
        }
        let mut operands = sorted.inputs;
        operands.extend(sorted.immediate);
        operands.extend(
            sorted
                .others
                .zip(sorted.mask)
                .into_iter()
                .flat_map(<[Node; 2]>::from),
        );
        let made = if gives_mask && !self.dag.is_legal_type(result) {
            Type::int(result.lanes().max(16))
        } else {
            result
        };
        let mut value =
            self.dag
                .target_node(operation.pack(Reach::Operands), &[made], &operands)?[0];
        if made != result {
            value = self.dag.resize(value, Type::int(result.lanes()), false);
            value = self.dag.bitcast(value, result);
        }
        let filtered = sorted
            .filter
            .map(|filter| self.dag.binary(BinaryOp::And, value, filter));
        Ok(Nodes::from_slice(&[filtered.unwrap_or(value)]))
    }

    fn system(&mut self, number: usize) -> Result<Nodes> {
        let System {
            code, registers, ..
        } = SYSTEM[number];
        let (inputs, outputs) = registers.split_once('>').unwrap_or((registers, ""));
        self.check(inputs)?;
        let is_pair = outputs.starts_with("ad");
        let count = outputs.chars().filter(char::is_ascii_lowercase).count();
        if self.results.len() + usize::from(is_pair) != count
            || !self.results.iter().all(|ty| ty.is_int())
        {
            return Err(mismatch());
        }
        if !is_pair {
            return self.make(code, Style::System, number as u8, Reach::Anything);
        }
        let op = Operation {
            code,
            style: Style::System,
            detail: number as u8,
        }
        .pack(Reach::Anything);
        let mut parts = self
            .dag
            .target_node(op, &[Type::I32; 3][..count], self.operands)?;
        let [low, high] =
            [parts[0], parts.remove(1)].map(|half| self.dag.resize(half, Type::I64, false));
        let raised = self.dag.binary_int(BinaryOp::Shl, high, 32);
        parts[0] = self.dag.binary(BinaryOp::Or, low, raised);
        Ok(parts)
    }

    /// The instructions that no row of the table can describe.
    fn special(&mut self, name: &str) -> Option<Result<Nodes>> {
        let (first, result) = (
            self.ty(0),
            self.results.first().copied().unwrap_or(Type::VOID),
        );
        let size = Size::of(result);
        Some(match name {
            "mask.compress" => self.instruction(VPCOMPRESS[size], "vpk"),
            "mask.expand" => self.instruction(VPEXPAND[size], "vpk"),
            "sitofp.round" => {
                self.instruction(conversion_code(CastOp::SiToFp, first, result), "vr")
            }
            "uitofp.round" => {
                self.instruction(conversion_code(CastOp::UiToFp, first, result), "vr")
            }
            "sha256rnds2" => self.styled(
                "vvv",
                &[first],
                Code::Sha256rnds2_xmm_xmmm128,
                Style::WithXmm0,
                0,
            ),
            "addcarry.32" | "addcarry.64" | "subborrow.32" | "subborrow.64" => {
                let (forms, ty) = (
                    if name.starts_with("add") { &ADC } else { &SBB },
                    self.ty(1),
                );
                self.styled(
                    "ggg",
                    &[Type::I8, ty],
                    forms.from_memory[Size::of(ty)],
                    Style::Carry,
                    0,
                )
            }
            _ if let Some(&(_, code)) = table::RANDOM.iter().find(|row| row.0 == name) => self
                .styled(
                    "",
                    &[Type::int(size.bits()), Type::I32],
                    code,
                    Style::Random,
                    0,
                ),
            _ if let Some(&(_, code)) =
                table::NARROWING_STORES.iter().find(|row| row.0 == name) =>
            {
                self.narrowing_store(code)
            }
            _ if let Some(&(_, code, condition)) =
                table::TESTS.iter().find(|row| row.0 == name) =>
            {
                self.styled("vv", &[Type::I32], code, Style::Test, condition as u8)
            }
            _ if let Some(&(_, by_constant, by_vector)) =
                table::SHIFTS.iter().find(|row| row.0 == name) =>
            {
                self.shift(by_constant, by_vector)
            }
            _ => self.strings(name.strip_suffix("128")?)?,
        })
    }

    fn styled(
        &mut self,
        letters: &str,
        results: &[Type],
        code: Code,
        style: Style,
        detail: u8,
    ) -> Result<Nodes> {
        self.check(letters)?;
        if let Some(at) = letters.find('i') {
            self.constant(self.operands[at])?;
        }
        let reach = if style == Style::Random {
            Reach::Anything
        } else {
            Reach::Operands
        };
        (self.results == results)
            .then_some(())
            .ok_or_else(mismatch)?;
        self.make(code, style, detail, reach)
    }

    fn narrowing_store(&mut self, code: Code) -> Result<Nodes> {
        self.check("mvk")?;
        self.require(code, true)?;
        let op = Operation::new(code, Style::Store, Traits::empty()).pack(Reach::Anything);
        self.dag.target_node(op, &[], self.operands)
    }

    /// All lanes shift by one integer, which may be too large for an immediate.
    fn shift(&mut self, by_constant: Code, by_vector: Code) -> Result<Nodes> {
        self.check("vg")?;
        let (count, dag) = (self.operands[1], &mut *self.dag);
        let (code, letters, count) = match dag.as_int(count) {
            Some(count) => (by_constant, "vi", dag.int(Type::I8, count.min(255) as i64)),
            None => {
                let lanes = [dag.resize(count, Type::I64, false), dag.undef(Type::I64)];
                (
                    by_vector,
                    "vv",
                    dag.node(Kind::BuildVector, Type::I64.vector(2), &lanes),
                )
            }
        };
        let operands = &[self.operands[0], count];
        Call {
            dag,
            operands,
            features: self.features,
            results: self.results,
        }
        .instruction(code, letters)
    }

    fn strings(&mut self, name: &str) -> Option<Result<Nodes>> {
        let (codes, letters, wanted) = match name.split_at_checked("pcmpestr".len())? {
            ("pcmpestr", wanted) => (
                [
                    Code::Pcmpestri_xmm_xmmm128_imm8,
                    Code::Pcmpestrm_xmm_xmmm128_imm8,
                ],
                "vgvgi",
                wanted,
            ),
            ("pcmpistr", wanted) => (
                [
                    Code::Pcmpistri_xmm_xmmm128_imm8,
                    Code::Pcmpistrm_xmm_xmmm128_imm8,
                ],
                "vvi",
                wanted,
            ),
            _ => return None,
        };
        let condition = match wanted {
            "i" => return Some(self.styled(letters, &[Type::I32], codes[0], Style::Strings, 0)),
            "m" => {
                return Some(self.styled(
                    letters,
                    &[Type::I8.vector(16)],
                    codes[1],
                    Style::Strings,
                    1,
                ));
            }
            "ia" => ConditionCode::a,
            "ic" => ConditionCode::b,
            "io" => ConditionCode::o,
            "is" => ConditionCode::s,
            "iz" => ConditionCode::e,
            _ => return None,
        };
        Some(self.styled(
            letters,
            &[Type::I32],
            codes[0],
            Style::Strings,
            2 + condition as u8,
        ))
    }
}

/// How `code` takes these operands, by iced-x86's description of it.
fn describe(code: Code, sorted: &Sorted) -> Operation {
    use OpCodeOperandKind::*;
    let (kinds, immediates) = (
        code.op_code().op_kinds(),
        usize::from(sorted.immediate.is_some()),
    );
    let style = if kinds.len() > sorted.inputs.len() + immediates {
        Style::Fresh
    } else {
        Style::Merge
    };
    let last_input = kinds.iter().rev().nth(immediates);
    let may_be_memory = matches!(
        last_input,
        Some(
            xmm_or_mem | ymm_or_mem | zmm_or_mem | r8_or_mem | r16_or_mem | r32_or_mem | r64_or_mem
        )
    );
    // From memory `insertps` takes no lane number.
    let folds = may_be_memory && sorted.rounding == 0 && code != Code::Insertps_xmm_xmmm32_imm8;
    let mut traits = Traits::from_bits_retain(sorted.rounding);
    traits.set(Traits::IMMEDIATE, immediates > 0);
    traits.set(Traits::FOLDS, folds);
    traits.set(Traits::MASKED, sorted.mask.is_some());
    traits.set(Traits::GIVES_MASK, kinds.first() == Some(&k_reg));
    Operation::new(code, style, traits)
}
