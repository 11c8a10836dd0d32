//! The types of a function, as a C programmer would state them.

use crate::Type;

/// What a function takes and gives. Every built function follows the target's C convention, so it can
/// call C and be called from it.
///
/// A struct, array or union here is passed **by value**, as C passes a struct, while the builder
/// deals only in **its address**: that is the argument of a call, the parameter in a definition, what
/// [`ret`](crate::Builder::ret) takes and what a call gives. The builder makes the copies, and picks
/// the registers.
///
/// ```
/// use rcc_backend::{Linkage, Module, Signature, Target, Type};
///
/// // struct point { float x, y; };  struct point flip(struct point);
/// let mut module = Module::new(&Target::new("x86_64-linux-gnu")?, "points");
/// let point = module.struct_type(&[Type::F32, Type::F32])?;
/// let flip = module.declare_function("flip", &Signature::new(point, &[point]), Linkage::External)?;
///
/// let mut b = module.define_function(flip)?;
/// let given = b.param(0)?;
/// let (x, y) = (b.field_address(point, given, 0)?, b.field_address(point, given, 1)?);
/// let (old_x, old_y) = (b.load(Type::F32, x)?, b.load(Type::F32, y)?);
/// b.store(x, old_y)?;
/// b.store(y, old_x)?;
/// b.ret(given)?;
/// b.finish()?;
/// assert!(module.to_string().contains("define <2 x float> @flip(<2 x float> %0)"));
/// # Ok::<(), rcc_backend::Error>(())
/// ```
///
/// Vectors of 16 bytes are passed as C passes them, and in a struct so are those of 8. Other vectors,
/// and integers of widths that C lacks, agree only between functions that are built here.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub(super) result: Type,
    /// With the variadic arguments, if their types are known.
    pub(super) params: Vec<Type>,
    /// For a variadic function, the number of parameters before the `...`.
    pub(super) fixed: Option<usize>,
}

impl Signature {
    /// `result` is [`Type::VOID`] if there is none.
    pub fn new(result: Type, params: &[Type]) -> Self {
        Signature {
            result,
            params: params.to_vec(),
            fixed: None,
        }
    }

    /// Adds C's `...` after the parameters.
    #[must_use]
    pub fn variadic(mut self) -> Self {
        self.fixed.get_or_insert(self.params.len());
        self
    }

    /// For one [call](crate::Builder::call_indirect) of a variadic function, the types of what it passes
    /// for the `...`. They need stating only if the values do not tell: for an aggregate, or for an
    /// integer of 8 or 16 bits, which is promoted by its sign.
    #[must_use]
    pub fn with_variadic_arguments(self, types: &[Type]) -> Self {
        let mut signature = self.variadic();
        signature.params.extend(types);
        signature
    }
}
