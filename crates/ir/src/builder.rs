//! Puts new instructions into a function. It folds nothing and checks nothing.

use smallvec::SmallVec;

use crate::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Position {
    End(Block),
    Before(Value),
}

pub struct Builder<'f> {
    pub function: &'f mut Function,
    pub position: Position,
    /// Given to each new instruction.
    pub location: LocationId,
}

impl<'f> Builder<'f> {
    pub fn at_end(function: &'f mut Function, block: Block) -> Self {
        Builder {
            function,
            position: Position::End(block),
            location: LocationId::NONE,
        }
    }

    /// Builds before `inst`, with its source location.
    pub fn before(function: &'f mut Function, inst: Value) -> Self {
        Builder {
            location: function.location(inst),
            function,
            position: Position::Before(inst),
        }
    }

    /// Builds at the end of the complete `block`, before its terminator.
    pub fn before_end(function: &'f mut Function, block: Block) -> Self {
        let terminator = function.terminator(block);
        Builder::before(function, terminator)
    }

    pub fn block(&self) -> Block {
        match self.position {
            Position::End(block) => block,
            Position::Before(next) => self.function.block_of(next).unwrap_or_default(),
        }
    }

    #[inline]
    pub fn inst(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let inst = self.function.create(op, ty, operands);
        match self.position {
            Position::End(block) => self.function.append(inst, block),
            Position::Before(next) => self.function.insert_before(inst, next),
        }
        self.function.set_location(inst, self.location);
        inst
    }

    #[inline]
    pub fn flagged(&mut self, op: Op, ty: Type, operands: &[Value], flags: Flags) -> Value {
        let inst = self.inst(op, ty, operands);
        self.function.set_flags(inst, flags);
        inst
    }

    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.inst(Op::Binary(op), self.function.ty(left), &[left, right])
    }

    /// A binary operation whose right operand is the integer `right`.
    pub fn binary_int(&mut self, op: BinaryOp, left: Value, right: i64) -> Value {
        let right = self.function.int(self.function.ty(left), right);
        self.binary(op, left, right)
    }

    pub fn cast(&mut self, op: CastOp, value: Value, ty: Type) -> Value {
        self.inst(Op::Cast(op), ty, &[value])
    }

    /// Truncates or extends an integer to `ty`, if it has another width.
    pub fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        match self.function.ty(value).scalar_bits().cmp(&ty.scalar_bits()) {
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.cast(CastOp::Trunc, value, ty),
            _ => self.cast(if signed { CastOp::SExt } else { CastOp::ZExt }, value, ty),
        }
    }

    pub fn icmp(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.function.ty(left).with_scalar(Type::I1);
        self.inst(Op::ICmp(predicate), ty, &[left, right])
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, left: Value, right: Value) -> Value {
        let ty = self.function.ty(left).with_scalar(Type::I1);
        self.inst(Op::FCmp(predicate), ty, &[left, right])
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.inst(
            Op::Select,
            self.function.ty(if_true),
            &[condition, if_true, if_false],
        )
    }

    /// `base` plus `offset` bytes; `base` itself for an offset of zero.
    pub fn offset(&mut self, base: Value, offset: i64, flags: Flags) -> Value {
        if offset == 0 {
            return base;
        }
        self.flagged(
            Op::Address { scale: 0, offset },
            self.function.ty(base),
            &[base],
            flags,
        )
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access) -> Value {
        self.inst(Op::Load(access), ty, &[address])
    }

    pub fn store(&mut self, address: Value, value: Value, access: Access) -> Value {
        self.inst(Op::Store(access), Type::VOID, &[address, value])
    }

    pub fn extract_lane(&mut self, vector: Value, lane: u32) -> Value {
        let operands = [vector, self.function.int(Type::I64, lane.into())];
        self.inst(
            Op::ExtractElement,
            self.function.ty(vector).scalar(),
            &operands,
        )
    }

    pub fn insert_lane(&mut self, vector: Value, element: Value, lane: u32) -> Value {
        let operands = [vector, element, self.function.int(Type::I64, lane.into())];
        self.inst(Op::InsertElement, self.function.ty(vector), &operands)
    }

    /// These lanes of two vectors that are laid end to end.
    pub fn shuffle(
        &mut self,
        left: Value,
        right: Value,
        lanes: impl Iterator<Item = u32>,
    ) -> Value {
        let lanes: SmallVec<[i32; 32]> = lanes.map(|lane| lane as i32).collect();
        let ty = self.function.ty(left).vector(lanes.len() as u32);
        let mask = self.function.add_mask(&lanes);
        self.inst(Op::Shuffle(mask), ty, &[left, right])
    }

    /// These lanes of one vector.
    pub fn permute(&mut self, vector: Value, lanes: impl Iterator<Item = u32>) -> Value {
        let unused = self.function.poison(self.function.ty(vector));
        self.shuffle(vector, unused, lanes)
    }

    /// A vector with `scalar` in each of its `lanes`.
    pub fn splat(&mut self, scalar: Value, lanes: u32) -> Value {
        let ty = self.function.ty(scalar).vector(lanes);
        // Addresses stay out of vector constants, which would then need relocations.
        if let Some(constant) = self
            .function
            .as_constant(scalar)
            .filter(|it| it.as_bits().is_some())
        {
            return self.function.constant(constant.splat(ty));
        }
        let empty = self.function.poison(ty);
        let first = self.insert_lane(empty, scalar, 0);
        self.permute(first, (0..lanes).map(|_| 0))
    }

    /// Loads the lanes that are on in `mask`, and takes the rest from `others`.
    pub fn masked_load(
        &mut self,
        address: Value,
        align: Align,
        mask: Value,
        others: Value,
    ) -> Value {
        let op = Op::Intrinsic(Intrinsic::MaskedLoad, [align, Align::ONE]);
        self.inst(op, self.function.ty(others), &[address, mask, others])
    }

    /// Loads each lane that is on from its own address.
    pub fn gather(&mut self, addresses: Value, align: Align, mask: Value, others: Value) -> Value {
        let op = Op::Intrinsic(Intrinsic::Gather, [align, Align::ONE]);
        self.inst(op, self.function.ty(others), &[addresses, mask, others])
    }

    /// Stores the lanes that are on in `mask`.
    pub fn masked_store(
        &mut self,
        address: Value,
        align: Align,
        mask: Value,
        value: Value,
    ) -> Value {
        let op = Op::Intrinsic(Intrinsic::MaskedStore, [align, Align::ONE]);
        self.inst(op, Type::VOID, &[value, address, mask])
    }

    /// Stores each lane that is on at its own address, the lowest lane first.
    pub fn scatter(&mut self, addresses: Value, align: Align, mask: Value, value: Value) -> Value {
        let op = Op::Intrinsic(Intrinsic::Scatter, [align, Align::ONE]);
        self.inst(op, Type::VOID, &[value, addresses, mask])
    }

    /// The mask of the lanes for which `first + lane < count`, as unsigned numbers that do not wrap.
    pub fn active_lane_mask(&mut self, lanes: u32, first: Value, count: Value) -> Value {
        self.intrinsic(
            Intrinsic::ActiveLaneMask,
            Type::I1.vector(lanes),
            &[first, count],
        )
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Type, arguments: &[Value]) -> Value {
        self.inst(Op::intrinsic(intrinsic), ty, arguments)
    }

    pub fn call(&mut self, signature: SignatureId, callee: Value, arguments: &[Value]) -> Value {
        let ty = self.function.signature(signature).result.ty;
        let operands: SmallVec<[Value; 8]> = [callee].iter().chain(arguments).copied().collect();
        self.inst(Op::Call(signature, TailCall::No), ty, &operands)
    }

    /// Ends the block. The caller pushes an operand on each phi of the successors.
    pub fn terminate(&mut self, op: Op, operands: &[Value], successors: &[Block]) -> Value {
        let block = self.block();
        for &successor in successors {
            self.function.add_edge(block, successor);
        }
        self.inst(op, Type::VOID, operands)
    }

    pub fn jump(&mut self, destination: Block) -> Value {
        self.terminate(Op::Jump, &[], &[destination])
    }

    pub fn branch(&mut self, condition: Value, if_true: Block, if_false: Block) -> Value {
        self.terminate(Op::Branch, &[condition], &[if_true, if_false])
    }
}
