//! Reads the records of comdats, variables, functions and aliases.

use std::sync::Arc;

use rcc_ir::*;

use super::attributes::AttributeTable;
use super::constants::Slot;
use super::outline::{self, Outline};
use super::stream::{BlockPlace, Fields};
use super::types::{self, TypeTable};
use super::{damaged, entry, operations, unknown};
use crate::construct::{self, Meaning};

const SECTION: u32 = 5;
const VARIABLE: u32 = 7;
const FUNCTION: u32 = 8;
const COMDAT: u32 = 12;
const ALIAS: u32 = 14;
const IFUNC: u32 = 18;

pub struct GlobalRecords<'a> {
    outline: &'a Outline<'a>,
    types: &'a TypeTable,
    attributes: &'a AttributeTable,
    sections: Vec<BString>,
    comdats: Vec<ComdatId>,
    /// The number of the value that is each initialiser, aliasee, resolver or personality.
    constants: Vec<(GlobalId, u64)>,
    defined_functions: Vec<GlobalId>,
}

/// A global, and the number of the constant that it still lacks.
type Declared = (Global, Option<u64>);

impl<'a> GlobalRecords<'a> {
    pub fn new(
        outline: &'a Outline<'a>,
        types: &'a TypeTable,
        attributes: &'a AttributeTable,
    ) -> Self {
        let sections = outline.records.with_code(SECTION).map(Fields::into_text);
        GlobalRecords {
            outline,
            types,
            attributes,
            sections: sections.collect(),
            comdats: Vec::new(),
            constants: Vec::new(),
            defined_functions: Vec::new(),
        }
    }

    /// Adds the globals to the module, and returns them as the first values.
    pub fn declare(&mut self, module: &mut Module) -> Result<Vec<Slot>> {
        let (outline, mut values) = (self.outline, Vec::new());
        for mut fields in outline.records.with_code(COMDAT) {
            let name = fields.slice_of(outline.strings)?.into();
            let kind = *entry(
                ComdatKind::ALL,
                fields.next()?.wrapping_sub(1),
                "comdat kind",
            )?;
            self.comdats
                .push(module.comdats.push(Comdat { name, kind }));
        }
        for (code, mut fields) in outline.records.iter() {
            if let VARIABLE | FUNCTION | ALIAS | IFUNC = code {
                let name = fields.slice_of(outline.strings)?;
                let slot = self.global(module, code, name, fields);
                values.push(slot.map_err(|error| error.in_symbol(name))?);
            }
        }
        Ok(values)
    }

    fn global(
        &mut self,
        module: &mut Module,
        code: u32,
        name: &[u8],
        fields: Fields<'_>,
    ) -> Result<Slot> {
        let is_declaration = fields.0.get(2) != Some(&0);
        if code == FUNCTION && is_declaration && construct::is_intrinsic(name) {
            construct::declare_intrinsic(module, name, || self.signature(fields).ok())?;
            return Ok(Meaning::of(module, name).map_or_else(Slot::Refused, Slot::Intrinsic));
        }
        let global = Global::new(name.into(), GlobalKind::Removed);
        let (global, constant) = match code {
            VARIABLE => self.variable(global, fields)?,
            FUNCTION => self.function(global, fields)?,
            _ => self.alias(global, fields, code)?,
        };
        let ty = global.pointer_type();
        let id = module.add_global(global)?;
        self.constants.extend(constant.map(|number| (id, number)));
        if code == FUNCTION && !is_declaration {
            self.defined_functions.push(id);
        }
        Ok(Slot::Constant(Constant::global(ty, id, 0)))
    }

    fn variable(&self, mut global: Global, mut fields: Fields<'_>) -> Result<Declared> {
        const SMALL_CODE_MODEL: u64 = 2;
        /// Those of the sanitisers' bits that ask for something.
        const SANITISED: u64 = 0b1100;
        let [ty, bits, initializer, linkage, align, section] = fields.array()?;
        let [visibility, tls, unnamed, external, storage] = fields.optional_array();
        let [comdat, attributes, local] = fields.optional_array();
        let [_, partition, sanitisers, model] = fields.optional_array();
        // A variable keeps no attributes, but some are refused.
        (self.attributes).apply(attributes, &mut Signature::new(Type::VOID, &[]))?;
        refuse_property("partition", partition != 0)?;
        refuse_property("sanitize", sanitisers & SANITISED != 0)?;
        refuse_property("code_model", model != 0 && model != SMALL_CODE_MODEL)?;
        set_binding(&mut global, [linkage, visibility, storage, unnamed, local])?;
        self.set_place(&mut global, [align, section, comdat])?;
        global.thread_local = thread_local(tls)?;
        global.address_space = address_space(bits >> 2)?;
        global.kind = GlobalKind::Variable {
            ty: self.types.get(ty)?,
            initializer: None,
            constant: bits & 1 == 1,
            externally_initialized: external != 0,
        };
        Ok((global, initializer.checked_sub(1)))
    }

    fn signature(&self, mut fields: Fields<'_>) -> Result<Signature> {
        let [ty, convention, _, _, attributes] = fields.array()?;
        let ty = self.types.function(ty)?;
        let mut signature = Signature::new(ty.result, &ty.params);
        signature.fixed_params = ty.is_variadic.then_some(ty.params.len() as u32);
        signature.convention = operations::convention(convention)?;
        self.attributes.apply(attributes, &mut signature)?;
        Ok(signature)
    }

    fn function(&self, mut global: Global, mut fields: Fields<'_>) -> Result<Declared> {
        let signature = Arc::new(self.signature(fields)?);
        let [_, _, is_declaration, linkage, _, align, section, visibility] = fields.array()?;
        let [collector, unnamed, prologue, storage, comdat, prefix] = fields.optional_array();
        let [personality, local, space, _, partition] = fields.optional_array();
        refuse_property("gc", collector != 0)?;
        refuse_property("prologue", prologue != 0)?;
        refuse_property("prefix", prefix != 0)?;
        refuse_property("partition", partition != 0)?;
        set_binding(&mut global, [linkage, visibility, storage, unnamed, local])?;
        self.set_place(&mut global, [align, section, comdat])?;
        global.address_space = address_space(space)?;
        global.kind = GlobalKind::Function {
            signature,
            defined: is_declaration == 0,
            personality: None,
        };
        Ok((global, personality.checked_sub(1)))
    }

    /// An alias or ifunc.
    fn alias(&self, mut global: Global, mut fields: Fields<'_>, code: u32) -> Result<Declared> {
        let [ty, space, target, linkage, visibility] = fields.array()?;
        let [storage, tls, unnamed] = match code {
            ALIAS => fields.optional_array(),
            _ => [0; 3],
        };
        let [local, _, partition] = fields.optional_array();
        refuse_property("partition", partition != 0)?;
        set_binding(&mut global, [linkage, visibility, storage, unnamed, local])?;
        global.thread_local = thread_local(tls)?;
        global.address_space = address_space(space)?;
        let later = Constant::poison(Type::PTR);
        global.kind = match code {
            ALIAS => GlobalKind::Alias {
                ty: self.types.pointee(ty)?,
                aliasee: later,
            },
            _ => GlobalKind::IFunc { resolver: later },
        };
        Ok((global, Some(target)))
    }

    fn set_place(&self, global: &mut Global, [align, section, comdat]: [u64; 3]) -> Result<()> {
        global.align = operations::alignment(align)?;
        if let Some(number) = section.checked_sub(1) {
            global.section = Some(entry(&self.sections, number, "section")?.clone());
        }
        if let Some(number) = comdat.checked_sub(1) {
            global.comdat = Some(*entry(&self.comdats, number, "comdat")?);
        }
        Ok(())
    }

    /// Bodies come in the order of the functions' records.
    pub fn pair_with_bodies(&self) -> Result<Vec<(GlobalId, BlockPlace)>> {
        let places = || self.outline.places(outline::FUNCTION);
        if places().count() != self.defined_functions.len() {
            return Err(damaged("the functions and their bodies differ in number"));
        }
        let functions = self.defined_functions.iter().copied();
        Ok(functions.zip(places()).collect())
    }

    /// Gives the globals their constants.
    pub fn define(&self, module: &mut Module, values: &[Slot]) -> Result<()> {
        for &(id, number) in &self.constants {
            let global = &mut module.globals[id];
            let constant = entry(values, number, "value").and_then(Slot::constant);
            let defined = constant.and_then(|constant| give(&mut global.kind, constant.clone()));
            defined.map_err(|error| error.in_symbol(&global.name))?;
        }
        Ok(())
    }
}

fn give(kind: &mut GlobalKind, constant: Constant) -> Result<()> {
    match kind {
        GlobalKind::Variable { ty, .. } if *ty != constant.ty => {
            return Err(damaged("the initialiser has another type"));
        }
        GlobalKind::Variable { initializer, .. } => *initializer = Some(constant),
        GlobalKind::Function { personality, .. } => *personality = Some(constant),
        GlobalKind::Alias { aliasee, .. } => *aliasee = constant,
        GlobalKind::IFunc { resolver } => *resolver = constant,
        GlobalKind::Removed => {}
    }
    Ok(())
}

fn refuse_property(name: &str, is_present: bool) -> Result<()> {
    if is_present {
        return Err(Error::unsupported(format_args!("the property '{name}'")));
    }
    Ok(())
}

fn address_space(number: u64) -> Result<u32> {
    types::pointer(number).map(|_| number as u32)
}

fn thread_local(code: u64) -> Result<Option<TlsModel>> {
    let model = |number| entry(TlsModel::ALL, number, "thread-local model").copied();
    code.checked_sub(1).map(model).transpose()
}

fn set_binding(global: &mut Global, codes: [u64; 5]) -> Result<()> {
    const UNNAMED: [UnnamedAddr; 3] = [UnnamedAddr::No, UnnamedAddr::Global, UnnamedAddr::Local];
    let [linkage_code, visibility, storage, unnamed, is_local] = codes;
    global.linkage = linkage(linkage_code)?;
    global.visibility = *entry(Visibility::ALL, visibility, "visibility")?;
    global.dll_storage = *entry(DllStorage::ALL, storage, "storage class")?;
    global.unnamed_addr = *entry(&UNNAMED, unnamed, "kind of unnamed_addr")?;
    // As in the text, it is not noted where it goes without saying.
    global.dso_local = is_local != 0 && !global.binds_locally();
    Ok(())
}

/// Zig still writes the lower of two numbers.
fn linkage(code: u64) -> Result<Linkage> {
    Ok(match code {
        0 => Linkage::External,
        2 => Linkage::Appending,
        3 => Linkage::Internal,
        7 => Linkage::ExternWeak,
        8 => Linkage::Common,
        9 => Linkage::Private,
        12 => Linkage::AvailableExternally,
        1 | 16 => Linkage::Weak,
        10 | 17 => Linkage::WeakOdr,
        4 | 18 => Linkage::LinkOnce,
        11 | 19 => Linkage::LinkOnceOdr,
        _ => return Err(unknown("linkage", code)),
    })
}
