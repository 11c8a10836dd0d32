//! Expands macros, repetitions and conditions, which leaves plain statements and lone labels.

use std::sync::Arc;

use bstr::{BString, ByteSlice};
use rcc_ir::{Error, Result};
use rcc_object::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::split_statements;
use super::expression::Names;
use super::{Cursor, Expression, Scope, in_statement};

/// The limit on the text that macros and repetitions add.
const MOST_BYTES: usize = 16 << 20;
/// Follows the lines of a macro. No text has it, since statements have no line breaks.
const END_OF_MACRO: &[u8] = b"\n";

struct Parameter {
    name: BString,
    default: BString,
    takes_rest: bool,
}

struct Macro {
    parameters: Vec<Parameter>,
    body: Vec<BString>,
}

/// The macros, and the names that are set to numbers.
#[derive(Clone, Default)]
pub struct Definitions {
    macros: FxHashMap<BString, Arc<Macro>>,
    numbers: FxHashMap<BString, i64>,
}

impl Definitions {
    pub(super) fn number(&self, name: &[u8]) -> Option<i64> {
        self.numbers.get(name.as_bstr()).copied()
    }
}

impl Names for &Definitions {
    fn look_up(&mut self, name: &[u8]) -> Result<Expression> {
        let symbol = || Expression::address(Symbol::Named(name.into()).into());
        Ok(self.number(name).map_or_else(symbol, Expression::number))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// None has been taken so far.
    Waiting,
    Over,
}

struct Expander<'a> {
    scope: &'a mut Scope,
    /// The statements to come, the next one last.
    pending: Vec<BString>,
    conditions: Vec<Branch>,
    /// For each macro that is being expanded, the number of conditions outside it.
    calls: Vec<usize>,
    /// The names that this text has defined so far.
    defined: FxHashSet<BString>,
    budget: usize,
    done: Vec<BString>,
}

pub(super) fn expand(scope: &mut Scope, text: &[u8], comment: &str) -> Result<Vec<BString>> {
    let mut expander = Expander {
        scope,
        pending: Vec::new(),
        conditions: Vec::new(),
        calls: Vec::new(),
        defined: FxHashSet::default(),
        budget: MOST_BYTES + 2 * text.len() + 2,
        done: Vec::new(),
    };
    for line in split_statements(text, comment)?.lines().rev() {
        expander.push(line)?;
    }
    while let Some(line) = expander.pending.pop() {
        if !expander.handle(&line).map_err(in_statement(&line))? {
            expander.done.push(line);
        }
    }
    match expander.conditions.is_empty() {
        true => Ok(expander.done),
        false => Err(Error::new("assembly lacks an '.endif'")),
    }
}

impl Expander<'_> {
    /// Makes `line` come next, with each of its labels as a statement of its own.
    fn push(&mut self, line: &[u8]) -> Result<()> {
        let too_long = || Error::new("the expansion is longer than the limit of 16 MiB");
        self.budget = self
            .budget
            .checked_sub(line.len() + 1)
            .ok_or_else(too_long)?;
        let (mut cursor, start) = (Cursor::new(line), self.pending.len());
        let mut before = cursor.rest();
        while cursor.label().is_some() {
            let after = cursor.rest();
            self.pending
                .push(before[..before.len() - after.len()].into());
            before = after;
        }
        self.pending
            .extend((!before.is_empty()).then(|| before.into()));
        self.pending[start..].reverse();
        Ok(())
    }

    fn push_body(&mut self, body: &[BString], values: &[(&[u8], &[u8])]) -> Result<()> {
        // What is left of the budget is different for each expansion.
        let serial = self.budget.to_string();
        self.push(b"")?;
        for line in body.iter().rev() {
            self.push(&substitute(line, values, serial.as_bytes(), self.budget))?;
        }
        Ok(())
    }

    /// Whether nothing is left of `line` for the assembler.
    fn handle(&mut self, line: &[u8]) -> Result<bool> {
        if line == END_OF_MACRO {
            self.conditions.truncate(self.calls.pop().unwrap_or(0));
            return Ok(true);
        }
        let mut cursor = Cursor::new(line);
        if let Some(name) = cursor.label().or_else(|| cursor.assignment()) {
            if self.is_active() {
                self.assign(name, &mut cursor);
            }
            return Ok(!self.is_active());
        }
        let name = cursor.word().to_ascii_lowercase();
        if self.condition(&name, &mut cursor)? || !self.is_active() {
            return Ok(true);
        }
        match &name[..] {
            b".set" | b".equ" | b".equiv" => {
                let name = cursor.name();
                cursor.expect(",")?;
                self.assign(name, &mut cursor);
                return Ok(false);
            }
            b".macro" => self.define_macro(&mut cursor)?,
            b".purgem" => {
                _ = self
                    .definitions()
                    .macros
                    .remove(cursor.word().to_ascii_lowercase().as_bstr())
            }
            b".exitm" => while self.pending.pop_if(|next| *next != END_OF_MACRO).is_some() {},
            b".rept" | b".irp" | b".irpc" => self.repeat(&name, &mut cursor)?,
            b".error" | b".err" => return Err(Error::new("the text asks for an error")),
            _ => match self.scope.definitions.macros.get(name.as_bstr()).cloned() {
                Some(called) => self.call(&called, cursor.rest())?,
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    fn definitions(&mut self) -> &mut Definitions {
        Arc::make_mut(&mut self.scope.definitions)
    }

    fn number(&self, cursor: &mut Cursor) -> Result<i64> {
        Expression::parse_with(&mut &*self.scope.definitions, cursor)?.as_number()
    }

    /// Notes that `name` is defined, and its value if that comes next and is a plain number.
    fn assign(&mut self, name: &[u8], cursor: &mut Cursor) {
        self.defined.insert(name.into());
        if cursor.peek().is_some() {
            match self.number(cursor) {
                Ok(number) => self.definitions().numbers.insert(name.into(), number),
                Err(_) => self.definitions().numbers.remove(name.as_bstr()),
            };
        }
    }

    fn is_active(&self) -> bool {
        self.conditions
            .last()
            .is_none_or(|&branch| branch == Branch::Taken)
    }

    /// Whether `name` is one of the directives of a condition.
    fn condition(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<bool> {
        let unpaired = || Error::new("no '.if' comes before");
        let (may_take, test) = match name {
            b".endif" => return self.conditions.pop().map(|_| true).ok_or_else(unpaired),
            b".else" | b".elseif" => {
                let earlier = self.conditions.pop().ok_or_else(unpaired)?;
                (
                    earlier == Branch::Waiting,
                    name.ends_with(b"if").then_some(&b""[..]),
                )
            }
            _ if let Some(test) = name.strip_prefix(b".if") => (self.is_active(), Some(test)),
            _ => return Ok(false),
        };
        let branch = match test {
            _ if !may_take => Branch::Over,
            Some(test) if !self.holds(test, cursor)? => Branch::Waiting,
            _ => Branch::Taken,
        };
        self.conditions.push(branch);
        Ok(true)
    }

    /// `test` is what follows `.if` in the directive's name.
    fn holds(&self, test: &[u8], cursor: &mut Cursor) -> Result<bool> {
        Ok(match test {
            b"def" | b"ndef" | b"notdef" => {
                let name = cursor.name();
                let is_defined = self.defined.contains(name.as_bstr())
                    || self.scope.is_declared(name)
                    || self.scope.definitions.number(name).is_some();
                is_defined == (test == b"def")
            }
            b"b" | b"nb" => cursor.peek().is_none() == (test == b"b"),
            b"c" | b"nc" | b"eqs" | b"nes" => {
                let (first, _, second) = (cursor.field(), cursor.eat(","), cursor.field());
                (first == second) != test.starts_with(b"n")
            }
            b"" | b"ne" => self.number(cursor)? != 0,
            b"eq" => self.number(cursor)? == 0,
            b"lt" => self.number(cursor)? < 0,
            b"le" => self.number(cursor)? <= 0,
            b"gt" => self.number(cursor)? > 0,
            b"ge" => self.number(cursor)? >= 0,
            _ => return Err(Error::unsupported("this condition")),
        })
    }

    /// Takes the lines up to `end`, where each of `starts` has an end of its own.
    fn take_body(&mut self, starts: &[&str], end: &str) -> Result<Vec<BString>> {
        let (mut body, mut depth) = (Vec::new(), 0u32);
        while let Some(line) = self.pending.pop_if(|line| *line != END_OF_MACRO) {
            let word = Cursor::new(&line).word();
            let is = |name: &&str| word.eq_ignore_ascii_case(name.as_bytes());
            if is(&end) && depth == 0 {
                return Ok(body);
            }
            depth = depth + u32::from(starts.iter().any(is)) - u32::from(is(&end));
            body.push(line);
        }
        Err(Error::new(format!("no '{end}' follows")))
    }

    fn define_macro(&mut self, cursor: &mut Cursor) -> Result<()> {
        let name = cursor.word().to_ascii_lowercase();
        cursor.eat(",");
        let parameter = |(text, _): (&[u8], _)| {
            let (head, default) = text.split_once_str("=").unwrap_or((text, b""));
            let (name, kind) = head.split_once_str(":").unwrap_or((head, b""));
            Parameter {
                name: name.trim_ascii().into(),
                default: default.trim_ascii().into(),
                takes_rest: kind == b"vararg",
            }
        };
        let parameters = split_arguments(cursor.rest()).map(parameter).collect();
        let body = self.take_body(&[".macro"], ".endm")?;
        let defined = Arc::new(Macro { parameters, body });
        self.definitions().macros.insert(name.into(), defined);
        Ok(())
    }

    fn call(&mut self, called: &Macro, arguments: &[u8]) -> Result<()> {
        let parameters = called.parameters.iter();
        let mut values: Vec<(&[u8], &[u8])> = parameters
            .map(|own| (&own.name[..], &own.default[..]))
            .collect();
        for (position, (argument, rest)) in split_arguments(arguments).enumerate() {
            let by_name = argument.split_once_str("=").and_then(|(name, value)| {
                let index = values.iter().position(|own| own.0 == name.trim_ascii())?;
                Some((index, value))
            });
            let (index, value) = by_name.unwrap_or((position, argument));
            let parameter = called.parameters.get(index);
            if parameter
                .ok_or_else(|| Error::new("too many arguments"))?
                .takes_rest
            {
                values[index].1 = rest;
                break;
            } else if !value.is_empty() {
                values[index].1 = unquoted(value);
            }
        }
        self.calls.push(self.conditions.len());
        self.pending.push(END_OF_MACRO.into());
        self.push_body(&called.body, &values)
    }

    fn repeat(&mut self, name: &[u8], cursor: &mut Cursor) -> Result<()> {
        let body = self.take_body(&[".rept", ".irp", ".irpc"], ".endr")?;
        if name == b".rept" {
            return (0..self.number(cursor)?).try_for_each(|_| self.push_body(&body, &[]));
        }
        let (parameter, _, list) = (cursor.word(), cursor.eat(","), cursor.rest());
        let mut values: Vec<&[u8]> = match name {
            b".irp" => split_arguments(list)
                .map(|(value, _)| unquoted(value))
                .collect(),
            _ => unquoted(list.trim_ascii()).chunks(1).collect(),
        };
        values.resize(values.len().max(1), b"");
        (values.iter().rev()).try_for_each(|value| self.push_body(&body, &[(parameter, value)]))
    }
}

fn unquoted(text: &[u8]) -> &[u8] {
    match text {
        [b'"', inside @ .., b'"'] => inside,
        _ => text,
    }
}

/// Each argument, and all the text from its start on. Commas part them, and so do blanks that stand
/// beside no operator.
fn split_arguments(mut text: &[u8]) -> impl Iterator<Item = (&[u8], &[u8])> {
    std::iter::from_fn(move || {
        let all = Some(text.trim_ascii()).filter(|all| !all.is_empty())?;
        let is_operator = |byte: u8| b"+-*/<>|&^=".contains(&byte);
        let (mut depth, mut is_quoted, mut last) = (0, false, b',');
        let is_end = |&index: &usize| {
            let (byte, is_outside) = (all[index], depth == 0 && !is_quoted);
            if byte.is_ascii_whitespace() {
                return false;
            }
            let follows_blank = index > 0 && all[index - 1].is_ascii_whitespace();
            let starts_anew = follows_blank && !is_operator(last) && !is_operator(byte);
            (is_quoted, last) = (is_quoted ^ (byte == b'"'), byte);
            depth += i32::from(b"([".contains(&byte)) - i32::from(b")]".contains(&byte));
            is_outside && (byte == b',' || starts_anew)
        };
        let end = (0..all.len()).find(is_end).unwrap_or(all.len());
        text = all[end..].strip_prefix(b",").unwrap_or(&all[end..]);
        Some((all[..end].trim_ascii(), all))
    })
}

/// Fills in `\name`, `\@` and `\()`. It stops once the line is longer than `limit`.
fn substitute(mut line: &[u8], values: &[(&[u8], &[u8])], serial: &[u8], limit: usize) -> Vec<u8> {
    let mut out = Vec::with_capacity(line.len());
    while let Some((before, after)) = line.split_once_str("\\").filter(|_| out.len() <= limit) {
        let is_in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
        let length = after.iter().take_while(is_in_name).count();
        let known = values.iter().find(|(name, _)| *name == &after[..length]);
        let (value, skipped): (&[u8], usize) = match after {
            _ if let Some((_, value)) = known => (value, length),
            [b'@', ..] => (serial, 1),
            [b'(', b')', ..] if !values.is_empty() && !needs_separator(before, &out) => (b"", 2),
            _ => (b"\\", 0),
        };
        out.extend([before, value].concat());
        line = &after[skipped..];
    }
    out.extend_from_slice(line);
    out
}

/// Whether a `\()` ends the name of a parameter that a nested macro or repetition will fill in.
fn needs_separator(before: &[u8], done: &[u8]) -> bool {
    done.ends_with(b"\\") && !before.is_empty() && before.iter().all(u8::is_ascii_alphanumeric)
}
