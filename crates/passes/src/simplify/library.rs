//! Rules for calls of the C library.

use rcc_ir::*;
use smallvec::SmallVec;

use super::Simplifier;
use crate::library::builtin_name;
use crate::patterns::Patterns;
use crate::reinterpret::int_of_size;

/// The most bytes of a constant that are read.
const MAX_TEXT: u64 = 1024;

impl Simplifier<'_> {
    pub(super) fn library_rules(&mut self, call: Value) -> Option<Value> {
        let name = builtin_name(self.module, self.f, call)?;
        let (f, ty) = (&*self.f, self.f.ty(call));
        let arguments: SmallVec<[Value; 4]> = f.operands(call).skip(1).collect();
        let size_type = self.module.layout().index_type(Type::PTR);
        let is_pointer = |x: Value| f.ty(x) == Type::PTR;
        let is_size = |x: Value| f.ty(x) == size_type;
        match (name, &arguments[..]) {
            ("strlen", &[text]) if ty.is_int() => self.string_length(text, ty),
            ("strcmp", &[x, y]) if ty.is_int() => self.compare_strings(x, y, u64::MAX),
            ("strncmp", &[x, y, limit]) if ty.is_int() => {
                self.compare_strings(x, y, f.as_unsigned(limit)?)
            }
            ("memcmp" | "bcmp", &[x, y, length])
                if ty.is_int() && is_pointer(x) && is_pointer(y) =>
            {
                self.compare_bytes(x, y, f.as_unsigned(length)?)
            }
            ("strchr", &[text, wanted]) if ty == f.ty(text) => {
                let (bytes, wanted) = (self.constant_string(text)?, f.as_unsigned(wanted)? as u8);
                match bytes.iter().chain(&[0]).position(|&byte| byte == wanted) {
                    Some(offset) => self.address(text, None, offset as i64, Flags::INBOUNDS),
                    None => Some(self.f.zero(ty)),
                }
            }
            ("strcpy", &[to, from]) if ty == Type::PTR && is_pointer(to) && is_pointer(from) => {
                let length = self.constant_string(from)?.len() as u64 + 1;
                let length = self.int(size_type, length);
                self.bulk(Intrinsic::Memcpy, to, from, length)
            }
            ("memcpy" | "memmove", &[to, from, length])
                if ty == Type::PTR && is_pointer(to) && is_pointer(from) && is_size(length) =>
            {
                self.bulk(
                    if name == "memcpy" {
                        Intrinsic::Memcpy
                    } else {
                        Intrinsic::Memmove
                    },
                    to,
                    from,
                    length,
                )
            }
            ("memset", &[to, byte, length])
                if ty == Type::PTR
                    && is_pointer(to)
                    && f.ty(byte) == Type::I32
                    && is_size(length) =>
            {
                let byte = self.cast(CastOp::Trunc, byte, Type::I8);
                self.bulk(Intrinsic::Memset, to, byte, length)
            }
            ("abs" | "labs" | "llabs", &[x]) if ty.is_int() && f.ty(x) == ty => {
                let is_poison_at_least = self.f.bool(true);
                Some(self.intrinsic(Intrinsic::Abs, &[x, is_poison_at_least]))
            }
            ("free", &[pointer]) if ty == Type::VOID && f.op(pointer) == Op::Zero => {
                self.erase(call)
            }
            _ if ty.is_float() && arguments.iter().all(|&x| f.ty(x) == ty) => {
                self.maths_call(call, name, &arguments)
            }
            _ => None,
        }
    }

    fn bulk(
        &mut self,
        intrinsic: Intrinsic,
        to: Value,
        source: Value,
        length: Value,
    ) -> Option<Value> {
        let is_volatile = self.f.bool(false);
        self.emit(
            Op::intrinsic(intrinsic),
            Type::VOID,
            &[to, source, length, is_volatile],
            Flags::empty(),
        );
        Some(to)
    }

    /// Up to `limit` bytes from `pointer` on, if it points into a constant.
    fn constant_bytes(&self, pointer: Value, limit: u64) -> Option<Vec<u8>> {
        let Op::Global { id, offset } = self.f.op(pointer) else {
            return None;
        };
        let (types, whole) = (
            &self.module.types,
            fold::constant_initializer(self.module, id)?,
        );
        let mut bytes = vec![
            0;
            types
                .size(whole.ty)
                .checked_sub(offset as u64)?
                .min(limit)
                .min(MAX_TEXT) as usize
        ];
        fold::read_bytes(types, whole, offset as u64, &mut bytes)?;
        Some(bytes)
    }

    /// A constant C string, without its terminator.
    fn constant_string(&self, pointer: Value) -> Option<Vec<u8>> {
        let mut bytes = self.constant_bytes(pointer, MAX_TEXT)?;
        bytes.truncate(bytes.iter().position(|&byte| byte == 0)?);
        Some(bytes)
    }

    fn string_length(&mut self, text: Value, ty: Type) -> Option<Value> {
        if self.f.op(text) != Op::Select {
            return self.result(self.constant_string(text)?.len() as u64);
        }
        let [condition, x, y] = self.f.leading_operands(text);
        let lengths = [
            self.constant_string(x)?.len(),
            self.constant_string(y)?.len(),
        ];
        let [x, y] = lengths.map(|length| self.int(ty, length as u64));
        Some(self.select(condition, x, y))
    }

    fn compare_strings(&mut self, x: Value, y: Value, limit: u64) -> Option<Value> {
        (self.f.ty(x) == Type::PTR && self.f.ty(y) == Type::PTR).then_some(())?;
        let is_empty = |text: &Option<Vec<u8>>| text.as_ref().is_some_and(Vec::is_empty);
        match (self.constant_string(x), self.constant_string(y)) {
            _ if x == y || limit <= 1 => self.compare_bytes(x, y, limit),
            (Some(first), Some(second)) => {
                let start = |text: Vec<u8>| {
                    text.into_iter()
                        .take(limit.try_into().unwrap_or(usize::MAX))
                };
                self.result(start(first).cmp(start(second)) as u64)
            }
            (first, second) if is_empty(&first) || is_empty(&second) => self.compare_bytes(x, y, 1),
            _ => None,
        }
    }

    fn compare_bytes(&mut self, x: Value, y: Value, length: u64) -> Option<Value> {
        let ty = self.f.ty(self.current);
        if x == y || length == 0 {
            return self.result(0);
        }
        if length == 1 && ty.bits() > 8 {
            let [x, y] = [x, y].map(|pointer| {
                let byte = self.load_unaligned(pointer, 1);
                self.cast(CastOp::ZExt, byte, ty)
            });
            return Some(self.binary(BinaryOp::Sub, x, y));
        }
        let whole = |pointer| {
            self.constant_bytes(pointer, length)
                .filter(|bytes| bytes.len() as u64 == length)
        };
        self.result(whole(x)?.cmp(&whole(y)?) as u64)
    }

    fn load_unaligned(&mut self, pointer: Value, size: u64) -> Value {
        self.emit(
            Op::Load(Access::plain(Align::ONE)),
            int_of_size(size),
            &[pointer],
            Flags::empty(),
        )
    }

    /// `memcmp(x, y, length) == 0` for a short length, as a comparison of two words at each end.
    pub(super) fn compare_memory(&mut self, predicate: IntPredicate, call: Value) -> Option<Value> {
        let f = &*self.f;
        let is_comparison = matches!(builtin_name(self.module, f, call)?, "memcmp" | "bcmp");
        (is_comparison
            && f.operand_count(call) == 4
            && f.has_one_use(call)
            && f.next(call) == Some(self.current))
        .then_some(())?;
        let [_, x, y, length] = f.leading_operands(call);
        let word = self.module.types.size(Type::PTR);
        let length = f.as_unsigned(length).filter(|&length| {
            (1..=2 * word).contains(&length) && f.ty(x) == Type::PTR && f.ty(y) == Type::PTR
        })?;
        let size = word.min(1 << length.ilog2());
        let mut differences = [0, length - size].map(|offset| {
            let [x, y] = [x, y].map(|pointer| {
                let address = self
                    .address(pointer, None, offset as i64, Flags::INBOUNDS)
                    .unwrap_or(pointer);
                self.load_unaligned(address, size)
            });
            self.binary(BinaryOp::Xor, x, y)
        });
        differences[0] = self.binary(BinaryOp::Or, differences[0], differences[1]);
        Some(self.compare_int(predicate, differences[0], 0))
    }

    /// A function of `<math.h>` as its intrinsic, where that does not lose a change of `errno`.
    fn maths_call(&mut self, call: Value, name: &str, arguments: &[Value]) -> Option<Value> {
        use Intrinsic::*;
        let ty = self.f.ty(call);
        let name = match ty {
            Type::F64 => name,
            Type::F32 => name.strip_suffix('f')?,
            _ => name.strip_suffix('l')?,
        };
        let (intrinsic, arity) = match name {
            "fmin" => (MinNum, 2),
            "fmax" => (MaxNum, 2),
            "copysign" => (CopySign, 2),
            "pow" => (Pow, 2),
            "fabs" | "floor" | "ceil" | "trunc" | "round" | "rint" | "nearbyint" | "sqrt"
            | "sin" | "cos" | "exp" | "exp2" | "log" => (Intrinsic::from_name(name.as_bytes())?, 1),
            _ => return None,
        };
        (arguments.len() == arity).then_some(())?;
        let may_fail = matches!(intrinsic, Pow | Sqrt | Sin | Cos | Exp | Exp2 | Log);
        if !may_fail || !self.f.may_write(self.module, call) {
            return Some(self.emit(Op::intrinsic(intrinsic), ty, arguments, self.f.flags(call)));
        }
        // These fold only where nothing fails.
        let constants: Vec<Constant> = arguments
            .iter()
            .map(|&x| self.f.as_constant(x))
            .collect::<Option<_>>()?;
        Some(self.f.constant(fold::operation(
            self.module,
            Op::intrinsic(intrinsic),
            ty,
            &constants,
        )?))
    }
}
