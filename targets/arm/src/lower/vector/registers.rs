//! Gives a plan its registers, and emits it.
//!
//! The allocator can limit a register to the even or the low ones, but not to the odd ones, and not
//! if it is tied to another. So a sum in core registers has a fixed pair, as a group of vectors has
//! a fixed run. Each new one takes the next in turn, and a chain of sums keeps its own.

use rcc_codegen::asm::Operands;
use rcc_codegen::dag::{Kind, Node};
use rcc_ir::Type;
use regalloc2::{Operand, OperandConstraint, OperandKind, OperandPos, PReg, RegClass, VReg};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::features::Features;
use crate::inst::{Arg, Bank, Indexing, Inst, SP};
use crate::lower::Lower;
use crate::lower::address::Address;
use crate::lower::operands::{Given, Opcode, describe, read, word};
use crate::mnemonic::Mnemonic::*;
use crate::mve::{Home, Part, Plan};
use crate::registers::{EVEN_LIMIT, LOW_LIMIT, core, float};
use crate::selected::{Plain, Selected, operand_register};
use crate::table::keeps_operands_apart;

/// The even register of each pair. Low registers come last, since some loads can use no others,
/// and r6 and r7 may be needed for the frame.
const PAIRS: [u8; 5] = [10, 8, 4, 2, 0];
const CARRY_BIT: u32 = 1 << 29;

/// The fixed registers that selection has handed out in this function.
#[derive(Default)]
pub struct Choices {
    /// The pair in which a later instruction wants a value.
    pairs: FxHashMap<VReg, u8>,
    next_pair: usize,
    next_vector: usize,
    /// The first vector of the latest group that is stored, and where its run starts.
    stored: Option<(VReg, usize)>,
}

impl Choices {
    /// A run of `count` vector registers. The stages that store a group from `first` on share one.
    pub(super) fn run(
        &mut self,
        count: usize,
        first: Option<VReg>,
    ) -> impl Iterator<Item = PReg> + Clone + use<> {
        let known = self
            .stored
            .filter(|known| Some(known.0) == first && known.1.is_multiple_of(count));
        let start = known.map_or(self.next_vector.next_multiple_of(count) % 8, |known| {
            known.1
        });
        self.next_vector = start + count;
        self.stored = first.map(|first| (first, start));
        (start..start + count).map(float)
    }
}

/// The operands of an instruction so far.
#[derive(Default)]
struct Assembly {
    operands: Operands,
    results: SmallVec<[VReg; 3]>,
    /// The index of each result that is tied, and what its register held.
    ties: SmallVec<[(usize, VReg); 2]>,
    /// Whether no vector that is read may be in the register of the result.
    keeps_apart: bool,
    /// The even register of the instruction's pair.
    pair: Option<u8>,
    /// The register of a vector that is updated beside the pair. The allocator cannot tie one operand
    /// and have another stay in a fixed register.
    vector: Option<PReg>,
}

impl Assembly {
    fn push(&mut self, operand: Operand) -> Arg {
        let bank = if operand.class() == RegClass::Int {
            Bank::Core
        } else {
            Bank::Q
        };
        self.operands.push(operand);
        operand_register(self.operands.len() - 1, bank, 0).into()
    }

    fn constraint(&self, home: Home) -> OperandConstraint {
        match (home, self.pair) {
            (Home::Even, Some(even)) => OperandConstraint::FixedReg(core(even)),
            (Home::Odd, Some(even)) => OperandConstraint::FixedReg(core(even + 1)),
            (Home::Even, None) => OperandConstraint::Limit(EVEN_LIMIT),
            _ => OperandConstraint::Reg,
        }
    }

    fn read(&mut self, register: VReg, constraint: OperandConstraint) -> Arg {
        let lasts = match register.class() {
            RegClass::Float => self.keeps_apart,
            // An amount may not be in what is shifted by it.
            RegClass::Int => self.pair.is_some() || self.keeps_apart,
            RegClass::Vector => false,
        };
        let position = if lasts {
            OperandPos::Late
        } else {
            OperandPos::Early
        };
        self.push(Operand::new(
            register,
            constraint,
            OperandKind::Use,
            position,
        ))
    }

    fn write(&mut self, result: VReg, home: Home, old: Option<VReg>) -> Arg {
        let fixed = self.vector.filter(|_| home == Home::Vector);
        let constraint = fixed.map_or(self.constraint(home), OperandConstraint::FixedReg);
        self.results.push(result);
        self.ties.extend(old.map(|old| (self.operands.len(), old)));
        self.push(Operand::new(
            result,
            constraint,
            OperandKind::Def,
            OperandPos::Late,
        ))
    }

    /// Appends the old values of the results.
    fn finish(&mut self) {
        let is_reused = |&&(index, _): &&(usize, VReg)| {
            self.operands[index].constraint() == OperandConstraint::Reg
        };
        // The allocator keeps inputs clear of the copies that it makes for one tie only.
        if self.ties.iter().filter(is_reused).count() > 1 {
            let is_input =
                |it: &&mut Operand| it.kind() == OperandKind::Use && it.class() != RegClass::Vector;
            for operand in self.operands.iter_mut().filter(is_input) {
                *operand = Operand::new(
                    operand.vreg(),
                    operand.constraint(),
                    OperandKind::Use,
                    OperandPos::Late,
                );
            }
        }
        for &(index, old) in &self.ties {
            let result = self.operands[index];
            if let OperandConstraint::FixedReg(register) = result.constraint() {
                self.operands.push(Operand::reg_fixed_use(old, register));
            } else {
                self.operands[index] = Operand::reg_reuse_def(result.vreg(), self.operands.len());
                self.operands.push(Operand::reg_use(old));
            }
        }
    }
}

fn register_of(arg: Arg) -> crate::inst::Register {
    arg.register().expect("it was just made from one")
}

impl Lower<'_, '_> {
    /// Gives the registers of the plan's results. `sum` is the node for the first in a core register.
    pub(super) fn carry_out(&mut self, mut plan: Plan, sum: Option<Node>) -> SmallVec<[VReg; 3]> {
        let mut assembly = Assembly {
            keeps_apart: keeps_operands_apart(plan.name, plan.data[0]),
            pair: self.choose_pair(&plan, sum),
            ..Assembly::default()
        };
        if assembly.pair.is_some() && matches!(plan.parts[0], Part::Result(Home::Vector, Some(_))) {
            assembly.vector = self.extras().choices.run(1, None).next();
        }
        if let Some(status) = plan.carry {
            self.set_carry(&mut plan, status);
        }
        let mut plain = Plain::new(Inst::new(plan.name, &[]));
        (plain.inst.data, plain.inst.predicated) = (plan.data, plan.predicate.is_some());
        plain.is_pinned = plan.carry.is_some();
        let mut count = 0;
        for &part in &plan.parts {
            let arg = self.assemble_part(&mut assembly, &plan, part, &mut plain);
            plain.inst.args[count] = match part {
                Part::Result(Home::Predicate, _) | Part::Input(Home::Predicate, _) => {
                    match plan.name {
                        Vmrs | Vmsr => Arg::Name("p0"),
                        _ => continue,
                    }
                }
                _ => arg,
            };
            count += 1;
        }
        if let Some(predicate) = plan.predicate {
            assembly.push(Operand::reg_use(self.predicate_register(predicate)));
        }
        assembly.finish();
        self.emit(Selected::Plain(plain), &assembly.operands);
        if plan.carry.is_some() {
            let status = self.fresh();
            self.pinned(Vmrs, &[Given::Write(status.into()), word("fpscr_nzcvqc")]);
            assembly.results.push(status);
        }
        assembly.results
    }

    fn pinned(&mut self, opcode: impl Into<Opcode>, given: &[Given]) {
        let (mut plain, operands) = describe(opcode.into(), given);
        plain.is_pinned = true;
        self.emit(Selected::Plain(plain), &operands);
    }

    /// Puts the carry where the instruction reads it, or takes the form that starts afresh.
    fn set_carry(&mut self, plan: &mut Plan, status: Node) {
        match (
            plan.name,
            self.as_word(status).map(|status| status & CARRY_BIT),
        ) {
            // With every lane off, these would leave whatever carry there was.
            (Vadc, Some(0)) if plan.predicate.is_none() => plan.name = Vadci,
            (Vsbc, Some(CARRY_BIT)) if plan.predicate.is_none() => plan.name = Vsbci,
            _ => {
                let status = read(self.register(status));
                self.pinned(Vmsr, &[word("fpscr_nzcvqc"), status]);
            }
        }
    }

    fn choose_pair(&mut self, plan: &Plan, sum: Option<Node>) -> Option<u8> {
        let needs_pair = |part: &Part| {
            matches!(
                part,
                Part::Result(Home::Odd, _)
                    | Part::Input(Home::Odd, _)
                    | Part::Result(Home::Even, Some(_))
            )
        };
        plan.parts.iter().any(needs_pair).then_some(())?;
        let own = sum
            .filter(|&sum| self.is_wanted(sum))
            .map(|sum| self.result(sum));
        let old = plan.parts.iter().find_map(|part| match *part {
            Part::Result(Home::Even, old) => {
                old.filter(|&old| !self.dag.kind(old).is_rematerialised())
            }
            _ => None,
        });
        let (old, spares_r9) = (
            old.map(|old| self.register(old)),
            self.has(Features::RESERVE_R9),
        );
        let choices = &mut self.extras().choices;
        let wanted = own.and_then(|own| choices.pairs.get(&own).copied());
        let pair = wanted.unwrap_or_else(|| {
            choices.next_pair +=
                usize::from(spares_r9 && PAIRS[choices.next_pair % PAIRS.len()] == 8) + 1;
            PAIRS[(choices.next_pair - 1) % PAIRS.len()]
        });
        choices.pairs.extend(old.map(|old| (old, pair)));
        Some(pair)
    }

    fn assemble_part(
        &mut self,
        assembly: &mut Assembly,
        plan: &Plan,
        part: Part,
        plain: &mut Plain,
    ) -> Arg {
        const ANY: OperandConstraint = OperandConstraint::Reg;
        match part {
            Part::Result(home, old) => {
                let result = self.machine.new_register(match home {
                    Home::Vector => RegClass::Float,
                    Home::Predicate => RegClass::Vector,
                    _ => RegClass::Int,
                });
                assembly.write(result, home, old.map(|old| self.register(old)))
            }
            Part::Input(Home::Predicate, node) => assembly.read(self.predicate_register(node), ANY),
            Part::Input(home, node) => {
                assembly.read(self.register(node), assembly.constraint(home))
            }
            Part::Either(node) if plan.name == Vcmp && self.dag.is_zeros(node) => Arg::Name("zr"),
            Part::Either(node) | Part::Scalar(node) => {
                let has_vector = part == Part::Either(node) && self.is_wanted(node);
                let scalar = self.scalar_of(node).filter(|_| !has_vector);
                let register = match scalar {
                    Some(scalar) => self.bits_in_core(scalar),
                    None => self.register(node),
                };
                assembly.read(register, ANY)
            }
            Part::Literal(arg) => arg,
            Part::Place(node) => match self.vector_address(node, plan) {
                (Address::Offset(base, offset), is_low) => {
                    let constraint = if is_low {
                        OperandConstraint::Limit(LOW_LIMIT)
                    } else {
                        ANY
                    };
                    Arg::Memory(
                        register_of(assembly.read(base, constraint)),
                        offset,
                        Indexing::Offset,
                    )
                }
                (Address::Stack(area, offset), _) => {
                    plain.area = Some(area);
                    Arg::Memory(SP, offset, Indexing::Offset)
                }
                (Address::Indexed(..), _) => unreachable!("no vector access takes an index"),
            },
            Part::Offsets(base, offsets, shift) => {
                let [base, offsets] = [base, offsets]
                    .map(|node| register_of(assembly.read(self.register(node), ANY)));
                Arg::Indexed(base, offsets, shift)
            }
            Part::Bases {
                bases,
                offset,
                steps: false,
            } => Arg::Memory(
                register_of(assembly.read(self.register(bases), ANY)),
                offset,
                Indexing::Offset,
            ),
            Part::Bases { bases, offset, .. } => {
                let stepped = self.assemble_part(assembly, plan, Part::updated(bases), plain);
                Arg::Memory(register_of(stepped), offset, Indexing::Before)
            }
        }
    }

    /// The scalar that is in every lane of a vector.
    pub(super) fn scalar_of(&self, vector: Node) -> Option<Node> {
        let source = self.dag.without_bitcast(vector);
        (self.dag.ty(source).lanes() == self.dag.ty(vector).lanes())
            .then(|| self.dag.splatted(source))?
    }

    /// Asks for an integer, or the bits of a float, in a core register.
    pub(super) fn bits_in_core(&mut self, scalar: Node) -> VReg {
        match self.dag.kind(scalar) {
            Kind::Float(bits) => self.word_constant(bits as u32),
            _ if matches!(self.dag.ty(scalar), Type::F16 | Type::F32) => {
                let source = self.input(scalar);
                self.define(Vmov, &[source])
            }
            _ => self.register(scalar),
        }
    }
}
