//! Carries out one job of clang's plan, with this back end in the place of LLVM's.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::Path;
use std::process::{Command, ExitStatus};

use bstr::{ByteSlice, ByteVec};
use rcc_backend::{Emit, Source};

use crate::clang::cannot_run;
use crate::flags;
use crate::job::Job;
use crate::shared::{Failure, Place, log};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// Clang would run LLVM's optimiser and code generator.
    Compile(Emit),
    /// Clang would run LLVM's optimiser, and write IR.
    WriteIr,
    /// Preprocessing, precompiling, assembling or linking.
    Other,
}

/// The flags with which `clang -cc1` goes past its front end.
const ACTIONS: [(&str, Role); 4] = [
    ("-emit-obj", Role::Compile(Emit::Object)),
    ("-S", Role::Compile(Emit::Assembly)),
    ("-emit-llvm", Role::WriteIr),
    ("-emit-llvm-bc", Role::WriteIr),
];

const NO_PASSES: &str = "-disable-llvm-passes";

pub struct Step {
    pub job: Job,
    role: Role,
}

impl Step {
    /// Fails for a job that cannot be done as it asks.
    pub fn new(job: Job) -> Result<Self, Failure> {
        let action = |word| ACTIONS.iter().find(|(flag, _)| *flag == word);
        let role = match job.words().rev().find_map(action) {
            Some(&(_, role)) if job.is_front_end() => role,
            _ => Role::Other,
        };
        if role != Role::Other {
            flags::check(&job)?;
        } else if !job.is_front_end() {
            refuse_bitcode(&job)?;
        }
        Ok(Step { job, role })
    }

    /// Whether clang may do it just as it planned.
    pub fn is_left_to_clang(&self) -> bool {
        self.role == Role::Other
    }

    /// Whether it is asked for debug information that it cannot write.
    pub fn loses_debug_information(&self) -> bool {
        let mut words = self.job.words();
        self.role == Role::Compile(Emit::Assembly)
            && words.any(|word| word.starts_with("-debug-info-kind="))
    }

    pub fn run(&self, scratch: &Path) -> Result<(), Failure> {
        match self.role {
            Role::Compile(emit) => self.compile(emit, scratch),
            Role::WriteIr => self.run_with(&[NO_PASSES.into()], scratch),
            Role::Other => self.run_with(&[], scratch),
        }
    }

    fn compile(&self, emit: Emit, scratch: &Path) -> Result<(), Failure> {
        let job = &self.job;
        let bitcode = scratch.join("module.bc");
        // Of several actions or outputs, the last counts.
        let front_end_only = [
            "-emit-llvm-bc".into(),
            NO_PASSES.into(),
            "-o".into(),
            bitcode.clone().into(),
        ];
        self.run_with(&front_end_only, scratch)?;

        let input = job.arguments.last().cloned().unwrap_or_default();
        let input = Place::from(input).to_string();
        let output = Place::from(job.value("-o").unwrap_or("-".as_ref()).to_owned());
        if job.has("-v") {
            log(&format!("{} compiles the IR of {input}\n", crate::BACK_END));
        }
        let module = Place::File(bitcode).read()?;
        let sources = [Source::new(&input, &module)];
        let code = rcc_backend::compile(&flags::target(job), &sources, emit, &flags::options(job))?;
        output.write(&code)
    }

    fn run_with(&self, extra: &[OsString], scratch: &Path) -> Result<(), Failure> {
        let program = &self.job.program;
        let arguments = [&self.job.arguments, extra].concat();
        let status = status_of(program, &arguments, scratch);
        match status.map_err(|error| cannot_run(program, error))? {
            status if status.success() => Ok(()),
            // Clang has said what is wrong with the source.
            status if status.code() == Some(1) && self.job.is_front_end() => {
                Err(Failure::default())
            }
            status => Err(Failure::new(format_args!(
                "{} failed ({status})",
                program.display()
            ))),
        }
    }
}

/// Arguments that are too long for the system go through a response file.
fn status_of(program: &Path, arguments: &[OsString], scratch: &Path) -> io::Result<ExitStatus> {
    match Command::new(program).args(arguments).status() {
        Err(error) if error.kind() == ErrorKind::ArgumentListTooLong => {
            let file = scratch.join("arguments");
            fs::write(&file, response_file(arguments))?;
            let mut argument = OsString::from("@");
            argument.push(file);
            Command::new(program).arg(argument).status()
        }
        outcome => outcome,
    }
}

fn response_file(arguments: &[OsString]) -> Vec<u8> {
    let mut text = Vec::new();
    for argument in arguments {
        let bytes = argument.as_encoded_bytes();
        text.push(b'"');
        text.push_str(bytes.replace("\\", "\\\\").replace("\"", "\\\""));
        text.push_str("\"\n");
    }
    text
}

/// Some linkers would hand such an object to LLVM's code generator.
fn refuse_bitcode(job: &Job) -> Result<(), Failure> {
    let is_bitcode = |path: &Path| {
        let mut magic = [0; 4];
        // Opening a pipe would wait, and reading it would take bytes from the linker.
        path.is_file()
            && File::open(path).is_ok_and(|mut file| file.read_exact(&mut magic).is_ok())
            && magic == *b"BC\xc0\xde"
    };
    let output = job.value("-o");
    let inputs = job.arguments.iter().filter(|&word| Some(&**word) != output);
    match inputs.map(Path::new).find(|path| is_bitcode(path)) {
        Some(path) => Err(Failure::new(format_args!(
            "{} holds LLVM bitcode, not machine code: compile it again, without -emit-llvm",
            path.display()
        ))),
        None => Ok(()),
    }
}
