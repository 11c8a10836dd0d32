//! Constants, signatures, masks and inline assembly: what an [`Op`] refers to by number.

use super::*;

impl Function {
    /// The one value with this operation and type, for operations without operands.
    #[inline]
    pub(super) fn intern(&mut self, op: Op, ty: Type) -> Value {
        if let Some(&value) = self.interned.get(&(op, ty)) {
            return value;
        }
        let value = self.create(op, ty, &[]);
        self.interned.insert((op, ty), value);
        value
    }

    /// The value for a constant. Equal constants give the same value.
    pub fn constant(&mut self, constant: Constant) -> Value {
        let ty = constant.ty;
        let op = match constant.kind {
            ConstantKind::Bits(ref bits) if ty.is_int() && bits.bits() <= 64 => {
                Op::Int(bits.word(0))
            }
            ConstantKind::Global { id, offset } => Op::Global { id, offset },
            ConstantKind::Zero => Op::Zero,
            ConstantKind::Undef => Op::Undef,
            ConstantKind::Poison => Op::Poison,
            _ => Op::Constant(ConstantId::new(self.constants.insert_full(constant).0)),
        };
        self.intern(op, ty)
    }

    /// `value` in each lane of the integer type `ty`, truncated or sign-extended.
    #[inline]
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        if ty.is_int() && ty.scalar_bits() <= 64 {
            return self.intern(Op::Int(value as u64 & low_mask(ty.scalar_bits())), ty);
        }
        self.constant(Constant::int(ty, value))
    }

    pub fn bool(&mut self, value: bool) -> Value {
        self.int(Type::I1, value.into())
    }

    pub fn zero(&mut self, ty: Type) -> Value {
        self.constant(Constant::zero(ty))
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.intern(Op::Undef, ty)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.intern(Op::Poison, ty)
    }

    #[inline]
    pub fn global(&mut self, ty: Type, id: GlobalId, offset: i64) -> Value {
        self.intern(Op::Global { id, offset }, ty)
    }

    pub fn metadata(&mut self, id: MetadataId) -> Value {
        self.intern(Op::Metadata(id), Type::METADATA)
    }

    pub fn inline_asm(&mut self, asm: Arc<InlineAsm>) -> Value {
        let id = self.asms.push(asm);
        self.create(Op::InlineAsm(id), Type::PTR, &[])
    }

    pub fn as_constant(&self, value: Value) -> Option<Constant> {
        let ty = self.ty(value);
        Some(match self.op(value) {
            Op::Int(bits) => Constant::from_bits(ty, WideInt::new(ty.scalar_bits(), bits.into())),
            Op::Global { id, offset } => Constant::global(ty, id, offset),
            Op::Zero => Constant::zero(ty),
            Op::Undef => Constant::undef(ty),
            Op::Poison => Constant::poison(ty),
            Op::Constant(id) => self.constant_data(id).clone(),
            _ => return None,
        })
    }

    /// A scalar integer constant of up to 64 bits, zero-extended.
    #[inline]
    pub fn as_unsigned(&self, value: Value) -> Option<u64> {
        if let Op::Int(bits) = self.op(value) {
            Some(bits)
        } else {
            None
        }
    }

    /// A scalar integer constant of up to 64 bits, sign-extended.
    #[inline]
    pub fn as_signed(&self, value: Value) -> Option<i64> {
        Some(sign_extend(
            self.as_unsigned(value)?,
            self.ty(value).scalar_bits(),
        ))
    }

    #[inline]
    pub fn constant_data(&self, id: ConstantId) -> &Constant {
        &self.constants[id.index()]
    }

    /// Interns a shuffle mask: for each lane of the result, a lane of the two operands laid end to
    /// end, or -1 for poison.
    pub fn add_mask(&mut self, lanes: &[i32]) -> MaskId {
        let known = self.masks.get_index_of(lanes);
        MaskId::new(known.unwrap_or_else(|| self.masks.insert_full(lanes.into()).0))
    }

    pub fn mask(&self, id: MaskId) -> &[i32] {
        &self.masks[id.index()]
    }

    /// The scalar that `vector` has in every lane, if it is made as [`Builder::splat`] makes one.
    pub fn splat_source(&self, vector: Value) -> Option<Value> {
        let Op::Shuffle(mask) = self.op(vector) else {
            return None;
        };
        let first = self.operand(vector, 0);
        let is_splat = self.op(first) == Op::InsertElement
            && self.as_unsigned(self.operand(first, 2)) == Some(0)
            && self.mask(mask).iter().all(|&lane| lane == 0);
        is_splat.then(|| self.operand(first, 1))
    }

    /// Signatures are not interned: two ids may stand for equal ones.
    #[inline]
    pub fn add_signature(&mut self, signature: Arc<Signature>) -> SignatureId {
        self.signatures.push(signature)
    }

    #[inline]
    pub fn signature(&self, id: SignatureId) -> &Arc<Signature> {
        &self.signatures[id]
    }

    pub fn asm(&self, id: AsmId) -> &Arc<InlineAsm> {
        &self.asms[id]
    }

    /// The global that a `call`, `invoke` or `callbr` names directly.
    #[inline]
    pub fn direct_callee(&self, call: Value) -> Option<GlobalId> {
        self.op(call).signature()?;
        match self.op(self.operand(call, 0)) {
            Op::Global { id, offset: 0 } => Some(id),
            _ => None,
        }
    }

    /// The flags of a call site together with those of its callee; none if this is no call.
    #[inline]
    pub fn call_flags(&self, module: &Module, call: Value) -> FunctionFlags {
        let Some(site) = self.op(call).signature() else {
            return FunctionFlags::empty();
        };
        let callee = self.callee_signature(module, call);
        self.signature(site).attributes.flags
            | callee.map_or(FunctionFlags::empty(), |callee| callee.attributes.flags)
    }
}
