//! The scalar `llvm.arm.*` intrinsics: the DSP extension, barriers and hints, exclusive accesses,
//! and coprocessors. Most are one instruction of the same name.

use rcc_codegen::dag::{Dag, Node, Nodes, Reach, TargetOp};
use rcc_ir::{BinaryOp, Error, Intrinsic, Result, Type};
use regalloc2::{Operand, VReg};
use smallvec::SmallVec;

use super::Lower;
use super::address::Address;
use super::operands::{Given, Opcode, describe, immediate, word, write};
use crate::Arm;
use crate::encode::size;
use crate::inst::{Arg, Register};
use crate::mnemonic::Mnemonic::{self, *};
use crate::selected::Selected;

const COPROCESSORS: [&str; 16] = [
    "p0", "p1", "p2", "p3", "p4", "p5", "p6", "p7", "p8", "p9", "p10", "p11", "p12", "p13", "p14",
    "p15",
];
const COPROCESSOR_REGISTERS: [&str; 16] = [
    "c0", "c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8", "c9", "c10", "c11", "c12", "c13", "c14",
    "c15",
];
const BARRIERS: [&str; 16] = [
    "", "", "oshst", "osh", "", "", "nshst", "nsh", "", "", "ishst", "ish", "", "", "st", "sy",
];

/// Where one operand of the instruction comes from. Numbers are those of the call's arguments.
#[derive(Clone, Copy, PartialEq)]
enum Slot {
    Out,
    /// A result that is written before the inputs are read.
    EarlyOut,
    /// The next result, which starts as this argument.
    InOut(usize),
    In(usize),
    At(usize),
    Number(usize),
    /// A number that picks one of these names.
    Name(usize, &'static [&'static str; 16]),
    Status,
}

use Slot::*;

/// The operands of an intrinsic's instruction, and whether it must stay in its place.
fn slots(name: Mnemonic) -> Option<(&'static [Slot], bool)> {
    const P: Slot = Name(0, &COPROCESSORS);
    const C: &[&str; 16] = &COPROCESSOR_REGISTERS;
    Some(match name {
        Sxtb16 | Uxtb16 => (&[Out, In(0)], false),
        Qadd | Qsub | Qadd8 | Qadd16 | Qsub8 | Qsub16 | Qasx | Qsax | Uqadd8 | Uqadd16 | Uqsub8
        | Uqsub16 | Uqasx | Uqsax | Shadd8 | Shadd16 | Shsub8 | Shsub16 | Shasx | Shsax
        | Uhadd8 | Uhadd16 | Uhsub8 | Uhsub16 | Uhasx | Uhsax | Smuad | Smuadx | Smusd | Smusdx
        | Smulbb | Smulbt | Smultb | Smultt | Smulwb | Smulwt | Usad8 | Sxtab16 | Uxtab16 => {
            (&[Out, In(0), In(1)], false)
        }
        // These set or read the GE flags, which nothing else that is generated touches.
        Sadd8 | Sadd16 | Ssub8 | Ssub16 | Sasx | Ssax | Uadd8 | Uadd16 | Usub8 | Usub16 | Uasx
        | Usax | Sel => (&[Out, In(0), In(1)], true),
        Smlad | Smladx | Smlsd | Smlsdx | Smlabb | Smlabt | Smlatb | Smlatt | Smlawb | Smlawt
        | Usada8 => (&[Out, In(0), In(1), In(2)], false),
        Smlald | Smlaldx | Smlsld | Smlsldx => (&[InOut(2), InOut(3), In(0), In(1)], false),
        Ssat16 | Usat16 => (&[Out, Number(1), In(0)], false),
        Dmb | Dsb | Isb => (&[Name(0, &BARRIERS)], true),
        Dbg | Udf => (&[Number(0)], true),
        Clrex | Nop | Yield | Wfe | Wfi | Sev => (&[], true),
        Ldrex | Ldrexb | Ldrexh | Ldaex | Ldaexb | Ldaexh => (&[Out, At(0)], true),
        Ldrexd | Ldaexd => (&[Out, Out, At(0)], true),
        Strex | Strexb | Strexh | Stlex | Stlexb | Stlexh => (&[EarlyOut, In(0), At(1)], true),
        Strexd | Stlexd => (&[EarlyOut, In(0), In(1), At(2)], true),
        Vmrs => (&[Out, Status], true),
        Vmsr => (&[Status, In(0)], true),
        Mrc | Mrc2 => (
            &[P, Number(1), Out, Name(2, C), Name(3, C), Number(4)],
            true,
        ),
        Mcr | Mcr2 => (
            &[P, Number(1), In(2), Name(3, C), Name(4, C), Number(5)],
            true,
        ),
        Mrrc | Mrrc2 => (&[P, Number(1), Out, Out, Name(2, C)], true),
        Mcrr | Mcrr2 => (&[P, Number(1), In(2), In(3), Name(4, C)], true),
        Cdp | Cdp2 => (
            &[P, Number(1), Name(2, C), Name(3, C), Name(4, C), Number(5)],
            true,
        ),
        _ => return None,
    })
}

pub fn mismatch() -> Error {
    Error::new("its arguments or its result are not those of the intrinsic")
}

/// The operand for a slot that takes no register.
fn literal(dag: &Dag, slot: Slot, operands: &[Node]) -> Option<Given> {
    let number = |index: usize| dag.as_int(operands[index]);
    match slot {
        Number(index) => Some(immediate(number(index)? as i64)),
        Name(index, names) => names.get(number(index)? as usize).copied().map(word),
        Status => Some(word("fpscr")),
        _ => None,
    }
}

/// The instruction for an intrinsic, which may take its last argument into its name.
fn mnemonic(dag: &Dag, name: &str, operands: &mut Nodes) -> Option<Mnemonic> {
    let stem = name.strip_suffix(".p0").unwrap_or(name);
    let mut pick = |names: &[Mnemonic], index_of: fn(u64) -> Option<u32>| {
        names
            .get(index_of(dag.as_int(operands.pop()?)?)? as usize)
            .copied()
    };
    match stem {
        "hint" => pick(&[Nop, Yield, Wfe, Wfi, Sev], |number| {
            number.try_into().ok()
        }),
        "ldrex" => pick(&[Ldrexb, Ldrexh, Ldrex], u64::checked_ilog2),
        "ldaex" => pick(&[Ldaexb, Ldaexh, Ldaex], u64::checked_ilog2),
        "strex" => pick(&[Strexb, Strexh, Strex], u64::checked_ilog2),
        "stlex" => pick(&[Stlexb, Stlexh, Stlex], u64::checked_ilog2),
        "get.fpscr" => Some(Vmrs),
        "set.fpscr" => Some(Vmsr),
        "undefined" => Some(Udf),
        _ => Mnemonic::from_keyword(stem.as_bytes()),
    }
}

/// `ssat` and `usat`, as the minimum and maximum from which selection makes them.
fn saturate(dag: &mut Dag, operands: &[Node], signed: bool) -> Option<Node> {
    let &[value, width] = operands else {
        return None;
    };
    let bits = dag
        .as_int(width)?
        .checked_sub(signed.into())
        .filter(|&bits| bits < 32 && dag.ty(value) == Type::I32)?;
    let highest = (1i64 << bits) - 1;
    let bounds =
        [highest, if signed { !highest } else { 0 }].map(|bound| dag.int(Type::I32, bound));
    let lowered = dag.intrinsic(Intrinsic::SMin, &[value, bounds[0]]);
    Some(dag.intrinsic(Intrinsic::SMax, &[lowered, bounds[1]]))
}

fn count_sign_bits(dag: &mut Dag, value: Node) -> Node {
    let sign = dag.sign_mask(value);
    let magnitude = dag.binary(BinaryOp::Xor, value, sign);
    let zeros = dag.count_zeros(Intrinsic::Ctlz, magnitude);
    let zeros = dag.resize(zeros, Type::I32, false);
    dag.binary_int(BinaryOp::Sub, zeros, 1)
}

impl Arm {
    /// `name` is without `llvm.arm.`.
    pub(crate) fn scalar_intrinsic(
        &self,
        dag: &mut Dag,
        name: &str,
        results: &[Type],
        given: &[Node],
    ) -> Result<Option<Nodes>> {
        let only = |node: Node| Some(Nodes::from_slice(&[node]));
        match (name, given) {
            ("ssat" | "usat", _) => {
                return saturate(dag, given, name == "ssat")
                    .map(only)
                    .ok_or_else(mismatch);
            }
            ("cls" | "cls64", &[value]) if dag.ty(value).is_int() => {
                return Ok(only(count_sign_bits(dag, value)));
            }
            _ => {}
        }
        let mut operands = Nodes::new();
        given
            .iter()
            .for_each(|&operand| dag.push_registers(operand, &mut operands));
        let Some(name) = mnemonic(dag, name, &mut operands) else {
            return Ok(None);
        };
        let Some((slots, is_pinned)) = slots(name) else {
            return Ok(None);
        };
        let count = slots
            .iter()
            .filter(|slot| matches!(slot, Out | EarlyOut | InOut(_)))
            .count();
        let is_whole = |ty: &Type| ty.is_int() && ty.bits().is_multiple_of(32);
        if !results.iter().all(is_whole)
            || results.iter().map(|ty| ty.bits() as usize).sum::<usize>() != 32 * count
        {
            return Err(mismatch());
        }
        self.check_instruction(dag, name, slots, &operands)?;
        let reach = if is_pinned {
            Reach::Anything
        } else {
            Reach::Operands
        };
        let words = dag.target_node(
            TargetOp {
                number: name as u32,
                reach,
            },
            &vec![Type::I32; count],
            &operands,
        )?;
        let mut words = &words[..];
        Ok(Some(
            results
                .iter()
                .map(|&ty| dag.take_registers(ty, &mut words))
                .collect(),
        ))
    }

    /// Fails unless the processor has the instruction with these constant operands.
    fn check_instruction(
        &self,
        dag: &Dag,
        name: Mnemonic,
        slots: &[Slot],
        operands: &[Node],
    ) -> Result<()> {
        let taken = slots
            .iter()
            .filter(|slot| !matches!(slot, Out | EarlyOut | Status))
            .count();
        if operands.len() != taken || operands.iter().any(|&operand| dag.ty(operand) != Type::I32) {
            return Err(mismatch());
        }
        let mut trial = SmallVec::<[Given; 6]>::new();
        for (number, &slot) in (0..).zip(slots) {
            trial.push(match slot {
                Out | EarlyOut | InOut(_) | In(_) => Given::Literal(Register::core(number).into()),
                At(_) => Given::Literal(Arg::Memory(
                    Register::core(number),
                    0,
                    crate::inst::Indexing::Offset,
                )),
                _ => literal(dag, slot, operands)
                    .ok_or_else(|| Error::new("an argument is no constant, or out of range"))?,
            });
        }
        match size(&describe(name.into(), &trial).0.inst, self.features) {
            Some(_) => Ok(()),
            None => Err(Error::new(format!(
                "this processor has no '{}' with these operands",
                name.keyword()
            ))),
        }
    }
}

impl Lower<'_, '_> {
    pub(super) fn scalar_intrinsic(&mut self, node: Node, op: TargetOp) -> Option<VReg> {
        let (dag, name) = (self.dag, Mnemonic::ALL[op.number as usize]);
        let ((slots, _), arguments) = (slots(name)?, dag.operands(node));
        let mut results = SmallVec::<[VReg; 2]>::new();
        let mut given = SmallVec::<[Given; 6]>::new();
        for &slot in slots {
            if matches!(slot, Out | EarlyOut | InOut(_)) {
                results.push(self.fresh());
            }
            given.push(match slot {
                Out | EarlyOut => write(results[results.len() - 1]),
                InOut(index) => Given::Update(
                    results[results.len() - 1].into(),
                    self.register(arguments[index]),
                ),
                In(index) => self.input(arguments[index]),
                At(index) => Given::Memory(Address::Offset(self.register(arguments[index]), 0)),
                _ => literal(dag, slot, arguments)?,
            });
        }
        let (mut plain, mut operands) = describe(Opcode::from(name), &given);
        if slots.first() == Some(&EarlyOut) {
            operands[0] = Operand::reg_def_at_start(results[0]);
        }
        plain.is_pinned = op.reach == Reach::Anything;
        self.emit(Selected::Plain(plain), &operands);
        if dag.ty(node) == Type::TOKEN {
            self.define_results(node, &results);
            return None;
        }
        results.first().copied()
    }
}
