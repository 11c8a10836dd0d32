//! Reads attributes. A group holds those of one function, result or parameter, and a list names the
//! groups of one signature.

use std::sync::Arc;

use rcc_ir::*;
use rustc_hash::FxHashMap;

use super::outline::{self, Outline};
use super::stream::Fields;
use super::types::TypeTable;
use super::{damaged, entry, unknown};
use crate::construct::attributes::{self, Treatment};

/// The words of LLVM's text, by their numbers from 1.
#[rustfmt::skip]
const WORDS: [&str; 105] = [
    "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias",
    "nobuiltin", "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind",
    "noredzone", "noreturn", "nounwind", "optsize", "readnone", "readonly", "returned",
    "returns_twice", "signext", "alignstack", "ssp", "sspreq", "sspstrong", "sret",
    "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin",
    "cold", "optnone", "inalloca", "nonnull", "jumptable", "dereferenceable",
    "dereferenceable_or_null", "convergent", "safestack", "argmemonly", "swiftself", "swifterror",
    "norecurse", "inaccessiblememonly", "inaccessiblemem_or_argmemonly", "allocsize", "writeonly",
    "speculatable", "strictfp", "sanitize_hwaddress", "nocf_check", "optforfuzzing",
    "shadowcallstack", "speculative_load_hardening", "immarg", "willreturn", "nofree", "nosync",
    "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid", "noundef", "byref",
    "mustprogress", "nocallback", "hot", "noprofile", "vscale_range", "swiftasync",
    "nosanitize_coverage", "elementtype", "disable_sanitizer_instrumentation", "nosanitize_bounds",
    "allocalign", "allocptr", "allockind", "presplitcoroutine", "fn_ret_thunk_extern",
    "skipprofile", "memory", "nofpclass", "optdebug", "writable", "coro_only_destroy_when_complete",
    "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes", "hybrid_patchable",
    "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
    "nodivergencesource", "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token",
    "nocreateundeforpoison",
];

enum Attribute {
    /// Its number, and what it says.
    Known(u64, Argument),
    String(BString, BString),
}

enum Argument {
    None,
    Number(u64),
    Type(u64),
    Range((WideInt, WideInt)),
}

#[derive(Clone)]
enum Group {
    Function(FunctionAttributes),
    Result(Param),
    Param(usize, Param),
}

pub struct AttributeTable {
    groups: FxHashMap<u64, Result<Group>>,
    lists: Vec<Box<[u64]>>,
}

impl AttributeTable {
    pub fn read(outline: &Outline<'_>, types: &TypeTable) -> Result<Self> {
        const FUNCTION: u64 = u32::MAX as u64;
        let mut groups = FxHashMap::default();
        for (_, mut fields) in outline.block(outline::ATTRIBUTE_GROUPS)?.iter() {
            let [number, owner] = fields.array()?;
            let mut listed = Vec::new();
            while !fields.is_empty() {
                listed.push(attribute(&mut fields)?);
            }
            let group = match owner {
                FUNCTION => function_attributes(listed).map(Group::Function),
                0 => param(types, listed).map(Group::Result),
                _ => param(types, listed).map(|param| Group::Param(owner as usize - 1, param)),
            };
            groups.insert(number, group);
        }
        let lists = outline.block(outline::ATTRIBUTE_LISTS)?;
        let lists = lists.iter().map(|(_, groups)| groups.0.into()).collect();
        Ok(AttributeTable { groups, lists })
    }

    /// Gives a signature that has its types the attributes of a list. Zero stands for none.
    #[inline]
    pub fn apply(&self, list: u64, signature: &mut Signature) -> Result<()> {
        let Some(list) = list.checked_sub(1) else {
            return Ok(());
        };
        let give = |param: &mut Param, attributes: &Param| {
            let ty = param.ty;
            *param = attributes.clone();
            param.ty = ty;
        };
        for number in entry(&self.lists, list, "attribute list")? {
            let group = self.groups.get(number);
            match group.ok_or_else(|| damaged("an attribute group is not defined"))? {
                Ok(Group::Function(attributes)) => signature.attributes = attributes.clone(),
                Ok(Group::Result(attributes)) => give(&mut signature.result, attributes),
                Ok(Group::Param(index, attributes)) => {
                    let param = signature.params.get_mut(*index);
                    let missing = || damaged("a parameter with attributes does not exist");
                    give(param.ok_or_else(missing)?, attributes);
                }
                Err(error) => return Err(error.clone()),
            }
        }
        Ok(())
    }
}

fn attribute(fields: &mut Fields<'_>) -> Result<Attribute> {
    let form = fields.next()?;
    if let 3 | 4 = form {
        let key = fields.terminated()?.into_text();
        let value = (form == 4).then(|| fields.terminated()).transpose()?;
        let value = value.map(Fields::into_text).unwrap_or_default();
        return Ok(Attribute::String(key, value));
    }
    let number = fields.next()?;
    let argument = match form {
        0 | 5 => Argument::None,
        1 => Argument::Number(fields.next()?),
        6 => Argument::Type(fields.next()?),
        7 => {
            let bits = fields.next()?;
            Argument::Range(fields.range(bits)?)
        }
        8 => {
            let [count, bits] = fields.array()?;
            (0..count).try_for_each(|_| fields.range(bits).map(drop))?;
            Argument::None
        }
        _ => return Err(unknown("form of attribute", form)),
    };
    Ok(Attribute::Known(number, argument))
}

fn word(number: u64) -> Option<&'static str> {
    let index = usize::try_from(number.checked_sub(1)?).ok()?;
    WORDS.get(index).copied()
}

fn refuse(word: &str) -> Error {
    Error::unsupported(format_args!("the attribute '{word}'"))
}

fn alignment(bytes: u64) -> Result<Option<Align>> {
    let align = Align::new(bytes).ok_or_else(|| damaged("an alignment is no power of two"));
    align.map(Some)
}

fn param(types: &TypeTable, listed: Vec<Attribute>) -> Result<Param> {
    let mut param = Param::default();
    for attribute in listed {
        let Attribute::Known(number, argument) = attribute else {
            continue;
        };
        let word = word(number).ok_or_else(|| unknown("attribute", number))?;
        match (word, argument) {
            ("align", Argument::Number(bytes)) => param.align = alignment(bytes)?,
            ("alignstack", Argument::Number(bytes)) => param.stack_align = alignment(bytes)?,
            ("dereferenceable", Argument::Number(bytes)) => {
                param.dereferenceable = bytes.try_into().unwrap_or(u32::MAX);
            }
            ("range", Argument::Range(ends)) => {
                param.range = (ends.0 != ends.1).then(|| Arc::new(ends));
            }
            ("captures", Argument::Number(0)) => param.flags |= ParamFlags::NOCAPTURE,
            // With an argument, these say less than their flags do.
            ("captures" | "dead_on_return", Argument::Number(_)) => {}
            (_, argument) => match attributes::of_parameter(word.as_bytes()) {
                Some(Treatment::Flag(flag)) => {
                    param.flags |= flag;
                    if let Argument::Type(ty) = argument {
                        param.pointee = types.get(ty)?;
                    }
                }
                Some(Treatment::Hint) => {}
                _ => return Err(refuse(word)),
            },
        }
    }
    Ok(param)
}

fn function_attributes(listed: Vec<Attribute>) -> Result<FunctionAttributes> {
    let (mut all, mut strings) = (FunctionAttributes::default(), Vec::new());
    for attribute in listed {
        match attribute {
            Attribute::String(key, value) if attributes::keeps_string(&key, &value)? => {
                strings.push((key, value));
            }
            Attribute::Known(number, argument) if let Some(word) = word(number) => {
                add_function_attribute(&mut all, word, argument)?;
            }
            // New releases of LLVM add hints.
            _ => {}
        }
    }
    all.strings = (!strings.is_empty()).then(|| strings.into());
    Ok(all)
}

fn add_function_attribute(all: &mut FunctionAttributes, word: &str, given: Argument) -> Result<()> {
    match (word, given) {
        ("memory", Argument::Number(bits)) => all.memory &= memory_effects(bits),
        ("alignstack", Argument::Number(bytes)) => all.stack_align = alignment(bytes)?,
        ("allocsize", Argument::Number(both)) => {
            let count = Some(both as u32).filter(|&count| count != u32::MAX);
            all.alloc_size = Some(((both >> 32) as u32, count));
        }
        ("uwtable", Argument::Number(0)) => {}
        _ if let Some(effects) = attributes::old_memory_attribute(word.as_bytes()) => {
            all.memory &= effects;
        }
        _ => match attributes::of_function(word.as_bytes()) {
            Some(Treatment::Flag(flag)) => all.flags |= flag,
            Some(Treatment::Refused) => return Err(refuse(word)),
            Some(Treatment::Hint) | None => {}
        },
    }
    Ok(())
}

/// Two bits a place: arguments, inaccessible memory, and the rest. LLVM 21 split `errno` from the
/// rest, and LLVM 22 added two places of a target's own.
fn memory_effects(bits: u64) -> MemoryEffects {
    let place = |number: u32| (bits >> (2 * number)) as u8 & 3;
    let (inaccessible, other) = (place(1) | place(4) | place(5), place(2) | place(3));
    MemoryEffects::from_bits_truncate(place(0) | inaccessible << 2 | other << 4)
}
