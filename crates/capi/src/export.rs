//! Turns safe functions into C ones, and notes what the header says of them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::context::Context;
use crate::convert::Outcome;
use crate::error::{Diagnostic, Error, Result};

/// Defines C functions that take a context first. `name[count]` is a pointer and a number of items.
macro_rules! export {
    ($(
        $(#[doc = $doc:literal])*
        fn $name:ident($cx:ident $(, $param:ident $([$count:ident])?: $ty:ty)* $(,)?) $(-> $result:ty)?
        $body:block
    )*) => {
        $(
            $(#[doc = $doc])*
            // SAFETY: the prefix keeps the name from clashing with any other.
            #[unsafe(no_mangle)]
            unsafe extern "C" fn $name(
                context: *mut $crate::context::Context,
                $($param: <$ty as $crate::convert::Argument>::Raw, $($count: usize,)?)*
            ) -> <export!(@or_unit $($result)?) as $crate::convert::Outcome>::Raw {
                let work = |$cx: &mut $crate::context::Context|
                    -> $crate::error::Result<export!(@or_unit $($result)?)> {
                    $(
                        let given = ($param, $($count,)?);
                        // SAFETY: the header asks that each pointer be null or valid for the call.
                        let $param: $ty = unsafe {
                            $crate::convert::Argument::decode(given, stringify!($param), $cx)
                        }?;
                    )*
                    $body
                };
                // SAFETY: the header asks that a context be null or live, and on one thread at a time.
                $crate::export::enter(unsafe { context.as_mut() }, stringify!($name), work)
            }
        )*

        #[cfg(test)]
        pub const FUNCTIONS: &[$crate::header::Function] = &[$($crate::header::Function {
            doc: &[$($doc),*],
            name: stringify!($name),
            result: <export!(@or_unit $($result)?) as $crate::convert::Outcome>::C_TYPE,
            params: &[$(
                (<$ty as $crate::convert::Argument>::C_TYPE, stringify!($param)),
                $(($crate::header::CType::Named("size_t"), stringify!($count)),)?
            )*],
        }),*];
    };
    (@or_unit) => { () };
    (@or_unit $result:ty) => { $result };
}
pub(crate) use export;

/// Does the work of one call, unless an earlier one has failed.
pub fn enter<T: Outcome>(
    context: Option<&mut Context>,
    call: &str,
    work: impl FnOnce(&mut Context) -> Result<T>,
) -> T::Raw {
    let Some(context) = context.filter(|context| context.error.is_none()) else {
        return T::FAILED;
    };
    let attempt = AssertUnwindSafe(|| work(context).map(|result| result.encode(context)));
    let error = match catch_unwind(attempt) {
        Ok(Ok(raw)) => return raw,
        Ok(Err(error)) => error,
        Err(panic) => {
            // The module may be half changed.
            context.discard_module();
            Error::of_panic(&*panic)
        }
    };
    context.error = Some(Diagnostic::new(call, &error));
    T::FAILED
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_and_takes_the_module_along() {
        let mut context = Context::default();
        context.begin_module("half done");
        let succeeded = enter::<()>(Some(&mut context), "rcc_faulty", |_| panic!("a bug"));
        assert!(!succeeded && context.error.is_some());
        assert!(context.take_module().is_err());
    }
}
