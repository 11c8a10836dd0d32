//! The target as code generation and the optimiser see it.

use std::sync::Arc;

use rcc_codegen::abi::{Assignment, Part};
use rcc_codegen::asm::Definitions;
use rcc_codegen::constraints::{Clobber, Constraint};
use rcc_codegen::dag::{Dag, Kind, Node, Nodes};
use rcc_codegen::debug::Anchors;
use rcc_codegen::machine::{Finished, Frame, Renaming, ShortForm};
use rcc_codegen::select::Selector;
use rcc_codegen::target::{Action, Lowering, Target};
use rcc_codegen::{ModuleSettings, Options, Settings};
use rcc_ir::{
    Align, BinaryFormat, Convention, Error, Function, FunctionAttributes, FunctionFlags, Global,
    GlobalId, GlobalKind, Linkage, Module, Result, RmwOp, Type, Visibility,
};
use rcc_object::{Code, Format, LocalData};
use rcc_passes::{Context, Level};
use regalloc2::{MachineEnv, PReg, PRegSet, RegClass, VReg};

use crate::costs::AArch64Info;
use crate::encode::{INSTRUCTION_ALIGN, Writer};
use crate::features::Features;
use crate::registers::{self, HALF_SAVED, general};
use crate::selected::Selected;
use crate::{abi, actions, emit, intrinsics, lower, prepare};

const INTEGER_TYPES: usize = 5;
/// A short vector of integers is held in the first of these that has as many lanes.
const LEGAL_TYPES: [Type; 24] = [
    Type::I64,
    Type::I32,
    Type::I1,
    Type::I8,
    Type::I16,
    Type::F64,
    Type::F32,
    Type::F128,
    Type::F16,
    Type::BF16,
    Type::I32.vector(2),
    Type::I16.vector(4),
    Type::I8.vector(8),
    Type::I64.vector(2),
    Type::I32.vector(4),
    Type::I16.vector(8),
    Type::I8.vector(16),
    Type::F64.vector(2),
    Type::F32.vector(4),
    Type::F32.vector(2),
    Type::F16.vector(8),
    Type::F16.vector(4),
    Type::BF16.vector(8),
    Type::BF16.vector(4),
];
const COPY_TYPES: [Type; 5] = [
    Type::I64.vector(2),
    Type::I64,
    Type::I32,
    Type::I16,
    Type::I8,
];

/// Which functions sign their return address.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Signing {
    None,
    /// Those that store it.
    NonLeaf,
    All,
}

pub struct AArch64 {
    pub(crate) features: Features,
    pub(crate) module: ModuleSettings,
    pub(crate) is_apple: bool,
    pub(crate) convention: Convention,
    pub(crate) signing: Signing,
    /// Whether the places that indirect branches go to must be marked.
    pub(crate) marks_branch_targets: bool,
    /// Whether a value of more than 64 bits may be in a vector register when a call is made.
    pub(crate) holds_wide: bool,
    for_least_size: bool,
    /// Whether vector registers may be used for what the program did not write with them.
    pub(crate) implicit_vectors: bool,
}

/// Whether `adrp` reaches `global` without the global offset table.
pub(crate) fn is_near(global: &Global, is_apple: bool) -> bool {
    // Mach-O interposes only weak definitions, so front ends do not mark the others.
    let is_strong = matches!(global.linkage, Linkage::External) && global.is_emitted();
    let is_local = match is_apple {
        true => is_strong || global.linkage.is_local() || global.visibility == Visibility::Hidden,
        false => global.binds_locally(),
    };
    is_local
        && global.linkage != Linkage::ExternWeak
        && global.thread_local.is_none()
        && !matches!(global.kind, GlobalKind::IFunc { .. })
}

fn signing(attributes: &FunctionAttributes) -> Result<Signing> {
    let signing = match attributes.text("sign-return-address") {
        None | Some("none") => Signing::None,
        Some("all") => Signing::All,
        Some(_) => Signing::NonLeaf,
    };
    if signing != Signing::None && attributes.text("sign-return-address-key") == Some("b_key") {
        return Err(Error::unsupported(
            "signing return addresses with the B key",
        ));
    }
    let refused = [
        "ptrauth-returns",
        "ptrauth-calls",
        "branch-protection-pauth-lr",
    ];
    match refused
        .into_iter()
        .find(|key| attributes.text(key).is_some_and(|value| value != "false"))
    {
        Some(key) => Err(Error::unsupported(format_args!("the attribute \"{key}\""))),
        None => Ok(signing),
    }
}

/// Whether some part of a `ty` fills a vector register, or may once it is legal.
fn is_wide(module: &Module, ty: Type) -> bool {
    module
        .types
        .any_leaf(ty, |leaf| leaf.is_vector() || leaf == Type::F128)
}

impl AArch64 {
    #[inline]
    pub(crate) fn has(&self, features: Features) -> bool {
        self.features.contains(features)
    }

    pub(crate) fn format(&self) -> Format {
        if self.is_apple {
            Format::MachO
        } else {
            Format::Elf
        }
    }

    /// What a call changes, as the allocator must see it.
    pub(crate) fn call_clobbers(&self, convention: Convention) -> PRegSet {
        let halves = if self.holds_wide {
            HALF_SAVED
        } else {
            PRegSet::empty()
        };
        registers::clobbered(convention) | halves
    }
}

impl Lowering for AArch64 {
    fn legal_types(&self) -> &[Type] {
        &LEGAL_TYPES[..if self.has(Features::FP) {
            LEGAL_TYPES.len()
        } else {
            INTEGER_TYPES
        }]
    }

    #[inline]
    fn register_class(&self, ty: Type) -> RegClass {
        if ty.is_int() {
            RegClass::Int
        } else {
            RegClass::Float
        }
    }

    fn action(&self, dag: &Dag, kind: Kind, ty: Type, operands: &[Node]) -> Action {
        actions::action(self, dag, kind, ty, operands)
    }

    fn lower(&self, dag: &mut Dag, kind: Kind, ty: Type, operands: &[Node]) -> Option<Node> {
        actions::lower(dag, kind, ty, operands)
    }

    fn offers(&self, kind: Kind, ty: Type, from: Type) -> bool {
        actions::offers(self, kind, ty, from)
    }

    fn widens_lanes(&self) -> bool {
        true
    }

    fn prepare(&self, function: &mut Function, context: &mut Context) {
        if self.has(Features::FP) && function.value_types().any(|ty| ty.is_vector()) {
            prepare::form_groups(context.module, function, self.has(Features::STRICT_ALIGN));
        }
    }

    fn lower_intrinsic(
        &self,
        dag: &mut Dag,
        name: &str,
        results: &[Type],
        operands: &[Node],
    ) -> Result<Option<Nodes>> {
        intrinsics::lower(dag, name, results, operands)
    }

    fn stack_align(&self) -> Align {
        Align::of(16)
    }

    fn copy_types(&self) -> &[Type] {
        &COPY_TYPES[usize::from(!self.implicit_vectors)..]
    }

    fn has_atomic(&self, op: RmwOp, _: bool) -> bool {
        use RmwOp::*;
        matches!(op, Xchg | Add | Sub | And | Or | Xor)
            || matches!(op, Max | Min | UMax | UMin) && self.has(Features::LSE)
    }

    fn has_double_compare_exchange(&self) -> bool {
        true
    }

    fn has_soft_float(&self) -> bool {
        true
    }

    fn prefers_division(&self) -> bool {
        self.for_least_size
    }

    fn is_long_double_quad(&self) -> bool {
        !self.is_apple
    }

    /// A vector of one lane is in a vector register too.
    fn carrier(&self, _: Convention, ty: Type) -> Option<Type> {
        let is_single = ty.is_vector() && ty.lanes() == 1 && self.has(Features::FP);
        (is_single && ty.has_ints() && matches!(ty.bits(), 8 | 16 | 32 | 64)).then_some(Type::F64)
    }

    fn packs_stack_arguments(&self) -> bool {
        self.is_apple
    }

    fn allows_tail_call(&self, callee: Convention) -> bool {
        let [own, other] = [self.convention, callee].map(registers::preserved);
        own & other == own
    }

    fn popped_size(&self, size: u64) -> u64 {
        self.stack_align().round_up(size)
    }

    fn unnamed_registers(&self, named: &Assignment) -> Vec<(PReg, Type)> {
        abi::unnamed_registers(named, self.has(Features::FP))
    }

    fn exception_registers(&self) -> [PReg; 2] {
        [general(0), general(1)]
    }

    fn jump_assembly(&self, sets: bool) -> [&'static str; 2] {
        const SET: &str =
            "adr x1, 1f\nstr x1, [x0, #8]\nmov w0, #0\nb 2f\n1: bti j\nmov w0, #1\n2:";
        const ALL_LOST: &str = "={x0},{x0},~{x1},~{x2},~{x3},~{x4},~{x5},~{x6},~{x7},~{x8},~{x9},\
            ~{x10},~{x11},~{x12},~{x13},~{x14},~{x15},~{x16},~{x19},~{x20},~{x21},~{x22},~{x23},\
            ~{x24},~{x25},~{x26},~{x27},~{x28},~{x30},~{d8},~{d9},~{d10},~{d11},~{d12},~{d13},\
            ~{d14},~{d15},~{memory}";
        const JUMP: &str = "ldp x29, x1, [x0]\nldr x0, [x0, #16]\nmov sp, x0\nbr x1";
        if sets {
            [SET, ALL_LOST]
        } else {
            [JUMP, "{x0},~{memory}"]
        }
    }

    fn assign_arguments(&self, convention: Convention, parts: &[Part]) -> Result<Assignment> {
        use Convention::*;
        match convention {
            SysV64 | Win64 | Aapcs | AapcsVfp => Err(Error::unsupported(format_args!(
                "the calling convention '{}'",
                convention.keyword()
            ))),
            _ => Ok(abi::assign_arguments(convention, parts, self.is_apple)),
        }
    }

    fn assign_results(&self, parts: &[Part]) -> Option<Assignment> {
        abi::assign_results(parts)
    }

    fn returns_result_pointer(&self) -> bool {
        false
    }

    fn va_list_size(&self) -> u64 {
        if self.is_apple { 8 } else { abi::VA_LIST_SIZE }
    }

    fn variadic_area_size(&self) -> u64 {
        if self.is_apple {
            0
        } else {
            abi::SAVE_AREA_SIZE
        }
    }

    fn lower_va_start(&self, dag: &mut Dag, list: Node, named: &Assignment) {
        abi::lower_va_start(dag, list, named, self.is_apple);
    }

    fn lower_va_arg(&self, dag: &mut Dag, list: Node, ty: Type, count: u32) -> Node {
        abi::lower_va_arg(dag, list, ty, count, self.is_apple)
    }

    fn asm_constraint(&self, code: &str, ty: Type) -> Option<Constraint> {
        lower::asm_constraint(code, ty)
    }

    fn asm_clobber(&self, name: &str) -> Option<Clobber> {
        lower::asm_clobber(name)
    }

    fn asm_registers(&self) -> PRegSet {
        PRegSet::from(&registers::environment(self.features.reserved()))
    }
}

impl Target for AArch64 {
    type Inst = Selected;
    type Extras = lower::Extras;
    type Emitter = Writer;

    const SPILL_UNIT: u32 = 8;
    const DROPS_WEAK_BRANCHES: bool = true;

    type Info = AArch64Info;

    fn new(
        module: ModuleSettings,
        attributes: &FunctionAttributes,
        options: &Options,
    ) -> Result<Self> {
        let cpu = attributes.text("target-cpu").or(options.cpu.as_deref());
        let own = attributes.text("target-features").unwrap_or("");
        let mut features = Features::new(cpu, [own, &options.features])?;
        if attributes.text("use-soft-float") == Some("true") || options.hard_float == Some(false) {
            features -= Features::FP | Features::NEON;
        }
        let marks = attributes.text("branch-target-enforcement");
        Ok(AArch64 {
            features,
            module,
            is_apple: options.triple.binary_format() == BinaryFormat::Macho,
            convention: Convention::C,
            signing: signing(attributes)?,
            marks_branch_targets: marks.is_some_and(|value| value != "false"),
            holds_wide: true,
            for_least_size: options.level == Level::Oz || attributes.has(FunctionFlags::MINSIZE),
            implicit_vectors: features.contains(Features::NEON)
                && !attributes.has(FunctionFlags::NOIMPLICITFLOAT),
        })
    }

    fn info(&self) -> AArch64Info {
        AArch64Info {
            features: self.features,
            is_apple: self.is_apple,
        }
    }

    fn survey(&mut self, module: &Module, function: &Function, settings: Settings) {
        self.convention = settings.convention;
        // A variadic function may pass on whole registers.
        self.holds_wide = self.convention == Convention::PreserveAll
            || function.own_signature(module).is_variadic()
            || function.value_types().any(|ty| is_wide(module, ty));
    }

    #[inline]
    fn select(selector: &mut Selector<Self>, node: Node) -> Result<Option<VReg>> {
        lower::select(selector, node)
    }

    fn registers(&self, _: &Frame) -> MachineEnv {
        registers::environment(self.features.reserved())
    }

    fn callee_saved(&self) -> PRegSet {
        registers::preserved(self.convention)
    }

    fn spared_by_calls(&self) -> PRegSet {
        match self.convention {
            Convention::PreserveAll => PRegSet::empty(),
            _ => HALF_SAVED,
        }
    }

    fn renaming(&self, frame: &Frame) -> Option<Renaming<Selected>> {
        let all = self.registers(frame);
        let sets = all
            .preferred_regs_by_class
            .into_iter()
            .chain(all.non_preferred_regs_by_class);
        Some(Renaming {
            order: sets.flatten().collect(),
            short: PRegSet::from(&all),
            short_form: |_| ShortForm::Never,
        })
    }

    fn spill_units(&self, class: RegClass) -> usize {
        if class == RegClass::Float { 2 } else { 1 }
    }

    fn emit(
        &self,
        writer: &mut Writer,
        function: &Finished<Selected>,
        extras: &Self::Extras,
    ) -> Result<(Code, Vec<LocalData>)> {
        emit::emit(self, writer, function, extras)
    }

    fn assemble_module(module: &Module, _: &Options) -> Result<(Code, Arc<Definitions>)> {
        let mut writer = Writer::default();
        writer.set_format(Format::of(&module.triple));
        writer.begin(GlobalId::NONE, false, false);
        let definitions = writer.module_asm(&module.assembly)?;
        Ok((writer.finish()?.0, definitions))
    }

    fn anchors(&self, function: &Finished<Selected>) -> Result<Anchors> {
        Ok(emit::anchors(self, function))
    }

    fn dwarf_register(&self, register: PReg, _: Type) -> Option<u16> {
        Some(registers::dwarf_number(register))
    }

    fn function_align(&self, for_size: bool) -> Align {
        if for_size {
            INSTRUCTION_ALIGN
        } else {
            Align::of(16)
        }
    }
}
