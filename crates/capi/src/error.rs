//! An error as C sees it.

use std::any::Any;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::ptr;

use rcc_backend::ErrorKind;

use crate::enums;

pub type Result<T> = std::result::Result<T, Error>;

/// `rcc_error`. Fields may be added, but only at the end.
#[repr(C)]
pub struct Fields {
    kind: u32,
    line: u32,
    column: u32,
    call: *const c_char,
    message: *const c_char,
    report: *const c_char,
    file: *const c_char,
    symbol: *const c_char,
}

/// Why a call failed.
pub enum Error {
    Library(rcc_backend::Error),
    /// One that the library never saw.
    Own(ErrorKind, String),
}

impl Error {
    #[cold]
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Error::Own(kind, message.to_string())
    }

    pub fn invalid(message: impl Display) -> Self {
        Error::new(ErrorKind::InvalidArgument, message)
    }

    pub fn of_panic(panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        let message = format_args!("internal error: {}", text.unwrap_or("a panic"));
        Error::new(ErrorKind::Internal, message)
    }
}

impl From<rcc_backend::Error> for Error {
    fn from(error: rcc_backend::Error) -> Self {
        Error::Library(error)
    }
}

/// An error's fields, and the strings that they point to.
pub struct Diagnostic {
    pub fields: Fields,
    _strings: Vec<CString>,
}

impl Diagnostic {
    #[cold]
    pub fn new(call: &str, error: &Error) -> Self {
        let (kind, message, report, place) = match error {
            Error::Library(error) => (error.kind(), error.message(), error.report(), Some(error)),
            Error::Own(kind, text) => (*kind, &**text, format!("{call}: error: {text}"), None),
        };
        let mut strings = Vec::new();
        let mut keep = |text: Option<&str>| {
            text.map_or(ptr::null(), |text| {
                strings.push_mut(c_string(text)).as_ptr()
            })
        };
        let fields = Fields {
            kind: enums::number_of(kind),
            line: place.and_then(rcc_backend::Error::line).unwrap_or(0),
            column: place.and_then(rcc_backend::Error::column).unwrap_or(0),
            call: keep(Some(call)),
            message: keep(Some(message)),
            report: keep(Some(&report)),
            file: keep(place.and_then(rcc_backend::Error::file)),
            symbol: keep(place.and_then(rcc_backend::Error::symbol)),
        };
        Diagnostic {
            fields,
            _strings: strings,
        }
    }
}

pub fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

/// What stands for the error of a context that is null.
pub const NO_CONTEXT: &Fields = &Fields {
    kind: enums::number_of(ErrorKind::InvalidArgument),
    line: 0,
    column: 0,
    call: c"rcc_get_error".as_ptr(),
    message: c"the context is null".as_ptr(),
    report: c"error: the context is null".as_ptr(),
    file: ptr::null(),
    symbol: ptr::null(),
};
