//! The one error type: a kind, a cause, and as much of a place as is known.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rcc_llvm::ReadError;

use crate::Source;

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, for programs to match on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The triple, processor or a feature is unknown, or this build has no code generator for it.
    Target,
    /// An option has a value that it cannot have, such as the name of no pass.
    Options,
    /// The text or bitcode is invalid, or holds something that is not supported.
    Parse,
    /// Modules do not fit together, or the JIT cannot load one.
    Link,
    /// The module is valid, but asks for something that its target cannot do.
    Compile,
    /// The builder was given values or types that do not fit the operation.
    TypeMismatch,
    /// The builder was given a value, block or variable of another function, or a type or symbol of
    /// another module.
    ForeignHandle,
    /// The builder was given a number or name that it cannot take.
    InvalidArgument,
    /// A block has no terminator.
    Unterminated,
    /// An instruction comes after its block's terminator.
    AlreadyTerminated,
    /// A value is used where some path has not passed the instruction that makes it.
    NotDominated,
    /// A symbol is defined twice, or declared in two ways.
    Redefinition,
    /// A symbol has no definition.
    Undefined,
    /// The operating system has refused memory or a file to the JIT.
    System,
    /// A bug in rcc-backend. Please report it.
    Internal,
}

/// Why something failed, and where.
///
/// ```
/// use rcc_backend::{ErrorKind, Module, Source, Target};
///
/// let text = "define void @f() {\n  retrun void\n}";
/// let error = Module::parse(&Target::host(), Source::new("f.ll", text)).unwrap_err();
/// assert_eq!(error.kind(), ErrorKind::Parse);
/// assert_eq!((error.line(), error.column()), (Some(2), Some(3)));
/// assert_eq!(error.to_string(), "f.ll:2:3: unknown instruction 'retrun'");
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    message: String,
    symbol: Option<String>,
    file: Option<String>,
    line_and_column: Option<(u32, u32)>,
    excerpt: Option<String>,
}

impl Error {
    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause, without the place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The function or variable in which the fault lies.
    pub fn symbol(&self) -> Option<&str> {
        self.0.symbol.as_deref()
    }

    /// The name of the source in which the fault lies.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line in [that file](Self::file), from 1.
    pub fn line(&self) -> Option<u32> {
        self.0.line_and_column.map(|(line, _)| line)
    }

    /// The column in [that line](Self::line), in characters from 1.
    pub fn column(&self) -> Option<u32> {
        self.0
            .line_and_column
            .map(|(_, column)| column)
            .filter(|&column| column > 0)
    }

    /// The error as compilers show it: `file:line:column: error: cause`, and then the line of text
    /// with a mark under the place. What is not known is left out.
    pub fn report(&self) -> String {
        let head = format!("{}error: {}", self.place(), self.cause());
        match &self.0.excerpt {
            Some(excerpt) => format!("{head}\n{excerpt}"),
            None => head,
        }
    }

    fn place(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match (self.file(), self.0.line_and_column) {
            (Some(file), Some((line, 0))) => write!(f, "{file}:{line}: "),
            (Some(file), Some((line, column))) => write!(f, "{file}:{line}:{column}: "),
            (Some(file), None) => write!(f, "{file}: "),
            (None, _) => Ok(()),
        })
    }

    fn cause(&self) -> impl fmt::Display {
        fmt::from_fn(|f| match self.symbol() {
            Some(symbol) => write!(f, "in @{symbol}: {}", self.message()),
            None => f.write_str(self.message()),
        })
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Error(Box::new(Details {
            kind,
            message: message.to_string(),
            symbol: None,
            file: None,
            line_and_column: None,
            excerpt: None,
        }))
    }

    #[cold]
    pub(crate) fn from_ir(kind: ErrorKind, error: rcc_ir::Error) -> Self {
        let kind = if error.is_internal() {
            ErrorKind::Internal
        } else {
            kind
        };
        let mut converted = Error::new(kind, error.message());
        converted.0.symbol = error.symbol().map(ToString::to_string);
        converted
    }

    #[cold]
    pub(crate) fn from_reader(error: ReadError, source: Source) -> Self {
        let mut converted = Error::new(ErrorKind::Parse, &error).in_file(source.name);
        if let Some(place) = error.place(source.bytes) {
            converted.0.line_and_column = Some((place.line, place.column));
            converted.0.excerpt = Some(place.excerpt);
        }
        converted
    }

    /// Names the function or variable, unless one is named already or it has no name.
    pub(crate) fn in_symbol(mut self, name: impl AsRef<[u8]>) -> Self {
        if self.0.symbol.is_none() && !name.as_ref().is_empty() {
            self.0.symbol = Some(String::from_utf8_lossy(name.as_ref()).into_owned());
        }
        self
    }

    pub(crate) fn at(mut self, line: u32, column: u32) -> Self {
        self.0.line_and_column = (line > 0).then_some((line, column));
        self
    }

    /// Names the file, unless one is named already.
    pub(crate) fn in_file(mut self, name: &str) -> Self {
        self.0.file.get_or_insert_with(|| name.to_owned());
        self
    }
}

impl ErrorKind {
    /// For `map_err`. There is no `From`, which would show the internal type.
    pub(crate) fn wrap(self) -> impl Fn(rcc_ir::Error) -> Error {
        move |error| Error::from_ir(self, error)
    }
}

/// Runs `work`, and turns a panic into an error. What it leaves half done must not be used again.
pub(crate) fn catch_bugs<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = catch_unwind(AssertUnwindSafe(work)).map_err(rcc_ir::bug::to_error);
    outcome.map_err(ErrorKind::Internal.wrap())?
}

/// `file:line:column: in @symbol: cause`, on one line.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.place(), self.cause())
    }
}

/// As readable as `Display`, since `unwrap` and `main` show this one.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
