//! Calls to inline assembly: each operand is given a register, memory or a constant.

use std::sync::Arc;

use rcc_ir::{Access, Align, Error, InlineAsm, Result, Signature, Type, Value};
use regalloc2::{PReg, PRegSet, RegClass};
use smallvec::SmallVec;

use super::Builder;
use crate::constraints::{self, AsmPlace, AsmSite, Clobber, Constraint, Item};
use crate::dag::{Kind, Memory, Node, Nodes};
use crate::target::Target;

/// The limit on operands, which is GCC's and within the register allocator's.
const OPERAND_LIMIT: usize = 30;

/// Where the IR has an operand.
#[derive(Clone, Copy)]
enum Source {
    /// It is one of the call's results.
    Returned,
    Value(Node),
    Address(Node, Memory),
}

/// The assembly's node while its operands are being placed.
#[derive(Default)]
struct Placement {
    places: Vec<AsmPlace>,
    upper_halves: Vec<usize>,
    operands: Nodes,
    /// For each output in registers: its place, its type there, and where its value belongs.
    outputs: SmallVec<[(usize, Type, Source); 4]>,
    /// The class of each operand that needs a register of its own, and whether it is an input, an
    /// output or both.
    demands: Vec<(RegClass, [bool; 2])>,
    /// The registers that are spoken for among inputs, and among outputs.
    taken: [PRegSet; 2],
}

fn invalid(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("invalid inline assembly: {cause}"))
}

impl<T: Target> Builder<'_, T> {
    pub(super) fn build_asm(&mut self, call: Value, asm: &Arc<InlineAsm>) -> Result<Node> {
        let site = self.site(call);
        let (clobbers, items): (Vec<Item>, Vec<Item>) = constraints::parse(&asm.constraints)?
            .into_iter()
            .partition(|item| item.clobber);
        if items.len() > OPERAND_LIMIT {
            return Err(invalid(format_args!(
                "it has more operands than the limit of {OPERAND_LIMIT}"
            )));
        }
        let clobbers = self.clobbered_registers(&clobbers)?;
        let sources = self.asm_sources(call, site, &items)?;
        let mut placement = Placement {
            taken: [clobbers; 2],
            ..Placement::default()
        };
        let named = self.named_registers(&items, &sources);
        for (item, &(ty, source)) in items.iter().zip(&sources) {
            self.place_operand(&mut placement, item, ty, source, named)?;
        }
        self.check_register_supply(&placement, clobbers)?;

        let Placement {
            places,
            upper_halves,
            operands,
            outputs,
            ..
        } = placement;
        self.dag.tables.asms.push(AsmSite {
            asm: Arc::clone(asm),
            places,
            upper_halves,
            clobbers,
            labels: 0..0,
        });
        let registers = outputs
            .iter()
            .map(|&(_, ty, _)| self.dag.register_types(ty));
        let types: SmallVec<[Type; 4]> = registers
            .flat_map(|(ty, count)| std::iter::repeat_n(ty, count as usize))
            .collect();
        let results = self.dag.tuple(
            Kind::Asm(self.dag.tables.asms.len() as u32 - 1),
            &types,
            &operands,
        );
        let (mut returned, mut results) = (Nodes::new(), &results[..]);
        for (_, held, source) in outputs {
            let result = self.dag.take_registers(held, &mut results);
            match source {
                Source::Address(address, memory) => _ = self.dag.store(result, address, memory),
                _ => returned.push(result),
            }
        }
        self.leafwise(site.result.ty, |this, index, ty, _| {
            this.convert_register(returned[index], ty)
        })
    }

    fn clobbered_registers(&self, items: &[Item]) -> Result<PRegSet> {
        let mut registers = PRegSet::empty();
        for code in items.iter().flat_map(|item| &item.codes) {
            match self.target.asm_clobber(code.trim_matches(['{', '}'])) {
                Some(Clobber::Register(register)) => registers.add(register),
                Some(Clobber::Registers(set)) => registers.union_from(set),
                Some(Clobber::Other) => {}
                None => {
                    return Err(Error::unsupported(format_args!(
                        "the clobber {code:.40} of inline assembly"
                    )));
                }
            }
        }
        Ok(registers)
    }

    /// The type and source of each operand.
    fn asm_sources(
        &mut self,
        call: Value,
        site: &Signature,
        items: &[Item],
    ) -> Result<Vec<(Type, Source)>> {
        let mismatch = || invalid("its constraints do not match its arguments and results");
        let mut results = self.leaves(site.result.ty)?.into_iter();
        let mut params = (1..).zip(&site.params);
        let mut sources = Vec::new();
        for item in items {
            if item.output && !item.indirect {
                sources.push((results.next().ok_or_else(mismatch)?.0, Source::Returned));
                continue;
            }
            let (index, param) = params
                .next()
                .filter(|(_, param)| param.ty.is_primitive())
                .ok_or_else(mismatch)?;
            sources.push(if item.indirect {
                let (address, memory) = self.location(call, index, Access::plain(Align::ONE))?;
                (
                    self.lower_type(param.pointee),
                    Source::Address(address, memory),
                )
            } else {
                let value = self.operand(call, index)?;
                (self.dag.ty(value), Source::Value(value))
            });
        }
        if results.next().is_some() || params.next().is_some() {
            Err(mismatch())
        } else {
            Ok(sources)
        }
    }

    /// The registers that some operand asks for by name.
    fn named_registers(&self, items: &[Item], sources: &[(Type, Source)]) -> PRegSet {
        let codes = items
            .iter()
            .zip(sources)
            .flat_map(|(item, &(ty, _))| item.codes.iter().map(move |code| (code, ty)));
        let named = |(code, ty): (&&str, Type)| match self.target.asm_constraint(code, ty)? {
            Constraint::Fixed(register) => Some(register),
            _ => None,
        };
        codes.filter_map(named).collect()
    }

    /// The signed reading of a constant if `constraint` allows that number, or else the unsigned one.
    /// `true` is only ever 1.
    fn reading(&self, constraint: &Constraint, value: Node) -> Option<i64> {
        let signed = (self.dag.as_signed(value)).filter(|_| self.dag.ty(value) != Type::I1);
        let mut readings = signed.into_iter().chain([self.dag.as_int(value)? as i64]);
        readings.find(|&number| match constraint {
            Constraint::Constant => true,
            Constraint::Integer(range) => range.contains(&number),
            Constraint::Satisfies(test) => test(number),
            _ => false,
        })
    }

    /// Targets print a constant as signed, so one that is read as unsigned needs more bits.
    fn as_allowed(&mut self, constraint: &Constraint, value: Node) -> Node {
        match self.reading(constraint, value) {
            Some(number) if Some(number) != self.dag.as_signed(value) => {
                self.dag.int(self.dag.pointer, number)
            }
            _ => value,
        }
    }

    /// The best of an operand's alternatives: a constant, else what needs no load or store.
    fn choose_constraint(&self, item: &Item, ty: Type, source: Source) -> Result<Constraint> {
        let value = if let Source::Value(value) = source {
            Some(value)
        } else {
            None
        };
        let rank = |constraint: &Constraint| match constraint {
            Constraint::Integer(_) | Constraint::Satisfies(_) => {
                self.reading(constraint, value?).map(|_| 0)
            }
            Constraint::Pair => (!ty.is_vector()).then_some(2),
            Constraint::Constant => {
                matches!(self.dag.kind(value?), Kind::Int(_) | Kind::Global { .. }).then_some(0)
            }
            // An input may be tied to an output, which then needs a register.
            Constraint::Memory if item.indirect => Some(if item.output { 3 } else { 1 }),
            Constraint::Memory => value.map(|_| 3),
            // A float that no register holds may still fit one for integers.
            _ => (ty.is_primitive()
                && (self.dag.is_legal_type(ty)
                    || ty.is_float() && self.dag.register_types(ty).1 == 1))
                .then_some(2),
        };
        // "g" and "X" stand for several letters.
        let codes = item.codes.iter().flat_map(|&code| {
            if matches!(code, "g" | "X") {
                vec!["i", "m", "r"]
            } else {
                vec![code]
            }
        });
        let options = codes.filter_map(|code| self.target.asm_constraint(code, ty));
        let best = options
            .filter_map(|option| Some((rank(&option)?, option)))
            .min_by_key(|(rank, _)| *rank);
        let codes = item.codes.concat();
        best.map(|(_, option)| option).ok_or_else(|| {
            Error::unsupported(format_args!(
                "the constraint \"{codes:.40}\" of inline assembly, for this {ty} operand,"
            ))
        })
    }

    fn place_operand(
        &mut self,
        placement: &mut Placement,
        item: &Item,
        ty: Type,
        source: Source,
        named: PRegSet,
    ) -> Result<()> {
        if let Ok(number) = item.codes[0].parse::<usize>() {
            return self.tie_operand(placement, number, ty, source);
        }
        let (class, fixed) = match self.choose_constraint(item, ty, source)? {
            Constraint::Register(class) => (class, None),
            Constraint::Pair => {
                return self.place_in_registers(
                    placement,
                    item,
                    (Type::int(ty.bits()), None),
                    ty,
                    source,
                );
            }
            Constraint::Reserved(number) => {
                let (output, place) = (item.output, placement.places.len());
                placement.places.push(AsmPlace::Reserved { number, output });
                match output {
                    true => placement.outputs.push((place, ty, source)),
                    false => placement.operands.push(self.operand_value(ty, source)),
                }
                return Ok(());
            }
            Constraint::Fixed(register) => (register.class(), Some(register)),
            Constraint::OneOf(registers) => {
                let is_free = |register: &&PReg| {
                    !(named | placement.taken[0] | placement.taken[1]).contains(**register)
                };
                let register = *registers
                    .iter()
                    .find(is_free)
                    .ok_or_else(|| invalid("it needs more registers than there are"))?;
                (register.class(), Some(register))
            }
            Constraint::Memory => {
                let (address, memory) = self.operand_in_memory(ty, source);
                placement.places.push(AsmPlace::Memory {
                    address_space: memory.address_space,
                });
                placement.operands.push(address);
                placement
                    .demands
                    .push((self.target.register_class(self.dag.pointer), [true; 2]));
                return Ok(());
            }
            constant @ (Constraint::Integer(_)
            | Constraint::Satisfies(_)
            | Constraint::Constant) => {
                placement.places.push(AsmPlace::Constant);
                let value = self.operand_value(ty, source);
                placement.operands.push(self.as_allowed(&constant, value));
                return Ok(());
            }
        };
        let held = self.type_in_class(ty, class)?;
        self.place_in_registers(placement, item, (held, fixed), ty, source)
    }

    /// Places an operand of type `ty` as a `held`, which may take two registers.
    fn place_in_registers(
        &mut self,
        placement: &mut Placement,
        item: &Item,
        (held, fixed): (Type, Option<PReg>),
        ty: Type,
        source: Source,
    ) -> Result<()> {
        let (early, first) = (item.early, placement.places.len());
        let (part, count) = self.dag.register_types(held);
        for _ in 0..count {
            placement.demand(
                self.target.register_class(part),
                fixed,
                [!item.output || early, item.output],
            )?;
            placement.places.push(if item.output {
                AsmPlace::Output { fixed, early }
            } else {
                AsmPlace::Input { fixed }
            });
        }
        placement
            .upper_halves
            .extend(first + 1..placement.places.len());
        if item.output {
            placement.outputs.push((first, held, source));
        } else {
            let value = self.operand_value(ty, source);
            let value = self.convert_register(value, held);
            self.dag.push_registers(value, &mut placement.operands);
        }
        Ok(())
    }

    fn tie_operand(
        &mut self,
        placement: &mut Placement,
        number: usize,
        ty: Type,
        source: Source,
    ) -> Result<()> {
        let mut numbered =
            (0..placement.places.len()).filter(|place| !placement.upper_halves.contains(place));
        let place = numbered
            .nth(number)
            .filter(|&place| !placement.places.contains(&AsmPlace::Tied(place)));
        let output = placement
            .outputs
            .iter()
            .find(|output| Some(output.0) == place);
        let (Some(&(place, held, _)), Source::Value(value)) = (output, source) else {
            return Err(invalid(format_args!(
                "an input is tied to operand {number}, which is no free output in a register"
            )));
        };
        if !(ty.is_int() && held.is_int() || ty.bits() == held.bits()) {
            return Err(invalid(format_args!(
                "an input of type {ty} is tied to an output of type {held}"
            )));
        }
        let ((part, count), first) = (self.dag.register_types(held), placement.places.len());
        for place in place..place + count as usize {
            if let AsmPlace::Output { fixed, early } = placement.places[place] {
                placement.demand(self.target.register_class(part), fixed, [!early, false])?;
                placement.places.push(AsmPlace::Tied(place));
            } else if let AsmPlace::Reserved { number, .. } = placement.places[place] {
                let output = false;
                placement.places.push(AsmPlace::Reserved { number, output });
            }
        }
        placement
            .upper_halves
            .extend(first + 1..placement.places.len());
        let value = self.convert_register(value, held);
        self.dag.push_registers(value, &mut placement.operands);
        Ok(())
    }

    fn operand_value(&mut self, ty: Type, source: Source) -> Node {
        match source {
            Source::Value(value) => value,
            Source::Address(address, memory) => self.dag.load(ty, address, memory),
            Source::Returned => self.dag.undef(ty),
        }
    }

    fn operand_in_memory(&mut self, ty: Type, source: Source) -> (Node, Memory) {
        if let Source::Address(address, memory) = source {
            return (address, memory);
        }
        let (value, (address, memory)) = (
            self.operand_value(ty, source),
            self.dag.temporary(self.module.types.size(ty)),
        );
        self.dag.store(value, address, memory);
        (address, memory)
    }

    /// A legal type of `ty`'s width that lives in registers of `class`.
    fn type_in_class(&self, ty: Type, class: RegClass) -> Result<Type> {
        let ty = if ty == Type::I1 { Type::I8 } else { ty };
        let mut candidates = [ty]
            .into_iter()
            .chain(self.target.legal_types().iter().copied());
        let found = candidates.find(|&other| {
            other.bits() == ty.bits()
                && self.dag.is_legal_type(other)
                && self.target.register_class(other) == class
        });
        found.ok_or_else(|| {
            invalid(format_args!(
                "an operand of type {ty} does not fit its register"
            ))
        })
    }

    fn convert_register(&mut self, value: Node, ty: Type) -> Node {
        if self.dag.ty(value).is_int() && ty.is_int() {
            self.dag.resize(value, ty, false)
        } else {
            self.dag.bitcast(value, ty)
        }
    }

    /// The allocator cannot be asked for the impossible.
    fn check_register_supply(&self, placement: &Placement, clobbers: PRegSet) -> Result<()> {
        let supply = self.target.asm_registers() & clobbers.invert();
        for class in [RegClass::Int, RegClass::Float, RegClass::Vector] {
            let available = supply
                .into_iter()
                .filter(|register| register.class() == class)
                .count();
            // With a tied operand, the allocator keeps the other inputs apart from all outputs.
            let ties = placement
                .places
                .iter()
                .filter(|place| matches!(place, AsmPlace::Tied(_)))
                .count();
            let count = |side: usize| {
                placement
                    .demands
                    .iter()
                    .filter(|demand| demand.0 == class && demand.1[side])
                    .count()
            };
            let all = placement
                .demands
                .iter()
                .filter(|demand| demand.0 == class)
                .count();
            if count(0).max(count(1)).max(if ties > 0 {
                all.saturating_sub(ties)
            } else {
                0
            }) > available
            {
                return Err(invalid("it needs more registers than there are"));
            }
        }
        Ok(())
    }
}

impl Placement {
    /// Notes that a register is needed among the inputs, the outputs or both.
    fn demand(&mut self, class: RegClass, fixed: Option<PReg>, sides: [bool; 2]) -> Result<()> {
        self.demands.push((class, sides));
        for (taken, _) in self
            .taken
            .iter_mut()
            .zip(sides)
            .filter(|&(_, is_needed)| is_needed)
        {
            if fixed.is_some_and(|register| taken.contains(register)) {
                return Err(invalid(
                    "two operands, or an operand and a clobber, name the same register",
                ));
            }
            fixed.into_iter().for_each(|register| taken.add(register));
        }
        Ok(())
    }
}
