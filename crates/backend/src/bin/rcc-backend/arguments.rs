//! Parses the command line. To take llc's spellings, a long option may have one dash or two, which
//! the usual libraries do not allow.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::str::FromStr;

use rcc_backend::{Emit, Error, FloatAbi, Options, Target};

use crate::shared::Place;

type Result<T> = std::result::Result<T, String>;

const HELP: &str = include_str!("help.txt");
const VERSION: &str = concat!("rcc-backend ", env!("CARGO_PKG_VERSION"), "\n");

pub enum Request {
    Print(&'static str),
    Compile(Box<Compilation>),
}

pub struct Compilation {
    /// At least one.
    pub inputs: Vec<Place>,
    pub output: Place,
    pub target: Target,
    pub emit: Emit,
    pub options: Options,
}

/// What the options have said so far.
#[derive(Default)]
struct Choices {
    emit: Option<Emit>,
    target: Option<Target>,
    cpu: Option<String>,
    features: String,
    float_abi: Option<FloatAbi>,
    options: Options,
}

impl Choices {
    fn target(&self) -> Target {
        let mut target = self.target.clone().unwrap_or_else(Target::of_source);
        if let Some(cpu) = &self.cpu {
            target = target.with_cpu(cpu);
        }
        if let Some(abi) = self.float_abi {
            target = target.with_float_abi(abi);
        }
        target.with_features(&self.features)
    }
}

pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Request> {
    let (mut inputs, mut output) = (Vec::<Place>::new(), None);
    let mut choices = Choices::default();
    choices.options.threads = std::thread::available_parallelism().map_or(1, usize::from);
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            inputs.extend(arguments.by_ref().map(Place::from));
        } else if let Some(mut flag) = Flag::new(&argument.to_string_lossy(), &mut arguments) {
            match flag.name() {
                "h" | "help" => return Ok(Request::Print(HELP)),
                "V" | "version" => return Ok(Request::Print(VERSION)),
                "o" | "output" => output = Some(flag.raw_value()?.into()),
                _ => flag.apply(&mut choices)?,
            }
        } else {
            inputs.push(argument.into());
        }
    }
    let emit = choices.emit.unwrap_or(Emit::Object);
    let output = match (output, &inputs[..]) {
        (_, []) => return Err("no input file; see 'rcc-backend --help'".into()),
        (Some(output), _) => output,
        (None, [input]) => default_output(input, emit),
        (None, _) => return Err("several inputs need -o to name their one output".into()),
    };
    Ok(Request::Compile(Box::new(Compilation {
        inputs,
        output,
        target: choices.target(),
        emit,
        options: choices.options,
    })))
}

fn default_output(input: &Place, emit: Emit) -> Place {
    let Place::File(path) = input else {
        return Place::Standard;
    };
    let extension = match emit {
        Emit::Assembly => "s",
        Emit::LlvmIr => "opt.ll",
        _ => "o",
    };
    // Any other extension stays, so that the output is never the input.
    Place::File(match path.extension() {
        Some(old) if old == "ll" || old == "bc" => path.with_extension(extension),
        _ => path.with_added_extension(extension),
    })
}

/// An option, and the arguments from which it may take its value.
struct Flag<'a> {
    /// With its dashes.
    spelling: &'a str,
    attached: Option<&'a str>,
    following: &'a mut dyn Iterator<Item = OsString>,
}

impl<'a> Flag<'a> {
    fn new(argument: &'a str, following: &'a mut dyn Iterator<Item = OsString>) -> Option<Self> {
        let split = argument.split_once('=');
        (argument.starts_with('-') && argument != "-").then_some(Flag {
            spelling: split.map_or(argument, |parts| parts.0),
            attached: split.map(|parts| parts.1),
            following,
        })
    }

    fn name(&self) -> &'a str {
        self.spelling.trim_start_matches('-')
    }

    fn apply(&mut self, choices: &mut Choices) -> Result<()> {
        let options = &mut choices.options;
        match self.name() {
            "emit" | "filetype" => choices.emit = Some(self.choice()?),
            "threads" => options.threads = self.number::<NonZeroUsize>("a number above 0")?.get(),
            "target" | "mtriple" => {
                let target = Target::new(&self.value()?);
                choices.target = Some(target.map_err(|error| error.to_string())?);
            }
            "cpu" | "mcpu" => choices.cpu = Some(self.value()?),
            "features" | "mattr" => choices.features = self.value()?,
            "float-abi" => choices.float_abi = Some(self.choice()?),
            "relocation-model" => options.relocation_model = Some(self.choice()?),
            "frame-pointer" => options.frame_pointer = Some(self.choice()?),
            "function-sections" => options.function_sections = self.switch()?,
            "data-sections" => options.data_sections = self.switch()?,
            "passes" => options.passes = Some(self.value()?),
            "verify-each" => options.verify_each = self.switch()?,
            "print-after" => {
                options.print_after = self.value()?.split(',').map(str::to_owned).collect();
            }
            "opt-bisect-limit" => {
                // As in LLVM, -1 lists the passes and runs them all.
                let limit: i64 = self.number("a number")?;
                options.bisect_limit = Some(limit.try_into().unwrap_or(u64::MAX));
            }
            "remarks" => options.remarks = self.switch()?,
            "time-passes" => options.time_passes = self.switch()?,
            name => {
                let level = format!("{name}{}", self.attached.unwrap_or_default());
                let spelling = self.spelling;
                let unknown = || format!("unknown option '{spelling}'; see 'rcc-backend --help'");
                options.level = (level.strip_prefix('O').and_then(|word| word.parse().ok()))
                    .ok_or_else(unknown)?;
            }
        }
        Ok(())
    }

    fn raw_value(&mut self) -> Result<OsString> {
        let value = self
            .attached
            .map(OsString::from)
            .or_else(|| self.following.next());
        value.ok_or_else(|| format!("{} needs a value", self.spelling))
    }

    fn value(&mut self) -> Result<String> {
        Ok(self.raw_value()?.to_string_lossy().into_owned())
    }

    fn number<T: FromStr>(&mut self, expected: &str) -> Result<T> {
        let value = self.value()?;
        value.parse().map_err(|_| self.invalid(&value, expected))
    }

    fn choice<T: FromStr<Err = Error>>(&mut self) -> Result<T> {
        let choice = self.value()?.parse();
        choice.map_err(|error| format!("{}: {error}", self.spelling))
    }

    /// An option that needs no value, but may be turned off as in llc.
    fn switch(&self) -> Result<bool> {
        match self.attached {
            None | Some("1" | "true") => Ok(true),
            Some("0" | "false") => Ok(false),
            Some(other) => Err(self.invalid(other, "true or false")),
        }
    }

    fn invalid(&self, value: &str, expected: &str) -> String {
        format!("{}: expected {expected}, not '{value}'", self.spelling)
    }
}
