//! The target as code generation and the optimiser see it.

use std::sync::Arc;

use rcc_codegen::abi::{Assignment, Part};
use rcc_codegen::asm::{Definitions, assemble_module};
use rcc_codegen::constraints::{Clobber, Constraint};
use rcc_codegen::dag::{Dag, Kind, Node, Nodes};
use rcc_codegen::debug::Anchors;
use rcc_codegen::machine::{Finished, Frame};
use rcc_codegen::select::Selector;
use rcc_codegen::target::{Action, Lowering, Routine, Target};
use rcc_codegen::{ModuleSettings, Options, Settings};
use rcc_ir::{
    Align, Convention, Error, Function, FunctionAttributes, FunctionFlags, GlobalId, Module, Op,
    Result, RmwOp, Type,
};
use rcc_object::{Code, LocalData};
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

use crate::costs::X86Info;
use crate::encode::Emitter;
use crate::features::Features;
use crate::inst::Inst;
use crate::registers::{VOLATILE, XMM};
use crate::system::{self, System};
use crate::{abi, actions, conventions, emit, intrinsics, lower, registers, shuffle, windows};

const INTEGER_TYPES: [Type; 5] = [Type::I64, Type::I32, Type::I1, Type::I8, Type::I16];
const FLOAT_TYPES: [Type; 5] = [Type::F64, Type::F32, Type::F128, Type::F16, Type::BF16];
const LANE_TYPES: [Type; 8] = [
    Type::I64,
    Type::I32,
    Type::I16,
    Type::I8,
    Type::F64,
    Type::F32,
    Type::F16,
    Type::BF16,
];
const COPY_TYPES: [Type; 6] = [
    Type::I64.vector(4),
    Type::I64.vector(2),
    Type::I64,
    Type::I32,
    Type::I16,
    Type::I8,
];

fn legal_types(features: Features) -> SmallVec<[Type; 20]> {
    let mut types = SmallVec::from_slice(&INTEGER_TYPES);
    if !features.contains(Features::SSE2) {
        return types;
    }
    types.extend(FLOAT_TYPES);
    for bits in [128, 256, 512]
        .into_iter()
        .filter(|&bits| bits <= features.vector_bits())
    {
        types.extend(LANE_TYPES.map(|lane| lane.vector(bits / lane.bits())));
    }
    if features.contains(Features::AVX512) {
        types.extend([2, 4, 8, 16, 32, 64].map(|lanes| Type::I1.vector(lanes)));
    }
    types.extend(features.contains(Features::X87).then_some(Type::F80));
    types
}

/// The most by which an address may differ from a symbol's and still be within its reach in the
/// small code model.
pub(crate) const SYMBOL_OFFSET_LIMIT: u64 = 16 << 20;

pub struct X86 {
    pub(crate) features: Features,
    pub(crate) module: ModuleSettings,
    pub(crate) system: System,
    pub(crate) convention: Convention,
    /// Whether the prologue and `alloca` call the system's routine that probes the stack.
    pub(crate) calls_probe: bool,
    spared_by_calls: PRegSet,
    /// Whether the function starts with `endbr64`.
    pub(crate) marks_entry: bool,
    pub(crate) preferred_vector_bits: Option<u32>,
    /// Whether vector registers may be used for what the program did not write with them.
    implicit_vectors: bool,
    legal_types: SmallVec<[Type; 20]>,
}

impl X86 {
    /// Whether the function has Windows' convention, on whatever system.
    pub(crate) fn is_win64(&self) -> bool {
        self.convention == Convention::Win64
    }

    /// Whether the instruction pointer reaches `global`, in this code model too.
    #[inline]
    pub(crate) fn reaches(&self, module: &Module, global: GlobalId) -> bool {
        let global = &module.globals[global];
        let is_large = |threshold| global.is_large_data(&module.types, threshold);
        self.system.is_near(global) && !self.module.large_data.is_some_and(is_large)
    }
}

impl Lowering for X86 {
    fn legal_types(&self) -> &[Type] {
        &self.legal_types
    }

    fn is_long_narrow(&self) -> bool {
        self.system.is_windows()
    }

    #[inline]
    fn register_class(&self, ty: Type) -> RegClass {
        if ty.is_int() {
            RegClass::Int
        } else if ty.scalar() == Type::I1 {
            RegClass::Vector
        } else {
            RegClass::Float
        }
    }

    fn action(&self, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
        (self.system.action(dag, kind, operands))
            .unwrap_or_else(|| actions::action(self.features, dag, kind, ty, operands))
    }

    fn lower(&self, dag: &mut Dag, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
        if self.system.action(dag, kind, operands).is_some() {
            return Some(system::lower_power(dag, kind, operands));
        }
        actions::lower(self.features, dag, kind, ty, operands)
    }

    fn offers(&self, kind: Kind, ty: Type, from: Type) -> bool {
        self.features.offers(kind, ty, from)
    }

    fn lower_shuffle(&self, dag: &mut Dag, sources: &[Node], wanted: &[i32]) -> Option<Node> {
        (dag.ty(sources[0]).scalar() != Type::I1)
            .then(|| shuffle::lower(dag, self.features, sources, wanted))?
    }

    fn lower_intrinsic(
        &self,
        dag: &mut Dag,
        name: &str,
        results: &[Type],
        operands: &[Node],
    ) -> Result<Option<Nodes>> {
        intrinsics::lower(self.features, dag, name, results, operands)
    }

    fn stack_align(&self) -> Align {
        Align::of(16)
    }

    fn stalls_on_spanning_loads(&self) -> bool {
        true
    }

    fn copy_types(&self) -> &[Type] {
        match self.implicit_vectors {
            true => &COPY_TYPES[usize::from(!self.features.contains(Features::AVX2))..],
            false => &COPY_TYPES[2..],
        }
    }

    fn has_atomic(&self, op: RmwOp, used: bool) -> bool {
        matches!(op, RmwOp::Xchg | RmwOp::Add | RmwOp::Sub)
            || !used && matches!(op, RmwOp::And | RmwOp::Or | RmwOp::Xor)
    }

    fn has_double_compare_exchange(&self) -> bool {
        self.features.contains(Features::CX16)
    }

    fn routine(&self, kind: Kind, from: Type, to: Type) -> Option<Routine> {
        self.system.routine(kind, from, to)
    }

    fn library_type(&self, ty: Type) -> Type {
        self.system.library_type(ty)
    }

    /// It runs the constructors, unless the start-up code has.
    fn start_routine(&self) -> Option<&'static str> {
        (self.system == System::MinGw).then_some("__main")
    }

    #[inline]
    fn convention(&self, stated: Convention, _: bool) -> Convention {
        use Convention::*;
        match stated {
            C | Fast | Cold | Tail if self.system.is_windows() => Win64,
            _ => stated,
        }
    }

    fn assign_arguments(&self, convention: Convention, parts: &[Part]) -> Result<Assignment> {
        let is_variadic = parts.first().is_some_and(|part| part.is_variadic);
        match convention {
            Convention::Aapcs | Convention::AapcsVfp => Err(Error::unsupported(format_args!(
                "the calling convention '{}'",
                convention.keyword()
            ))),
            Convention::PreserveMost | Convention::PreserveAll | Convention::FastTls
                if self.system.is_windows() =>
            {
                Err(Error::unsupported(format_args!(
                    "on Windows, the calling convention '{}'",
                    convention.keyword()
                )))
            }
            Convention::Win64 => Ok(windows::assign_arguments(parts)),
            Convention::PreserveNone if !is_variadic => {
                Ok(abi::assign_arguments(parts, &conventions::ALL_ARGUMENTS))
            }
            _ => Ok(abi::assign_arguments(parts, &abi::INTEGER_ARGUMENTS)),
        }
    }

    fn allows_tail_call(&self, callee: Convention) -> bool {
        conventions::allows_tail_call(self.convention, callee)
    }

    /// With the return address it is a multiple of 16, as in LLVM.
    fn popped_size(&self, size: u64) -> u64 {
        self.stack_align().round_up(size + 8) - 8
    }

    fn unnamed_registers(&self, named: &Assignment) -> Vec<(PReg, Type)> {
        match self.is_win64() {
            true => windows::unnamed_registers(named, self.features),
            false => abi::unnamed_registers(named, self.features),
        }
    }

    fn exception_registers(&self) -> [PReg; 2] {
        [registers::RAX, registers::RDX]
    }

    fn jump_assembly(&self, sets: bool) -> [&'static str; 2] {
        const SET: &str = "leaq 1f(%rip), %rcx; movq %rcx, 8(%rax); xorl %eax, %eax; jmp 2f
            1: endbr64; movl $$1, %eax; 2:";
        const ALL_LOST: &str = "={ax},{ax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},~{r9},~{r10},\
            ~{r11},~{r12},~{r13},~{r14},~{r15},~{memory}";
        const JUMP: &str = "movq 8(%rdi), %rax; movq (%rdi), %rbp; movq 16(%rdi), %rsp; jmp *%rax";
        // There, `llvm.frameaddress` is not the frame pointer, and vectors are preserved too.
        const SET_ON_WINDOWS: &str = "movq %rbp, (%rax); leaq 1f(%rip), %rcx; movq %rcx, 8(%rax)
            xorl %eax, %eax; jmp 2f; 1: endbr64; movl $$1, %eax; 2:";
        const ALL_LOST_ON_WINDOWS: &str = "={ax},{ax},~{rbx},~{rcx},~{rdx},~{rsi},~{rdi},~{r8},\
            ~{r9},~{r10},~{r11},~{r12},~{r13},~{r14},~{r15},~{xmm6},~{xmm7},~{xmm8},~{xmm9},\
            ~{xmm10},~{xmm11},~{xmm12},~{xmm13},~{xmm14},~{xmm15},~{memory}";
        match (sets, self.system.is_windows()) {
            (true, false) => [SET, ALL_LOST],
            (true, true) => [SET_ON_WINDOWS, ALL_LOST_ON_WINDOWS],
            (false, _) => [JUMP, "{di},~{memory}"],
        }
    }

    fn assign_results(&self, parts: &[Part]) -> Option<Assignment> {
        let uses_memory = self.system.is_windows() && parts.iter().any(|x| x.ty == Type::F80);
        abi::assign_results(parts).filter(|_| !uses_memory)
    }

    fn returns_result_pointer(&self) -> bool {
        true
    }

    fn va_list_size(&self) -> u64 {
        if self.is_win64() {
            8
        } else {
            abi::VA_LIST_SIZE
        }
    }

    fn variadic_area_size(&self) -> u64 {
        abi::SAVE_AREA_SIZE
    }

    fn lower_va_start(&self, dag: &mut Dag, list: Node, named: &Assignment) {
        match self.is_win64() {
            true => windows::lower_va_start(dag, list, named),
            false => abi::lower_va_start(dag, list, named),
        }
    }

    fn lower_va_arg(&self, dag: &mut Dag, list: Node, ty: Type, count: u32) -> Node {
        match self.is_win64() {
            true => windows::lower_va_arg(dag, list, ty, count),
            false => abi::lower_va_arg(dag, list, ty, count),
        }
    }

    fn asm_constraint(&self, code: &str, ty: Type) -> Option<Constraint> {
        lower::asm_constraint(code, ty)
    }

    fn asm_clobber(&self, name: &str) -> Option<Clobber> {
        lower::asm_clobber(self.features, name)
    }

    fn asm_registers(&self) -> PRegSet {
        PRegSet::from(&registers::environment(self.features, true))
    }
}

impl Target for X86 {
    type Inst = Inst;
    type Extras = lower::Extras;
    type Emitter = Emitter;

    const SPILL_UNIT: u32 = 8;
    const REFUSES_LOCAL_ABSOLUTES: bool = true;

    type Info = X86Info;

    fn new(
        module: ModuleSettings,
        attributes: &FunctionAttributes,
        options: &Options,
    ) -> Result<Self> {
        let mut features = Features::of_processor(
            attributes
                .text("target-cpu")
                .or(options.cpu.as_deref())
                .unwrap_or("x86-64"),
        );
        features.apply(attributes.text("target-features").unwrap_or(""))?;
        features.apply(&options.features)?;
        if attributes.text("use-soft-float") == Some("true") {
            features.apply("+soft-float")?;
        }
        let implicit_vectors =
            features.contains(Features::SSE2) && !attributes.has(FunctionFlags::NOIMPLICITFLOAT);
        let system = System::of(&options.triple);
        Ok(X86 {
            features,
            module,
            system,
            convention: Convention::C,
            calls_probe: system.is_windows() && attributes.string("no-stack-arg-probe").is_none(),
            spared_by_calls: PRegSet::empty(),
            marks_entry: module.marks_branch_targets && !attributes.has(FunctionFlags::NOCF_CHECK),
            preferred_vector_bits: attributes
                .text("prefer-vector-width")
                .and_then(|bits| bits.parse().ok()),
            implicit_vectors,
            legal_types: legal_types(features),
        })
    }

    fn info(&self) -> X86Info {
        X86Info::new(self)
    }

    fn survey(&mut self, _: &Module, function: &Function, settings: Settings) {
        self.convention = self.convention(settings.convention, false);
        if self.system.is_windows() && self.features.contains(Features::AVX) {
            let keeps_vectors = |inst| match function.op(inst).signature() {
                Some(site) => {
                    self.convention(function.signature(site).convention, false) == Convention::Win64
                        && !matches!(function.op(function.operand(inst, 0)), Op::InlineAsm(_))
                }
                None => true,
            };
            if function.all_insts().all(keeps_vectors) {
                self.spared_by_calls = conventions::WINDOWS_VECTORS;
            }
        }
    }

    #[inline]
    fn select(selector: &mut Selector<Self>, node: Node) -> Result<Option<VReg>> {
        lower::select(selector, node)
    }

    fn registers(&self, frame: &Frame) -> MachineEnv {
        let mut registers = registers::environment(self.features, frame.has_frame_pointer());
        if self.system.is_windows() {
            let classes = [VOLATILE, XMM].map(|class| class & self.callee_saved());
            for (class, saved) in classes.into_iter().enumerate() {
                registers.preferred_regs_by_class[class].intersect_from(saved.invert());
                registers.non_preferred_regs_by_class[class].union_from(saved);
            }
        }
        registers
    }

    fn spared_by_calls(&self) -> PRegSet {
        self.spared_by_calls
    }

    fn callee_saved(&self) -> PRegSet {
        conventions::preserved(self.convention, self.features)
    }

    fn spill_units(&self, class: RegClass) -> usize {
        if class == RegClass::Float { 2 } else { 1 }
    }

    fn emit(
        &self,
        emitter: &mut Emitter,
        function: &Finished<Inst>,
        extras: &Self::Extras,
    ) -> Result<(Code, Vec<LocalData>)> {
        emit::emit(self, emitter, function, extras)
    }

    fn assemble_module(module: &Module, _: &Options) -> Result<(Code, Arc<Definitions>)> {
        let mut emitter = Emitter::new();
        emitter.set_format(System::of(&module.triple).format());
        emitter.begin(GlobalId::NONE, false, false);
        let definitions = assemble_module(&mut emitter, &module.assembly)?;
        Ok((emitter.finish()?.0, definitions))
    }

    fn anchors(&self, function: &Finished<Inst>) -> Result<Anchors> {
        Ok(emit::anchors(self, function))
    }

    fn dwarf_register(&self, register: PReg, _: Type) -> Option<u16> {
        let number = register.hw_enc() as u16;
        Some(match register.class() {
            RegClass::Int => crate::registers::dwarf_number(register),
            RegClass::Float => 17 + number,
            RegClass::Vector => 118 + number,
        })
    }

    fn function_align(&self, for_size: bool) -> Align {
        // C++ keeps a flag in the lowest bit of a pointer to a member function.
        Align::of(if for_size { 2 } else { 16 })
    }
}
