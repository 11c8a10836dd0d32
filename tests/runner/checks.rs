//! Matches a command's output against a test's `CHECK` lines.

use regex_lite::Regex;

use crate::Result;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Later,
    SameLine,
    NextLine,
    Absent,
}

pub struct Check {
    kind: Kind,
    pattern: Regex,
    line: String,
}

impl Check {
    /// The check that the directive `name` stands for, if it is one.
    pub fn parse(name: &str, text: &str) -> Result<Option<Check>> {
        let kind = match name {
            "CHECK" | "CHECK-LABEL" => Kind::Later,
            "CHECK-SAME" => Kind::SameLine,
            "CHECK-NEXT" => Kind::NextLine,
            "CHECK-NOT" => Kind::Absent,
            _ if name.starts_with("CHECK") => return Err(format!("unknown check {name}").into()),
            _ => return Ok(None),
        };
        if text.is_empty() {
            return Err(format!("{name} needs a pattern").into());
        }
        Ok(Some(Check {
            kind,
            pattern: compile(text)?,
            line: format!("{name}: {text}"),
        }))
    }
}

/// Text stands for itself, with any run of blanks for a space; `{{...}}` is a regular expression.
fn compile(text: &str) -> Result<Regex> {
    let blanks = Regex::new(r"[ \t]+")?;
    let literal = |text| {
        blanks
            .replace_all(&regex_lite::escape(text), r"[ \t]+")
            .into_owned()
    };
    let (mut pattern, mut rest) = (String::from("(?m)"), text);
    while let Some((before, after)) = rest.split_once("{{") {
        let (expression, after) = after.split_once("}}").ok_or("a {{ is never closed")?;
        pattern += &format!("{}(?:{expression})", literal(before));
        rest = after;
    }
    Ok(Regex::new(&(pattern + &literal(rest)))?)
}

pub fn verify(checks: &[Check], output: &str) -> Result<()> {
    let fail = |check: &Check| format!("failed: {}\n\n{output}", check.line).into();
    let require_absent = |absent: &[&Check], text: &str| {
        let present = absent.iter().find(|check| check.pattern.is_match(text));
        present.map_or(Ok(()), |check| Err(fail(check)))
    };
    let (mut position, mut absent) = (0, Vec::new());
    for check in checks {
        if check.kind == Kind::Absent {
            absent.push(check);
            continue;
        }
        let found = check
            .pattern
            .find_at(output, position)
            .ok_or_else(|| fail(check))?;
        let skipped = &output[position..found.start()];
        match (check.kind, skipped.matches('\n').count()) {
            (Kind::Later, _) | (Kind::SameLine, 0) | (Kind::NextLine, 1) => {}
            _ => return Err(fail(check)),
        }
        require_absent(&std::mem::take(&mut absent), skipped)?;
        position = found.end();
    }
    require_absent(&absent, &output[position..])
}
