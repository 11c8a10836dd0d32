//! Finds an instruction's shortest encoding.

use super::operand::{Bits, kind};
use super::{Row, Traits, rows};
use crate::features::Features;
use crate::inst::{Arg, Bank, Condition, Flags, Indexing, Inst, RRX, Register, SP, Shift};
use crate::mnemonic::{Data, Mnemonic};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    Any,
    Narrow,
    Wide,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Encoded {
    pub row: &'static Row,
    pub bits: u32,
    /// Whether it is spelled with an `s`.
    pub sets_flags: bool,
}

/// Encodes `inst`, or another instruction that does the same, which is then left in `synonym`.
/// A conditional one is taken to be in an IT block.
#[inline]
pub(crate) fn encode(
    inst: &Inst,
    features: Features,
    width: Width,
    synonym: &mut Option<Inst>,
) -> Option<Encoded> {
    let direct = first_row(inst, features, width);
    // Only -1 is both a modified immediate and the negation of a short one.
    if direct.is_some() && !matches!(inst.args[2], Arg::Immediate(-1)) {
        return direct;
    }
    let shorter = synonym_of(inst).and_then(|other| {
        let encoded = first_row(&other, features, width)?;
        direct
            .is_none_or(|direct| encoded.row.size < direct.row.size)
            .then(|| {
                *synonym = Some(other);
                encoded
            })
    });
    shorter.or(direct)
}

fn synonym_of(inst: &Inst) -> Option<Inst> {
    use Mnemonic::*;
    let like = |name, args: &[Arg]| Inst {
        name,
        args: Inst::new(name, args).args,
        ..*inst
    };
    let negated = |name, value: i32| (name, value.wrapping_neg());
    let [first, second, third, ..] = inst.args;
    let place = if third == Arg::None { 1 } else { 2 };
    let (name, value) = match (inst.name, inst.args[place]) {
        (Mov, Arg::Shifted(source, Shift::Ror, RRX)) => {
            return Some(like(Rrx, &[first, source.into()]));
        }
        (Mov, Arg::Shifted(source, _, 0)) => return Some(like(Mov, &[first, source.into()])),
        (Mov, Arg::Shifted(source, shift, count)) => {
            let name = [Lsl, Lsr, Asr, Ror][shift as usize];
            return Some(like(name, &[first, source.into(), i32::from(count).into()]));
        }
        (Lsl | Lsr | Asr | Ror, Arg::Immediate(0)) => return Some(like(Mov, &[first, second])),
        (Add, Arg::Register(SP)) => return Some(like(Add, &[first, third, second])),
        (Add, Arg::Immediate(value)) => negated(Sub, value),
        (Sub, Arg::Immediate(value)) => negated(Add, value),
        (Cmp, Arg::Immediate(value)) => negated(Cmn, value),
        (Cmn, Arg::Immediate(value)) => negated(Cmp, value),
        (Mov, Arg::Immediate(value)) => (Mvn, !value),
        (Mvn, Arg::Immediate(value)) => (Mov, !value),
        (And, Arg::Immediate(value)) => (Bic, !value),
        (Bic, Arg::Immediate(value)) => (And, !value),
        (Orr, Arg::Immediate(value)) => (Orn, !value),
        (Orn, Arg::Immediate(value)) => (Orr, !value),
        (Adc, Arg::Immediate(value)) => (Sbc, !value),
        (Sbc, Arg::Immediate(value)) => (Adc, !value),
        _ => return None,
    };
    let mut other = Inst { name, ..*inst };
    other.args[place] = value.into();
    Some(other)
}

#[inline]
fn first_row(inst: &Inst, features: Features, width: Width) -> Option<Encoded> {
    let kinds = inst
        .args
        .iter()
        .rev()
        .fold(0, |kinds, arg| kinds << 8 | kind(arg));
    let unwanted_size = match width {
        Width::Any => 0,
        Width::Narrow => 4,
        Width::Wide => 2,
    };
    let mut found = (rows(inst.name).iter()).filter(|row| {
        kinds & !row.kinds == 0 && row.size != unwanted_size && features.contains(row.features)
    });
    let encoded = found.find_map(|row| row.encode(inst))?;
    // Only instructions of the floating-point unit have registers beyond the core's.
    let is_core = encoded.row.features.is_empty();
    (is_core || features.contains(Features::D32) || !inst.args.iter().any(needs_d32))
        .then_some(encoded)
}

fn needs_d32(arg: &Arg) -> bool {
    match *arg {
        Arg::Register(register) | Arg::Lane(register, _) => {
            register.bank == Bank::D && register.number >= 16
        }
        Arg::List(Bank::D, mask) => mask > 0xffff,
        _ => false,
    }
}

impl Row {
    #[inline]
    pub(super) fn encode(&'static self, inst: &Inst) -> Option<Encoded> {
        let sets_flags = self.flags_for(inst)?;
        if self.data != inst.data && !self.takes_types(inst.data) {
            return None;
        }
        let mut bits = Bits {
            value: self.bits | if sets_flags { self.flags_bit } else { 0 },
            filled: 0,
        };
        let (mut previous, mut written_back) = (&Arg::None, None);
        for (operand, arg) in self.operands.iter().zip(&inst.args) {
            operand.put(arg, previous, &mut bits)?;
            if let Arg::WrittenBack(base)
            | Arg::Memory(base, _, Indexing::Before | Indexing::After) = *arg
            {
                written_back = Some(base);
            }
            previous = arg;
        }
        self.is_predictable(inst, written_back).then_some(Encoded {
            row: self,
            bits: bits.value,
            sets_flags,
        })
    }

    /// Whether it sets the flags; `None` if it cannot treat them or be predicated as `inst` asks.
    #[inline]
    fn flags_for(&self, inst: &Inst) -> Option<bool> {
        let in_block = inst.condition != Condition::Always;
        if in_block && self.traits.intersects(Traits::BARE | Traits::VECTOR)
            || inst.predicated && !self.traits.contains(Traits::VECTOR)
        {
            return None;
        }
        let must_set =
            self.traits.contains(Traits::FLAGS) || self.traits.contains(Traits::SETS) && !in_block;
        match inst.flags {
            Flags::Kept => (!must_set).then_some(false),
            Flags::Set => (must_set || self.flags_bit != 0).then_some(true),
            Flags::Dead => Some(must_set),
        }
    }

    fn takes_types(&self, given: [Data; 2]) -> bool {
        match (self.data, given) {
            (_, [Data::None, _]) => self.traits.intersects(Traits::IMPLIED | Traits::UNTYPED),
            // A move or a load of a whole register may say what it holds.
            ([Data::None, _], [data, Data::None]) => {
                self.traits.contains(Traits::UNTYPED) || data.bits() >= 32
            }
            _ => given[0].is_a(self.data[0]) && given[1].is_a(self.data[1]),
        }
    }

    /// Whether the manual allows these registers together.
    #[inline]
    fn is_predictable(&self, inst: &Inst, written_back: Option<Register>) -> bool {
        let holds = |base: Register| inst.args.iter().any(|arg| arg.holds(base));
        let differ =
            |pair: &[usize; 2]| inst.args[pair[0]].register() != inst.args[pair[1]].register();
        !written_back.is_some_and(holds)
            && self.different.iter().all(differ)
            && (!self.traits.contains(Traits::LISTED)
                || inst.args[0]
                    .register()
                    .is_some_and(|base| inst.args[1].holds(base)))
    }
}
