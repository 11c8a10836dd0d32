//! Writes a legalised shader: as a [module with typed pointers](typed), and that as text, or as
//! bitcode in a container.

mod bitcode;
mod bitstream;
mod body;
mod container;
mod features;
mod interface;
mod metadata;
mod text;
mod typed;

use rcc_ir::{Program, Result};

use interface::Interface;

/// The version of the validator whose rules, flags and container formats are followed.
const VALIDATOR: [u32; 2] = [1, 8];

/// A DXContainer, for a program that has been through [`crate::legalisation`].
pub fn write_container(program: &Program) -> Result<Vec<u8>> {
    let (interface, module) = translate(program)?;
    container::write(&program.module, &interface, &bitcode::write(&module))
}

/// The DXIL in that container, as LLVM 3.7's text.
pub fn write_assembly(program: &Program) -> Result<Vec<u8>> {
    Ok(translate(program)?.1.to_string().into_bytes())
}

fn translate(Program { module, functions }: &Program) -> Result<(Interface, typed::Module)> {
    let entry = &functions[0];
    let translated = Interface::new(module, entry).and_then(|interface| {
        let mut typed = body::translate(module, entry, &interface)?;
        metadata::add(&mut typed, &interface);
        Ok((interface, typed))
    });
    translated.map_err(|error| error.in_symbol(&module.globals[entry.id].name))
}
