//! The table of a module's composite types, which threads may extend side by side.

use std::fmt;
use std::sync::{Arc, PoisonError, RwLock};

use bstr::BString;
use rustc_hash::FxHashMap;

use super::{COMPOSITE, Type};
use crate::{Align, DataLayout, Error, Result};

/// A type that is made of other types or has a name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Composite {
    Array {
        element: Type,
        length: u64,
    },
    Struct {
        name: Option<BString>,
        fields: Box<[Type]>,
        packed: bool,
    },
    /// A named struct without a body.
    Opaque {
        name: BString,
    },
    /// `target("name", types, integers)`.
    Extension {
        name: BString,
        types: Box<[Type]>,
        integers: Box<[u32]>,
    },
}

/// A composite and its layout, which is worked out once, when it is interned.
#[derive(Debug)]
struct Entry {
    composite: Arc<Composite>,
    /// `None` if it has no size.
    size: Option<u64>,
    align: Align,
    offsets: Box<[u64]>,
    depth: u32,
    part_count: u64,
}

/// A module's composite types, and the size and alignment of every type.
#[derive(Debug)]
pub struct Types {
    layout: DataLayout,
    entries: boxcar::Vec<Entry>,
    ids: RwLock<FxHashMap<Arc<Composite>, Type>>,
}

impl Types {
    /// The limit on nesting, which makes recursion over a type safe.
    pub const MAX_DEPTH: u32 = 256;
    /// The limit on a type's size in bytes, which keeps sizes in bits from overflowing.
    pub const MAX_SIZE: u64 = 1 << 60;

    pub fn new(layout: DataLayout) -> Self {
        Types {
            layout,
            entries: boxcar::Vec::new(),
            ids: RwLock::default(),
        }
    }

    #[inline]
    pub fn layout(&self) -> &DataLayout {
        &self.layout
    }

    /// The id of `composite`. Fails past [`Self::MAX_DEPTH`] or [`Self::MAX_SIZE`].
    pub fn intern(&self, composite: Composite) -> Result<Type> {
        if let Some(&ty) = self
            .ids
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(&composite)
        {
            return Ok(ty);
        }
        let entry = self.lay_out(Arc::new(composite))?;
        let mut ids = self.ids.write().unwrap_or_else(PoisonError::into_inner);
        let key = Arc::clone(&entry.composite);
        Ok(*ids
            .entry(key)
            .or_insert_with(|| Type::tagged(COMPOSITE, self.entries.push(entry) as u32)))
    }

    /// Every composite type, each after its members.
    pub(crate) fn composites(&self) -> impl Iterator<Item = (Type, &Composite)> {
        let entries = self.entries.iter();
        entries.map(|(index, entry)| (Type::tagged(COMPOSITE, index as u32), &*entry.composite))
    }

    pub fn array(&self, element: Type, length: u64) -> Result<Type> {
        self.intern(Composite::Array { element, length })
    }

    /// An unnamed struct with natural padding.
    pub fn tuple(&self, fields: &[Type]) -> Result<Type> {
        self.intern(Composite::Struct {
            name: None,
            fields: fields.into(),
            packed: false,
        })
    }

    #[inline]
    fn entry(&self, ty: Type) -> Option<&Entry> {
        ty.is_composite().then(|| &self.entries[ty.table_index()])
    }

    #[inline]
    pub fn composite(&self, ty: Type) -> Option<&Composite> {
        self.entry(ty).map(|entry| &*entry.composite)
    }

    /// The number of fields or elements of a struct or array.
    pub fn member_count(&self, ty: Type) -> Option<u64> {
        match self.composite(ty)? {
            Composite::Array { length, .. } => Some(*length),
            Composite::Struct { fields, .. } => Some(fields.len() as u64),
            _ => None,
        }
    }

    /// The type and byte offset of a struct's field or an array's element, if it has that one.
    pub fn member(&self, ty: Type, index: u64) -> Option<(Type, u64)> {
        let entry = self.entry(ty)?;
        match &*entry.composite {
            Composite::Array { element, length } if index < *length => {
                Some((*element, index * self.size(*element)))
            }
            Composite::Struct { fields, .. } => {
                let index = usize::try_from(index).ok()?;
                Some((
                    *fields.get(index)?,
                    entry.offsets.get(index).copied().unwrap_or(0),
                ))
            }
            _ => None,
        }
    }

    /// The index, type and offset of the last member that starts at or before `offset`.
    pub fn member_at(&self, ty: Type, offset: u64) -> Option<(u64, Type, u64)> {
        let entry = self.entry(ty)?;
        let index = match &*entry.composite {
            Composite::Array { element, .. } => offset.checked_div(self.size(*element))?,
            _ => entry
                .offsets
                .partition_point(|&start| start <= offset)
                .checked_sub(1)? as u64,
        };
        let (member, start) = self.member(ty, index)?;
        Some((index, member, start))
    }

    /// Each [`Self::member`] in turn.
    pub fn members(&self, ty: Type) -> impl Iterator<Item = (Type, u64)> + '_ {
        (0..).map_while(move |index| self.member(ty, index))
    }

    /// How many types a walk over `ty` and all its members visits, empty ones included.
    pub fn part_count(&self, ty: Type) -> u64 {
        self.entry(ty)
            .map_or(1, |entry| entry.part_count.saturating_add(1))
    }

    /// Whether `ty` is, or holds, a scalar or vector that passes `test`.
    #[inline]
    pub fn any_leaf(&self, ty: Type, test: impl Fn(Type) -> bool) -> bool {
        let (mut work, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
        let mut next = Some(ty);
        while let Some(ty) = next {
            match self.composite(ty) {
                None if ty.is_primitive() && test(ty) => return true,
                Some(&Composite::Array { element, .. }) => work.push(element),
                Some(Composite::Struct { fields, .. }) if seen.insert(ty) => work.extend(fields),
                _ => {}
            }
            next = work.pop();
        }
        false
    }

    pub fn is_sized(&self, ty: Type) -> bool {
        self.entry(ty)
            .map_or(ty.is_primitive(), |entry| entry.size.is_some())
    }

    /// The bytes that a store of `ty` may write.
    #[inline]
    pub fn store_size(&self, ty: Type) -> u64 {
        match self.entry(ty) {
            Some(entry) => entry.size.unwrap_or(0),
            None => u64::from((self.layout.scalar_bits(ty) * ty.lanes()).div_ceil(8)),
        }
    }

    /// The distance between two elements of an array of `ty`; 0 if it has no size.
    #[inline]
    pub fn size(&self, ty: Type) -> u64 {
        match self.entry(ty) {
            Some(entry) => entry.size.unwrap_or(0),
            None => self.layout.align(ty).round_up(self.store_size(ty)),
        }
    }

    /// The alignment that the ABI requires.
    #[inline]
    pub fn align(&self, ty: Type) -> Align {
        self.entry(ty)
            .map_or_else(|| self.layout.align(ty), |entry| entry.align)
    }

    /// Shows `ty` in a message, with long lists of fields cut short.
    pub fn display(&self, ty: Type) -> impl fmt::Display + '_ {
        fmt::from_fn(move |f| self.write(f, ty, 3))
    }

    fn write(&self, f: &mut fmt::Formatter<'_>, ty: Type, depth: u32) -> fmt::Result {
        const FIELDS_SHOWN: usize = 6;
        match self.composite(ty) {
            None => write!(f, "{ty}"),
            Some(
                Composite::Struct {
                    name: Some(name), ..
                }
                | Composite::Opaque { name },
            ) => {
                write!(f, "%{name}")
            }
            Some(Composite::Extension { name, .. }) => write!(f, "target(\"{name}\")"),
            Some(_) if depth == 0 => f.write_str("..."),
            Some(Composite::Array { element, length }) => {
                write!(f, "[{length} x ")?;
                self.write(f, *element, depth - 1)?;
                f.write_str("]")
            }
            Some(Composite::Struct { fields, .. }) => {
                f.write_str("{")?;
                for (index, &field) in fields.iter().take(FIELDS_SHOWN).enumerate() {
                    f.write_str(if index == 0 { " " } else { ", " })?;
                    self.write(f, field, depth - 1)?;
                }
                f.write_str(if fields.len() > FIELDS_SHOWN {
                    ", ... }"
                } else {
                    " }"
                })
            }
        }
    }

    fn lay_out(&self, composite: Arc<Composite>) -> Result<Entry> {
        let parts = match &*composite {
            Composite::Array { element, .. } => std::slice::from_ref(element),
            Composite::Struct { fields: types, .. } | Composite::Extension { types, .. } => types,
            Composite::Opaque { .. } => &[],
        };
        let depth_of = |&part: &Type| self.entry(part).map_or(0, |entry| entry.depth);
        let depth = 1 + parts.iter().map(depth_of).max().unwrap_or(0);
        if depth > Self::MAX_DEPTH {
            let limit = Self::MAX_DEPTH;
            return Err(Error::new(format!(
                "types nest deeper than the limit of {limit}"
            )));
        }
        let count = |sum: u64, &part: &Type| sum.saturating_add(self.part_count(part));
        let part_count = match &*composite {
            Composite::Array { element, length } => count(0, element).saturating_mul(*length),
            _ => parts.iter().fold(0, count),
        };
        let mut offsets = Vec::new();
        let (size, align) = match &*composite {
            Composite::Extension { name, integers, .. } if name == "dx.Padding" => {
                (integers.first().map(|&bytes| bytes.into()), Align::ONE)
            }
            Composite::Extension { .. } => (Some(self.size(Type::PTR)), self.align(Type::PTR)),
            _ if !parts.iter().all(|&part| self.is_sized(part)) => (None, Align::ONE),
            Composite::Array { element, length } => (
                Some(self.size(*element).saturating_mul(*length)),
                self.align(*element),
            ),
            Composite::Struct { fields, packed, .. } => {
                let (size, align) = self.place_fields(fields, *packed, &mut offsets);
                (Some(size), align)
            }
            _ => (None, Align::ONE),
        };
        if size.is_some_and(|size| size > Self::MAX_SIZE) {
            return Err(Error::new(
                "the type is larger than the limit of 2^60 bytes",
            ));
        }
        Ok(Entry {
            composite,
            size,
            align,
            offsets: offsets.into(),
            depth,
            part_count,
        })
    }

    fn place_fields(&self, fields: &[Type], packed: bool, offsets: &mut Vec<u64>) -> (u64, Align) {
        let mut end = 0;
        let mut struct_align = if packed {
            Align::ONE
        } else {
            self.layout.aggregate_align()
        };
        for &field in fields {
            let align = if packed {
                Align::ONE
            } else {
                self.align(field)
            };
            let offset = align.round_up(end);
            offsets.push(offset);
            // The clamp keeps the sum from wrapping; the caller refuses such a size.
            end = (offset + self.size(field)).min(2 * Self::MAX_SIZE);
            struct_align = struct_align.max(align);
        }
        (struct_align.round_up(end), struct_align)
    }
}
