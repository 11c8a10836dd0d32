//! How arguments come from C, and results go back.

use std::ffi::{CStr, c_char, c_void};
use std::mem::MaybeUninit;
use std::{ptr, slice};

use crate::context::Context;
use crate::error::{Error, Result, c_string};
#[cfg(test)]
use crate::header::CType;

/// What C passes by value.
pub trait Plain: Sized {
    type Raw: Copy;
    #[cfg(test)]
    const C_TYPE: CType;

    /// `name` is the parameter's.
    fn from_raw(raw: Self::Raw, name: &str, context: &Context) -> Result<Self>;
}

pub trait Argument: Sized {
    type Raw;
    /// The parameter, and for an array its count.
    type Given;
    #[cfg(test)]
    const C_TYPE: CType;

    /// # Safety
    ///
    /// A pointer must be null, or valid for as long as the result is used.
    unsafe fn decode(given: Self::Given, name: &str, context: &Context) -> Result<Self>;
}

pub trait Outcome {
    type Raw;
    const FAILED: Self::Raw;
    #[cfg(test)]
    const C_TYPE: CType;

    fn encode(self, context: &mut Context) -> Self::Raw;
}

impl<T: Plain> Argument for T {
    type Raw = T::Raw;
    type Given = (T::Raw,);
    #[cfg(test)]
    const C_TYPE: CType = T::C_TYPE;

    unsafe fn decode((raw,): Self::Given, name: &str, context: &Context) -> Result<Self> {
        T::from_raw(raw, name, context)
    }
}

macro_rules! as_they_are {
    ($($ty:ty => $name:literal,)*) => {$(
        impl Plain for $ty {
            type Raw = $ty;
            #[cfg(test)]
            const C_TYPE: CType = CType::Named($name);

            fn from_raw(raw: $ty, _: &str, _: &Context) -> Result<$ty> {
                Ok(raw)
            }
        }
    )*};
}

as_they_are! {
    bool => "bool",
    u32 => "uint32_t",
    u64 => "uint64_t",
    i64 => "int64_t",
    f64 => "double",
    *const c_void => "const void *",
}

fn null(name: &str) -> Error {
    Error::invalid(format_args!("'{name}' is null"))
}

impl Argument for &str {
    type Raw = *const c_char;
    type Given = (Self::Raw,);
    #[cfg(test)]
    const C_TYPE: CType = CType::Named("const char *");

    unsafe fn decode((raw,): Self::Given, name: &str, _: &Context) -> Result<Self> {
        if raw.is_null() {
            return Err(null(name));
        }
        // SAFETY: it is not null, so the caller vouches for a string.
        let text = unsafe { CStr::from_ptr(raw) }.to_str();
        text.map_err(|_| Error::invalid(format_args!("'{name}' is not UTF-8")))
    }
}

/// # Safety
///
/// `start` must be null, or the first of `count` items that outlive the result.
unsafe fn items<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(null(name)),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(Error::invalid(format_args!(
            "'{name}' cannot have {count} items"
        ))),
        // SAFETY: it is not null, so the caller vouches for the items.
        _ => Ok(unsafe { slice::from_raw_parts(start, count) }),
    }
}

impl Argument for &[u8] {
    type Raw = *const c_void;
    type Given = (Self::Raw, usize);
    #[cfg(test)]
    const C_TYPE: CType = CType::Named("const void *");

    unsafe fn decode((start, size): Self::Given, name: &str, _: &Context) -> Result<Self> {
        // SAFETY: our own caller promises just what it needs.
        unsafe { items(start.cast(), size, name) }
    }
}

impl<T: Plain> Argument for Vec<T> {
    type Raw = *const T::Raw;
    type Given = (Self::Raw, usize);
    #[cfg(test)]
    const C_TYPE: CType = CType::ArrayOf(&T::C_TYPE);

    unsafe fn decode((start, count): Self::Given, name: &str, context: &Context) -> Result<Self> {
        // SAFETY: our own caller promises just what it needs.
        let raw = unsafe { items(start, count, name) }?.iter();
        raw.map(|&raw| T::from_raw(raw, name, context)).collect()
    }
}

/// Where a second result goes.
pub struct Out<'a, T: Outcome>(&'a mut MaybeUninit<T::Raw>);

impl<T: Outcome> Out<'_, T> {
    pub fn set(self, result: T, context: &mut Context) {
        self.0.write(result.encode(context));
    }
}

impl<T: Outcome> Argument for Out<'_, T> {
    type Raw = *mut MaybeUninit<T::Raw>;
    type Given = (Self::Raw,);
    #[cfg(test)]
    const C_TYPE: CType = CType::PointerTo(&T::C_TYPE);

    unsafe fn decode((raw,): Self::Given, name: &str, _: &Context) -> Result<Self> {
        // SAFETY: the caller vouches for a pointer that is not null. The place may be uninitialised.
        unsafe { raw.as_mut() }.map(Out).ok_or_else(|| null(name))
    }
}

macro_rules! outcomes {
    ($($ty:ty => $raw:ty, $name:literal, $failed:expr, |$result:pat_param, $cx:pat_param| $encode:expr;)*) => {$(
        impl Outcome for $ty {
            type Raw = $raw;
            const FAILED: $raw = $failed;
            #[cfg(test)]
            const C_TYPE: CType = CType::Named($name);

            fn encode(self, $cx: &mut Context) -> $raw {
                let $result = self;
                $encode
            }
        }
    )*};
}

outcomes! {
    () => bool, "bool", false, |(), _| true;
    bool => bool, "bool", false, |answer, _| answer;
    u64 => u64, "uint64_t", 0, |number, _| number;
    usize => usize, "size_t", 0, |size, _| size;
    *mut c_void => *mut c_void, "void *", ptr::null_mut(), |address, _| address;
    String => *const c_char, "const char *", ptr::null(), |text, cx| cx.text.insert(c_string(&text)).as_ptr();
    Vec<u8> => *const c_void, "const void *", ptr::null(), |bytes, cx| cx.keep_output(bytes).as_ptr().cast();
}
