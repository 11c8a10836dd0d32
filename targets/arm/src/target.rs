//! The target as code generation sees it.

use std::sync::Arc;

use rcc_codegen::abi::{Assignment, Part};
use rcc_codegen::asm::Definitions;
use rcc_codegen::constraints::{Clobber, Constraint};
use rcc_codegen::dag::{Dag, Kind, Node, Nodes};
use rcc_codegen::debug::Anchors;
use rcc_codegen::machine::{Finished, Frame, Renaming};
use rcc_codegen::select::Selector;
use rcc_codegen::target::{Action, Lowering, Routine, Target};
use rcc_codegen::{ModuleSettings, Options, Settings};
use rcc_ir::{
    Align, Convention, Error, Function, FunctionAttributes, FunctionFlags, GlobalId, Module,
    Result, RmwOp, Type,
};
use rcc_object::{Code, ElfTarget, LocalData};
use rcc_passes::Context;
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass, VReg};
use smallvec::SmallVec;

use crate::costs::ArmInfo;
use crate::encode::Writer;
use crate::features::Features;
use crate::inst::Bank;
use crate::registers::{ARGUMENTS, Unit, class_of, cores, rank};
use crate::selected::Selected;
use crate::{abi, emit, lower, mve, routines};

const INTEGER_TYPES: [Type; 4] = [Type::I32, Type::I1, Type::I8, Type::I16];
const COPY_TYPES: [Type; 3] = [Type::I32, Type::I16, Type::I8];
/// Attributes that ask for code that is not generated, unless they say "none" or "false".
const REFUSED_ATTRIBUTES: [&str; 5] = [
    "cmse_nonsecure_entry",
    "cmse_nonsecure_call",
    "sign-return-address",
    "branch-target-enforcement",
    "save-fp",
];

pub struct Arm {
    pub(crate) features: Features,
    usable: Features,
    pub(crate) module: ModuleSettings,
    pub(crate) unit: Unit,
    pub(crate) for_size: bool,
    pub(crate) is_naked: bool,
    /// For a handler of an exception on Armv7-A: how far the link register is past the place to
    /// return to. On Cortex-M, handlers are ordinary functions.
    pub(crate) exception_return: Option<i32>,
    hard_float: bool,
    legal_types: SmallVec<[Type; 16]>,
}

/// The features of a function with these attributes.
fn features_of(attributes: &FunctionAttributes, options: &Options) -> Result<Features> {
    let is_soft = attributes.text("use-soft-float") == Some("true");
    let lists = [
        attributes.text("target-features").unwrap_or(""),
        &options.features,
        if is_soft { "+soft-float" } else { "" },
    ];
    let cpu = attributes.text("target-cpu").or(options.cpu.as_deref());
    Features::new(&options.triple, cpu, &lists)
}

/// Whether the C convention passes floats in floating-point registers.
fn is_hard_float(options: &Options) -> bool {
    options
        .hard_float
        .unwrap_or_else(|| options.triple.is_hard_float())
}

/// All that any function of the module may use.
fn module_features(module: &Module, options: &Options) -> Result<Features> {
    let emitted = module.globals.values().filter(|global| global.is_emitted());
    let mut lists: Vec<&FunctionAttributes> = emitted
        .filter_map(|global| Some(&global.signature()?.attributes))
        .collect();
    lists.dedup_by(|next, kept| next.strings == kept.strings);
    let mut all = None;
    // A function whose features are wrong is reported with its name when it is compiled.
    for features in lists
        .into_iter()
        .filter_map(|attributes| features_of(attributes, options).ok())
    {
        all = Some(all.unwrap_or(features) | features);
    }
    all.map_or_else(|| features_of(&FunctionAttributes::default(), options), Ok)
}

/// The description of the module's object, whose attributes cover all of its functions.
pub fn elf_target(module: &Module, options: &Options) -> Result<ElfTarget> {
    let features = module_features(module, options)?;
    let is_pic = ModuleSettings::new(module, options)?.position_independent;
    Ok(crate::elf::target(
        module,
        features,
        is_hard_float(options),
        is_pic,
    ))
}

fn exception_return(kind: &str) -> Result<i32> {
    match kind {
        "" | "IRQ" | "FIQ" | "ABORT" => Ok(4),
        "SWI" | "UNDEF" => Ok(0),
        _ => Err(Error::unsupported(format_args!(
            "the kind of interrupt \"{kind:.40}\""
        ))),
    }
}

impl Arm {
    #[inline]
    pub(crate) fn has(&self, features: Features) -> bool {
        self.usable.contains(features)
    }

    fn set_unit(&mut self, bank: Bank) {
        self.unit = Unit(bank);
        self.legal_types = SmallVec::from_slice(&INTEGER_TYPES);
        let floats = [
            (Type::F32, self.has(Features::FP_REGISTERS)),
            (Type::F64, self.has(Features::DOUBLE) && bank != Bank::S),
            (Type::F16, self.has(Features::HALF_CONVERSION)),
        ];
        self.legal_types.extend(
            floats
                .into_iter()
                .filter_map(|(ty, is_there)| is_there.then_some(ty)),
        );
        if bank == Bank::Q {
            let elements = [Type::I32, Type::I16, Type::I8, Type::F32, Type::F16];
            let held = elements
                .into_iter()
                .filter(|ty| self.legal_types.contains(ty));
            let vectors: SmallVec<[Type; 5]> = held.map(mve::full).collect();
            self.legal_types.extend(vectors);
            self.legal_types
                .extend([4, 8, 16].map(|lanes| Type::I1.vector(lanes)));
        }
    }

    /// Whether the function has vectors, and the processor has registers for them.
    pub(crate) fn has_vectors(&self, function: &Function) -> bool {
        self.has(Features::MVE) && function.value_types().any(Type::is_vector)
    }
}

impl Lowering for Arm {
    fn legal_types(&self) -> &[Type] {
        &self.legal_types
    }

    #[inline]
    fn register_class(&self, ty: Type) -> RegClass {
        class_of(ty)
    }

    fn action(&self, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
        self.action_for(dag, kind, ty, operands)
    }

    fn lower(&self, dag: &mut Dag, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
        self.lower_vector(dag, kind, ty, operands)
    }

    fn offers(&self, kind: Kind, ty: Type, from: Type) -> bool {
        mve::offers(kind, ty, from)
    }

    fn widens_lanes(&self) -> bool {
        true
    }

    fn prepare(&self, function: &mut Function, context: &mut Context) {
        self.prepare_function(function, context);
    }

    fn lower_intrinsic(
        &self,
        dag: &mut Dag,
        name: &str,
        results: &[Type],
        operands: &[Node],
    ) -> Result<Option<Nodes>> {
        match name.strip_prefix("arm.") {
            Some(name) if let Some(name) = name.strip_prefix("mve.") => {
                self.vector_intrinsic(dag, name, results, operands)
            }
            Some(name) => self.scalar_intrinsic(dag, name, results, operands),
            None => Ok(None),
        }
    }

    fn stack_align(&self) -> Align {
        Align::of(8)
    }

    fn copy_types(&self) -> &[Type] {
        &COPY_TYPES
    }

    fn has_atomic(&self, op: RmwOp, _: bool) -> bool {
        emit::has_atomic_loop(op)
    }

    fn has_double_compare_exchange(&self) -> bool {
        !self.has(Features::M_PROFILE)
    }

    fn has_double_atomic_load(&self) -> bool {
        self.has_double_compare_exchange()
    }

    fn has_double_shift(&self) -> bool {
        true
    }

    fn has_soft_float(&self) -> bool {
        true
    }

    fn prefers_division(&self) -> bool {
        self.for_size && self.has(Features::DIVIDE)
    }

    fn routine(&self, kind: Kind, from: Type, to: Type) -> Option<Routine> {
        routines::routine(kind, from, to)
    }

    fn convention(&self, stated: Convention, variadic: bool) -> Convention {
        let may_use_vfp = !variadic && self.has(Features::FP_REGISTERS);
        match stated {
            Convention::PreserveMost | Convention::PreserveAll => Convention::Aapcs,
            Convention::Tail => self.convention(Convention::C, variadic),
            Convention::C | Convention::Cold if may_use_vfp && self.hard_float => {
                Convention::AapcsVfp
            }
            Convention::Fast | Convention::AapcsVfp if may_use_vfp => Convention::AapcsVfp,
            Convention::C | Convention::Cold | Convention::Fast | Convention::AapcsVfp => {
                Convention::Aapcs
            }
            _ => stated,
        }
    }

    #[inline]
    fn carrier(&self, convention: Convention, ty: Type) -> Option<Type> {
        (!ty.is_int()).then_some(())?;
        let carrier = abi::carrier(convention, ty, self.legal_types.contains(&ty));
        // Whether a function holds other vectors in vector registers is its own affair.
        let is_odd = self.has(Features::MVE) && ty.is_vector() && !abi::is_vfp_candidate(ty);
        carrier.or(is_odd.then_some(Type::I32))
    }

    fn trusts_extensions(&self) -> bool {
        true
    }

    fn allows_tail_call(&self, _: Convention) -> bool {
        self.exception_return.is_none()
    }

    fn popped_size(&self, size: u64) -> u64 {
        self.stack_align().round_up(size)
    }

    fn unnamed_registers(&self, named: &Assignment) -> Vec<(PReg, Type)> {
        let is_free = |register: &PReg| named.registers().all(|other| other != *register);
        let free = ARGUMENTS.into_iter().filter(is_free);
        free.map(|register| (register, Type::I32)).collect()
    }

    fn exception_registers(&self) -> [PReg; 2] {
        [ARGUMENTS[0], ARGUMENTS[1]]
    }

    /// The C++ library keeps its own list of the exceptions for which cleanups are running.
    fn resume_routine(&self, personality: &[u8]) -> Option<&'static str> {
        (personality == b"__gxx_personality_v0").then_some("__cxa_end_cleanup")
    }

    /// The fourth word keeps the base pointer.
    fn jump_assembly(&self, sets: bool) -> [&'static str; 2] {
        const SET: &str = "adr r1, 1f; adds r1, #1; str r1, [r0, #4]; str r6, [r0, #12]
            movs r0, #0; b 2f; .p2align 2; 1: movs r0, #1; 2:";
        const ALL_LOST: &str = "={r0},0,~{r1},~{r2},~{r3},~{r4},~{r5},~{r8},~{r9},~{r10},~{r11},\
            ~{r12},~{lr},~{q4},~{q5},~{q6},~{q7},~{memory}";
        const JUMP: &str =
            "ldr r1, [r0, #8]; mov sp, r1; ldr r7, [r0]; ldr r6, [r0, #12]; ldr pc, [r0, #4]";
        if sets {
            [SET, ALL_LOST]
        } else {
            [JUMP, "{r0},~{memory}"]
        }
    }

    fn assign_arguments(&self, convention: Convention, parts: &[Part]) -> Result<Assignment> {
        match convention {
            Convention::Aapcs | Convention::AapcsVfp => Ok(abi::assign_arguments(parts)),
            _ => Err(Error::unsupported(format_args!(
                "the calling convention '{}'",
                convention.keyword()
            ))),
        }
    }

    fn assign_results(&self, parts: &[Part]) -> Option<Assignment> {
        abi::assign_results(parts, |ty| match ty.is_vector() {
            true => self.has(Features::NEON),
            false => ty.is_float() && self.has(Features::FP_REGISTERS),
        })
    }

    fn check_passable(&self, _: &[Part]) -> Result<()> {
        Ok(())
    }

    fn returns_result_pointer(&self) -> bool {
        false
    }

    fn va_list_size(&self) -> u64 {
        4
    }

    fn variadic_area_size(&self) -> u64 {
        0
    }

    fn lower_va_start(&self, dag: &mut Dag, list: Node, named: &Assignment) {
        abi::lower_va_start(dag, list, named);
    }

    fn lower_va_arg(&self, dag: &mut Dag, list: Node, ty: Type, count: u32) -> Node {
        abi::lower_va_arg(dag, list, u64::from(ty.bits().div_ceil(8) * count))
    }

    fn asm_constraint(&self, code: &str, ty: Type) -> Option<Constraint> {
        self.constraint(code, ty)
    }

    fn asm_clobber(&self, name: &str) -> Option<Clobber> {
        self.clobber(name)
    }

    fn asm_registers(&self) -> PRegSet {
        let frame = Frame {
            is_dynamic: true,
            ..Frame::default()
        };
        PRegSet::from(&self.registers(&frame))
    }
}

impl Target for Arm {
    type Inst = Selected;
    type Extras = lower::Extras;
    type Emitter = emit::Emitter;
    type Info = ArmInfo;

    const SPILL_UNIT: u32 = 4;
    const DROPS_WEAK_BRANCHES: bool = true;

    fn new(
        module: ModuleSettings,
        attributes: &FunctionAttributes,
        options: &Options,
    ) -> Result<Self> {
        let is_asked = |key: &&str| {
            attributes
                .text(key)
                .is_some_and(|value| !matches!(value, "none" | "false"))
        };
        if let Some(key) = REFUSED_ATTRIBUTES.into_iter().find(is_asked) {
            return Err(Error::unsupported(format_args!("the attribute \"{key}\"")));
        }
        let features = features_of(attributes, options)?;
        let interrupt = attributes
            .text("interrupt")
            .filter(|_| !features.contains(Features::M_PROFILE));
        let mut target = Arm {
            features,
            usable: features.usable(),
            module,
            unit: Unit(Bank::S),
            for_size: false,
            is_naked: attributes.has(FunctionFlags::NAKED),
            exception_return: interrupt.map(exception_return).transpose()?,
            hard_float: is_hard_float(options),
            legal_types: SmallVec::new(),
        };
        target.set_unit(Bank::S);
        Ok(target)
    }

    fn info(&self) -> ArmInfo {
        ArmInfo {
            features: self.usable,
        }
    }

    /// Picks the unit. Without a double in the IR, the few that legalisation makes are soft.
    fn survey(&mut self, _: &Module, function: &Function, settings: Settings) {
        self.for_size = settings.for_size;
        let is_double = |ty: Type| ty.is_primitive() && ty.scalar() == Type::F64;
        if self.has_vectors(function) {
            self.set_unit(Bank::Q);
        } else if self.has(Features::DOUBLE) && function.value_types().any(is_double) {
            self.set_unit(Bank::D);
        }
    }

    #[inline]
    fn select(selector: &mut Selector<Self>, node: Node) -> Result<Option<VReg>> {
        lower::select(selector, node)
    }

    fn registers(&self, frame: &Frame) -> MachineEnv {
        self.unit.environment(self.features, frame)
    }

    fn callee_saved(&self) -> PRegSet {
        match self.exception_return {
            _ if self.is_naked => PRegSet::empty(),
            Some(_) => self.unit.callee_saved() | cores([0, 1, 2, 3, 12]),
            None => self.unit.callee_saved(),
        }
    }

    fn renaming(&self, frame: &Frame) -> Option<Renaming<Selected>> {
        let mut order: SmallVec<[PReg; 48]> =
            PRegSet::from(&self.registers(frame)).into_iter().collect();
        order.sort_by_key(|&register| rank(register));
        Some(Renaming {
            order,
            short: cores(0..8),
            short_form: crate::short_forms::short_form,
        })
    }

    fn spill_units(&self, class: RegClass) -> usize {
        if class == RegClass::Float {
            self.unit.span()
        } else {
            1
        }
    }

    fn emit(
        &self,
        emitter: &mut emit::Emitter,
        function: &Finished<Selected>,
        extras: &Self::Extras,
    ) -> Result<(Code, Vec<LocalData>)> {
        emit::emit(self, emitter, function, extras)
    }

    fn assemble_module(module: &Module, options: &Options) -> Result<(Code, Arc<Definitions>)> {
        let mut writer = Writer::default();
        writer.begin(GlobalId::NONE, module_features(module, options)?, false);
        let definitions = writer.module_asm(&module.assembly)?;
        Ok((writer.finish()?.0, definitions))
    }

    fn anchors(&self, function: &Finished<Selected>) -> Result<Anchors> {
        emit::anchors(self, function)
    }

    fn dwarf_register(&self, register: PReg, ty: Type) -> Option<u16> {
        emit::dwarf_register(self, register, ty)
    }

    fn function_align(&self, for_size: bool) -> Align {
        Align::of(if for_size { 2 } else { 4 })
    }
}
