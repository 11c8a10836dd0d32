//! The data layout: how wide pointers are and how scalars and vectors are aligned.

use crate::{Error, Result, Type};

/// An alignment: a power of two of bytes, up to 2^32.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(u8);

impl Align {
    pub const ONE: Align = Align(0);
    pub const MAX: Align = Align(32);

    /// `None` unless `bytes` is a power of two within the limit.
    pub const fn new(bytes: u64) -> Option<Align> {
        let valid = bytes.is_power_of_two() && bytes <= Align::MAX.bytes();
        if valid {
            Some(Align(bytes.trailing_zeros() as u8))
        } else {
            None
        }
    }

    /// The largest alignment that divides `offset`.
    #[inline]
    pub const fn of(offset: u64) -> Align {
        Align((offset | Align::MAX.bytes()).trailing_zeros() as u8)
    }

    #[inline]
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    #[inline]
    pub const fn log2(self) -> u32 {
        self.0 as u32
    }

    /// The alignment of an address `offset` bytes from one with this alignment.
    #[inline]
    pub fn at_offset(self, offset: u64) -> Align {
        self.min(Align::of(offset))
    }

    #[inline]
    pub const fn round_up(self, size: u64) -> u64 {
        (size + self.bytes() - 1) & !(self.bytes() - 1)
    }
}

#[derive(Clone, Copy, Debug)]
struct PointerLayout {
    address_space: u32,
    bits: u32,
    index_bits: u32,
    align: Align,
}

/// A parsed `target datalayout`. Only little-endian layouts are accepted.
#[derive(Clone, Debug)]
pub struct DataLayout {
    text: String,
    /// Address space 0 comes first.
    pointers: Vec<PointerLayout>,
    /// Widths and their alignments, sorted by width.
    ints: Vec<(u32, Align)>,
    floats: Vec<(u32, Align)>,
    vectors: Vec<(u32, Align)>,
    aggregate: Align,
    native_widths: Vec<u32>,
}

impl DataLayout {
    pub fn parse(text: &str) -> Result<Self> {
        let natural = |bits: u32| (bits, Align::of(u64::from(bits / 8)));
        let mut layout = DataLayout {
            text: text.to_owned(),
            pointers: vec![PointerLayout {
                address_space: 0,
                bits: 64,
                index_bits: 64,
                align: Align::of(8),
            }],
            ints: vec![natural(8), natural(16), natural(32), (64, Align::of(4))],
            floats: Vec::new(),
            vectors: Vec::new(),
            aggregate: Align::ONE,
            native_widths: Vec::new(),
        };
        for item in text.split('-').filter(|item| !item.is_empty()) {
            if item == "E" {
                return Err(Error::unsupported("a big-endian data layout"));
            }
            let invalid = || Error::new(format!("invalid item '{item:.40}' in the data layout"));
            layout.apply(item).ok_or_else(invalid)?;
        }
        Ok(layout)
    }

    fn apply(&mut self, item: &str) -> Option<()> {
        let (letter, rest) = item.split_at_checked(1)?;
        if item.starts_with("ni:") || "emSFPAG".contains(letter) {
            return Some(());
        }
        let number = |word: &str| {
            if word.is_empty() {
                Some(0)
            } else {
                word.parse().ok()
            }
        };
        let numbers: Vec<u32> = rest.split(':').map(number).collect::<Option<_>>()?;
        let align = |bits: u32| Align::new(u64::from(bits / 8).max(1));
        match (letter, numbers.as_slice()) {
            ("p", &[address_space, bits @ (16 | 32 | 64), abi, ref rest @ ..]) => {
                let index_bits = rest.get(1).copied().unwrap_or(bits);
                (1..=bits).contains(&index_bits).then_some(())?;
                let pointer = PointerLayout {
                    address_space,
                    bits,
                    index_bits,
                    align: align(abi)?,
                };
                self.pointers
                    .retain(|old| old.address_space != address_space);
                self.pointers.push(pointer);
                self.pointers.sort_by_key(|pointer| pointer.address_space);
            }
            ("i", &[bits, abi, ..]) => set_align(&mut self.ints, bits, align(abi)?),
            ("f", &[bits, abi, ..]) => set_align(&mut self.floats, bits, align(abi)?),
            ("v", &[bits, abi, ..]) => set_align(&mut self.vectors, bits, align(abi)?),
            ("a", &[_, abi, ..]) => self.aggregate = align(abi)?,
            ("n", widths) => self.native_widths = widths.to_vec(),
            _ => return None,
        }
        Some(())
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    #[inline]
    fn pointer(&self, address_space: u32) -> &PointerLayout {
        if self.pointers[0].address_space == address_space {
            return &self.pointers[0];
        }
        let own = self
            .pointers
            .iter()
            .find(|pointer| pointer.address_space == address_space);
        own.unwrap_or(&self.pointers[0])
    }

    /// Like [`Type::scalar_bits`], but it knows pointers too.
    #[inline]
    pub fn scalar_bits(&self, ty: Type) -> u32 {
        ty.address_space()
            .map_or(ty.scalar_bits(), |space| self.pointer(space).bits)
    }

    /// The integer, or vector of integers, as wide as `ty`'s scalar.
    #[inline]
    pub fn int_type(&self, ty: Type) -> Type {
        ty.with_scalar(Type::int(self.scalar_bits(ty)))
    }

    /// The type of an index into memory at `pointer`, in the same shape.
    #[inline]
    pub fn index_type(&self, pointer: Type) -> Type {
        let bits = self
            .pointer(pointer.address_space().unwrap_or(0))
            .index_bits;
        pointer.with_scalar(Type::int(bits))
    }

    /// The widths that the target computes in directly.
    pub fn native_widths(&self) -> &[u32] {
        &self.native_widths
    }

    pub(crate) fn aggregate_align(&self) -> Align {
        self.aggregate
    }

    /// The ABI alignment of a scalar or vector.
    pub(crate) fn align(&self, ty: Type) -> Align {
        let bits = self.scalar_bits(ty) * ty.lanes();
        if ty.is_int() {
            let wide_enough = self.ints.iter().find(|entry| entry.0 >= bits);
            return wide_enough
                .or(self.ints.last())
                .map_or(Align::ONE, |entry| entry.1);
        }
        if let (Some(space), false) = (ty.address_space(), ty.is_vector()) {
            return self.pointer(space).align;
        }
        let table = if ty.is_vector() {
            &self.vectors
        } else {
            &self.floats
        };
        let natural = Align::of(u64::from(bits.div_ceil(8)).next_power_of_two());
        table
            .iter()
            .find(|entry| entry.0 == bits)
            .map_or(natural, |entry| entry.1)
    }
}

fn set_align(table: &mut Vec<(u32, Align)>, bits: u32, align: Align) {
    table.retain(|entry| entry.0 != bits);
    table.push((bits, align));
    table.sort_unstable();
}

#[cfg(test)]
mod tests {
    use crate::{DataLayout, Triple, Type, Types};

    fn x86() -> Types {
        Types::new(Triple::parse("x86_64-linux-gnu").unwrap().default_layout())
    }

    #[test]
    fn scalars_and_vectors_have_llvms_sizes() {
        let types = x86();
        for (ty, store, size, align) in [
            (Type::I1, 1, 1, 1),
            (Type::int(24), 3, 4, 4),
            (Type::int(129), 17, 32, 16),
            (Type::F80, 10, 16, 16),
            (Type::F32.vector(3), 12, 16, 16),
            (Type::I1.vector(12), 2, 2, 2),
            (Type::pointer(270), 4, 4, 4),
        ] {
            let got = (
                types.store_size(ty),
                types.size(ty),
                types.align(ty).bytes(),
            );
            assert_eq!(got, (store, size, align), "{ty}");
        }
    }

    #[test]
    fn structs_are_padded_and_interned() {
        let types = x86();
        let ty = types.tuple(&[Type::I8, Type::F64, Type::I16]).unwrap();
        assert_eq!(
            (types.member(ty, 2), types.size(ty)),
            (Some((Type::I16, 16)), 24)
        );
        assert_eq!(types.tuple(&[Type::I8, Type::F64, Type::I16]), Ok(ty));
        assert!(types.array(ty, u64::MAX).is_err());
    }

    #[test]
    fn bad_layouts_are_refused() {
        for text in ["E", "p:0:0", "i32", "i32:24", "é"] {
            assert!(DataLayout::parse(text).is_err(), "{text}");
        }
    }
}
