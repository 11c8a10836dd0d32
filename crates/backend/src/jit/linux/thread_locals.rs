//! Thread-local variables. The system's loader has no room for those of a JIT, so their code calls a
//! `__tls_get_addr` of our own, which gives each thread a copy of a module's block when it first asks.

use std::ops::Range;
use std::ptr;

use crate::{Error, ErrorKind, Result};

/// The thread-local variables of one module.
pub struct Block {
    /// Holds each thread's copy, and frees it when the thread ends.
    key: libc::pthread_key_t,
    /// The addresses of the first contents.
    template: Range<usize>,
    align: usize,
}

/// The argument of `__tls_get_addr`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct ThreadLocal {
    /// The address of a [`Block`].
    pub block: usize,
    pub offset: usize,
}

impl Block {
    /// It is boxed, since code holds its address.
    pub fn new(template: Range<usize>, align: usize) -> Result<Box<Self>> {
        let mut key = 0;
        // SAFETY: `key` can be written, and each value will come from the C allocator.
        match unsafe { libc::pthread_key_create(&mut key, Some(libc::free)) } {
            0 => Ok(Box::new(Block {
                key,
                template,
                align,
            })),
            code => {
                let cause = std::io::Error::from_raw_os_error(code);
                Err(Error::new(
                    ErrorKind::System,
                    format_args!("cannot make thread-local variables: {cause}"),
                ))
            }
        }
    }

    /// The variable whose first contents are at `address`.
    pub fn variable(&self, address: usize) -> ThreadLocal {
        ThreadLocal {
            block: ptr::from_ref(self).expose_provenance(),
            offset: address - self.template.start,
        }
    }

    /// # Safety
    ///
    /// The template must be mapped.
    unsafe fn own_copy(&self) -> *mut libc::c_void {
        // SAFETY: the key is live.
        let known = unsafe { libc::pthread_getspecific(self.key) };
        if !known.is_null() {
            return known;
        }
        let size = self.template.len();
        // SAFETY: the copy is checked for null, and has the template's size.
        unsafe {
            let copy = libc::aligned_alloc(self.align, size.next_multiple_of(self.align));
            if copy.is_null() || libc::pthread_setspecific(self.key, copy) != 0 {
                // The code that asks has no way to take a failure, as with the system's own loader.
                std::process::abort();
            }
            copy.copy_from(ptr::with_exposed_provenance(self.template.start), size);
            copy
        }
    }
}

/// The copies of other threads that are still running cannot be reached from here, and stay.
impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: the key is live, and its value is null or this thread's copy, which no code uses now.
        unsafe {
            libc::free(libc::pthread_getspecific(self.key));
            libc::pthread_key_delete(self.key);
        }
    }
}

/// # Safety
///
/// The variable's image must be loaded.
pub unsafe extern "C" fn address_of(variable: &ThreadLocal) -> usize {
    let block = ptr::with_exposed_provenance::<Block>(variable.block);
    // SAFETY: the image owns both the block and its template.
    unsafe { (*block).own_copy() }.expose_provenance() + variable.offset
}
