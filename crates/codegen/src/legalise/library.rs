//! Operations done by the C library or the compiler's run-time library (libgcc, compiler-rt).

use rcc_ir::{BinaryOp, CastOp, Error, FloatKind, FloatPredicate, IntPredicate, Intrinsic, Type};

use crate::dag::{Dag, Kind, Node};

/// GCC's name for the machine mode of a type, which run-time functions carry in their names.
fn mode(ty: Type) -> Option<&'static str> {
    Some(match (ty.float_kind(), ty.bits()) {
        (Some(kind), _) => ["hf", "bf", "sf", "df", "xf", "tf"][kind as usize],
        (None, 32) => "si",
        (None, 64) => "di",
        (None, 128) => "ti",
        _ => return None,
    })
}

/// The name of the C library's function `stem` for a `ty`.
fn maths_name(stem: &str, ty: Type, is_long_quad: bool) -> Option<String> {
    let suffix = match ty.float_kind()? {
        FloatKind::Single => "f",
        FloatKind::Double => "",
        FloatKind::X87 => "l",
        FloatKind::Quad if is_long_quad => "l",
        FloatKind::Quad => "f128",
        FloatKind::Half | FloatKind::BFloat => return None,
    };
    Some(format!("{stem}{suffix}"))
}

fn function_name(kind: Kind, from: Type, to: Type, is_long_quad: bool) -> Option<String> {
    use BinaryOp::*;
    let source = mode(from)?;
    Some(match kind {
        Kind::Binary(FRem) => maths_name("fmod", to, is_long_quad)?,
        Kind::Binary(op) => {
            let stem = match op {
                FAdd => "add",
                FSub => "sub",
                FMul => "mul",
                FDiv | SDiv => "div",
                UDiv => "udiv",
                SRem => "mod",
                URem => "umod",
                _ => return None,
            };
            format!("__{stem}{source}3")
        }
        Kind::Cast(op) => {
            let (stem, suffix) = match op {
                CastOp::FpExt => ("extend", "2"),
                CastOp::FpTrunc => ("trunc", "2"),
                CastOp::FpToSi => ("fix", ""),
                CastOp::FpToUi => ("fixuns", ""),
                CastOp::SiToFp => ("float", ""),
                CastOp::UiToFp => ("floatun", ""),
                _ => return None,
            };
            format!("__{stem}{source}{}{suffix}", mode(to)?)
        }
        Kind::Intrinsic(Intrinsic::Powi) => format!("__powi{source}2"),
        Kind::Intrinsic(intrinsic) => maths_name(intrinsic.info().name, from, is_long_quad)?,
        _ => return None,
    })
}

impl Dag<'_> {
    pub(super) fn library_operation(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let from = self.ty(operands[0]);
        if let Some(routine) = self
            .target
            .routine(kind, from, ty)
            .filter(|_| ty != Type::I1)
        {
            return self.routine_call(routine, ty, operands);
        }
        if let (Kind::FCmp(predicate), Some(mode)) = (kind, mode(from)) {
            return self.compare_by_call(predicate, mode, operands);
        }
        let long_bits = match self.target.is_long_narrow() {
            true => 32,
            false => self.pointer.bits(),
        };
        let kind = match kind {
            Kind::Intrinsic(Intrinsic::LRound) if ty.bits() > long_bits => {
                Kind::Intrinsic(Intrinsic::LLRound)
            }
            Kind::Intrinsic(Intrinsic::LRint) if ty.bits() > long_bits => {
                Kind::Intrinsic(Intrinsic::LLRint)
            }
            _ => kind,
        };
        let Some(name) = function_name(kind, from, ty, self.target.is_long_double_quad()) else {
            return self.refuse(kind, ty, operands);
        };
        match kind {
            Kind::Intrinsic(Intrinsic::Frexp | Intrinsic::Modf) => {
                let (second, memory) = self.temporary(16);
                let first = self.library_call(&name, from, &[operands[0], second]);
                if ty == from {
                    return first;
                }
                let exponent = self.load(Type::I32, second, memory);
                self.resize(exponent, ty, true)
            }
            Kind::Intrinsic(Intrinsic::Powi | Intrinsic::Ldexp) => {
                let exponent = self.clamp_to_int(operands[1]);
                self.library_call(&name, ty, &[operands[0], exponent])
            }
            _ => self.library_call(&name, ty, operands),
        }
    }

    fn clamp_to_int(&mut self, mut value: Node) -> Node {
        let ty = self.ty(value);
        if ty.bits() > 32 {
            for (limiter, limit) in [(Intrinsic::SMin, i32::MAX), (Intrinsic::SMax, i32::MIN)] {
                let limit = self.int(ty, limit.into());
                value = self.intrinsic(limiter, &[value, limit]);
            }
        }
        self.resize(value, Type::I32, true)
    }

    /// Each comparison function gives a number that stands to zero as its operands stand to each
    /// other, and that fails its own test if they are unordered.
    fn compare_by_call(
        &mut self,
        predicate: FloatPredicate,
        mode: &str,
        operands: &[Node],
    ) -> Node {
        use FloatPredicate::*;
        let (stem, test) = match predicate {
            Oeq => ("eq", IntPredicate::Eq),
            Ogt => ("gt", IntPredicate::Sgt),
            Oge => ("ge", IntPredicate::Sge),
            Olt => ("lt", IntPredicate::Slt),
            Ole => ("le", IntPredicate::Sle),
            Uno => ("unord", IntPredicate::Ne),
            Ueq => {
                let [equal, unordered] =
                    [Oeq, Uno].map(|part| self.compare_by_call(part, mode, operands));
                return self.binary(BinaryOp::Or, equal, unordered);
            }
            False => return self.int(Type::I1, 0),
            _ => {
                let opposite = self.compare_by_call(predicate.inverse(), mode, operands);
                return self.not(opposite);
            }
        };
        if let Some(routine) =
            self.target
                .routine(Kind::FCmp(predicate), self.ty(operands[0]), Type::I1)
        {
            let holds = self.routine_call(routine, Type::I32, operands);
            return self.icmp_int(IntPredicate::Ne, holds, 0);
        }
        let result = self.library_call(&format!("__{stem}{mode}2"), Type::I32, operands);
        self.icmp_int(test, result, 0)
    }

    /// An atomic access that is wider than a register, through libatomic.
    pub(super) fn atomic_call(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let accessed = if ty == Type::VOID {
            self.ty(operands[0])
        } else {
            ty
        };
        let size = accessed.bits() / 8;
        if !accessed.is_int() || ![64, 128].contains(&accessed.bits()) {
            return self.fail(
                ty,
                Error::unsupported(format_args!("an atomic access to {accessed}")),
            );
        }
        if self.target.has_double_compare_exchange() && accessed.bits() == 2 * self.pointer.bits() {
            return self.double_width_atomic(kind, accessed, operands);
        }
        // The strongest ordering serves for all the others; C calls it 5.
        let order = self.int(Type::I32, 5);
        match (kind, operands) {
            (Kind::Load(_), &[address]) => {
                self.library_call(&format!("__atomic_load_{size}"), ty, &[address, order])
            }
            (Kind::Store(_), &[value, address]) => self.library_call(
                &format!("__atomic_store_{size}"),
                ty,
                &[address, value, order],
            ),
            (Kind::CmpXchg(_), &[expected, new, address]) => {
                let (old, memory) = self.temporary(size.into());
                self.store(expected, old, memory);
                let name = format!("__atomic_compare_exchange_{size}");
                self.library_call(&name, Type::VOID, &[address, old, new, order, order]);
                self.load(ty, old, memory)
            }
            _ => self.refuse(kind, ty, operands),
        }
    }

    /// Prepare has left only what the target has, which takes the limbs as they are.
    fn double_width_atomic(&mut self, kind: Kind, ty: Type, operands: &[Node]) -> Node {
        let limbs = match (kind, operands) {
            (Kind::Load(_), _) => operands.to_vec(),
            (Kind::CmpXchg(_), &[expected, new, address]) => {
                [&self.members(expected)[..], &self.members(new), &[address]].concat()
            }
            _ => return self.refuse(kind, ty, operands),
        };
        let old = self.tuple(kind, &[self.pointer; 2], &limbs);
        self.bundle(ty, &old)
    }
}
