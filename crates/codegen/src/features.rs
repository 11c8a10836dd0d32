//! Lists of processors and features, as LLVM spells them.

use rcc_ir::{Error, Result};

/// Whether `name` is among `names`, which spaces separate.
pub fn lists(names: &str, name: &str) -> bool {
    names.split_ascii_whitespace().any(|known| known == name)
}

/// The items of a list such as `+a,-b`: whether each is enabled, and its name.
pub fn items(list: &str) -> impl Iterator<Item = (bool, &str)> {
    let items = list.split(',').filter(|item| !item.is_empty());
    items.map(|item| (!item.starts_with('-'), item.trim_start_matches(['+', '-'])))
}

/// Checks names that a user typed, where an unknown one is a mistake. `family` has its article.
pub fn check_known(
    family: &str,
    processor: Option<&str>,
    is_processor: impl Fn(&str) -> bool,
    features: &str,
    known_features: &str,
) -> Result<()> {
    if let Some(name) = processor.filter(|name| !is_processor(name)) {
        return Err(Error::new(format!("'{name}' is not {family} processor")));
    }
    match items(features).find(|(_, name)| !lists(known_features, name)) {
        Some((_, name)) => Err(Error::new(format!("'{name}' is not {family} feature"))),
        None => Ok(()),
    }
}
