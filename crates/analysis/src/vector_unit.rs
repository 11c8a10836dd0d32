//! What the vectorisers may ask about a processor's vector instructions, and the patterns that the
//! targets' answers share.
//!
//! A cost is about a number of simple instructions. Any operation on any vector has one: what the
//! processor lacks is priced as the code generator's way round it.

use rcc_ir::*;
use smallvec::SmallVec;

pub trait VectorUnit {
    /// The width of the widest vectors that are worth making, in bits.
    fn register_bits(&self) -> u32;

    fn registers(&self) -> u32;

    /// The cost of a scalar or vector instruction.
    fn cost(&self, function: &Function, inst: Value) -> u32;

    /// What `inst` costs and reads, if it is selected together with some of its operands.
    fn fusion(&self, function: &Function, inst: Value) -> Option<Fusion>;

    /// What a branch that depends on data costs beyond its instructions, on average.
    fn branch_penalty(&self) -> u32;

    /// Whether a gather of a `ty`, or a scatter, is better than an access for each lane.
    fn has_gather(&self, ty: Type, is_scatter: bool) -> bool;

    /// Whether one wide access and shuffles are the best way to reach `used` of `factor` interleaved
    /// vectors of type `field`.
    fn has_group(&self, field: Type, factor: u32, used: u32) -> bool;

    /// The least alignment at which a `ty` is loaded or stored at full speed.
    fn least_align(&self, ty: Type) -> Align;

    /// The most alignment that helps an access of a `ty`, and that the stack has for nothing.
    fn best_align(&self, ty: Type) -> Align;

    /// The most copies of a loop's body that are worth running between two tests.
    fn max_interleave(&self) -> u32 {
        1
    }

    /// Whether a loop can switch off the lanes past its end at little or no cost.
    fn prefers_folded_tail(&self) -> bool {
        false
    }

    /// Whether a product of type `ty` is much cheaper if its factors are plainly extended halves.
    fn multiplies_halves(&self, _ty: Type) -> bool {
        false
    }

    /// Whether adding a vector's integers to a scalar costs no more than adding them to a vector.
    fn sums_in_loop(&self) -> bool {
        false
    }
}

/// Several instructions that become one.
pub struct Fusion {
    pub cost: u32,
    pub inputs: SmallVec<[Value; 4]>,
}

impl Fusion {
    pub fn new(cost: u32, inputs: impl IntoIterator<Item = Value>) -> Self {
        Fusion {
            cost,
            inputs: inputs.into_iter().collect(),
        }
    }
}

/// The shuffles that the vectoriser makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShuffleKind {
    Splat,
    Reverse,
    /// The end of one vector and the start of another.
    Splice,
    /// Two vectors end to end.
    Join,
    /// One field of a group with this many.
    Field(u32),
    /// A group of this many fields.
    Interleave(u32),
}

impl ShuffleKind {
    pub fn of(function: &Function, inst: Value) -> Option<Self> {
        let Op::Shuffle(mask) = function.op(inst) else {
            return None;
        };
        let (mask, source) = (
            function.mask(mask),
            function.ty(function.operand(inst, 0)).lanes(),
        );
        let step = mask.get(1)? - mask[0];
        Some(match step {
            _ if mask.windows(2).any(|pair| pair[1] - pair[0] != step) => {
                ShuffleKind::Interleave(mask.iter().position(|&lane| lane == 1)? as u32)
            }
            0 => ShuffleKind::Splat,
            1 if mask.len() as u32 > source => ShuffleKind::Join,
            1 => ShuffleKind::Splice,
            -1 => ShuffleKind::Reverse,
            _ => ShuffleKind::Field(step.unsigned_abs()),
        })
    }
}

/// Whether `value` is plainly the same in all lanes.
pub fn is_splat(function: &Function, value: Value) -> bool {
    function.splat_source(value).is_some() || is_constant_splat(function, value)
}

pub fn is_constant_splat(function: &Function, value: Value) -> bool {
    function
        .as_constant(value)
        .is_some_and(|constant| match &constant.kind {
            ConstantKind::Aggregate(lanes) => lanes.iter().all(|lane| *lane == lanes[0]),
            _ => true,
        })
}

/// What `value` is an extension of, through any number of them; else itself.
pub fn unextended(function: &Function, mut value: Value) -> Value {
    while matches!(function.op(value), Op::Cast(CastOp::ZExt | CastOp::SExt)) {
        value = function.operand(value, 0);
    }
    value
}

/// The two values of its own type that `inst` averages in a wider one, and whether it rounds up.
pub fn averaged(function: &Function, inst: Value) -> Option<([Value; 2], bool)> {
    let operands = |value: Value, op: BinaryOp| {
        (function.op(value) == Op::Binary(op)).then(|| function.leading_operands::<2>(value))
    };
    let is_one =
        |value: Value| function.as_constant(value) == Some(Constant::int(function.ty(value), 1));
    let half = (function.op(inst) == Op::Cast(CastOp::Trunc)).then(|| function.operand(inst, 0))?;
    let [sum, amount] = operands(half, BinaryOp::LShr).or(operands(half, BinaryOp::AShr))?;
    let mut terms = operands(sum, BinaryOp::Add).filter(|_| is_one(amount))?;
    let rounds_up = is_one(terms[1]);
    if rounds_up {
        terms = operands(terms[0], BinaryOp::Add)?;
    }
    let sources = terms.map(|term| unextended(function, term));
    let is_narrow = |&source: &Value| function.ty(source) == function.ty(inst);
    sources
        .iter()
        .all(is_narrow)
        .then_some((sources, rounds_up))
}

/// Whether a scalar instruction takes no instruction of its own on any processor.
pub fn is_free_scalar(function: &Function, inst: Value) -> bool {
    use CastOp::{IntToPtr, PtrToInt, SExt, Trunc, ZExt};
    match function.op(inst) {
        Op::Phi | Op::Jump | Op::Freeze | Op::Address { .. } => true,
        Op::Cast(Trunc | PtrToInt | IntToPtr) => true,
        Op::Cast(ZExt | SExt) => matches!(function.op(function.operand(inst, 0)), Op::Load(_)),
        Op::Intrinsic(Intrinsic::Assume | Intrinsic::NoAliasScopeDecl, _) => true,
        _ => false,
    }
}

/// The widest vector that `inst` gives or takes, conditions aside; `None` if it is scalar.
pub fn worked_vector(function: &Function, inst: Value, pointer_bits: u32) -> Option<Type> {
    let types = function
        .operands(inst)
        .chain([inst])
        .map(|value| function.ty(value));
    let vectors = types.filter(|ty| ty.is_vector());
    let as_integers = |ty: Type| {
        if ty.has_pointers() {
            ty.with_scalar(Type::int(pointer_bits))
        } else {
            ty
        }
    };
    vectors.map(as_integers).max_by_key(|ty| ty.bits())
}

/// What `inst` costs if each lane of the vector `ty` is taken out, computed for `each` and put back.
pub fn cost_by_lane(function: &Function, inst: Value, ty: Type, each: u32) -> u32 {
    let varying = function
        .operands(inst)
        .filter(|&it| !is_splat(function, it));
    ty.lanes() * (each + 2 * (varying.count() as u32 + 1))
}
