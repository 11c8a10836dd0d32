//! A module's function bodies, which stay unread until something needs them.

use rcc_ir::{Function, Module, Program, bug, parallel};
use rcc_llvm::{Reader, Scratch};

use crate::{Error, ErrorKind, Result, Source};

/// Functions with this many values are started before the others.
const LARGE_FUNCTION: usize = 2000;

pub enum Bodies<'t> {
    Unread(Reader<'t>, Source<'t>),
    Read(Vec<Function>),
}

impl Bodies<'_> {
    /// Hands each body to `job` on up to `threads` threads, each with a `scratch` of its own, and
    /// returns the results in source order. An unread body lives only as long as its job.
    pub fn try_map<S, R: Send>(
        self,
        module: &Module,
        threads: usize,
        scratch: impl Fn() -> S + Sync,
        job: impl Fn(&mut S, Function) -> rcc_ir::Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let job = |scratch: &mut S, function: Function| {
            let name = &module.globals[function.id].name;
            bug::blame("code generation", Some(name), || job(scratch, function))
                .map_err(|error| Error::from_ir(ErrorKind::Compile, error.in_symbol(name)))
        };
        match self {
            Bodies::Read(functions) => {
                // A large function that came last would leave the other threads idle.
                let mut numbered: Vec<(usize, Function)> =
                    functions.into_iter().enumerate().collect();
                numbered
                    .sort_by_cached_key(|(_, function)| function.value_count() < LARGE_FUNCTION);
                let job = |scratch: &mut S, (index, function)| {
                    job(scratch, function).map(|result| (index, result))
                };
                let mut results = parallel::try_map(threads, numbered.into_iter(), scratch, job)?;
                results.sort_by_key(|(index, _)| *index);
                Ok(results.into_iter().map(|(_, result)| result).collect())
            }
            Bodies::Unread(reader, source) => parallel::try_map(
                threads,
                0..reader.body_count(),
                || (Scratch::default(), scratch()),
                |(reading, scratch), index| {
                    let read = reader.read_body(module, index, reading);
                    job(
                        scratch,
                        read.map_err(|error| Error::from_reader(error, source))?,
                    )
                },
            ),
        }
    }

    pub fn into_program(self, module: Module, threads: usize) -> Result<Program> {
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
