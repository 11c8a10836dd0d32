//! Turns a module into machine code, and that into an object file or assembly.

// A build for DXIL alone makes no processor.
#![cfg_attr(
    not(any(feature = "x86-64", feature = "arm", feature = "aarch64")),
    allow(dead_code)
)]

use std::sync::Arc;

use rcc_analysis::{GenericTarget, TargetInfos};
use rcc_codegen::target::Target;
use rcc_codegen::{Generator, ModuleSettings, Options};
use rcc_ir::{Architecture, BinaryFormat, Module, Threads, Type};
use rcc_object::{Assembled, CompiledFunction, ElfTarget};

use crate::bodies::Bodies;
use crate::compile::Job;
use crate::{Emit, Error, ErrorKind, FloatAbi, RelocationModel, Result, targets};

type CheckNames = fn(cpu: Option<&str>, features: &str) -> rcc_ir::Result<()>;
type DescribeFile = fn(&Module, &Options) -> rcc_ir::Result<ElfTarget>;
type CompileBodies = fn(&Module, Bodies, &Options, ModuleSettings, &Threads) -> Result<Bare>;
/// The functions' code, and that of the module's assembly.
type Bare = (Vec<CompiledFunction>, Assembled);

/// A family of processors, without the type of its code generator.
pub struct Processor {
    pub target_infos: fn(Options) -> TargetInfos<'static>,
    pointer_bits: u32,
    check_names: CheckNames,
    describe_file: DescribeFile,
    compile_bodies: CompileBodies,
}

impl Processor {
    pub fn new<T: Target>(
        pointer_bits: u32,
        check_names: CheckNames,
        describe_file: DescribeFile,
    ) -> Self {
        Processor {
            target_infos: target_infos::<T>,
            pointer_bits,
            check_names,
            describe_file,
            compile_bodies: compile_bodies::<T>,
        }
    }
}

/// A module's code, and what is needed to lay it out.
pub struct Generated {
    pub functions: Vec<CompiledFunction>,
    pub assembled: Assembled,
    pub layout: rcc_object::Options,
    pub file: ElfTarget,
}

impl Job<'_> {
    /// An object file or assembly.
    pub fn write_code(&self, module: &Module, bodies: Bodies) -> Result<Vec<u8>> {
        let Generated {
            functions,
            assembled,
            layout,
            file,
        } = self.generate(module, bodies)?;
        let written = match self.emit {
            Emit::Assembly => rcc_object::write_assembly(module, &functions, &layout, &file),
            _ => rcc_object::write_object(module, &functions, &assembled, &layout, &file),
        };
        written.map_err(ErrorKind::Compile.wrap())
    }

    pub fn generate(&self, module: &Module, bodies: Bodies) -> Result<Generated> {
        let (processor, options) = (processor(module)?, self.code_options());
        (processor.check_names)(options.cpu.as_deref(), &options.features)
            .map_err(ErrorKind::Target.wrap())?;
        let file =
            (processor.describe_file)(module, &options).map_err(ErrorKind::Compile.wrap())?;
        let settings = ModuleSettings::new(module, &options).map_err(ErrorKind::Compile.wrap())?;
        let (functions, assembled) =
            (processor.compile_bodies)(module, bodies, &options, settings, &self.threads)?;
        Ok(Generated {
            functions,
            assembled,
            layout: rcc_object::Options {
                function_sections: self.options.function_sections,
                data_sections: self.options.data_sections,
                pic: settings.position_independent,
                large_data: settings.large_data,
            },
            file,
        })
    }

    pub fn code_options(&self) -> Options {
        let (target, options) = (&self.target, self.options);
        Options {
            triple: target.triple.clone(),
            hard_float: target.float_abi.map(|abi| abi == FloatAbi::Hard),
            level: options.level.internal(),
            assembly: self.emit == Emit::Assembly,
            cpu: target.cpu.clone(),
            features: target.features.clone(),
            position_independent: (options.relocation_model).map(|x| x == RelocationModel::Pic),
            frame_pointer: options.frame_pointer.map(|kept| kept.internal()),
            verify: options.verify_each,
        }
    }
}

fn processor(module: &Module) -> Result<Processor> {
    let triple = &module.triple;
    let fits = |processor: &Processor| {
        let has_format = match triple.binary_format() {
            BinaryFormat::Elf => {
                !triple.is_windows() && !triple.operating_system().is_like_darwin()
            }
            BinaryFormat::Coff => triple.architecture() == Architecture::X86_64,
            BinaryFormat::Macho => triple.is_macos() && !triple.is_arm(),
            _ => false,
        };
        has_format && module.layout().scalar_bits(Type::PTR) == processor.pointer_bits
    };
    targets::processor(triple).filter(fits).ok_or_else(|| {
        let reason = match targets::missing_feature(triple) {
            Some(feature) => format!("needs the cargo feature '{feature}' of rcc-backend"),
            None => "is not supported".to_owned(),
        };
        let message = format_args!("generating code for {triple} {reason}");
        Error::new(ErrorKind::Target, message)
    })
}

fn target_infos<T: Target>(options: Options) -> TargetInfos<'static> {
    TargetInfos::new(move |attributes| {
        match T::new(ModuleSettings::default(), attributes, &options) {
            Ok(target) => Arc::new(target.info()),
            // Code generation reports it, if the function gets that far.
            Err(_) => Arc::new(GenericTarget),
        }
    })
}

fn compile_bodies<T: Target>(
    module: &Module,
    bodies: Bodies,
    options: &Options,
    settings: ModuleSettings,
    threads: &Threads,
) -> Result<Bare> {
    let (assembled, definitions) = match module.assembly.is_empty() {
        true => Default::default(),
        false => {
            let (code, definitions) =
                T::assemble_module(module, options).map_err(ErrorKind::Compile.wrap())?;
            (code.assembled().clone(), definitions)
        }
    };
    let generator = || Generator::<T>::new(module, options, settings, definitions.clone());
    let compiled = bodies.try_map(module, threads, generator, Generator::compile)?;
    Ok((compiled.into_iter().flatten().collect(), assembled))
}
