//! Turns a module into an object file or assembly.

use rcc_ir::{Error, Module};

use crate::bodies::Bodies;
use crate::failure::Failure;
use crate::options::Options;

pub fn generate(module: &Module, _bodies: Bodies, _options: &Options) -> Result<Vec<u8>, Failure> {
    Err(Error::unsupported(format_args!("generating code for {}", module.triple)).into())
}
