//! Calls, parameters and returns: moves values between the forms that users and the IR have them in.

use std::sync::Arc;

use rcc_ir::{self as ir, Access, Align, CastOp, Flags, Intrinsic, Op};

use super::abi::{Lowered, Passed, Passing, is_aggregate};
use super::{Builder, Signature, Symbol, Type, Value};
use crate::{ErrorKind, Result};

/// Calls and returns. See [`Signature`] for how aggregates are passed.
impl Builder<'_> {
    /// Calls a function of the module, and gives its result, which for [`Type::VOID`] cannot be used.
    ///
    /// An aggregate comes back as the address of a stack slot that belongs to this call: it holds the
    /// result until the same call runs again. Variadic arguments get C's promotions.
    ///
    /// ```
    /// # use rcc_backend::*;
    /// # let mut module = Module::new(&Target::host(), "hello");
    /// # let main = module.declare_function("hello", &Signature::new(Type::VOID, &[]), Linkage::External)?;
    /// # let mut b = module.define_function(main)?;
    /// let signature = Signature::new(Type::I32, &[Type::PTR]).variadic();
    /// let printf = b.module().declare_function("printf", &signature, Linkage::External)?;
    /// let format = b.module().string(b"%.2f\n")?;
    /// let arguments = [b.address(format)?, b.float(Type::F32, 0.25)?];
    /// b.call(printf, &arguments)?;
    /// # b.ret_void()?;
    /// # b.finish()?;
    /// # Ok::<(), Error>(())
    /// ```
    pub fn call(&mut self, callee: Symbol, arguments: &[Value]) -> Result<Value> {
        self.check_open()?;
        let id = self.located(self.module.raw_symbol(callee))?;
        let global = &self.module.program.module.globals[id];
        let Some(signature) = global.signature().cloned() else {
            let message = format_args!("@{} is not a function", global.name);
            return Err(self.error(ErrorKind::TypeMismatch, message));
        };
        let address = self.function.global(global.pointer_type(), id, 0);
        match self.module.declarations.signatures.get(&id).cloned() {
            Some(lowered) if lowered.stated.fixed.is_none() => {
                self.call_lowered(address, &lowered, arguments)
            }
            Some(lowered) => self.call_indirect(self.public(address), &lowered.stated, arguments),
            None => self.call_parsed(address, signature, arguments),
        }
    }

    /// [Calls](Self::call) the function at an address.
    pub fn call_indirect(
        &mut self,
        callee: Value,
        signature: &Signature,
        arguments: &[Value],
    ) -> Result<Value> {
        self.check_open()?;
        let callee = self.pointer(callee)?;
        let mut signature = signature.clone();
        if signature.fixed.is_some() {
            for &extra in arguments.iter().skip(signature.params.len()) {
                signature.params.push(self.variadic_type(extra)?);
            }
        }
        let lowered = self.located(Lowered::new(self.module, &signature))?;
        self.call_lowered(callee, &lowered, arguments)
    }

    /// Ends the block, and returns a value, or a copy of the aggregate at this address.
    pub fn ret(&mut self, value: Value) -> Result<()> {
        self.check_open()?;
        let Some(result) = self.lowered.as_ref().map(|lowered| lowered.result) else {
            return self.terminate(Op::Return, &[self.raw(value)?], &[]);
        };
        let value = self.typed(value, self.handled_as(result.ty), "the result")?;
        let returned = match result.passing {
            Passing::Direct => Some(value),
            Passing::Ignored => None,
            Passing::Pieces(..) => {
                let ty = self
                    .function
                    .own_signature(&self.module.program.module)
                    .result
                    .ty;
                let mut pieces = Vec::new();
                self.load_pieces(result, value, &mut pieces);
                Some(self.join_pieces(ty, &pieces))
            }
            Passing::Stacked(_) | Passing::Indirect => {
                self.assign(result.ty, ir::Value::from_u32(0), value);
                None
            }
        };
        self.terminate(Op::Return, returned.as_slice(), &[])
    }

    /// Ends the block, and returns from a function that has no result.
    pub fn ret_void(&mut self) -> Result<()> {
        self.check_open()?;
        if self
            .lowered
            .as_ref()
            .is_some_and(|x| x.result.ty != ir::Type::VOID)
        {
            return Err(self.error(ErrorKind::TypeMismatch, "the function must return a value"));
        }
        self.terminate(Op::Return, &[], &[])
    }

    /// Makes the user's parameters of the IR's, at the start of the function.
    pub(super) fn receive_params(&mut self) {
        let mut arguments = self.function.arguments();
        let Some(lowered) = self.lowered.clone() else {
            return self.params.extend(arguments);
        };
        if lowered.result.passing == Passing::Indirect {
            arguments.next();
        }
        for &passed in &lowered.params {
            let param = match passed.passing {
                Passing::Ignored | Passing::Pieces(..) => self.store_pieces(passed, &mut arguments),
                passing => {
                    let argument = arguments.next().expect("the IR has a parameter for it");
                    match passing {
                        Passing::Direct => argument,
                        _ => self.read(passed.ty, argument),
                    }
                }
            };
            self.params.push(param);
        }
    }

    fn call_lowered(
        &mut self,
        callee: ir::Value,
        lowered: &Lowered,
        arguments: &[Value],
    ) -> Result<Value> {
        self.check_arguments(&lowered.stated, arguments)?;
        let result = lowered.result;
        let room = (result.passing == Passing::Indirect).then(|| self.room_for(result));
        let mut operands = Vec::from_iter(room);
        for ((&passed, &stated), &argument) in lowered
            .params
            .iter()
            .zip(&lowered.stated.params)
            .zip(arguments)
        {
            let argument = self.promote(self.raw(argument)?, stated, passed.ty);
            self.pass(passed, argument, &mut operands);
        }
        let signature = self.function.add_signature(Arc::clone(&lowered.raw));
        let call = self.unchecked().call(signature, callee, &operands);
        let value = match (room, result.passing) {
            (Some(room), _) => self.read(result.ty, room),
            (None, Passing::Direct) => call,
            (None, Passing::Pieces(first, Some(second))) => {
                let member =
                    |(index, ty)| self.unchecked().inst(Op::ExtractValue(index), ty, &[call]);
                let pieces = [(0, first), (1, second)].map(member);
                self.store_pieces(result, &mut pieces.into_iter())
            }
            (None, _) => self.store_pieces(result, &mut [call].into_iter()),
        };
        Ok(self.public(value))
    }

    /// Calls a function of which only the IR's signature is known.
    fn call_parsed(
        &mut self,
        callee: ir::Value,
        mut signature: Arc<ir::Signature>,
        arguments: &[Value],
    ) -> Result<Value> {
        let mut operands = self.raw_values(arguments)?;
        if signature.is_variadic() {
            for (operand, &extra) in operands
                .iter_mut()
                .zip(arguments)
                .skip(signature.params.len())
            {
                let stated = self.variadic_type(extra)?;
                let ty = super::abi::promoted(self.sized_type(stated)?);
                *operand = self.promote(*operand, stated, ty);
                Arc::make_mut(&mut signature)
                    .params
                    .push(ir::Param::new(ty));
            }
        }
        let signature = self.function.add_signature(signature);
        let call = self.unchecked().call(signature, callee, &operands);
        self.verify(call)
    }

    fn check_arguments(&self, signature: &Signature, arguments: &[Value]) -> Result<()> {
        let (expected, given) = (signature.params.len(), arguments.len());
        if expected != given {
            let message = format_args!("the number of arguments must be {expected}, not {given}");
            return Err(self.error(ErrorKind::TypeMismatch, message));
        }
        for (index, (ty, &argument)) in signature.params.iter().zip(arguments).enumerate() {
            self.typed(
                argument,
                self.handled_as(ty.raw),
                format_args!("argument {index}"),
            )?;
        }
        Ok(())
    }

    /// The type of a variadic argument that the user has not stated.
    fn variadic_type(&self, value: Value) -> Result<Type> {
        let ty = self.type_of(value)?;
        if ty.raw.is_composite() || ty.is_int() && (2..32).contains(&ty.raw.bits()) {
            let message = format!(
                "a variadic {} needs its type stated with Signature::with_variadic_arguments",
                self.module.types().display(ty.raw)
            );
            return Err(self.error(ErrorKind::TypeMismatch, message));
        }
        Ok(ty)
    }

    fn promote(&mut self, value: ir::Value, stated: Type, ty: ir::Type) -> ir::Value {
        match ty {
            _ if ty == stated.raw => value,
            ir::Type::F64 => self.unchecked().cast(CastOp::FpExt, value, ty),
            _ => self.unchecked().resize(value, ty, !stated.is_unsigned),
        }
    }

    fn pass(&mut self, passed: Passed, argument: ir::Value, operands: &mut Vec<ir::Value>) {
        match passed.passing {
            Passing::Direct => operands.push(argument),
            Passing::Ignored => {}
            Passing::Pieces(..) => self.load_pieces(passed, argument, operands),
            // The call itself makes the copy, from an address that is aligned as that will be.
            Passing::Stacked(align) if align <= self.module.types().align(passed.ty) => {
                operands.push(argument)
            }
            Passing::Stacked(_) | Passing::Indirect => {
                let copy = self.room_for(passed);
                self.assign(passed.ty, copy, argument);
                operands.push(copy);
            }
        }
    }

    fn load_pieces(&mut self, passed: Passed, value: ir::Value, pieces: &mut Vec<ir::Value>) {
        let types = self.module.types();
        let align = types.align(passed.ty);
        let mut address = value;
        if !is_aggregate(types, passed.ty) || self.extent(passed) > types.size(passed.ty) {
            address = self.room_for(passed);
            self.assign(passed.ty, address, value);
        }
        let mut builder = self.unchecked();
        for (ty, offset) in passed.passing.pieces() {
            let place = builder.offset(address, offset as i64, Flags::INBOUNDS);
            pieces.push(builder.load(ty, place, Access::plain(align.at_offset(offset))));
        }
    }

    /// Puts an argument or result together from as many of `pieces` as it has.
    fn store_pieces(
        &mut self,
        passed: Passed,
        pieces: &mut impl Iterator<Item = ir::Value>,
    ) -> ir::Value {
        let (room, align) = (self.room_for(passed), self.module.types().align(passed.ty));
        let mut builder = self.unchecked();
        for ((_, offset), piece) in passed.passing.pieces().zip(pieces) {
            let place = builder.offset(room, offset as i64, Flags::INBOUNDS);
            builder.store(place, piece, Access::plain(align.at_offset(offset)));
        }
        self.read(passed.ty, room)
    }

    /// One piece itself, or two as a struct of type `ty`.
    fn join_pieces(&mut self, ty: ir::Type, pieces: &[ir::Value]) -> ir::Value {
        if let [only] = pieces {
            return *only;
        }
        let empty = self.function.poison(ty);
        (0..).zip(pieces).fold(empty, |so_far, (index, &piece)| {
            self.unchecked()
                .inst(Op::InsertValue(index), ty, &[so_far, piece])
        })
    }

    /// A slot that holds both the value and its pieces, which may reach further.
    pub(super) fn room_for(&mut self, passed: Passed) -> ir::Value {
        let (types, extent) = (self.module.types(), self.extent(passed));
        let align = match passed.passing {
            Passing::Stacked(align) => align.max(types.align(passed.ty)),
            // Win64 asks this of every copy, and elsewhere it makes the copying faster.
            Passing::Indirect => types.align(passed.ty).max(types.align(ir::Type::I128)),
            _ => types.align(passed.ty),
        };
        let ty = match extent > types.size(passed.ty) {
            true => types.array(ir::Type::I8, extent).expect("pieces are small"),
            false => passed.ty,
        };
        self.slot(ty, align)
    }

    /// How many bytes the pieces cover.
    fn extent(&self, passed: Passed) -> u64 {
        let end = |(ty, offset)| offset + self.module.types().store_size(ty);
        passed.passing.pieces().map(end).max().unwrap_or(0)
    }

    /// The type of the value that stands for a `ty` of a signature.
    fn handled_as(&self, ty: ir::Type) -> ir::Type {
        match is_aggregate(self.module.types(), ty) {
            true => ir::Type::PTR,
            false => ty,
        }
    }

    /// The value that stands for the `ty` at `address`.
    pub(super) fn read(&mut self, ty: ir::Type, address: ir::Value) -> ir::Value {
        let access = Access::plain(self.module.types().align(ty));
        match is_aggregate(self.module.types(), ty) {
            true => address,
            false => self.unchecked().load(ty, address, access),
        }
    }

    /// Puts the `ty` that `value` stands for at `address`.
    fn assign(&mut self, ty: ir::Type, address: ir::Value, value: ir::Value) {
        let types = self.module.types();
        let (size, align) = (types.size(ty), types.align(ty));
        match is_aggregate(types, ty) {
            true => self.copy(address, value, size, align),
            false => _ = self.unchecked().store(address, value, Access::plain(align)),
        }
    }

    /// Copies between places that do not overlap.
    pub(super) fn copy(&mut self, to: ir::Value, from: ir::Value, size: u64, align: Align) {
        let size = self.function.int(self.module.size_type().raw, size as i64);
        let operands = [to, from, size, self.function.bool(false)];
        let op = Op::Intrinsic(Intrinsic::Memcpy, [align; 2]);
        self.unchecked().inst(op, ir::Type::VOID, &operands);
    }
}
