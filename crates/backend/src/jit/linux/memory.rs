//! Pages from the system: writable while they are filled, and only then executable.

use std::ops::Range;
use std::ptr;

use libc::{MAP_ANONYMOUS, MAP_FAILED, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

use super::system_error;
use crate::Result;

/// The only size of x86-64's small pages.
pub const PAGE: usize = 4096;
/// Above this, much of a mapping may be zeros that are never touched.
const SMALL: usize = 16 * PAGE;

/// Memory that is unmapped when this is dropped.
pub struct Mapping {
    start: usize,
    length: usize,
}

/// A mapping that starts as zeros, and can still be written.
pub struct Draft {
    mapping: Mapping,
    /// The part that is used, which is aligned as was asked.
    base: usize,
    size: usize,
}

impl Draft {
    pub fn new(size: usize, align: usize) -> Result<Self> {
        let length = size.max(1) + align.saturating_sub(PAGE);
        let (protection, flags) = (PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS);
        // Asking for the pages at once is cheaper than a fault on each.
        let flags = flags
            | if length <= SMALL {
                libc::MAP_POPULATE
            } else {
                0
            };
        // SAFETY: a new anonymous mapping, at an address of the system's choice, disturbs nothing.
        let start = unsafe { libc::mmap(ptr::null_mut(), length, protection, flags, -1, 0) };
        if start == MAP_FAILED {
            return Err(system_error("get memory for the code"));
        }
        let start = start.expose_provenance();
        Ok(Draft {
            mapping: Mapping { start, length },
            base: start.next_multiple_of(align),
            size,
        })
    }

    pub fn base(&self) -> usize {
        self.base
    }

    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the range lies in the mapping, which is writable and has no other user until `seal`.
        unsafe {
            std::slice::from_raw_parts_mut(ptr::with_exposed_provenance_mut(self.base), self.size)
        }
    }

    /// The ranges are whole pages.
    pub fn seal(self, code: Range<usize>, constants: Range<usize>) -> Result<Mapping> {
        for (range, protection) in [(code, PROT_READ | PROT_EXEC), (constants, PROT_READ)] {
            assert!(range.end <= self.size);
            let start = ptr::with_exposed_provenance_mut(self.base + range.start);
            // SAFETY: the pages are this mapping's own, and nothing borrows them any more.
            if !range.is_empty() && unsafe { libc::mprotect(start, range.len(), protection) } != 0 {
                return Err(system_error("protect the code"));
            }
        }
        Ok(self.mapping)
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the whole of a mapping that only `self` owns.
        unsafe { libc::munmap(ptr::with_exposed_provenance_mut(self.start), self.length) };
    }
}
