//! Memory: objects far apart, so that an address tells which one it belongs to.

use std::hash::{Hash, Hasher};

use rcc_ir::*;
use rustc_hash::FxHasher;

use super::{Datum, Interpreter, Step, Stop};

const OBJECT_SHIFT: u32 = 32;

#[derive(Clone, Copy, Hash)]
enum Byte {
    Undefined,
    Poison,
    Known(u8),
}

struct Object {
    bytes: Vec<Byte>,
    align: Align,
    is_alive: bool,
    is_constant: bool,
}

/// The first objects are the module's globals, in the order of their ids.
#[derive(Default)]
pub(super) struct Memory {
    objects: Vec<Object>,
    /// The variables that code outside the module can see.
    public: Vec<GlobalId>,
}

pub(super) fn address_of(id: GlobalId) -> u64 {
    (id.index() as u64 + 1) << OBJECT_SHIFT
}

/// The index of the object that `address` is in or just after, and the offset there.
pub(super) fn locate(address: u64) -> (usize, usize) {
    let index = (address >> OBJECT_SHIFT).wrapping_sub(1);
    (index as usize, (address & low_mask(OBJECT_SHIFT)) as usize)
}

impl Memory {
    pub fn allocate(&mut self, size: u64, align: Align) -> u64 {
        self.objects.push(Object {
            bytes: vec![Byte::Undefined; size as usize],
            align,
            is_alive: true,
            is_constant: false,
        });
        (self.objects.len() as u64) << OBJECT_SHIFT
    }

    /// Returns whether the object was alive.
    pub fn set_alive(&mut self, address: u64, is_alive: bool) -> bool {
        std::mem::replace(&mut self.objects[locate(address).0].is_alive, is_alive)
    }

    pub fn has_public_objects(&self) -> bool {
        !self.public.is_empty()
    }

    pub fn public_checksum(&self) -> u64 {
        let mut hasher = FxHasher::default();
        for id in &self.public {
            self.objects[id.index()].bytes.hash(&mut hasher);
        }
        hasher.finish()
    }

    /// `base + index * scale + offset`; `None` if that breaks a promise of the flags.
    pub fn step(&self, base: u64, terms: [i64; 3], flags: Flags) -> Option<u64> {
        let [index, scale, offset] = terms;
        let result = base.wrapping_add_signed(index.wrapping_mul(scale).wrapping_add(offset));
        if flags.contains(Flags::NUW) {
            let [index, scale, offset] = terms.map(i64::cast_unsigned);
            base.checked_add(index.checked_mul(scale)?)?
                .checked_add(offset)?;
        }
        if flags.contains(Flags::INBOUNDS) && result != base {
            index.checked_mul(scale)?;
            let ((object, from), (reached, to)) = (locate(base), locate(result));
            (object == reached && from.max(to) <= self.objects.get(object)?.bytes.len())
                .then_some(())?;
        }
        Some(result)
    }

    fn place(&mut self, address: &Datum, size: u64, align: Align) -> Step<(&mut Object, usize)> {
        let (index, offset) = locate(address.defined("an access through poison")?.word(0));
        let is_inside =
            |object: &&mut Object| size.saturating_add(offset as u64) <= object.bytes.len() as u64;
        let object = self.objects.get_mut(index).filter(is_inside);
        let object = object.ok_or(Stop::Undefined("an access outside any object"))?;
        if object.align.at_offset(offset as u64) < align {
            return Err(Stop::Undefined("a misaligned access"));
        }
        Ok((object, offset))
    }

    fn read(&mut self, address: &Datum, size: u64, align: Align) -> Step<Vec<Byte>> {
        let (object, offset) = self.place(address, size, align)?;
        Ok(match object.is_alive {
            true => object.bytes[offset..][..size as usize].to_vec(),
            false => vec![Byte::Poison; size as usize],
        })
    }

    fn writable(&mut self, address: &Datum, size: u64, align: Align) -> Step<&mut [Byte]> {
        let (object, offset) = self.place(address, size, align)?;
        if object.is_constant || !object.is_alive {
            return Err(Stop::Undefined("a store to a constant or dead object"));
        }
        Ok(&mut object.bytes[offset..][..size as usize])
    }
}

impl Interpreter<'_> {
    pub(super) fn create_globals(&mut self) {
        let module = self.module;
        for (id, global) in &module.globals {
            let GlobalKind::Variable {
                ty,
                initializer: Some(initializer),
                constant,
                ..
            } = &global.kind
            else {
                self.memory.allocate(0, Align::ONE);
                continue;
            };
            let align = global.align.unwrap_or(module.types.align(*ty));
            self.memory.allocate(module.types.size(*ty), align);
            let value = self.constant(initializer);
            let mut bytes = vec![Byte::Known(0); module.types.size(*ty) as usize];
            self.encode(&value, *ty, &mut bytes);
            let object = &mut self.memory.objects[id.index()];
            (object.bytes, object.is_constant) = (bytes, *constant);
            self.memory
                .public
                .extend((!global.linkage.is_local()).then_some(id));
        }
    }

    pub(super) fn load(&mut self, address: &Datum, ty: Type, align: Align) -> Step<Datum> {
        let bytes = self
            .memory
            .read(address, self.module.types.store_size(ty), align)?;
        Ok(self.decode(&bytes, ty))
    }

    pub(super) fn store(
        &mut self,
        address: &Datum,
        value: &Datum,
        ty: Type,
        align: Align,
    ) -> Step<Datum> {
        let size = self.module.types.store_size(ty);
        let mut bytes = vec![Byte::Undefined; size as usize];
        self.encode(value, ty, &mut bytes);
        self.memory
            .writable(address, size, align)?
            .copy_from_slice(&bytes);
        Ok(Datum::VOID)
    }

    fn decode(&mut self, bytes: &[Byte], ty: Type) -> Datum {
        if let Some(parts) = self.parts(ty) {
            let decode = |(ty, offset)| self.decode(&bytes[offset as usize..], ty);
            return Datum::List(parts.into_iter().map(decode).collect());
        }
        let width = self.width(ty);
        let known = bytes[..width.div_ceil(8) as usize]
            .iter()
            .map(|byte| match *byte {
                Byte::Known(byte) => Some(byte),
                Byte::Undefined => Some(self.arbitrary(8).word(0) as u8),
                Byte::Poison => None,
            });
        let known: Option<Vec<u8>> = known.collect();
        known.map_or(Datum::Poison, |bytes| {
            Datum::Bits(WideInt::from_le_bytes(width, &bytes))
        })
    }

    fn encode(&mut self, value: &Datum, ty: Type, bytes: &mut [Byte]) {
        match (self.parts(ty), value) {
            (Some(parts), _) => {
                for (index, (ty, offset)) in parts.into_iter().enumerate() {
                    self.encode(value.part(index), ty, &mut bytes[offset as usize..]);
                }
            }
            (None, Datum::Bits(bits)) => {
                bytes
                    .iter_mut()
                    .zip(bits.le_bytes())
                    .for_each(|(to, byte)| *to = Byte::Known(byte));
            }
            (None, _) => {
                // As in LLVM, passes may merge neighbouring bytes into one integer, so whether
                // stored poison spreads to them is a choice.
                self.made_a_choice = true;
                bytes[..self.width(ty).div_ceil(8) as usize].fill(Byte::Poison);
            }
        }
    }

    pub(super) fn effectful_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        aligns: [Align; 2],
        operands: &[Datum],
    ) -> Step<Datum> {
        use Intrinsic::*;
        let number = |index: usize| {
            Ok(operands[index]
                .defined("an intrinsic given poison")?
                .word(0))
        };
        let intrinsic = match intrinsic {
            MemsetInline => Memset,
            MemcpyInline => Memcpy,
            other => other,
        };
        match intrinsic {
            Assume if number(0)? == 0 => return Err(Stop::Undefined("a false assumption")),
            Assume => {}
            LifetimeStart | LifetimeEnd => {
                let object = &mut self.memory.objects[locate(number(0)?).0];
                object.is_alive = intrinsic == LifetimeStart;
                object.bytes.fill(Byte::Undefined);
            }
            Memset | Memcpy | Memmove if number(2)? == 0 => {}
            Memset => {
                let byte = number(1).map_or(Byte::Poison, |byte| Byte::Known(byte as u8));
                self.made_a_choice |= operands[1] == Datum::Poison;
                self.memory
                    .writable(&operands[0], number(2)?, aligns[0])?
                    .fill(byte);
            }
            Memcpy if (1..number(2)?).contains(&number(0)?.abs_diff(number(1)?)) => {
                return Err(Stop::Undefined("a memcpy that overlaps"));
            }
            Memcpy | Memmove => {
                let bytes = self.memory.read(&operands[1], number(2)?, aligns[1])?;
                self.memory
                    .writable(&operands[0], number(2)?, aligns[0])?
                    .copy_from_slice(&bytes);
            }
            _ => panic!("the interpreter does not know {intrinsic:?}"),
        }
        Ok(Datum::VOID)
    }
}
