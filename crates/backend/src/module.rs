//! A module, from its creation or parsing until it is compiled.

use std::fmt;

use rcc_ir::{Program, Threads, Violation};

use crate::bodies::Bodies;
use crate::build::Declarations;
use crate::compile::Job;
use crate::error::catch_bugs;
use crate::source::read_options;
use crate::{Emit, Error, ErrorKind, Options, Result, Source, Target};

/// LLVM's number for a module flag that linking takes the least value of.
const LEAST_OF_INPUTS: i64 = 8;

/// Functions and variables for one [`Target`]: what becomes one object file.
///
/// It prints as LLVM IR.
pub struct Module {
    pub(crate) program: Program,
    pub(crate) target: Target,
    /// What errors call it.
    pub(crate) name: String,
    pub(crate) declarations: Declarations,
}

impl Module {
    /// An empty module. `name` is the source file that errors and the object name.
    ///
    /// For a target with an operating system, its code is position-independent by default.
    pub fn new(target: &Target, name: &str) -> Self {
        let mut module = rcc_ir::Module::new(target.triple.clone(), (*target.layout).clone());
        module.source_filename = name.into();
        let functions = Vec::new();
        let mut module = Module::of_program(Program { module, functions }, target, name);
        if target.is_hosted() {
            module.add_flag(LEAST_OF_INPUTS, "PIC Level", 2);
        }
        module
    }

    /// Reads and verifies LLVM IR. To go straight to an object, [`compile`](crate::compile()) is
    /// faster and takes less memory.
    pub fn parse(target: &Target, source: Source) -> Result<Self> {
        let program = catch_bugs(|| source.read(&read_options(target, true, Threads::ONE)))?;
        Ok(Module::of_program(program, target, source.name))
    }

    /// Joins two modules, choosing among definitions as a linker does, so that the optimiser sees
    /// both. The result has this one's name and target, but takes the types and symbols of neither.
    ///
    /// ```
    /// use rcc_backend::{Module, Source, Target};
    ///
    /// let parse = |text| Module::parse(&Target::host(), Source::new("part.ll", text));
    /// let whole = parse("@limit = external global i32")?.link(parse("@limit = global i32 9")?)?;
    /// assert!(whole.to_string().contains("@limit = global i32 9"));
    /// # Ok::<(), rcc_backend::Error>(())
    /// ```
    pub fn link(self, other: Module) -> Result<Self> {
        self.check_complete()?;
        other.check_complete()?;
        let programs = vec![self.program, other.program];
        let program = catch_bugs(|| link(programs, &[&self.name, &other.name], Threads::ONE))?;
        Ok(Module::of_program(program, &self.target, &self.name))
    }

    /// What it is for. For [`Target::of_source`], this has the triple that was found.
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Optimises the module and generates its code.
    pub fn compile(self, emit: Emit, options: &Options) -> Result<Vec<u8>> {
        self.check_complete()?;
        let Program { module, functions } = self.program;
        let job = Job::new(self.target, emit, options, functions.len())?;
        let output = catch_bugs(|| job.run(module, Bodies::Read(functions)));
        output.map_err(|error| error.in_file(&self.name))
    }

    fn of_program(program: Program, target: &Target, name: &str) -> Self {
        Module {
            target: target.settled(&program.module),
            name: name.to_owned(),
            program,
            declarations: Declarations::default(),
        }
    }
}

/// `names` are those of the programs, of which there is at least one.
pub(crate) fn link(programs: Vec<Program>, names: &[&str], threads: &Threads) -> Result<Program> {
    rcc_ir::link(programs, threads).map_err(|Violation { place, error }| {
        Error::from_ir(ErrorKind::Link, error).in_file(names[place])
    })
}

impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&rcc_llvm::print_program(&self.program))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Module({:?} for {})", self.name, self.target.triple())
    }
}
