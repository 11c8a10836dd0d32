//! The error that every stage after reading gives for input that it cannot handle.

use std::fmt;

use bstr::{BStr, BString};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Something invalid or unsupported. It is boxed to keep `Result` small on hot paths.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    symbol: Option<BString>,
    is_internal: bool,
}

impl Error {
    #[cold]
    pub fn new(message: impl Into<String>) -> Self {
        Error(Box::new(Details {
            message: message.into(),
            symbol: None,
            is_internal: false,
        }))
    }

    /// A fault of the compiler's own, which no input should cause.
    #[cold]
    pub fn internal(cause: impl fmt::Display) -> Self {
        Error::internal_in(None, cause)
    }

    /// The same, with the step that was at work if that is known.
    pub(crate) fn internal_in(step: Option<&str>, cause: impl fmt::Display) -> Self {
        let step = step.map(|step| format!(" in {step}")).unwrap_or_default();
        let mut error = Error::new(format!("internal error{step}: {cause}"));
        error.0.is_internal = true;
        error
    }

    /// `what` is a noun phrase, such as "the calling convention 'ghccc'".
    #[cold]
    pub fn unsupported(what: impl fmt::Display) -> Self {
        Error::new(format!("{what} is not supported"))
    }

    /// Names the function or variable in which the error lies, unless one is named already.
    #[cold]
    pub fn in_symbol(mut self, name: &[u8]) -> Self {
        self.0.symbol.get_or_insert_with(|| name.into());
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn is_internal(&self) -> bool {
        self.0.is_internal
    }

    pub fn symbol(&self) -> Option<&BStr> {
        self.0.symbol.as_ref().map(|name| name.as_ref())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(symbol) = self.symbol() {
            write!(f, "in @{symbol}: ")?;
        }
        f.write_str(self.message())
    }
}

impl std::error::Error for Error {}
