//! Takes a module through the optimiser to its output.

use rcc_ir::{Module, Program, Threads};
use rcc_passes::Pipeline;

use crate::bodies::Bodies;
use crate::error::catch_bugs;
use crate::source::read_options;
use crate::{Emit, Error, ErrorKind, Options, Result, Source, Target, module, targets};

/// Less input than this takes about as long to compile as a thread takes to start.
const BYTES_FOR_A_THREAD: usize = 1024;

/// Compiles LLVM IR in one step, as the `rcc-backend` command does. Several sources are
/// [linked](crate::Module::link) first.
///
/// Reading shares the [threads](Options::threads) too. Where the optimiser has nothing to do, only a
/// few functions are in memory at once.
///
/// ```
/// use rcc_backend::{Emit, Options, Source, Target, compile};
///
/// let source = Source::new("one.ll", "define i32 @one() { ret i32 1 }");
/// let target = Target::new("x86_64-linux-gnu")?;
/// let assembly = compile(&target, &[source], Emit::Assembly, &Options::default())?;
/// assert!(String::from_utf8_lossy(&assembly).contains("$1, %eax"));
/// # Ok::<(), rcc_backend::Error>(())
/// ```
pub fn compile(
    target: &Target,
    sources: &[Source],
    emit: Emit,
    options: &Options,
) -> Result<Vec<u8>> {
    let size: usize = sources.iter().map(|source| source.bytes.len()).sum();
    let mut job = Job::new(target.clone(), emit, options, size / BYTES_FOR_A_THREAD)?;
    let reading = read_options(target, options.prints_ir(emit), &job.threads);
    catch_bugs(|| match sources {
        [] => Err(Error::new(ErrorKind::Options, "there is no source")),
        [source] => {
            let (module, bodies) = source.open(&reading)?;
            job.target = target.settled(&module);
            let output = job.run(module, bodies);
            output.map_err(|error| error.in_file(source.name))
        }
        several => {
            let programs = several.iter().map(|source| source.read(&reading));
            let names: Vec<&str> = several.iter().map(|source| source.name).collect();
            let Program { module, functions } =
                module::link(programs.collect::<Result<_>>()?, &names, &job.threads)?;
            job.target = target.settled(&module);
            job.run(module, Bodies::Read(functions))
        }
    })
}

/// What every step of one compilation knows.
pub(crate) struct Job<'a> {
    pub target: Target,
    pub emit: Emit,
    pub options: &'a Options,
    /// [`Options::passes`], parsed.
    pub passes: Option<Pipeline>,
    pub threads: Threads,
}

impl<'a> Job<'a> {
    /// `shares` is the number of threads that the input has work for.
    pub fn new(target: Target, emit: Emit, options: &'a Options, shares: usize) -> Result<Self> {
        let parse = |list| Pipeline::parse_with(list, targets::PASSES);
        let passes = options.passes.as_deref().map(parse).transpose();
        for name in &options.print_after {
            Pipeline::check_name(name, targets::PASSES).map_err(ErrorKind::Options.wrap())?;
        }
        Ok(Job {
            target,
            emit,
            options,
            passes: passes.map_err(ErrorKind::Options.wrap())?,
            threads: Threads::new(options.threads.min(shares)),
        })
    }

    pub fn run(&self, module: Module, bodies: Bodies) -> Result<Vec<u8>> {
        let (module, bodies) = self.optimise(module, bodies)?;
        match self.emit {
            Emit::LlvmIr => {
                let program = bodies.into_program(module, &self.threads)?;
                Ok(rcc_llvm::print_program(&program).into_bytes())
            }
            #[cfg(feature = "dxil")]
            _ if module.triple.is_dxil() => {
                self.write_shader(&bodies.into_program(module, &self.threads)?)
            }
            _ => self.write_code(&module, bodies),
        }
    }
}

#[cfg(test)]
mod tests {
    use rcc_passes::{Pass, Pipeline};

    use super::*;

    #[test]
    fn a_bug_names_its_function_and_its_pass() {
        const FAULTY: &[Pass] = &[Pass::function("faulty", |function, _| {
            assert!(function.all_insts().count() < 2, "too long");
        })];
        let text =
            "define void @short() { ret void } define void @long() { fence seq_cst ret void }";
        let options = Options {
            threads: 2,
            ..Options::default()
        };
        let mut job = Job::new(Target::host(), Emit::LlvmIr, &options, 2).unwrap();
        job.passes = Some(Pipeline::parse_with("faulty", FAULTY).unwrap());
        let reading = read_options(&job.target, false, Threads::ONE);
        let (module, bodies) = Source::new("a.ll", text).open(&reading).unwrap();
        let error = catch_bugs(|| job.run(module, bodies)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Internal);
        let expected = "in @long: internal error in faulty: too long";
        assert_eq!(error.to_string(), expected);
    }
}
