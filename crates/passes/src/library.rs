//! What is known of the C library: which calls are of it, and what its functions do not do.

use rcc_ir::*;

use crate::Options;

/// The name of the function that `call` calls, if it may be taken to be the C library's.
pub fn builtin_name<'m>(module: &'m Module, function: &Function, call: Value) -> Option<&'m str> {
    let callee = &module.globals[function.direct_callee(call)?];
    let flags = callee
        .is_declaration()
        .then(|| function.call_flags(module, call))?;
    let is_forbidden = flags.intersects(FunctionFlags::NOBUILTIN | FunctionFlags::STRICTFP)
        && !flags.contains(FunctionFlags::BUILTIN);
    let name = std::str::from_utf8(&callee.name).ok()?;
    (!is_forbidden && !forbids_builtin(&function.own_signature(module).attributes, name))
        .then_some(name)
}

fn forbids_builtin(attributes: &FunctionAttributes, name: &str) -> bool {
    let mut keys = attributes
        .strings
        .as_deref()
        .unwrap_or_default()
        .iter()
        .map(|(key, _)| key);
    keys.any(|key| {
        key == "no-builtins" || key.strip_prefix(b"no-builtin-") == Some(name.as_bytes())
    })
}

/// A function's effects, and a letter for each fixed parameter: `r` for a pointer that is only read
/// through and `w` for one that is not kept either, `R` and `W` for the same if the result may point
/// into it, and `-` for anything else.
fn description(name: &[u8]) -> Option<(MemoryEffects, &'static str)> {
    const READS: MemoryEffects = MemoryEffects::READ_ARGUMENTS;
    const WRITES: MemoryEffects = MemoryEffects::ARGUMENTS;
    const HEAP: MemoryEffects = MemoryEffects::INACCESSIBLE;
    const ANYTHING: MemoryEffects = MemoryEffects::all();
    Some(match name {
        b"strlen" => (READS, "r"),
        b"strnlen" => (READS, "r-"),
        b"strcmp" | b"strspn" | b"strcspn" => (READS, "rr"),
        b"strncmp" | b"memcmp" | b"bcmp" => (READS, "rr-"),
        b"strchr" | b"strrchr" => (READS, "R-"),
        b"strstr" | b"strpbrk" => (READS, "Rr"),
        b"memchr" | b"memrchr" => (READS, "R--"),
        b"strcpy" | b"stpcpy" | b"strcat" => (WRITES, "Wr"),
        b"strncpy" | b"strncat" => (WRITES, "Wr-"),
        b"malloc" => (HEAP, "-"),
        b"calloc" | b"aligned_alloc" => (HEAP, "--"),
        b"realloc" => (HEAP.union(WRITES), "w-"),
        b"free" => (HEAP.union(WRITES), "w"),
        b"puts" | b"printf" | b"atoi" | b"atol" | b"atof" | b"getenv" => (ANYTHING, "r"),
        b"fputs" => (ANYTHING, "r-"),
        b"fprintf" => (ANYTHING, "-r"),
        b"sprintf" => (ANYTHING, "wr"),
        b"snprintf" => (ANYTHING, "w-r"),
        b"fwrite" => (ANYTHING, "r---"),
        b"fread" => (ANYTHING, "w---"),
        _ => return None,
    })
}

/// Gives declarations of library functions the attributes that the C standard implies.
pub fn infer_attributes(program: &mut Program, _: &Options) {
    let module = &program.module;
    let mut callers = program
        .functions
        .iter()
        .map(|function| &function.own_signature(module).attributes);
    let is_restricted = |attributes: &FunctionAttributes| {
        attributes
            .strings
            .as_deref()
            .unwrap_or_default()
            .iter()
            .any(|(key, _)| key.starts_with(b"no-builtin"))
    };
    if callers.any(is_restricted) {
        return;
    }
    for global in program.module.globals.values_mut() {
        if let GlobalKind::Function {
            signature,
            defined: false,
            ..
        } = &mut global.kind
            && let Some((effects, params)) = description(&global.name)
            && signature.params.len() == params.len()
            && !signature.attributes.has(FunctionFlags::NOBUILTIN)
        {
            annotate(std::sync::Arc::make_mut(signature), effects, params);
        }
    }
}

fn annotate(signature: &mut Signature, effects: MemoryEffects, params: &str) {
    signature.attributes.memory &= effects;
    if effects != MemoryEffects::all() {
        signature.attributes.flags |= FunctionFlags::NOUNWIND | FunctionFlags::WILLRETURN;
    }
    for (param, letter) in signature
        .params
        .iter_mut()
        .zip(params.bytes())
        .filter(|x| x.0.ty.is_pointer())
    {
        let is_restricted = param
            .flags
            .intersects(ParamFlags::READNONE | ParamFlags::WRITEONLY | ParamFlags::WRITABLE);
        if matches!(letter, b'r' | b'R') && !is_restricted {
            param.flags |= ParamFlags::READONLY;
        }
        if letter.is_ascii_lowercase() {
            param.flags |= ParamFlags::NOCAPTURE;
        }
    }
}
