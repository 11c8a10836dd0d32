//! gdb's interface for JITs: a list of object files at a known symbol, and a function that is called
//! after each change. The interface makes that list the process's, so it is the one piece of global
//! state, and only [`Jit::enable_debugger`](crate::Jit::enable_debugger) leads here.

use std::ptr;
use std::sync::{Mutex, PoisonError};

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

#[repr(C)]
struct Entry {
    next: *mut Entry,
    previous: *mut Entry,
    file: *const u8,
    size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    subject: *mut Entry,
    first: *mut Entry,
}

// The symbols are weak, so that a program can hold another JIT that defines them too.
std::arch::global_asm!(
    ".pushsection .text.__jit_debug_register_code,\"ax\",@progbits",
    ".weak __jit_debug_register_code",
    ".type __jit_debug_register_code, @function",
    "__jit_debug_register_code: ret",
    ".size __jit_debug_register_code, 1",
    ".popsection",
    ".pushsection .data.__jit_debug_descriptor,\"aw\",@progbits",
    ".weak __jit_debug_descriptor",
    ".type __jit_debug_descriptor, @object",
    ".balign 8",
    "__jit_debug_descriptor: .long 1, 0",
    ".quad 0, 0",
    ".size __jit_debug_descriptor, 24",
    ".popsection",
);

// SAFETY: both are defined just above, with these types.
unsafe extern "C" {
    fn __jit_debug_register_code();
    static mut __jit_debug_descriptor: Descriptor;
}

static LIST_LOCK: Mutex<()> = Mutex::new(());

/// An object file that is in the list.
pub struct Registration {
    entry: *mut Entry,
    _file: Vec<u8>,
}

// SAFETY: the entry is touched only under the lock.
unsafe impl Send for Registration {}
// SAFETY: a shared reference gives access to nothing.
unsafe impl Sync for Registration {}

impl Registration {
    pub fn new(file: Vec<u8>) -> Self {
        let _lock = LIST_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, and every entry of the list is live.
        let entry = unsafe {
            let next = __jit_debug_descriptor.first;
            let entry = Entry {
                next,
                previous: ptr::null_mut(),
                file: file.as_ptr(),
                size: file.len() as u64,
            };
            let entry = Box::into_raw(Box::new(entry));
            if !next.is_null() {
                (*next).previous = entry;
            }
            __jit_debug_descriptor.first = entry;
            announce(REGISTER, entry);
            entry
        };
        Registration { entry, _file: file }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let _lock = LIST_LOCK.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock is held, every entry of the list is live, and this one came from a box.
        unsafe {
            let Entry { next, previous, .. } = *self.entry;
            if !next.is_null() {
                (*next).previous = previous;
            }
            match previous.is_null() {
                true => __jit_debug_descriptor.first = next,
                false => (*previous).next = next,
            }
            announce(UNREGISTER, self.entry);
            drop(Box::from_raw(self.entry));
        }
    }
}

/// # Safety
///
/// The lock must be held.
unsafe fn announce(action: u32, subject: *mut Entry) {
    // SAFETY: the caller's promise. The function does nothing but hold the debugger's breakpoint.
    unsafe {
        (
            __jit_debug_descriptor.action,
            __jit_debug_descriptor.subject,
        ) = (action, subject);
        __jit_debug_register_code();
        (
            __jit_debug_descriptor.action,
            __jit_debug_descriptor.subject,
        ) = (0, ptr::null_mut());
    }
}
