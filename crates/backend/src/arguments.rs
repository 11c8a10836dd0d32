//! Parses the command line. To take llc's spellings, a long option may have one dash or two, which
//! the usual libraries do not allow.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::str::FromStr;

use rcc_ir::{Error, Result, Triple};
use rcc_passes::{Level, Pipeline};

use crate::files::Place;
use crate::options::{Emit, FloatAbi, FramePointer, Options, RelocationModel};

const HELP: &str = include_str!("help.txt");
const VERSION: &str = concat!("rcc-backend ", env!("CARGO_PKG_VERSION"), "\n");

pub enum Request {
    Print(&'static str),
    Compile {
        /// At least one.
        inputs: Vec<Place>,
        output: Place,
        options: Box<Options>,
    },
}

pub fn parse(mut arguments: impl Iterator<Item = OsString>) -> Result<Request> {
    let (mut inputs, mut output) = (Vec::<Place>::new(), None);
    let mut options = Box::<Options>::default();
    while let Some(argument) = arguments.next() {
        if argument == "--" {
            inputs.extend(arguments.by_ref().map(Place::from));
        } else if let Some(mut flag) = Flag::new(&argument.to_string_lossy(), &mut arguments) {
            match flag.name() {
                "h" | "help" => return Ok(Request::Print(HELP)),
                "V" | "version" => return Ok(Request::Print(VERSION)),
                "o" | "output" => output = Some(flag.raw_value()?.into()),
                _ => flag.apply(&mut options)?,
            }
        } else {
            inputs.push(argument.into());
        }
    }
    let output = match (output, &inputs[..]) {
        (_, []) => return Err(Error::new("no input file; see 'rcc-backend --help'")),
        (Some(output), _) => output,
        (None, [input]) => default_output(input, options.emit),
        (None, _) => {
            return Err(Error::new(
                "several inputs need -o to name their one output",
            ));
        }
    };
    Ok(Request::Compile {
        inputs,
        output,
        options,
    })
}

fn default_output(input: &Place, emit: Emit) -> Place {
    let Place::File(path) = input else {
        return Place::Standard;
    };
    let extension = match emit {
        Emit::Object => "o",
        Emit::Assembly => "s",
        Emit::LlvmIr => "opt.ll",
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

    fn apply(&mut self, options: &mut Options) -> Result<()> {
        match self.name() {
            "emit" | "filetype" => options.emit = self.choice(Emit::ALL, Emit::keyword)?,
            "threads" => options.threads = self.number::<NonZeroUsize>("a number above 0")?.get(),
            "target" | "mtriple" => options.triple = Some(Triple::parse(&self.value()?)?),
            "cpu" | "mcpu" => options.cpu = Some(self.value()?),
            "features" | "mattr" => options.features = self.value()?,
            "relocation-model" => {
                let model = self.choice(RelocationModel::ALL, RelocationModel::keyword)?;
                options.relocation_model = Some(model);
            }
            "float-abi" => options.float_abi = Some(self.choice(FloatAbi::ALL, FloatAbi::keyword)?),
            "frame-pointer" => {
                options.frame_pointer =
                    Some(self.choice(FramePointer::ALL, FramePointer::keyword)?);
            }
            "function-sections" => options.function_sections = self.switch()?,
            "data-sections" => options.data_sections = self.switch()?,
            "passes" => {
                let list = self.value()?;
                options.passes = Some(Pipeline::parse_with(&list, rcc_dxil::PASSES)?);
                options.prints_analysis = list.contains("print<");
            }
            "verify-each" => options.verify_each = self.switch()?,
            "print-after" => {
                options.print_after = self.value()?.split(',').map(str::to_owned).collect();
                options
                    .print_after
                    .iter()
                    .try_for_each(|name| Pipeline::check_name(name, rcc_dxil::PASSES))?;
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
                options.level = Level::from_keyword(level.as_bytes()).ok_or_else(|| {
                    let spelling = self.spelling;
                    Error::new(format!(
                        "unknown option '{spelling}'; see 'rcc-backend --help'"
                    ))
                })?;
            }
        }
        Ok(())
    }

    fn raw_value(&mut self) -> Result<OsString> {
        let value = self
            .attached
            .map(OsString::from)
            .or_else(|| self.following.next());
        value.ok_or_else(|| Error::new(format!("{} needs a value", self.spelling)))
    }

    fn value(&mut self) -> Result<String> {
        Ok(self.raw_value()?.to_string_lossy().into_owned())
    }

    fn number<T: FromStr>(&mut self, expected: &str) -> Result<T> {
        let value = self.value()?;
        value.parse().map_err(|_| self.invalid(&value, expected))
    }

    fn choice<T: Copy>(&mut self, choices: &[T], keyword: fn(T) -> &'static str) -> Result<T> {
        let (value, mut choices) = (self.value()?, choices.iter().copied());
        let keywords: Vec<&str> = choices.clone().map(keyword).collect();
        let found = choices.find(|&choice| keyword(choice) == value);
        found.ok_or_else(|| self.invalid(&value, &keywords.join(" or ")))
    }

    /// An option that needs no value, but may be turned off as in llc.
    fn switch(&self) -> Result<bool> {
        match self.attached {
            None | Some("1" | "true") => Ok(true),
            Some("0" | "false") => Ok(false),
            Some(other) => Err(self.invalid(other, "true or false")),
        }
    }

    fn invalid(&self, value: &str, expected: &str) -> Error {
        Error::new(format!("{} takes {expected}, not '{value}'", self.spelling))
    }
}
