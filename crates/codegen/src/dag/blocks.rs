//! Copying and filling blocks of memory: inline when they are small, else by the C library.

use rcc_ir::{BinaryOp, Error, Intrinsic, Type};
use smallvec::SmallVec;

use super::{Dag, Memory, Node, Nodes};

/// The most accesses that are made in place of a call. A move holds them all in registers.
const MOST_ACCESSES: u64 = 8;
/// The most bytes that `memcpy.inline` and `memset.inline` take.
const INLINE_LIMIT: u64 = 1 << 20;

/// An address and how to access it.
pub type Location = (Node, Memory);
/// The type and offset of each.
type Accesses = SmallVec<[(Type, u64); 8]>;

impl Dag<'_> {
    /// The accesses that cover `size` bytes. The last may overlap the one before it.
    fn accesses(&self, size: u64, may_overlap: bool) -> Accesses {
        let bytes = |ty: Type| u64::from(ty.bits() / 8);
        let mut accesses = SmallVec::new();
        let mut done = 0;
        for &ty in self.target.copy_types() {
            while size - done >= bytes(ty) {
                accesses.push((ty, done));
                done += bytes(ty);
            }
            let rest = size - done;
            if may_overlap && done > 0 && rest > bytes(ty) / 2 {
                accesses.push((ty, size - bytes(ty)));
                break;
            }
        }
        accesses
    }

    /// Accesses to the `size` bytes at `from`, of which none spans two recent stores. `None` if
    /// that does not matter, or takes too many.
    fn accesses_within_stores(&self, from: Node, size: u64) -> Option<Accesses> {
        (self.optimise && self.target.stalls_on_spanning_loads()).then_some(())?;
        let boundaries = self.store_boundaries(from, size);
        let (mut accesses, mut start) = (Accesses::new(), 0);
        for end in boundaries.into_iter().chain([size]) {
            let piece = self.accesses(end - start, true);
            accesses.extend(piece.into_iter().map(|(ty, offset)| (ty, start + offset)));
            start = end;
        }
        (accesses.len() as u64 <= MOST_ACCESSES).then_some(accesses)
    }

    /// The size of a block operation that is to be done inline.
    fn inline_size(&mut self, intrinsic: Intrinsic, size: Node) -> Option<u64> {
        if !matches!(intrinsic, Intrinsic::MemcpyInline | Intrinsic::MemsetInline) {
            let limit = MOST_ACCESSES * u64::from(self.target.copy_types()[0].bits() / 8);
            return self.as_int(size).filter(|&size| size <= limit);
        }
        let size = self.as_int(size).filter(|&size| size <= INLINE_LIMIT);
        if size.is_none() {
            let name = intrinsic.info().name;
            let message = format!("'llvm.{name}' needs a constant size, up to the limit of 1 MiB");
            self.fail(Type::VOID, Error::new(message));
        }
        size
    }

    fn block_call(&mut self, name: &str, locations: &[Location], value: Node, size: Node) {
        if locations
            .iter()
            .any(|(_, memory)| memory.address_space != 0)
        {
            self.fail(
                Type::VOID,
                Error::unsupported(format_args!("a long '{name}' in another address space")),
            );
        }
        let size = self.resize(size, self.pointer, false);
        self.library_call(name, Type::VOID, &[locations[0].0, value, size]);
    }

    /// [`Self::copy_block`] of a known size.
    pub(crate) fn copy_bytes(&mut self, intrinsic: Intrinsic, locations: [Location; 2], size: u64) {
        let size = self.int(self.pointer, size as i64);
        self.copy_block(intrinsic, locations, size);
    }

    /// `memcpy` or `memmove`, to the first location from the second.
    pub(crate) fn copy_block(
        &mut self,
        intrinsic: Intrinsic,
        locations: [Location; 2],
        size: Node,
    ) {
        let [(to, write), (from, read)] = locations;
        let is_move = intrinsic == Intrinsic::Memmove;
        let Some(size) = self.inline_size(intrinsic, size) else {
            return self.block_call(
                if is_move { "memmove" } else { "memcpy" },
                &locations,
                from,
                size,
            );
        };
        let is_plain = write.access.is_plain();
        let split = is_plain.then(|| self.accesses_within_stores(from, size));
        let accesses = split
            .flatten()
            .unwrap_or_else(|| self.accesses(size, is_plain));
        for group in accesses.chunks(if is_move { usize::MAX } else { 2 }) {
            let loads: Nodes = group
                .iter()
                .map(|&(ty, offset)| self.load_at(ty, from, offset, read))
                .collect();
            for (&(_, offset), loaded) in group.iter().zip(loads) {
                self.store_at(loaded, to, offset, write);
            }
        }
    }

    pub(crate) fn fill_block(
        &mut self,
        intrinsic: Intrinsic,
        location: Location,
        byte: Node,
        size: Node,
    ) {
        let Some(size) = self.inline_size(intrinsic, size) else {
            let byte = self.resize(byte, Type::I32, false);
            return self.block_call("memset", &[location], byte, size);
        };
        let (to, write) = location;
        let wide = self.resize(byte, self.pointer, false);
        let pattern = self.binary_int(BinaryOp::Mul, wide, 0x0101_0101_0101_0101i64);
        for (ty, offset) in self.accesses(size, write.access.is_plain()) {
            let lane = self.resize(pattern, ty.scalar(), false);
            let value = self.splat(ty, lane);
            self.store_at(value, to, offset, write);
        }
    }
}
