//! Matchers for the shapes that rewrites look for. They expect constants on the right.

use rcc_analysis::Interval;
use rcc_ir::*;

pub type Comparison = (IntPredicate, Value, Value);

pub trait Patterns {
    /// An integer constant of up to 64 bits, zero-extended, or a vector with it in every lane.
    fn int_of(&self, value: Value) -> Option<u64>;
    /// The bits of an integer or float constant of any width, or of every lane of a vector.
    fn lane_of(&self, value: Value) -> Option<WideInt>;
    fn is_zero(&self, value: Value) -> bool;
    fn is_all_ones(&self, value: Value) -> bool;
    fn has_one_use(&self, value: Value) -> bool;
    /// The width of an integer, or of each lane.
    fn width(&self, value: Value) -> u32;
    fn binary_of(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)>;
    /// `x op constant`.
    fn with_int(&self, value: Value, op: BinaryOp) -> Option<(Value, u64)>;
    /// `x + constant`, also as a disjoint `or`, with its no-wrap flags.
    fn offset_of(&self, value: Value) -> Option<(Value, u64, Flags)>;
    fn cast_of(&self, value: Value, op: CastOp) -> Option<Value>;
    /// The source of a `zext` or `sext`, and whether it is the latter.
    fn extension_of(&self, value: Value) -> Option<(Value, bool)>;
    fn not_of(&self, value: Value) -> Option<Value>;
    fn negation_of(&self, value: Value) -> Option<Value>;
    fn comparison_of(&self, value: Value) -> Option<Comparison>;
    /// The two conditions of an `and` (`is_and`) or `or` of booleans, also as a select.
    fn logic_of(&self, value: Value, is_and: bool) -> Option<(Value, Value)>;
    /// A comparison with a constant as a value and the interval in which it passes.
    fn range_test_of(&self, value: Value) -> Option<(Value, Interval)>;
}

impl Patterns for Function {
    #[inline]
    fn int_of(&self, value: Value) -> Option<u64> {
        match self.op(value) {
            Op::Int(bits) => Some(bits),
            Op::Zero | Op::Constant(_) if self.ty(value).has_ints() && self.width(value) <= 64 => {
                Some(self.lane_of(value)?.word(0))
            }
            _ => None,
        }
    }

    fn lane_of(&self, value: Value) -> Option<WideInt> {
        match self.op(value) {
            Op::Int(bits) => Some(WideInt::new(self.width(value), bits.into())),
            Op::Zero if self.width(value) > 0 => Some(WideInt::zero(self.width(value))),
            Op::Constant(id) => match &self.constant_data(id).kind {
                ConstantKind::Bits(bits) => Some(bits.clone()),
                ConstantKind::Aggregate(lanes) if self.ty(value).is_vector() => lanes[0]
                    .as_bits()
                    .filter(|_| lanes.iter().all(|lane| *lane == lanes[0]))
                    .cloned(),
                _ => None,
            },
            _ => None,
        }
    }

    #[inline]
    fn is_zero(&self, value: Value) -> bool {
        match self.op(value) {
            Op::Int(0) | Op::Zero => true,
            Op::Constant(id) => self.constant_data(id).is_zero(),
            _ => false,
        }
    }

    #[inline]
    fn is_all_ones(&self, value: Value) -> bool {
        match self.op(value) {
            Op::Int(bits) => bits == low_mask(self.width(value)),
            Op::Constant(_) => self.lane_of(value).is_some_and(|lane| lane.is_all_ones()),
            _ => false,
        }
    }

    #[inline]
    fn has_one_use(&self, value: Value) -> bool {
        self.use_count(value) <= 1
    }

    #[inline]
    fn width(&self, value: Value) -> u32 {
        self.ty(value).scalar_bits()
    }

    #[inline]
    fn binary_of(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        matches!(self.op(value), Op::Binary(own) if own == op)
            .then(|| self.leading_operands(value).into())
    }

    #[inline]
    fn with_int(&self, value: Value, op: BinaryOp) -> Option<(Value, u64)> {
        let (left, right) = self.binary_of(value, op)?;
        let constant = self.int_of(right)?;
        (!op.is_shift() || constant < self.width(value).into()).then_some((left, constant))
    }

    #[inline]
    fn offset_of(&self, value: Value) -> Option<(Value, u64, Flags)> {
        let flags = self.flags(value);
        match self.with_int(value, BinaryOp::Or) {
            Some((x, c)) if flags.contains(Flags::DISJOINT) => {
                Some((x, c, Flags::NUW | Flags::NSW))
            }
            _ => self
                .with_int(value, BinaryOp::Add)
                .map(|(x, c)| (x, c, flags)),
        }
    }

    #[inline]
    fn cast_of(&self, value: Value, op: CastOp) -> Option<Value> {
        matches!(self.op(value), Op::Cast(own) if own == op).then(|| self.operand(value, 0))
    }

    #[inline]
    fn extension_of(&self, value: Value) -> Option<(Value, bool)> {
        match self.op(value) {
            Op::Cast(op @ (CastOp::ZExt | CastOp::SExt)) => {
                Some((self.operand(value, 0), op == CastOp::SExt))
            }
            _ => None,
        }
    }

    #[inline]
    fn not_of(&self, value: Value) -> Option<Value> {
        let (x, ones) = self.binary_of(value, BinaryOp::Xor)?;
        self.is_all_ones(ones).then_some(x)
    }

    #[inline]
    fn negation_of(&self, value: Value) -> Option<Value> {
        let (zero, x) = self.binary_of(value, BinaryOp::Sub)?;
        self.is_zero(zero).then_some(x)
    }

    #[inline]
    fn comparison_of(&self, value: Value) -> Option<Comparison> {
        match self.op(value) {
            Op::ICmp(predicate) => {
                Some((predicate, self.operand(value, 0), self.operand(value, 1)))
            }
            _ => None,
        }
    }

    #[inline]
    fn logic_of(&self, value: Value, is_and: bool) -> Option<(Value, Value)> {
        (self.ty(value) == Type::I1).then_some(())?;
        if self.op(value) != Op::Select {
            return self.binary_of(value, if is_and { BinaryOp::And } else { BinaryOp::Or });
        }
        let [condition, if_true, if_false] = self.leading_operands(value);
        let (fixed, other) = if is_and {
            (if_false, if_true)
        } else {
            (if_true, if_false)
        };
        (self.as_unsigned(fixed) == Some((!is_and).into())).then_some((condition, other))
    }

    fn range_test_of(&self, value: Value) -> Option<(Value, Interval)> {
        let (predicate, x, constant) = self.comparison_of(value)?;
        let interval = Interval::passing(predicate, self.width(x), self.int_of(constant)?)?;
        Some(match self.with_int(x, BinaryOp::Add) {
            Some((x, offset)) => (x, interval.moved(offset.wrapping_neg())),
            None => (x, interval),
        })
    }
}

/// The `landingpad` that `block` starts with, after its phis.
pub fn landing_pad(function: &Function, block: Block) -> Option<Value> {
    let previous = function.previous(function.insertion_point(block));
    previous.filter(|&inst| matches!(function.op(inst), Op::LandingPad { .. }))
}

/// Calls `note` with `condition` and each condition that it settles by being `truth`.
pub fn for_each_implied(
    function: &Function,
    condition: Value,
    truth: bool,
    note: &mut impl FnMut(Value, bool),
) {
    const MAX_CONDITIONS: usize = 12;
    if matches!(function.op(condition), Op::ICmp(_)) {
        return note(condition, truth);
    }
    let mut work: smallvec::SmallVec<[(Value, bool); 8]> = smallvec::smallvec![(condition, truth)];
    for _ in 0..MAX_CONDITIONS {
        let Some((condition, truth)) = work.pop() else {
            break;
        };
        note(condition, truth);
        if let Some((first, second)) = function.logic_of(condition, truth) {
            work.extend([(second, truth), (first, truth)]);
        } else if let Some(inner) = function.not_of(condition) {
            work.push((inner, !truth));
        }
    }
}

/// The ways in which two integers may compare: equal, or less or greater in each of the two orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Outcomes(pub u8);

impl Outcomes {
    pub const ALL: Outcomes = Outcomes(0b11111);

    pub fn of(predicate: IntPredicate) -> Self {
        use IntPredicate::*;
        Outcomes(match predicate {
            Eq => 0b00001,
            Ult => 0b00110,
            Ugt => 0b11000,
            Slt => 0b01010,
            Sgt => 0b10100,
            _ => Outcomes::ALL.0 & !Outcomes::of(predicate.inverse()).0,
        })
    }

    /// The result of `predicate`, if it is the same for each of these outcomes.
    pub fn decide(self, predicate: IntPredicate) -> Option<bool> {
        let accepted = self.0 & Outcomes::of(predicate).0;
        (accepted == 0 || accepted == self.0).then_some(accepted != 0)
    }
}

/// Whether `value` is sure to be neither poison nor undefined.
pub fn is_well_defined(module: &Module, function: &Function, value: Value, depth: u32) -> bool {
    let is_promised = |param: &Param| param.flags.contains(ParamFlags::NOUNDEF);
    let operands_are = || {
        let is_defined = |operand| is_well_defined(module, function, operand, depth - 1);
        depth > 0 && function.flags(value).is_empty() && function.operands(value).all(is_defined)
    };
    match function.op(value) {
        Op::Int(_) | Op::Global { .. } | Op::Zero | Op::Freeze | Op::Alloca { .. } => true,
        Op::Constant(_) => function.lane_of(value).is_some(),
        Op::Argument(index) => is_promised(&function.own_signature(module).params[index as usize]),
        Op::Call(id, _) | Op::Invoke(id) => is_promised(&function.signature(id).result),
        Op::Load(_) => function.attachment(value, MetadataKind::NoUndef).is_some(),
        Op::Binary(op) if op.is_shift() => function.with_int(value, op).is_some() && operands_are(),
        Op::Cast(CastOp::FpToSi | CastOp::FpToUi) => false,
        Op::Binary(_)
        | Op::Cast(_)
        | Op::ICmp(_)
        | Op::FCmp(_)
        | Op::Select
        | Op::Address { .. } => operands_are(),
        _ => false,
    }
}
