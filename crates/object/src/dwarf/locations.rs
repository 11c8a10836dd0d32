//! The expressions that say where a variable is. What cannot be said exactly is left out, so that a
//! debugger shows it as optimised away.

use std::ops::Range;

use gimli::write::{AttributeValue, Expression};
use gimli::*;
use rcc_ir::{DebugExpression, Fragment, GlobalId, Module, low_mask};
use smallvec::SmallVec;

use super::address;
use crate::{Holder, Piece, Variable};

/// The most parts of one variable that are described. DWARF 4 limits an expression to 64 KiB.
const MOST_PIECES: usize = 64;
const MOST_OPERATIONS: usize = 64;

pub struct Describer {
    pub frame_register: u16,
    pub address_size: u8,
    /// The size of the variable, or zero if its type does not tell.
    pub bits: u64,
}

impl Describer {
    /// Each stretch of code in which the variable has one location, as far as it touches `scope`.
    pub fn stretches(
        &self,
        variable: &Variable,
        scope: &[Range<u32>],
    ) -> Vec<(Range<u32>, Expression)> {
        let mut spans: Vec<&(Range<u32>, Piece)> = variable.spans.iter().collect();
        spans.sort_by_key(|span| span.0.start);
        let all = spans
            .iter()
            .map(|span| &span.0)
            .chain(scope.first())
            .chain(scope.last());
        let mut bounds: Vec<u32> = all.flat_map(|range| [range.start, range.end]).collect();
        bounds.sort_unstable();
        bounds.dedup();

        let (mut waiting, mut active) = (spans.into_iter().peekable(), Vec::new());
        let mut stretches: Vec<(Range<u32>, Expression)> = Vec::new();
        for &[start, end] in bounds.array_windows() {
            active.extend(std::iter::from_fn(|| {
                waiting.next_if(|span| span.0.start <= start)
            }));
            active.retain(|span| span.0.end > start);
            let nearest = scope.get(scope.partition_point(|range| range.end <= start));
            let pieces = active.iter().map(|span| &span.1).chain(&variable.fixed);
            let is_in_scope = nearest.is_some_and(|range| range.start < end);
            match (
                is_in_scope.then(|| self.whole(pieces)).flatten(),
                stretches.last_mut(),
            ) {
                (Some(new), Some((last, old))) if last.end == start && *old == new => {
                    last.end = end
                }
                (Some(new), _) => stretches.push((start..end, new)),
                (None, _) => {}
            }
        }
        stretches
    }

    /// The location of a variable that is made of these pieces.
    pub fn whole<'p>(&self, pieces: impl Iterator<Item = &'p Piece>) -> Option<Expression> {
        let mut pieces: SmallVec<[&Piece; 4]> = pieces.take(MOST_PIECES).collect();
        pieces.sort_by_key(|piece| piece.expression.fragment());
        let (mut whole, mut done) = (Expression::new(), 0);
        for piece in pieces {
            let fragment = piece.expression.fragment();
            if fragment.is_some_and(|fragment| fragment.offset < done) {
                continue;
            }
            let mut longer = whole.clone();
            end_piece(
                &mut longer,
                fragment.map_or(0, |fragment| fragment.offset - done),
            );
            if self.piece(&mut longer, piece, fragment).is_some() {
                let Some(fragment) = fragment else {
                    return Some(longer);
                };
                (whole, done) = (longer, fragment.end());
            }
        }
        end_piece(&mut whole, self.bits.saturating_sub(done));
        (done > 0).then_some(whole)
    }

    fn piece(&self, out: &mut Expression, piece: &Piece, fragment: Option<Fragment>) -> Option<()> {
        let mut operations: SmallVec<[&[u64]; 4]> = piece.expression.computation().collect();
        if let Some([DebugExpression::ARGUMENT, 0]) = operations.first() {
            operations.remove(0);
        }
        let only_names_it = matches!(operations[..], [] | [[DebugExpression::STACK_VALUE]]);
        match &piece.holders[..] {
            [holder] if only_names_it && !piece.is_address => self.place(out, holder),
            [holder] => {
                // A value that is loaded last of all is in memory.
                if !piece.is_address && operations.last() == Some(&&[DW_OP_deref.0.into()][..]) {
                    operations.pop();
                }
                self.push(out, holder, piece.bits)?;
                compute(out, &operations)?;
            }
            holders if only_names_it && !piece.is_address => {
                let (count, bits) = (holders.len() as u64, u64::from(piece.bits));
                let is_even = bits.is_multiple_of(count) && (bits / count).is_power_of_two();
                let fits = fragment.is_none_or(|fragment| fragment.size == bits);
                (is_even && fits && holders.len() <= MOST_PIECES).then_some(())?;
                for holder in holders {
                    self.place(out, holder);
                    end_piece(out, bits / count);
                }
                return Some(());
            }
            _ => return None,
        }
        end_piece(out, fragment.map_or(0, |fragment| fragment.size));
        Some(())
    }

    fn push_address(&self, out: &mut Expression, register: u16, offset: i64) {
        if register == self.frame_register {
            out.op_fbreg(offset);
        } else {
            out.op_breg(Register(register), offset);
        }
    }

    /// Says that the variable is the holder's value.
    fn place(&self, out: &mut Expression, holder: &Holder) {
        match *holder {
            Holder::Register(number, _) => out.op_reg(Register(number)),
            Holder::Memory(register, offset) => self.push_address(out, register, offset),
            Holder::Constant(ref bits) if bits.bits() > 8 * u32::from(self.address_size) => {
                out.op_implicit_value(bits.le_bytes().collect());
            }
            Holder::Constant(ref bits) => {
                out.op_constu(bits.word(0));
                out.op(DW_OP_stack_value);
            }
            Holder::Address(register, offset) => {
                self.push_address(out, register, offset);
                out.op(DW_OP_stack_value);
            }
        }
    }

    /// Puts the holder's value on the stack, whose entries are as wide as an address.
    fn push(&self, out: &mut Expression, holder: &Holder, bits: u32) -> Option<()> {
        let spare_bits = (8 * u32::from(self.address_size)).checked_sub(bits)?;
        match *holder {
            Holder::Register(_, false) => return None,
            Holder::Register(number, true) => out.op_breg(Register(number), 0),
            Holder::Memory(register, offset) => {
                self.push_address(out, register, offset);
                out.op_deref();
            }
            Holder::Address(register, offset) => self.push_address(out, register, offset),
            Holder::Constant(ref bits) => out.op_constu(bits.word(0)),
        }
        if spare_bits > 0 {
            out.op_constu(low_mask(bits));
            out.op(DW_OP_and);
        }
        Some(())
    }
}

fn end_piece(out: &mut Expression, bits: u64) {
    match bits {
        0 => {}
        _ if bits.is_multiple_of(8) => out.op_piece(bits / 8),
        _ => out.op_bit_piece(bits, 0),
    }
}

/// Appends operations, if they are all DWARF's own.
fn compute(out: &mut Expression, operations: &[&[u64]]) -> Option<()> {
    (operations.len() <= MOST_OPERATIONS).then_some(())?;
    for operation in operations {
        let op = DwOp(operation[0].try_into().ok()?);
        let is_arithmetic =
            (DW_OP_abs..=DW_OP_xor).contains(&op) || (DW_OP_eq..=DW_OP_ne).contains(&op);
        let is_plain = [
            DW_OP_deref,
            DW_OP_dup,
            DW_OP_over,
            DW_OP_swap,
            DW_OP_stack_value,
        ]
        .contains(&op)
            || (DW_OP_lit0..=DW_OP_lit31).contains(&op);
        match operation[1..] {
            [] if is_arithmetic || is_plain => out.op(op),
            [number] if op == DW_OP_constu => out.op_constu(number),
            [number] if op == DW_OP_consts => out.op_consts(number as i64),
            [number] if op == DW_OP_plus_uconst => out.op_plus_uconst(number),
            [size] if op == DW_OP_deref_size => out.op_deref_size(size.try_into().ok()?),
            _ => return None,
        }
    }
    Some(())
}

/// The location of a variable that these globals hold, each as its expression says.
pub fn global_location(
    module: &Module,
    stored: &[(GlobalId, DebugExpression)],
) -> Option<Expression> {
    let mut stored: Vec<_> = stored.iter().collect();
    stored.sort_by_key(|(_, expression)| expression.fragment());
    let (mut out, mut done) = (Expression::new(), 0);
    for (id, expression) in stored {
        let fragment = expression.fragment();
        end_piece(
            &mut out,
            fragment.map_or(Some(0), |x| x.offset.checked_sub(done))?,
        );
        out.op_addr(address(*id, 0));
        if module.globals[*id].thread_local.is_some() {
            out.op(DW_OP_GNU_push_tls_address);
        }
        compute(&mut out, &expression.computation().collect::<Vec<_>>())?;
        let Some(fragment) = fragment else {
            return Some(out);
        };
        end_piece(&mut out, fragment.size);
        done = fragment.end();
    }
    (done > 0).then_some(out)
}

/// The value of a variable that has no storage, if its expression is just that.
pub fn global_constant(expression: &DebugExpression) -> Option<AttributeValue> {
    match expression.operations().collect::<Vec<_>>()[..] {
        [&[op, number], [DebugExpression::STACK_VALUE]] => match DwOp(op.try_into().ok()?) {
            op if op == DW_OP_constu => Some(AttributeValue::Udata(number)),
            op => (op == DW_OP_consts).then_some(AttributeValue::Sdata(number as i64)),
        },
        _ => None,
    }
}
