//! Turns a module into an object file or assembly, with the target that its triple names.

use std::sync::Arc;

use rcc_analysis::{GenericTarget, TargetInfos};
use rcc_arm::Arm;
use rcc_codegen::target::Target;
use rcc_codegen::{Generator, ModuleSettings};
use rcc_ir::{Architecture, BinaryFormat, Error, Module, Program, Triple, Type};
use rcc_object::ElfTarget;
use rcc_x86_64::X86;

use crate::bodies::Bodies;
use crate::failure::Failure;
use crate::options::{Emit, FloatAbi, Options, RelocationModel};

/// What the optimiser may assume. It runs for a triple without a code generator too.
pub fn target_infos(triple: &Triple, options: &Options) -> TargetInfos<'static> {
    match triple.architecture() {
        Architecture::X86_64 => infos_for::<X86>(triple, options),
        _ if triple.is_arm() => infos_for::<Arm>(triple, options),
        _ if triple.is_dxil() => TargetInfos::new(|_| Arc::new(rcc_dxil::Dxil)),
        _ => TargetInfos::generic(),
    }
}

fn infos_for<T: Target>(triple: &Triple, options: &Options) -> TargetInfos<'static> {
    let options = code_options(triple, options);
    TargetInfos::new(move |attributes| {
        match T::new(ModuleSettings::default(), attributes, &options) {
            Ok(target) => Arc::new(target.info()),
            // Code generation reports it, if the function gets that far.
            Err(_) => Arc::new(GenericTarget),
        }
    })
}

pub fn generate(module: &Module, bodies: Bodies, options: &Options) -> Result<Vec<u8>, Failure> {
    let triple = &module.triple;
    match (
        triple.architecture(),
        triple.binary_format(),
        module.layout().scalar_bits(Type::PTR),
    ) {
        (Architecture::X86_64, BinaryFormat::Elf, 64)
            if options.float_abi != Some(FloatAbi::Soft) =>
        {
            rcc_x86_64::check_names(options.cpu.as_deref(), &options.features)?;
            let settings = ModuleSettings::new(module, &code_options(triple, options))?;
            generate_for::<X86>(module, bodies, options, &rcc_x86_64::elf::target(settings))
        }
        (Architecture::X86_64, BinaryFormat::Elf, 64) => {
            Err(Error::unsupported("the soft float ABI on x86-64").into())
        }
        (_, BinaryFormat::Elf, 32) if triple.is_arm() => {
            rcc_arm::check_names(options.cpu.as_deref(), &options.features)?;
            let elf = rcc_arm::elf_target(module, &code_options(triple, options))?;
            generate_for::<Arm>(module, bodies, options, &elf)
        }
        _ => Err(Error::unsupported(format_args!("generating code for {triple}")).into()),
    }
}

/// A container, or DXIL as text, from a program that the passes have legalised.
pub fn write_shader(program: &Program, options: &Options) -> Result<Vec<u8>, Failure> {
    Ok(match options.emit {
        Emit::Assembly => rcc_dxil::write_assembly(program)?,
        _ => rcc_dxil::write_container(program)?,
    })
}

fn generate_for<T: Target>(
    module: &Module,
    bodies: Bodies,
    options: &Options,
    elf: &ElfTarget,
) -> Result<Vec<u8>, Failure> {
    let code_options = code_options(&module.triple, options);
    let settings = ModuleSettings::new(module, &code_options)?;
    let (assembled, definitions) = match module.assembly.is_empty() {
        true => Default::default(),
        false => {
            let (code, definitions) = T::assemble_module(module, &code_options)?;
            (code.assembled().clone(), definitions)
        }
    };
    let generator = || Generator::<T>::new(module, &code_options, settings, definitions.clone());
    let compiled = bodies.try_map(module, options.threads, generator, Generator::compile)?;
    let functions: Vec<_> = compiled.into_iter().flatten().collect();
    let object_options = rcc_object::Options {
        function_sections: options.function_sections,
        data_sections: options.data_sections,
        pic: settings.position_independent,
        large_data: settings.large_data,
    };
    Ok(match code_options.assembly {
        true => rcc_object::write_assembly(module, &functions, &object_options, elf),
        false => rcc_object::write_object(module, &functions, &assembled, &object_options, elf),
    }?)
}

fn code_options(triple: &Triple, options: &Options) -> rcc_codegen::Options {
    rcc_codegen::Options {
        triple: triple.clone(),
        hard_float: options.float_abi.map(|abi| abi == FloatAbi::Hard),
        level: options.level,
        assembly: options.emit == Emit::Assembly,
        cpu: options.cpu.clone(),
        features: options.features.clone(),
        position_independent: options
            .relocation_model
            .map(|model| model == RelocationModel::Pic),
        frame_pointer: options.frame_pointer,
        verify: options.verify_each,
    }
}
