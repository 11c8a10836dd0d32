//! One random signature, with a caller and a callee in C, and another of each from the builder.
//!
//! Values go through globals on the built side, so a mistake there cannot cancel itself out.

use std::fmt::Write;

use fastrand::Rng;
use rcc_backend::{Builder, Linkage, Module, Result, Signature, Storage, Type, Value};

use super::types::{CType, Generator};

pub struct Case {
    name: String,
    /// The result, and then the arguments.
    types: Vec<CType>,
    /// For a variadic function, how many of `types` come before the `...`.
    fixed: Option<usize>,
}

impl Case {
    pub fn new(number: usize, generator: &mut Generator) -> Self {
        let count = 1 + generator.random.usize(..=12);
        let mut types: Vec<_> = (0..count).map(|_| generator.passed()).collect();
        let fixed = (count > 1 && generator.random.u32(..3) == 0)
            .then(|| generator.random.usize(2..=count));
        if let Some(fixed) = fixed {
            // `va_start` is undefined after a parameter that C would promote.
            types[fixed - 1] = CType::Scalar("int", Type::I32);
        }
        Case {
            name: format!("case{number}"),
            types,
            fixed,
        }
    }

    /// Defines `NAME_c`, which checks its arguments, and `NAME`, which tries both directions.
    pub fn write_c(&self, c: &mut String, random: &mut Rng) -> std::fmt::Result {
        let (name, count) = (&self.name, self.types.len());
        for (index, ty) in self.types.iter().enumerate() {
            let item = format!("{name}_{index}");
            writeln!(
                c,
                "typedef {};\n{item} {item}_sent, {item}_got;",
                ty.declare(&item)
            )?;
            let (mut sets, mut tests) = (String::new(), String::new());
            for (path, value) in ty.fill("", random) {
                write!(sets, " {item}_sent{path} = {value};")?;
                write!(tests, " && (x){path} == {item}_sent{path}")?;
            }
            writeln!(
                c,
                "#define {item}_fill(){sets}\n#define {item}_check(x) CHECK(1{tests})"
            )?;
        }
        let fixed = self.fixed.unwrap_or(count);
        let mut params: Vec<_> = (1..fixed)
            .map(|index| format!("{name}_{index} p{index}"))
            .collect();
        params.extend(self.fixed.map(|_| "...".to_owned()));
        let params = if params.is_empty() {
            "void".to_owned()
        } else {
            params.join(", ")
        };
        writeln!(
            c,
            "{name}_0 {name}_built({params});\nvoid {name}_call(void);"
        )?;

        writeln!(c, "{name}_0 {name}_c({params}) {{")?;
        if self.fixed.is_some() {
            writeln!(c, "  va_list list; va_start(list, p{});", fixed - 1)?;
        }
        for (index, ty) in self.types.iter().enumerate().skip(1) {
            if index >= fixed {
                let promoted = promoted(ty).map_or(format!("{name}_{index}"), str::to_owned);
                writeln!(c, "  {name}_{index} p{index} = va_arg(list, {promoted});")?;
            }
            writeln!(c, "  {name}_{index}_check(p{index});")?;
            if promoted(ty) == Some("int") {
                writeln!(c, "  wide = p{index}; CHECK(wide == {name}_{index}_sent);")?;
            }
        }
        writeln!(
            c,
            "  calls++; return {name}_0_sent;\n}}\nstatic void {name}(void) {{"
        )?;

        (0..count).try_for_each(|index| writeln!(c, "  {name}_{index}_fill()"))?;
        let arguments: Vec<_> = (1..count)
            .map(|index| format!("{name}_{index}_sent"))
            .collect();
        writeln!(
            c,
            "  {name}_0 result = {name}_built({});\n  {name}_0_check(result);",
            arguments.join(", ")
        )?;
        if promoted(&self.types[0]) == Some("int") {
            writeln!(c, "  wide = result; CHECK(wide == {name}_0_sent);")?;
        }
        writeln!(c, "  {name}_call();")?;
        (0..count)
            .try_for_each(|index| writeln!(c, "  {name}_{index}_check({name}_{index}_got);"))?;
        writeln!(c, "}}")
    }

    /// Defines `NAME_built`, which stores its arguments, and `NAME_call`, which calls `NAME_c`.
    pub fn build(&self, module: &mut Module) -> Result<()> {
        let types: Vec<Type> = self
            .types
            .iter()
            .map(|ty| ty.build(module))
            .collect::<Result<_>>()?;
        let fixed = self.fixed.unwrap_or(types.len());
        let (mut signature, mut of_call) = (Signature::new(types[0], &types[1..fixed]), None);
        if self.fixed.is_some() {
            signature = signature.variadic();
            of_call = Some(signature.clone().with_variadic_arguments(&types[fixed..]));
        }
        let mut declare = |suffix, signature| {
            module.declare_function(
                &format!("{}_{suffix}", self.name),
                signature,
                Linkage::External,
            )
        };
        let takes_nothing = Signature::new(Type::VOID, &[]);
        let (built, in_c, caller) = (
            declare("built", &signature)?,
            declare("c", &signature)?,
            declare("call", &takes_nothing)?,
        );

        let mut b = module.define_function(built)?;
        let list = self.fixed.map(|_| b.va_start()).transpose()?;
        for (index, &ty) in types.iter().enumerate().skip(1) {
            let value = match list.filter(|_| index >= fixed) {
                Some(list) => b.va_arg(list, ty)?,
                None => b.param(index - 1)?,
            };
            self.keep(&mut b, index, ty, value)?;
        }
        let result = self.sent(&mut b, 0, types[0])?;
        b.ret(result)?;
        b.finish()?;

        let mut b = module.define_function(caller)?;
        let arguments = (1..types.len()).map(|index| self.sent(&mut b, index, types[index]));
        let arguments: Vec<_> = arguments.collect::<Result<_>>()?;
        let result = match (of_call, b.address(in_c)?) {
            (Some(signature), callee) => b.call_indirect(callee, &signature, &arguments)?,
            (None, _) => b.call(in_c, &arguments)?,
        };
        self.keep(&mut b, 0, types[0], result)?;
        b.ret_void()?;
        b.finish()
    }

    fn global(&self, b: &mut Builder, index: usize, suffix: &str, ty: Type) -> Result<Value> {
        let name = format!("{}_{index}_{suffix}", self.name);
        let symbol = b
            .module()
            .declare_global(&name, ty, Storage::Mutable, Linkage::Hidden)?;
        b.address(symbol)
    }

    fn sent(&self, b: &mut Builder, index: usize, ty: Type) -> Result<Value> {
        let address = self.global(b, index, "sent", ty)?;
        if self.types[index].is_aggregate() {
            Ok(address)
        } else {
            b.load(ty, address)
        }
    }

    fn keep(&self, b: &mut Builder, index: usize, ty: Type, value: Value) -> Result<()> {
        let address = self.global(b, index, "got", ty)?;
        if !self.types[index].is_aggregate() {
            return b.store(address, value);
        }
        let size = b.module().size_of(ty)?;
        let size = b.int(Type::I32, size as i64)?;
        b.copy_bytes(address, value, size)
    }
}

/// What C's default promotions make of `ty`, if they change it.
fn promoted(ty: &CType) -> Option<&'static str> {
    match ty {
        CType::Scalar(_, Type::F32) => Some("double"),
        CType::Scalar(_, ty) if ty.is_int() && ty.bits() < Some(32) => Some("int"),
        _ => None,
    }
}
