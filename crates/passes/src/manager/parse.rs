//! Reads a pipeline in the syntax of `opt -passes`.

use rcc_ir::{Error, Result};

use super::{Level, Pass, Pipeline};
use crate::table::PASSES;

/// LLVM's pass managers, whose nesting says nothing here.
const MANAGERS: &[&str] = &["module", "cgscc", "function", "loop", "loop-mssa"];

impl Pipeline {
    /// Reads names such as `sroa,gvn`, `default<O2>` or `none`. Options in angle brackets only tune
    /// LLVM's passes, and are ignored unless the table has a row with them.
    pub fn parse(text: &str) -> Result<Self> {
        Pipeline::parse_with(text, &[])
    }

    /// [`Self::parse`], with the passes of targets to choose from too.
    pub fn parse_with(text: &str, more: &[Pass]) -> Result<Self> {
        let mut passes = Vec::new();
        let is_separator = |c: char| ",()".contains(c) || c.is_whitespace();
        let mut starts_group = false;
        for word in text.split(is_separator).filter(|word| !word.is_empty()) {
            let name = word.strip_suffix('?').unwrap_or(word);
            let (stem, options) = name.split_once('<').unwrap_or((name, ""));
            let level = options
                .strip_suffix('>')
                .and_then(|x| Level::from_keyword(x.as_bytes()));
            match (stem, level) {
                ("default", Some(level)) => passes.extend(Pipeline::for_level(level).passes),
                _ if name == "none" || MANAGERS.contains(&stem) => {}
                ("|", _) => starts_group = true,
                _ => passes.push(Pass {
                    starts_group: std::mem::take(&mut starts_group),
                    cleans_up: name != word,
                    ..find(name, more).or_else(|error| find(stem, more).or(Err(error)))?
                }),
            }
        }
        Ok(Pipeline { passes })
    }

    /// The names of its passes, in order.
    pub fn names(&self) -> impl Iterator<Item = &'static str> + '_ {
        self.passes.iter().map(|pass| pass.name)
    }

    /// The name of every pass.
    pub fn known_names() -> impl Iterator<Item = &'static str> {
        PASSES.iter().map(|pass| pass.name)
    }

    /// Fails, listing the known names, unless there is a pass called `name`.
    pub fn check_name(name: &str, more: &[Pass]) -> Result<()> {
        find(name, more).map(drop)
    }
}

fn find(name: &str, more: &[Pass]) -> Result<Pass> {
    let passes = PASSES.iter().chain(more);
    let found = passes.clone().find(|pass| pass.name == name);
    found.copied().ok_or_else(|| {
        let mut known: Vec<&str> = passes.map(|pass| pass.name).collect();
        known.sort_unstable();
        Error::new(format!(
            "unknown pass '{name}'; the passes are none, default<O0|O1|O2|O3|Os|Oz>, {}",
            known.join(", ")
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<&'static str> {
        let passes = Pipeline::parse(text).unwrap().passes;
        passes.iter().map(|pass| pass.name).collect()
    }

    #[test]
    fn managers_and_options_are_looked_through() {
        assert_eq!(
            names("function(dce<fast>, lower-expect)"),
            ["dce", "lower-expect"]
        );
        assert!(names("none").is_empty());
    }

    #[test]
    fn every_level_names_known_passes() {
        for level in Level::ALL {
            let passes = names(&format!("default<{}>,dce", level.keyword()));
            assert_eq!(passes.last(), Some(&"dce"));
        }
    }

    #[test]
    fn an_unknown_name_lists_the_known_ones() {
        for text in ["dce,sora", "default<O4>", "print<nothing>"] {
            let error = Pipeline::parse(text).err().unwrap();
            assert!(error.message().contains("lower-expect"), "{text}");
        }
    }
}
