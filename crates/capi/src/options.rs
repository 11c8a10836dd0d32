//! Options, by the names and in the words of the command line.

use std::mem;
use std::str::FromStr;
use std::sync::{Arc, Mutex, PoisonError};

use rcc_backend::{ErrorKind, FloatAbi, Jit, Log, Options, Target};

use crate::error::{Error, Result};

#[derive(Default)]
pub struct Settings {
    triple: Option<Target>,
    cpu: Option<String>,
    features: String,
    float_abi: Option<FloatAbi>,
    options: Options,
    logged: Arc<Mutex<String>>,
    isolates_jit: bool,
    writes_perf_map: bool,
    tells_debugger: bool,
}

/// An option and its value. An empty value is `None`, and stands for the default.
struct Given<'a>(&'a str, Option<&'a str>);

impl Settings {
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        let value = Some(value).filter(|value| !value.is_empty());
        let (given, options) = (Given(name, value), &mut self.options);
        match name {
            "target" => self.triple = value.map(Target::new).transpose()?,
            "cpu" => self.cpu = value.map(str::to_owned),
            "features" => self.features = value.unwrap_or_default().to_owned(),
            "float-abi" => self.float_abi = given.choice()?,
            "level" => options.level = given.choice()?.unwrap_or_default(),
            "threads" => options.threads = given.number()?.unwrap_or_default(),
            "relocation-model" => options.relocation_model = given.choice()?,
            "frame-pointer" => options.frame_pointer = given.choice()?,
            "function-sections" => options.function_sections = given.switch()?,
            "data-sections" => options.data_sections = given.switch()?,
            "passes" => options.passes = value.map(str::to_owned),
            "verify-each" => options.verify_each = given.switch()?,
            "print-after" => {
                let names = value.iter().flat_map(|list| list.split(','));
                options.print_after = names.map(str::to_owned).collect();
            }
            "opt-bisect-limit" => options.bisect_limit = given.number()?,
            "time-passes" => options.time_passes = given.switch()?,
            "remarks" => options.remarks = given.switch()?,
            "jit-isolated" => self.isolates_jit = given.switch()?,
            "jit-perf-map" => self.writes_perf_map = given.switch()?,
            "jit-debugger" => self.tells_debugger = given.switch()?,
            _ => {
                let message = format_args!("unknown option '{name}'");
                return Err(Error::new(ErrorKind::Options, message));
            }
        }
        Ok(())
    }

    pub fn target(&self) -> Target {
        let mut target = self.triple.clone().unwrap_or_else(Target::of_source);
        if let Some(cpu) = &self.cpu {
            target = target.with_cpu(cpu);
        }
        if let Some(abi) = self.float_abi {
            target = target.with_float_abi(abi);
        }
        target.with_features(&self.features)
    }

    pub fn options(&self) -> Options {
        let (mut options, logged) = (self.options.clone(), Arc::clone(&self.logged));
        options.log = Some(Log::new(move |text| {
            *logged.lock().unwrap_or_else(PoisonError::into_inner) += text;
        }));
        options
    }

    pub fn jit(&self) -> Result<Jit> {
        let mut jit = Jit::new()?;
        jit.search_process(!self.isolates_jit);
        if self.writes_perf_map {
            jit.enable_perf_map()?;
        }
        if self.tells_debugger {
            jit.enable_debugger();
        }
        Ok(jit)
    }

    pub fn take_log(&self) -> String {
        mem::take(&mut self.logged.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Given<'_> {
    fn choice<T: FromStr<Err = rcc_backend::Error>>(&self) -> Result<Option<T>> {
        self.parse(|error: rcc_backend::Error, _| error.to_string())
    }

    fn switch(&self) -> Result<bool> {
        let switch = self.parse(|_, value| format!("expected true or false, not '{value}'"))?;
        Ok(switch.unwrap_or_default())
    }

    fn number<T: FromStr>(&self) -> Result<Option<T>> {
        self.parse(|_, value| format!("expected a number, not '{value}'"))
    }

    fn parse<T: FromStr>(&self, explain: impl Fn(T::Err, &str) -> String) -> Result<Option<T>> {
        let Given(name, Some(value)) = *self else {
            return Ok(None);
        };
        value.parse().map(Some).map_err(|error| {
            let cause = explain(error, value);
            Error::new(ErrorKind::Options, format_args!("'{name}': {cause}"))
        })
    }
}
