//! Chooses the definition of each name, and of each comdat.

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Translation;
use crate::*;

/// What one input's globals are in the linked module.
#[derive(Default)]
pub(super) struct Ids {
    /// What a use refers to.
    pub resolved: SecondaryMap<GlobalId, GlobalId>,
    /// The input's own global, if it is kept. One that lost to another is kept as a private copy if
    /// an alias or a block's address needs just that one.
    pub own: SecondaryMap<GlobalId, GlobalId>,
    /// `NONE` for a comdat that an earlier input has.
    comdats: SecondaryMap<ComdatId, ComdatId>,
}

/// The stronger of two globals of one name is chosen, or else the first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Strength {
    WeakDeclaration,
    Declaration,
    AvailableExternally,
    LinkOnce,
    Weak,
    /// With its size.
    Common(u64),
    Strong,
}

pub(super) struct Resolution<'a> {
    modules: &'a [Module],
    inputs: Vec<Ids>,
}

impl<'a> Resolution<'a> {
    /// Gives out the ids of `linked`'s globals and comdats.
    pub fn new(
        modules: &'a [Module],
        bodies: &[Vec<Function>],
        linked: &mut Module,
    ) -> Result<Self, Violation<usize>> {
        let mut resolution = Resolution {
            modules,
            inputs: modules.iter().map(|_| Ids::default()).collect(),
        };
        resolution.choose_comdats(linked);
        let chosen = resolution.choose_definitions()?;
        for (place, bodies) in bodies.iter().enumerate() {
            let numbered = resolution.number(place, &chosen, linked);
            numbered.map_err(|error| Violation { place, error })?;
            resolution.keep_needed_losers(place, bodies, linked);
        }
        Ok(resolution)
    }

    pub fn ids(&self, input: usize) -> &Ids {
        &self.inputs[input]
    }

    fn choose_comdats(&mut self, linked: &mut Module) {
        let mut known: FxHashMap<&BString, ComdatId> = FxHashMap::default();
        for (module, ids) in self.modules.iter().zip(&mut self.inputs) {
            for (id, comdat) in &module.comdats {
                if comdat.kind == ComdatKind::NoDeduplicate || !known.contains_key(&comdat.name) {
                    let add = || linked.comdats.push(comdat.clone());
                    ids.comdats[id] = *known.entry(&comdat.name).or_insert_with(add);
                }
            }
        }
    }

    fn has_lost_comdat(&self, input: usize, global: &Global) -> bool {
        (global.comdat).is_some_and(|comdat| self.inputs[input].comdats[comdat] == ComdatId::NONE)
    }

    fn strength(&self, input: usize, global: &Global) -> Strength {
        match (global.linkage, &global.kind) {
            (Linkage::ExternWeak, _) => Strength::WeakDeclaration,
            _ if global.is_declaration() => Strength::Declaration,
            (Linkage::AvailableExternally, _) => Strength::AvailableExternally,
            (Linkage::LinkOnce | Linkage::LinkOnceOdr, _) => Strength::LinkOnce,
            _ if self.has_lost_comdat(input, global) => Strength::LinkOnce,
            (Linkage::Weak | Linkage::WeakOdr | Linkage::Appending, _) => Strength::Weak,
            (Linkage::Common, GlobalKind::Variable { ty, .. }) => {
                Strength::Common(self.modules[input].types.size(*ty))
            }
            _ => Strength::Strong,
        }
    }

    /// For each name that is not local, the input that has its best global.
    fn choose_definitions(&self) -> Result<FxHashMap<&'a [u8], usize>, Violation<usize>> {
        let mut best: FxHashMap<&[u8], (usize, &Global)> = FxHashMap::default();
        for (place, module) in self.modules.iter().enumerate() {
            for global in module.globals.values().filter(|global| is_shared(global)) {
                let (input, old) = *best.entry(&global.name).or_insert((place, global));
                let strengths = [self.strength(input, old), self.strength(place, global)];
                let kind = |x: &Global| {
                    (
                        x.address_space,
                        x.thread_local.is_some(),
                        x.linkage == Linkage::Appending,
                    )
                };
                let fault = match () {
                    () if input == place => continue,
                    () if strengths == [Strength::Strong; 2] => "is defined",
                    () if kind(old) != kind(global) => "is another kind of global",
                    () => {
                        if strengths[1] > strengths[0] {
                            best.insert(&global.name, (place, global));
                        }
                        continue;
                    }
                };
                let (name, number) = (&global.name, input + 1);
                let error = Error::new(format!("@{name} {fault} in input {number} already"));
                return Err(Violation { place, error });
            }
        }
        Ok(best.into_iter().map(|(name, x)| (name, x.0)).collect())
    }

    fn number(
        &mut self,
        input: usize,
        chosen: &FxHashMap<&[u8], usize>,
        linked: &mut Module,
    ) -> Result<()> {
        let (module, ids) = (&self.modules[input], &mut self.inputs[input]);
        for (id, global) in &module.globals {
            let mut name = global.name.clone();
            let is_taken =
                |name: &[u8]| chosen.contains_key(name) || linked.find_global(name).is_some();
            while !is_shared(global) && is_taken(&name) {
                if module.assembly.contains_str(&name) {
                    let what = format_args!("renaming @{name}, which its module's assembly names,");
                    return Err(Error::unsupported(what));
                }
                name.extend(format!(".{input}").bytes());
            }
            ids.resolved[id] = match linked.find_global(&name) {
                Some(known) => known,
                None => linked.add_global(Global::new(name, GlobalKind::Removed))?,
            };
            if !is_shared(global) || chosen[global.name.as_slice()] == input {
                ids.own[id] = ids.resolved[id];
            }
        }
        Ok(())
    }

    fn keep_needed_losers(&mut self, input: usize, bodies: &[Function], linked: &mut Module) {
        let (module, ids) = (&self.modules[input], &mut self.inputs[input]);
        let target = |id: GlobalId| match &module.globals[id].kind {
            GlobalKind::Alias { aliasee: to, .. } | GlobalKind::IFunc { resolver: to } => {
                match to.kind {
                    ConstantKind::Global { id, .. } => Some(id),
                    _ => None,
                }
            }
            _ => None,
        };
        let kept = module
            .globals
            .keys()
            .filter(|&id| ids.own[id] != GlobalId::NONE);
        let labelled = bodies.iter().filter(|body| body.has_labels());
        let mut needed: Vec<GlobalId> = kept
            .filter_map(target)
            .chain(labelled.map(|x| x.id))
            .collect();
        while let Some(id) = needed.pop() {
            if ids.own[id] == GlobalId::NONE {
                let unnamed = Global::new(BString::default(), GlobalKind::Removed);
                ids.own[id] = linked.globals.push(unnamed);
                needed.extend(target(id));
            }
        }
    }

    /// Fills in the globals that an input gives.
    pub fn add_globals(
        &self,
        input: usize,
        translation: &Translation<'_>,
        linked: &mut Module,
    ) -> Result<()> {
        let (module, ids) = (&self.modules[input], &self.inputs[input]);
        for (id, global) in &module.globals {
            let Some(own) = ids.own[id].get() else {
                if global.linkage == Linkage::Appending {
                    self.append(input, id, translation, linked)?;
                }
                continue;
            };
            let mut new = Global {
                name: std::mem::take(&mut linked.globals[own].name),
                kind: translation.kind(global.kind.clone()),
                comdat: global.comdat.and_then(|comdat| ids.comdats[comdat].get()),
                attachments: translation.attachments(&global.attachments),
                ..global.clone()
            };
            if own != ids.resolved[id] {
                (new.linkage, new.visibility, new.comdat) =
                    (Linkage::Private, Visibility::Default, None);
            }
            linked.globals[own] = new;
        }
        Ok(())
    }

    /// Adds a list's entries to those of earlier inputs. A constructor goes if its key has.
    fn append(
        &self,
        input: usize,
        id: GlobalId,
        translation: &Translation<'_>,
        linked: &mut Module,
    ) -> Result<()> {
        let (module, target) = (&self.modules[input], self.inputs[input].resolved[id]);
        let has_lost_key = |entry: &Constant| match entry.member(&module.types, 2).map(|x| x.kind) {
            Some(ConstantKind::Global { id, .. }) => {
                self.has_lost_comdat(input, &module.globals[id])
            }
            _ => false,
        };
        let own = entries(module, id).filter(|entry| !has_lost_key(entry));
        let all = entries(linked, target).chain(own.map(|entry| translation.constant(&entry)));
        let all: Vec<Constant> = all.collect();
        let element_types: FxHashSet<Type> = all.iter().map(|entry| entry.ty).collect();
        if element_types.len() > 1 {
            let name = &module.globals[id].name;
            return Err(Error::new(format!("the entries of @{name} differ in type")));
        }
        if let (
            Some(first),
            GlobalKind::Variable {
                ty, initializer, ..
            },
        ) = (all.first(), &mut linked.globals[target].kind)
        {
            *ty = linked.types.array(first.ty, all.len() as u64)?;
            *initializer = Some(Constant::aggregate(*ty, all));
        }
        Ok(())
    }

    /// What each input says of a name holds for the global that was chosen.
    pub fn merge_promises(&self, linked: &mut Module) {
        for (module, ids) in self.modules.iter().zip(&self.inputs) {
            for (id, global) in module.globals.iter().filter(|x| is_shared(x.1)) {
                let chosen = &mut linked.globals[ids.resolved[id]];
                if global.visibility == Visibility::Hidden
                    || chosen.visibility == Visibility::Default
                {
                    chosen.visibility = global.visibility;
                }
                chosen.unnamed_addr = chosen.unnamed_addr.min(global.unnamed_addr);
                if chosen.signature().is_none() && chosen.align.is_some() {
                    chosen.align = chosen.align.max(global.align);
                }
                if global.is_emitted() && !global.linkage.is_discardable() {
                    provide_for(chosen, global);
                }
            }
        }
    }
}

/// Other objects may count on `definition`, so what takes its place is kept, and exported, as it
/// would have been.
fn provide_for(chosen: &mut Global, definition: &Global) {
    chosen.linkage = match chosen.linkage {
        Linkage::LinkOnce => Linkage::Weak,
        Linkage::LinkOnceOdr => Linkage::WeakOdr,
        linkage => linkage,
    };
    if definition.dll_storage == DllStorage::Export {
        chosen.dll_storage = DllStorage::Export;
    }
}

fn is_shared(global: &Global) -> bool {
    !global.linkage.is_local() && !global.name.is_empty()
}

/// The elements of a variable that is an array.
fn entries(module: &Module, id: GlobalId) -> impl Iterator<Item = Constant> {
    let list = module.globals[id].defining_constant();
    (0..).map_while(move |index| list?.member(&module.types, index))
}
