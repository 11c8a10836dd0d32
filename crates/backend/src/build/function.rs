//! The builder of one function: its handles, how an instruction is checked, and how it is finished.

use std::fmt;
use std::sync::Arc;

use rcc_ir::{self as ir, EntityRef, FunctionFlags, GlobalKind, Op};

use super::abi::Lowered;
use super::symbols::note_definition;
use super::variables::Variables;
use super::{Owner, Symbol, Type};
use crate::{Error, ErrorKind, Module, Result};

/// Room for a small function, which then never has to grow.
const USUAL_VALUES: usize = 24;
const USUAL_BLOCKS: usize = 7;

/// A parameter, a constant or the result of an instruction, in one function. It never changes; see
/// [`Variable`](crate::Variable) for what does.
///
/// The result of an instruction can be used only where every path has passed that instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    raw: ir::Value,
    owner: Owner,
}

/// Makes the body of a function, by appending instructions to the current block.
///
/// ```
/// use rcc_backend::{BinaryOp, Comparison, Linkage, Module, Signature, Target, Type};
///
/// // factorial(n): result = 1; while n > 1 { result *= n; n -= 1 }; return result
/// let mut module = Module::new(&Target::host(), "factorial");
/// let signature = Signature::new(Type::I64, &[Type::I64]);
/// let factorial = module.declare_function("factorial", &signature, Linkage::External)?;
///
/// let mut b = module.define_function(factorial)?;
/// let (n, result) = (b.variable(Type::I64)?, b.variable(Type::I64)?);
/// let (test, body, done) = (b.block(), b.block(), b.block());
/// let one = b.int(Type::I64, 1)?;
/// b.set(n, b.param(0)?)?;
/// b.set(result, one)?;
/// b.jump(test)?;
///
/// b.switch_to(test)?;
/// let (count, so_far) = (b.get(n)?, b.get(result)?);
/// let goes_on = b.compare(Comparison::SGt, count, one)?;
/// b.branch(goes_on, body, done)?;
///
/// b.switch_to(body)?;
/// let product = b.binary(BinaryOp::Mul, so_far, count)?;
/// let less = b.binary(BinaryOp::Sub, count, one)?;
/// b.set(result, product)?;
/// b.set(n, less)?;
/// b.jump(test)?;
///
/// b.switch_to(done)?;
/// b.ret(so_far)?;
/// b.finish()?;
/// # Ok::<(), rcc_backend::Error>(())
/// ```
///
/// Instructions mean what their namesakes do in LLVM's Language Reference. A call that fails changes
/// nothing in what the function does, so building can go on. Without [`finish`](Self::finish), the
/// function stays undefined.
#[must_use = "the function is defined only by `finish`"]
pub struct Builder<'m> {
    pub(super) module: &'m mut Module,
    symbol: Symbol,
    pub(super) owner: Owner,
    pub(super) function: ir::Function,
    /// `None` if the function was parsed.
    pub(super) lowered: Option<Arc<Lowered>>,
    pub(super) params: Vec<ir::Value>,
    pub(super) current: ir::Block,
    pub(super) location: ir::LocationId,
    pub(super) variables: Variables,
}

impl Module {
    /// Starts the body of a declared function, in its entry block.
    pub fn define_function(&mut self, symbol: Symbol) -> Result<Builder<'_>> {
        let id = self.undefined_symbol(symbol)?;
        let global = &self.program.module.globals[id];
        let Some(signature) = global.signature() else {
            let message = "a variable cannot be defined as a function";
            return Err(Error::new(ErrorKind::TypeMismatch, message).in_symbol(&global.name));
        };
        let function = ir::Function::with_capacity(id, signature, USUAL_VALUES, USUAL_BLOCKS);
        let mut builder = Builder {
            symbol,
            owner: Owner::default(),
            lowered: self.declarations.signatures.get(&id).cloned(),
            params: Vec::new(),
            current: function.entry(),
            location: ir::LocationId::NONE,
            variables: Variables::default(),
            function,
            module: self,
        };
        builder.receive_params();
        Ok(builder)
    }
}

impl Builder<'_> {
    /// The module, for declaring or defining more in the middle of this function.
    pub fn module(&mut self) -> &mut Module {
        self.module
    }

    /// The parameter with this number, from 0. For an aggregate, it is the address of the function's
    /// own copy.
    pub fn param(&self, index: usize) -> Result<Value> {
        let missing = || {
            let message = format!("there is no parameter {index} among {}", self.params.len());
            self.error(ErrorKind::InvalidArgument, message)
        };
        Ok(self.public(*self.params.get(index).ok_or_else(missing)?))
    }

    /// The type of a value.
    pub fn type_of(&self, value: Value) -> Result<Type> {
        Ok(self.module.public_type(self.function.ty(self.raw(value)?)))
    }

    /// Checks the function as a whole, makes SSA form of its variables, and adds it to the module.
    /// Blocks that nothing leads to are dropped.
    pub fn finish(mut self) -> Result<()> {
        self.module.undefined_symbol(self.symbol)?;
        self.check_terminators()?;
        let dead = self.cut_unreachable_edges();
        self.resolve_variables()?;
        let verdict = ir::verify_dominance(&self.function);
        verdict.map_err(|violation| self.not_dominated(violation.place))?;
        for block in dead {
            self.function.remove_block(block);
        }
        self.function.settle();
        self.complete_locations();
        let is_hosted = self.module.target.is_hosted();
        let program = &mut self.module.program;
        let global = &mut program.module.globals[self.function.id];
        note_definition(global);
        if let GlobalKind::Function {
            defined, signature, ..
        } = &mut global.kind
        {
            *defined = true;
            // Profilers and backtraces walk through functions that never throw too.
            if is_hosted {
                Arc::make_mut(signature).attributes.flags |= FunctionFlags::UWTABLE;
            }
        }
        program.functions.push(self.function);
        Ok(())
    }

    /// Returns the blocks that cannot run, which then lead nowhere.
    fn cut_unreachable_edges(&mut self) -> Vec<ir::Block> {
        let mut reached = vec![false; self.function.block_count()];
        ir::depth_first(&self.function, |visit| {
            if let ir::Visit::Leave(block) = visit {
                reached[block.index()] = true;
            }
        });
        let dead: Vec<_> = self
            .function
            .blocks()
            .filter(|x| !reached[x.index()])
            .collect();
        for &block in &dead {
            self.function.remove_successors(block);
        }
        dead
    }

    /// The error for an instruction that uses a value which it cannot be sure to have.
    #[cold]
    pub(super) fn not_dominated(&self, user: ir::Value) -> Error {
        let message = format!(
            "'{}' uses a value that is not defined on every path to it; a variable can carry it there",
            self.function.op(user).keyword()
        );
        self.place(
            Error::new(ErrorKind::NotDominated, message),
            self.function.location(user),
        )
    }

    #[inline]
    pub(super) fn public(&self, raw: ir::Value) -> Value {
        Value {
            raw,
            owner: self.owner,
        }
    }

    #[inline]
    pub(super) fn raw(&self, value: Value) -> Result<ir::Value> {
        self.check_owner(value.owner, "value")?;
        Ok(value.raw)
    }

    /// A value that must have the type `expected`. `what` names it.
    pub(super) fn typed(
        &self,
        value: Value,
        expected: ir::Type,
        what: impl fmt::Display,
    ) -> Result<ir::Value> {
        let raw = self.raw(value)?;
        if self.function.ty(raw) != expected {
            let [expected, found] =
                [expected, self.function.ty(raw)].map(|ty| self.module.types().display(ty));
            let message = format!("{what} must have the type {expected}, not {found}");
            return Err(self.error(ErrorKind::TypeMismatch, message));
        }
        Ok(raw)
    }

    #[inline]
    pub(super) fn check_owner(&self, owner: Owner, what: &str) -> Result<()> {
        if owner != self.owner {
            let message = format_args!("the {what} belongs to another function");
            return Err(self.error(ErrorKind::ForeignHandle, message));
        }
        self.check_module()
    }

    /// [`Self::module`] lets the user put another module in this one's place.
    #[inline]
    pub(super) fn check_module(&self) -> Result<()> {
        self.module.raw_symbol(self.symbol).map(drop)
    }

    #[inline]
    pub(super) fn value_type(&self, ty: Type) -> Result<ir::Type> {
        self.check_module()?;
        self.located(self.module.value_type(ty))
    }

    #[inline]
    pub(super) fn sized_type(&self, ty: Type) -> Result<ir::Type> {
        self.check_module()?;
        self.located(self.module.sized_type(ty))
    }

    /// Fails unless instructions can be appended.
    #[inline]
    pub(super) fn check_open(&self) -> Result<()> {
        if self.is_terminated() {
            let message = "the current block has ended; switch to another";
            return Err(self.error(ErrorKind::AlreadyTerminated, message));
        }
        self.check_module()
    }

    /// Appends instructions that are right by construction, to a block that [is open](Self::check_open).
    #[inline]
    pub(super) fn unchecked(&mut self) -> ir::Builder<'_> {
        ir::Builder {
            function: &mut self.function,
            position: ir::Position::End(self.current),
            location: self.location,
        }
    }

    /// Appends an instruction, if the verifier accepts it.
    #[inline]
    pub(super) fn emit(&mut self, op: Op, ty: ir::Type, operands: &[ir::Value]) -> Result<Value> {
        self.check_open()?;
        let inst = self.unchecked().inst(op, ty, operands);
        self.verify(inst)
    }

    /// Takes the last instruction back if it is invalid.
    #[inline]
    pub(super) fn verify(&mut self, inst: ir::Value) -> Result<Value> {
        let module = &self.module.program.module;
        match ir::verify_instruction(module, &self.function, self.current, inst) {
            Ok(()) => Ok(self.public(inst)),
            Err(error) => {
                self.function.remove_successors(self.current);
                self.function.erase(inst);
                self.located(Err(Error::from_ir(ErrorKind::TypeMismatch, error)))
            }
        }
    }

    #[cold]
    pub(super) fn error(&self, kind: ErrorKind, message: impl fmt::Display) -> Error {
        self.place(Error::new(kind, message), self.location)
    }

    /// Gives an error the function's name and the current source location.
    #[inline]
    pub(super) fn located<T>(&self, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.place(error, self.location))
    }
}

impl fmt::Debug for Builder<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Builder({:?} of {:?})", self.symbol, self.module)
    }
}
