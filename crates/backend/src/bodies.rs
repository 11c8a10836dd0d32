//! A module's function bodies, which stay unread until something needs them.

use rcc_ir::{Function, Module, Program, Threads, bug};
use rcc_llvm::{Reader, Scratch};

use crate::{Error, ErrorKind, Result, Source};

pub enum Bodies<'t> {
    Unread(Reader<'t>, Source<'t>),
    Read(Vec<Function>),
}

impl Bodies<'_> {
    /// Hands each body to `job`, and returns the results in source order. Each thread has a `scratch`
    /// of its own. An unread body lives only as long as its job.
    pub fn try_map<S, R: Send>(
        self,
        module: &Module,
        threads: &Threads,
        scratch: impl Fn() -> S + Sync,
        job: impl Fn(&mut S, Function) -> rcc_ir::Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let job = |scratch: &mut S, function: Function| {
            let name = &module.globals[function.id].name;
            bug::blame("code generation", Some(name), || job(scratch, function))
                .map_err(|error| Error::from_ir(ErrorKind::Compile, error.in_symbol(name)))
        };
        match self {
            Bodies::Read(functions) => threads.try_map(functions, scratch, job),
            Bodies::Unread(reader, source) => threads.try_map(
                reader.bodies().into_iter().enumerate(),
                || (Scratch::default(), scratch()),
                |(reading, scratch), (index, _)| {
                    let read = reader.read_body(module, index, reading);
                    job(
                        scratch,
                        read.map_err(|error| Error::from_reader(error, source))?,
                    )
                },
            ),
        }
    }

    pub fn into_program(self, module: Module, threads: &Threads) -> Result<Program> {
        // A reader can only guess how much room a body needs, and here all are in memory at once.
        let keep = |_: &mut (), mut function: Function| {
            function.shrink_to_fit();
            Ok(function)
        };
        let functions = match self {
            Bodies::Read(functions) => functions,
            unread => unread.try_map(&module, threads, || (), keep)?,
        };
        Ok(Program { module, functions })
    }
}
