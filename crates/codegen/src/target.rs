//! What a CPU target gives to code generation. One value of a target serves one function, since
//! the processor and its features may differ between the functions of a module.

use std::sync::Arc;

use rcc_analysis::TargetInfo;
use rcc_ir::{Align, Convention, Function, FunctionAttributes, Module, Result, RmwOp, Type};
use rcc_object::{Code, LocalData};
use rcc_passes::Context;
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass, VReg};

use crate::abi::{Assignment, Part};
use crate::asm::{Definitions, Scope};
use crate::constraints::{Clobber, Constraint};
use crate::dag::{Dag, Kind, Node, Nodes};
use crate::debug::Anchors;
use crate::machine::{Finished, Frame, Renaming};
use crate::select::Selector;
use crate::{ModuleSettings, Options, Settings};

/// What to do with an operation whose types are legal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Selection handles it.
    Legal,
    /// Compute it in this wider type.
    Promote(Type),
    /// Say it in simpler operations.
    Expand,
    /// Call the run-time library.
    Library,
    /// Do it lane by lane.
    Unroll,
    /// Do it on each half of the vectors.
    Split,
    /// Ask [`Lowering::lower`].
    Custom,
}

/// A function of the run-time library. One for a comparison gives 0 or 1.
#[derive(Clone, Copy, Debug)]
pub struct Routine {
    pub name: &'static str,
    pub convention: Convention,
    /// How many values of the same type it returns before the one that is wanted.
    pub skipped_results: usize,
}

/// What the DAG asks of a target while it is built and legalised.
pub trait Lowering {
    /// The types that one register holds, the commonest first. `i1` is always one, held as 0 or 1.
    /// Vectors of `i1` are *predicates*: if there are any, there is one for each legal vector.
    fn legal_types(&self) -> &[Type];

    fn register_class(&self, ty: Type) -> RegClass;

    /// May be asked about illegal types too, and then the answer is ignored.
    fn action(&self, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action;

    /// Says an operation whose action is [`Action::Custom`] in others; `None` to expand it after all.
    fn lower(&self, _dag: &mut Dag, _kind: Kind, _ty: Type, _operands: &[Node]) -> Option<Node> {
        None
    }

    /// Whether selection handles one of the optional vector operations (see [`Kind::Convert`] and
    /// those after it), or has [`Kind::MulHigh`] as one instruction. `ty` is the result, or the vector
    /// that is stored; `from` is the first operand, or for memory the indexes if there are any.
    fn offers(&self, _kind: Kind, _ty: Type, _from: Type) -> bool {
        false
    }

    /// Whether a vector of integers that is too short for a register has wider lanes there, rather
    /// than spare ones. Such a target offers loads that extend and stores that truncate.
    fn widens_lanes(&self) -> bool {
        false
    }

    /// The target's own passes over the IR, which run before strength reduction when optimising.
    fn prepare(&self, _function: &mut Function, _context: &mut Context) {}

    /// The `wanted` lanes of more than two legal vectors laid end to end, if the target knows better
    /// than to take in one after the other.
    fn lower_shuffle(&self, _dag: &mut Dag, _sources: &[Node], _wanted: &[i32]) -> Option<Node> {
        None
    }

    /// The results of a call of the target's own intrinsic `name` (without `llvm.`, with its
    /// overloaded types); `None` if there is none of that name. Structs are given as their fields,
    /// and nothing has been checked. See [`Dag::target_node`].
    fn lower_intrinsic(
        &self,
        _dag: &mut Dag,
        _name: &str,
        _results: &[Type],
        _operands: &[Node],
    ) -> Result<Option<Nodes>> {
        Ok(None)
    }

    /// The alignment of the stack pointer at a call.
    fn stack_align(&self) -> Align;

    /// The types with which to copy memory inline, widest first. They need no alignment.
    fn copy_types(&self) -> &[Type];

    /// Whether a load that spans several recent stores is much slower than a load for each.
    fn stalls_on_spanning_loads(&self) -> bool {
        false
    }

    /// Whether `op` needs no compare-and-exchange loop, given whether its result is `used`.
    fn has_atomic(&self, op: RmwOp, used: bool) -> bool;

    /// Whether [`Kind::CmpXchg`] can be a tuple that works on two registers at once.
    fn has_double_compare_exchange(&self) -> bool;

    /// Whether an atomic [`Kind::Load`] can be a tuple of two registers.
    fn has_double_atomic_load(&self) -> bool {
        false
    }

    /// Whether [`Kind::DoubleShift`] can be selected.
    fn has_double_shift(&self) -> bool {
        false
    }

    /// Whether floats that no register holds are computed by the run-time library, or refused.
    fn has_soft_float(&self) -> bool {
        false
    }

    /// Whether a division by a constant had better stay one.
    fn prefers_division(&self) -> bool {
        false
    }

    /// The function for an operation from one type to another, if it is not the one of GCC's name.
    fn routine(&self, _kind: Kind, _from: Type, _to: Type) -> Option<Routine> {
        None
    }

    /// The type as which the run-time library takes and gives the bits of a `ty`.
    fn library_type(&self, ty: Type) -> Type {
        ty
    }

    /// The function that `main` must call before all else.
    fn start_routine(&self) -> Option<&'static str> {
        None
    }

    /// Whether C's `long` has 32 bits, however wide a pointer is.
    fn is_long_narrow(&self) -> bool {
        false
    }

    /// Whether C's `long double` is `fp128`, so that the C library's names for that end in `l`.
    fn is_long_double_quad(&self) -> bool {
        false
    }

    /// Whether a named argument takes no more of the stack than [`Part::packed`] does.
    fn packs_stack_arguments(&self) -> bool {
        false
    }

    /// The convention by which calls are really made, where the IR states this one.
    fn convention(&self, stated: Convention, _variadic: bool) -> Convention {
        stated
    }

    /// The legal type of the pieces in which the bits of a `ty` cross a call, if they do not stay
    /// in the registers of their own type.
    fn carrier(&self, _convention: Convention, _ty: Type) -> Option<Type> {
        None
    }

    /// Whether all compilers really extend what the IR marks `zeroext` or `signext`.
    fn trusts_extensions(&self) -> bool {
        false
    }

    /// Whether this function may leave it to one of this convention to return to its caller.
    fn allows_tail_call(&self, callee: Convention) -> bool;

    /// How many bytes a `tailcc` function takes off the stack, if its arguments there have `size`.
    fn popped_size(&self, size: u64) -> u64;

    /// The registers that may hold the variable arguments after `named`, each with its widest type.
    fn unnamed_registers(&self, named: &Assignment) -> Vec<(PReg, Type)>;

    /// Where a landing pad finds the exception, and its selector.
    fn exception_registers(&self) -> [PReg; 2];

    /// The function that goes on unwinding for this personality, if that is not `_Unwind_Resume`.
    /// It takes no argument.
    fn resume_routine(&self, _personality: &[u8]) -> Option<&'static str> {
        None
    }

    /// The template and the constraints of the assembly for `llvm.eh.sjlj.setjmp`, or else for
    /// `llvm.eh.sjlj.longjmp`. The buffer has the frame address, a free word and the stack pointer.
    fn jump_assembly(&self, sets: bool) -> [&'static str; 2];

    /// Fails for a convention that the target lacks.
    fn assign_arguments(&self, convention: Convention, parts: &[Part]) -> Result<Assignment>;

    /// Fails for parts that other compilers would pass in registers that this one cannot use.
    fn check_passable(&self, _parts: &[Part]) -> Result<()> {
        Ok(())
    }

    /// `None` if the results do not fit in registers.
    fn assign_results(&self, parts: &[Part]) -> Option<Assignment>;

    /// Whether a function that returns through a pointer also returns that pointer.
    fn returns_result_pointer(&self) -> bool;

    fn va_list_size(&self) -> u64;

    /// The size of the area in which a variadic function saves its argument registers.
    fn variadic_area_size(&self) -> u64;

    /// Fills in the `va_list` at `list`, for a function whose named parameters are `named`.
    fn lower_va_start(&self, dag: &mut Dag, list: Node, named: &Assignment);

    /// Steps the `va_list` at `list` past a value of the legal type `ty`, or of `count` of them,
    /// and gives that value's address.
    fn lower_va_arg(&self, dag: &mut Dag, list: Node, ty: Type, count: u32) -> Node;

    /// What a constraint letter, or a register's name in braces, means for an operand of type `ty`.
    fn asm_constraint(&self, code: &str, ty: Type) -> Option<Constraint>;

    fn asm_clobber(&self, name: &str) -> Option<Clobber>;

    /// The registers that inline assembly may be given.
    fn asm_registers(&self) -> PRegSet;
}

pub trait Target: Lowering + Sized {
    /// A machine instruction. It names its registers by their place among its operands.
    type Inst: Copy + PartialEq;
    /// What else selection hands on to emission.
    type Extras: Default;
    /// Turns instructions into bytes or text. Each thread keeps one.
    type Emitter: Default + AsMut<Scope>;

    /// The size in bytes of the register allocator's unit of spill space.
    const SPILL_UNIT: u32;
    /// Whether linkers turn a branch to a weak symbol that stays undefined into a `nop`.
    const DROPS_WEAK_BRANCHES: bool = false;
    /// Whether `!absolute_symbol` is refused on a global that binds locally. The code would reach it
    /// by its distance, which a constant address does not have.
    const REFUSES_LOCAL_ABSOLUTES: bool = false;

    /// What the optimiser may know.
    type Info: TargetInfo + 'static;

    fn new(
        module: ModuleSettings,
        attributes: &FunctionAttributes,
        options: &Options,
    ) -> Result<Self>;

    fn info(&self) -> Self::Info;

    /// Looks at the prepared function, before any of it is selected.
    fn survey(&mut self, _module: &Module, _function: &Function, _settings: Settings) {}

    /// Emits the instructions for one legal node, and gives the register of its value if it has one.
    fn select(selector: &mut Selector<Self>, node: Node) -> Result<Option<VReg>>;

    /// The registers that the allocator may use in a function with this frame.
    fn registers(&self, frame: &Frame) -> MachineEnv;

    fn callee_saved(&self) -> PRegSet;

    /// The callee-saved registers that this function's calls clobber only because more of them is
    /// in use than any convention preserves. They need not be saved for that.
    fn spared_by_calls(&self) -> PRegSet {
        PRegSet::empty()
    }

    /// `None` if registers are not worth renaming after allocation.
    fn renaming(&self, _frame: &Frame) -> Option<Renaming<Self::Inst>> {
        None
    }

    /// The size of a spilled register, in [`Self::SPILL_UNIT`]s.
    fn spill_units(&self, class: RegClass) -> usize;

    fn emit(
        &self,
        emitter: &mut Self::Emitter,
        function: &Finished<Self::Inst>,
        extras: &Self::Extras,
    ) -> Result<(Code, Vec<LocalData>)>;

    /// Assembles the module's own assembly, for the processor that its functions are for.
    fn assemble_module(module: &Module, options: &Options) -> Result<(Code, Arc<Definitions>)>;

    /// For debuggers.
    fn anchors(&self, function: &Finished<Self::Inst>) -> Result<Anchors>;

    /// DWARF's number for the part of a register that holds a `ty`, if there is one.
    fn dwarf_register(&self, register: PReg, ty: Type) -> Option<u16>;

    fn function_align(&self, for_size: bool) -> Align;
}
