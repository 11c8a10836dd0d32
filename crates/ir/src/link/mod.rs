//! Links several programs into one, choosing among definitions as an ELF linker does.
//!
//! Each input's types, globals and metadata get new ids, and its bodies are then translated in place.

mod flags;
mod symbols;
mod translation;

use crate::*;
use symbols::Resolution;
pub(crate) use translation::Translation;
use translation::TypeNames;

/// The place of an error is the number of an input.
pub fn link(inputs: Vec<Program>, threads: &Threads) -> Result<Program, Violation<usize>> {
    let (modules, bodies): (Vec<Module>, Vec<Vec<Function>>) =
        inputs.into_iter().map(|x| (x.module, x.functions)).unzip();
    let mut linked = empty_module(&modules)?;
    let resolution = Resolution::new(&modules, &bodies, &mut linked)?;
    let (mut translations, mut names) = (Vec::new(), TypeNames::default());
    for (place, source) in modules.iter().enumerate() {
        let ids = resolution.ids(place);
        let translation = Translation::new(source, ids, &mut linked, &mut names);
        translations.push(translation.map_err(|error| Violation { place, error })?);
    }
    // Each input has described the types of alias analysis for itself.
    let merged = merge_equal_tuples(&mut linked.metadata);
    translations.iter_mut().for_each(|x| x.follow(&merged));
    for (place, (source, translation)) in modules.iter().zip(&translations).enumerate() {
        let added = resolution.add_globals(place, translation, &mut linked);
        let added = added.and_then(|()| flags::add_named(source, translation, &mut linked));
        added.map_err(|error| Violation { place, error })?;
    }
    flags::lower_missing(&modules, &mut linked);
    resolution.merge_promises(&mut linked);

    let numbered = translations.iter().zip(bodies);
    let all =
        numbered.flat_map(|(translation, own)| own.into_iter().map(move |x| (translation, x)));
    let kept: Vec<_> = all
        .filter(|(translation, x)| translation.keeps(x.id))
        .collect();
    let functions = threads.map(kept, |(translation, mut function)| {
        function.translate(translation);
        function
    });
    Ok(Program {
        module: linked,
        functions,
    })
}

fn empty_module(modules: &[Module]) -> Result<Module, Violation<usize>> {
    let first = &modules[0];
    let mut linked = Module::new(first.triple.clone(), first.layout().clone());
    linked.source_filename.clone_from(&first.source_filename);
    let kind = |triple: &Triple| {
        (
            triple.architecture(),
            triple.binary_format(),
            triple.is_hard_float(),
        )
    };
    for (place, module) in modules.iter().enumerate() {
        let (own, wanted) = match () {
            () if kind(&module.triple) != kind(&first.triple) => {
                (module.triple.to_string(), first.triple.to_string())
            }
            () => (module.layout().text().into(), first.layout().text().into()),
        };
        if own != wanted {
            let error = Error::new(format!(
                "it is for {own}, but the first input is for {wanted}"
            ));
            return Err(Violation { place, error });
        }
        linked.assembly.extend_from_slice(&module.assembly);
    }
    Ok(linked)
}
