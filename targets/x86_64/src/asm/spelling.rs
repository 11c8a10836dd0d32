//! The other ways in which assemblers let an instruction be written.

use iced_x86::{EncodingKind, Register};
use rcc_codegen::asm::Cursor;
use rcc_ir::{Error, Result};

use super::operand::{Operand, Value};

/// Other names of conditions, and the formatter's.
const CONDITIONS: [(&str, &str); 14] = [
    ("nae", "b"),
    ("nbe", "a"),
    ("nge", "l"),
    ("nle", "g"),
    ("nb", "ae"),
    ("nc", "ae"),
    ("nz", "ne"),
    ("na", "be"),
    ("nl", "ge"),
    ("ng", "le"),
    ("pe", "p"),
    ("po", "np"),
    ("c", "b"),
    ("z", "e"),
];

/// The comparisons of `cmpps` and its kin, by their immediates.
const COMPARISONS: [&str; 8] = ["eq", "lt", "le", "unord", "neq", "nlt", "nle", "ord"];

/// The byte of a prefix that is written as a word of its own.
pub(super) fn prefix(name: &str) -> Option<u8> {
    Some(match name {
        "lock" => 0xf0,
        "rep" | "repe" | "repz" | "xrelease" => 0xf3,
        "repne" | "repnz" | "xacquire" => 0xf2,
        "data16" => 0x66,
        "addr32" => 0x67,
        "rex64" => 0x48,
        "cs" => 0x2e,
        "ds" | "notrack" => 0x3e,
        "es" => 0x26,
        "ss" => 0x36,
        "fs" => 0x64,
        "gs" => 0x65,
        _ => return None,
    })
}

/// `{vex}` or `{evex}`, if that comes first.
pub(super) fn requested_encoding(cursor: &mut Cursor) -> Result<Option<EncodingKind>> {
    if !cursor.eat("{") {
        return Ok(None);
    }
    let encoding = match cursor.word() {
        b"vex" | b"vex2" | b"vex3" => EncodingKind::VEX,
        b"evex" => EncodingKind::EVEX,
        _ => return Err(Error::unsupported("this request for an encoding")),
    };
    cursor.expect("}").map(|()| Some(encoding))
}

/// The manuals' name for what Intel syntax may call `name`.
pub(super) fn usual_intel_name(name: &str) -> &str {
    match name {
        "pushf" => "pushfq",
        "popf" => "popfq",
        "retn" => "ret",
        "retfq" => "lretq",
        "xlat" => "xlatb",
        _ => name,
    }
}

/// The names and operands that a statement may stand for, in order of preference.
pub(super) fn readings(
    name: &str,
    operands: &[Operand],
    is_intel: bool,
) -> Vec<(String, Vec<Operand>)> {
    let mut readings = vec![(name.to_owned(), operands.to_vec())];
    readings.extend(
        other_names(name)
            .into_iter()
            .map(|name| (name, operands.to_vec())),
    );
    let stem = name.trim_end_matches(['b', 'w', 'l', 'q']);
    let other_operands = match (stem, operands) {
        ("xchg", [first, second]) | ("test", [first, second @ Operand::Memory(_)]) => {
            vec![second.clone(), first.clone()]
        }
        ("enter", [first, second]) if !is_intel => {
            return vec![(name.into(), vec![second.clone(), first.clone()])];
        }
        ("imu", [register, factor @ Operand::Immediate(_)]) => {
            vec![register.clone(), register.clone(), factor.clone()]
        }
        ("shld" | "shrd", [_, _]) => [operands, &[Operand::Register(Register::CL)]].concat(),
        // These name the register that they use without encoding it.
        (
            "blendvps" | "blendvpd" | "pblendv" | "sha256rnds2",
            [named @ .., Operand::Register(Register::XMM0)],
        ) => named.to_vec(),
        _ => {
            readings.extend(comparison(name, operands));
            return readings;
        }
    };
    readings.insert(0, (name.to_owned(), other_operands));
    readings
}

fn other_names(name: &str) -> Vec<String> {
    let names: &[&str] = match name {
        "mov" => &["movabs"],
        "movq" => &["movabsq"],
        "movd" => &["movq"],
        "vmovd" => &["vmovq"],
        "movzb" => &["movzbw", "movzbl", "movzbq"],
        "movzw" => &["movzwl", "movzwq"],
        "movsb" => &["movsbw", "movsbl", "movsbq"],
        "movsw" => &["movswl", "movswq"],
        "movsl" | "movsx" => &["movslq", "movsxd"],
        "fadd" | "fmul" | "fsub" | "fsubr" | "fdiv" | "fdivr" => return vec![format!("{name}p")],
        "fildq" => &["fildll"],
        "fistpq" => &["fistpll"],
        "fisttpq" => &["fisttpll"],
        "fcompi" => &["fcomip"],
        "fucompi" => &["fucomip"],
        "fwait" => &["wait"],
        "ud2a" => &["ud2"],
        "loopz" => &["loope"],
        "loopnz" => &["loopne"],
        _ if let Some(suffix) = name.strip_prefix("sal") => return vec![format!("shl{suffix}")],
        _ => return conditional_names(name),
    };
    names.iter().map(|&name| name.to_owned()).collect()
}

/// `jnz` as `jne`, `cmovcl` as `cmovbl`, `setzb` as `sete`.
fn conditional_names(name: &str) -> Vec<String> {
    let mut stems = ["j", "set", "cmov"].into_iter();
    let Some((stem, rest)) = stems.find_map(|stem| Some((stem, name.strip_prefix(stem)?))) else {
        return Vec::new();
    };
    let suffixes: &[&str] = match stem {
        "cmov" => &["", "w", "l", "q"],
        "set" => &["", "b"],
        _ => &[""],
    };
    let rename = |suffix: &&str| {
        let condition = rest.strip_suffix(suffix)?;
        let usual = CONDITIONS.iter().find(|(other, _)| *other == condition);
        let condition = usual.map_or(condition, |(_, usual)| usual);
        let suffix = if stem == "set" { "" } else { suffix };
        Some(format!("{stem}{condition}{suffix}"))
    };
    suffixes.iter().filter_map(rename).collect()
}

/// `cmpltps a, b` as `cmpps $1, a, b`.
fn comparison(name: &str, operands: &[Operand]) -> Option<(String, Vec<Operand>)> {
    let (stem, rest) = name.split_at(name.find("cmp")? + "cmp".len());
    let is_relation = |relation: &&str| rest.starts_with(relation);
    let number = COMPARISONS.iter().position(is_relation)?;
    let format = &rest[COMPARISONS[number].len()..];
    let immediate = Operand::Immediate(Value::number(number as i64));
    Some((format!("{stem}{format}"), [operands, &[immediate]].concat()))
}
