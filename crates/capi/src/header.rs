//! Makes the header from the definitions, and tests that the one in `include` is current.

use std::fmt;
use std::path::Path;

use crate::calls::{compiling, computing, control, memory, running, symbols, types};
use crate::enums::{ENUMERATIONS, ERROR_KINDS};
use crate::handles::FIXED_TYPES;

const WIDTH: usize = 110;

const GROUPS: &[(&str, &[Function])] = &[
    ("Options, modules and compiling", compiling::FUNCTIONS),
    ("The JIT, on x86-64 Linux", running::FUNCTIONS),
    ("The builder: types", types::FUNCTIONS),
    ("The builder: symbols and constants", symbols::FUNCTIONS),
    ("The builder: functions and control", control::FUNCTIONS),
    ("The builder: computing", computing::FUNCTIONS),
    ("The builder: memory", memory::FUNCTIONS),
];

pub enum CType {
    Named(&'static str),
    ArrayOf(&'static CType),
    PointerTo(&'static CType),
}

/// A declaration up to its name.
impl fmt::Display for CType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            CType::Named(name) if name.ends_with('*') => f.write_str(name),
            CType::Named(name) => write!(f, "{name} "),
            CType::ArrayOf(item) => write!(f, "const {item}*"),
            CType::PointerTo(place) => write!(f, "{place}*"),
        }
    }
}

pub struct Function {
    pub doc: &'static [&'static str],
    pub name: &'static str,
    pub result: CType,
    pub params: &'static [(CType, &'static str)],
}

pub struct Enumeration {
    pub doc: &'static [&'static str],
    pub name: &'static str,
    pub members: &'static [(&'static str, u32)],
}

fn comment(lines: &[&str]) -> String {
    format!("/*{} */\n", lines.join("\n *"))
}

/// Joins items with commas. Lines after the first start at the column `indent`.
fn filled(start: &str, items: impl Iterator<Item = String>, indent: usize) -> String {
    let mut lines = vec![start.to_owned()];
    for (index, item) in items.enumerate() {
        let line = lines.last_mut().unwrap();
        match index {
            0 => *line += &item,
            _ if line.len() + item.len() + ", );".len() <= WIDTH => *line += &format!(", {item}"),
            _ => lines.push(format!("{:indent$}{item}", "")),
        }
    }
    lines.join(",\n")
}

fn members<'a>(members: impl Iterator<Item = (&'a str, u32)>) -> String {
    let items = members.map(|(name, number)| format!("{name} = {number}"));
    format!("enum {{\n{}\n}};\n\n", filled("    ", items, 4))
}

fn enumerations() -> String {
    let mut text = comment(&[
        " The types that every module has. Integers have no sign, but in a signature RCC_U8 and RCC_U16",
        " are C's unsigned types, which some targets pass differently. A comparison gives an RCC_BOOL.",
    ]);
    text += &members(FIXED_TYPES.iter().map(|(name, _)| *name).zip(1..));
    for enumeration in ENUMERATIONS.iter().chain([&ERROR_KINDS]) {
        text += &comment(enumeration.doc);
        text += &format!("typedef uint32_t {};\n", enumeration.name);
        text += &members(enumeration.members.iter().copied());
    }
    text.trim_end().to_owned() + "\n"
}

/// A function without a comment joins the one before it.
fn declaration(function: &Function) -> String {
    let start = format!("{}{}(", function.result, function.name);
    let own = function.params.iter().map(|(ty, name)| match *name {
        // Rust reserves the word.
        "ty" => format!("{ty}type"),
        name => format!("{ty}{name}"),
    });
    let params = ["rcc_context *cx".to_owned()].into_iter().chain(own);
    let prototype = filled(&start, params, start.len()) + ");\n";
    match function.doc {
        [] => prototype,
        lines => format!("\n{}{prototype}", comment(lines)),
    }
}

fn header() -> String {
    let mut functions = String::new();
    for (title, group) in GROUPS {
        functions += &format!("\n/* ==== {title} ==== */\n");
        functions.extend(group.iter().map(declaration));
    }
    include_str!("header.h.in")
        .replace("@ENUMERATIONS@", &enumerations())
        .replace("@FUNCTIONS@", &functions)
}

#[test]
fn the_header_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("include/rcc_backend.h");
    if std::env::var_os("RCC_UPDATE_HEADER").is_some() {
        std::fs::write(&path, header()).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap() == header(),
        "the header is out of date: run this test with RCC_UPDATE_HEADER=1, and review the change"
    );
}
