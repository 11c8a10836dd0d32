//! The bounds of a value, from those of its operands and from what the IR promises.

use rcc_ir::*;

use super::{Bounds, Interval};

/// The width of a type that [`Bounds`] can describe: an integer or pointer of up to 64 bits.
#[inline(always)]
pub fn bounds_width(module: &Module, ty: Type) -> Option<u32> {
    if ty.is_int() {
        Some(ty.scalar_bits()).filter(|&bits| bits <= 64)
    } else {
        ty.is_pointer().then(|| module.layout().scalar_bits(ty))
    }
}

/// The bounds of `value` wherever it is used, from `depth` levels of its operands.
pub fn bounds_of(module: &Module, function: &Function, value: Value, depth: u32) -> Option<Bounds> {
    transfer(module, function, value, &|operand| match depth {
        0 if !function.op(operand).is_constant() => {
            bounds_width(module, function.ty(operand)).map(Bounds::unknown)
        }
        _ => bounds_of(module, function, operand, depth.saturating_sub(1)),
    })
}

/// The bounds of `value`, given a way to get those of its operands. `None` if its type has none.
pub fn transfer(
    module: &Module,
    function: &Function,
    value: Value,
    of: &dyn Fn(Value) -> Option<Bounds>,
) -> Option<Bounds> {
    let bits = bounds_width(module, function.ty(value))?;
    let source = Source {
        module,
        function,
        value,
        bits,
        of,
    };
    Some(source.bounds().unwrap_or(Bounds::unknown(bits)))
}

struct Source<'a> {
    module: &'a Module,
    function: &'a Function,
    value: Value,
    bits: u32,
    of: &'a dyn Fn(Value) -> Option<Bounds>,
}

impl Source<'_> {
    fn operand(&self, index: usize) -> Option<Bounds> {
        (self.of)(self.function.operand(self.value, index))
    }

    fn bounds(&self) -> Option<Bounds> {
        let Source {
            module,
            function,
            value,
            bits,
            ..
        } = *self;
        match function.op(value) {
            Op::Int(constant) => Some(Bounds::exactly(bits, constant)),
            Op::Zero => Some(Bounds::exactly(bits, 0)),
            Op::Global { id, offset } => {
                fold::is_non_null(module, id, offset).then(|| self.non_null())
            }
            Op::Alloca { align, .. } => {
                let aligned = Bounds::from_bits(bits, align.bytes() - 1, 0);
                Some(if self.null_is_invalid() {
                    aligned.refined(&self.non_null())
                } else {
                    aligned
                })
            }
            Op::Argument(index) => {
                self.promised(&function.own_signature(module).params[index as usize])
            }
            Op::Call(id, _) | Op::Invoke(id) => self
                .promised(&function.signature(id).result)
                .or_else(|| self.promised(&function.callee_signature(module, value)?.result)),
            Op::Load(_) => self.annotated(),
            Op::Binary(op) => Some(self.operand(0)?.binary(
                op,
                function.flags(value),
                &self.operand(1)?,
            )),
            Op::Cast(op) => self.cast(op),
            Op::Select => Some(self.operand(1)?.union(&self.operand(2)?)),
            Op::Address { .. } => {
                let stays_in_object = function.flags(value).contains(Flags::INBOUNDS);
                (stays_in_object && self.operand(0)?.umin > 0 && self.null_is_invalid())
                    .then(|| self.non_null())
            }
            Op::Phi => self.phi(),
            Op::Intrinsic(intrinsic, _) => self.intrinsic(intrinsic),
            _ => None,
        }
    }

    fn non_null(&self) -> Bounds {
        Bounds {
            umin: 1,
            ..Bounds::unknown(self.bits)
        }
    }

    fn null_is_invalid(&self) -> bool {
        let attributes = &self.function.own_signature(self.module).attributes;
        self.function.ty(self.value) == Type::PTR
            && !attributes.has(FunctionFlags::NULL_POINTER_IS_VALID)
    }

    fn half_open(&self, low: &WideInt, high: &WideInt) -> Option<Bounds> {
        let interval = Interval::inclusive(self.bits, low.word(0), high.word(0).wrapping_sub(1));
        (low.bits() == self.bits).then(|| interval.bounds())
    }

    fn promised(&self, param: &Param) -> Option<Bounds> {
        if let Some(range) = &param.range {
            return self.half_open(&range.0, &range.1);
        }
        let points_at_object = param.dereferenceable > 0
            || param.flags.intersects(ParamFlags::BYVAL | ParamFlags::SRET);
        let is_non_null =
            param.flags.contains(ParamFlags::NONNULL) || points_at_object && self.null_is_invalid();
        is_non_null.then(|| self.non_null())
    }

    fn annotated(&self) -> Option<Bounds> {
        let attachment = |kind| self.function.attachment(self.value, kind);
        if attachment(MetadataKind::NonNull).is_some() {
            return Some(self.non_null());
        }
        let ends = &self.module.metadata[attachment(MetadataKind::Range)?].fields;
        let ranges = ends
            .chunks(2)
            .map(|pair| match (&pair[0].value, &pair.get(1)?.value) {
                (MetadataValue::Constant(low), MetadataValue::Constant(high)) => {
                    self.half_open(low.as_bits()?, high.as_bits()?)
                }
                _ => None,
            });
        ranges.reduce(|all, next| Some(all?.union(&next?)))?
    }

    fn cast(&self, op: CastOp) -> Option<Bounds> {
        let from = self.operand(0)?;
        let is_non_negative = self.function.flags(self.value).contains(Flags::NNEG);
        match op {
            CastOp::ZExt if is_non_negative => {
                let non_negative = from.given(IntPredicate::Sge, &Bounds::exactly(from.bits, 0))?;
                Some(non_negative.extend(self.bits, false))
            }
            CastOp::ZExt | CastOp::SExt => Some(from.extend(self.bits, op == CastOp::SExt)),
            CastOp::Trunc => Some(from.truncate(self.bits)),
            CastOp::PtrToInt | CastOp::IntToPtr => (from.bits == self.bits).then_some(from),
            _ => None,
        }
    }

    fn phi(&self) -> Option<Bounds> {
        const MAX_OPERANDS: usize = 16;
        let function = self.function;
        (function.operand_count(self.value) <= MAX_OPERANDS).then_some(())?;
        let is_input = |&x: &Value| x != self.value && function.op(x) != Op::Poison;
        let inputs = function.operands(self.value).filter(is_input);
        let is_step = |x: Value| {
            matches!(function.op(x), Op::Binary(_) | Op::Address { .. })
                && function.operand(x, 0) == self.value
        };
        let starts = inputs.clone().filter(|&x| !is_step(x)).map(self.of);
        let start = starts.reduce(|all, next| Some(all?.union(&next?)))??;
        let mut steps = inputs.filter(|&x| is_step(x));
        match (steps.next(), steps.next()) {
            (None, _) => Some(start),
            (Some(step), None) => self.recurrence(&start, step),
            _ => None,
        }
    }

    /// What `step` keeps true of `start`, however often it is applied.
    fn recurrence(&self, start: &Bounds, step: Value) -> Option<Bounds> {
        let (function, bits) = (self.function, self.bits);
        let flags = function.flags(step);
        let Op::Binary(op) = function.op(step) else {
            let stays = flags.contains(Flags::INBOUNDS) && start.umin > 0 && self.null_is_invalid();
            return stays.then(|| self.non_null());
        };
        let by = (self.of)(function.operand(step, 1))?;
        let mut kept = Bounds::unknown(bits);
        match op {
            BinaryOp::Add => {
                kept.zeros = low_mask(start.trailing_zeros().min(by.trailing_zeros()));
                if flags.contains(Flags::NUW) {
                    kept.umin = start.umin;
                }
                if flags.contains(Flags::NSW) && by.smin >= 0 {
                    kept.smin = start.smin;
                } else if flags.contains(Flags::NSW) && by.smax <= 0 {
                    kept.smax = start.smax;
                }
            }
            BinaryOp::Shl | BinaryOp::Mul => kept.zeros = low_mask(start.trailing_zeros()),
            BinaryOp::LShr | BinaryOp::UDiv | BinaryOp::And => kept.umax = start.umax,
            BinaryOp::AShr => (kept.smin, kept.smax) = (start.smin.min(0), start.smax.max(0)),
            BinaryOp::Or | BinaryOp::Xor => kept.zeros = start.zeros & by.zeros,
            _ => return None,
        }
        kept.sharpen()
    }

    fn intrinsic(&self, intrinsic: Intrinsic) -> Option<Bounds> {
        use Intrinsic::*;
        let bits = self.bits;
        let is_poison_at_edge = || {
            self.function
                .as_unsigned(self.function.operand(self.value, 1))
                == Some(1)
        };
        Some(match intrinsic {
            Ctpop => Bounds::unsigned(
                bits,
                0,
                self.operand(0)?.possible_ones().count_ones().into(),
            ),
            Ctlz | Cttz => {
                let is_non_zero = is_poison_at_edge() || self.operand(0)?.umin > 0;
                Bounds::unsigned(bits, 0, u64::from(bits) - u64::from(is_non_zero))
            }
            Abs => {
                let x = self.operand(0)?;
                let least = x
                    .smin
                    .max(Bounds::unknown(bits).smin + i64::from(is_poison_at_edge()));
                Bounds::unsigned(bits, 0, least.unsigned_abs().max(x.smax.unsigned_abs()))
            }
            SMin | SMax | UMin | UMax => {
                let (x, y) = (self.operand(0)?, self.operand(1)?);
                let mut either = x.union(&y);
                match intrinsic {
                    SMin => either.smax = x.smax.min(y.smax),
                    SMax => either.smin = x.smin.max(y.smin),
                    UMin => either.umax = x.umax.min(y.umax),
                    _ => either.umin = x.umin.max(y.umin),
                }
                either.sharpened()
            }
            USubSat => Bounds::unsigned(bits, 0, self.operand(0)?.umax),
            SCmp | UCmp if bits > 1 => Bounds::signed(bits, -1, 1),
            Bswap => {
                let (x, swap) = (self.operand(0)?, |known: u64| {
                    known.swap_bytes() >> (64 - bits)
                });
                Bounds::from_bits(bits, swap(x.zeros), swap(x.ones))
            }
            _ => return None,
        })
    }
}
