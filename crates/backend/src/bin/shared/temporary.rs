//! Temporary files and folders that not even an interrupt leaves behind.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

/// Every path that was made. Their names are random, so those that are gone do no harm.
static MADE: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Set by the signal's handler, before the watching thread wakes.
static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

/// After an interrupt, waits for that to end the process: shells and `make` go by how it ends.
pub fn give_way_to_interrupt() {
    while INTERRUPTED.load(Ordering::SeqCst) {
        std::thread::park();
    }
}

fn made() -> MutexGuard<'static, Vec<PathBuf>> {
    MADE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What `make` returns must remove itself when it is dropped.
pub fn guarded<T: AsRef<Path>>(make: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let mut made = made();
    #[cfg(unix)]
    if made.is_empty() {
        watch_signals()?;
    }
    let temporary = make()?;
    made.push(temporary.as_ref().to_owned());
    Ok(temporary)
}

#[cfg(unix)]
fn watch_signals() -> io::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM, SIGXFSZ};

    // Once it is caught, passing the limit on a file's size is an error like a full disk.
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM, SIGXFSZ])?;
    let watch = move || {
        if let Some(signal) = signals.forever().find(|&signal| signal != SIGXFSZ) {
            // The lock is kept to the end, so that nothing more is made.
            let made = made();
            for path in made.iter() {
                let removed = std::fs::remove_file(path);
                removed.or_else(|_| std::fs::remove_dir_all(path)).ok();
            }
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    };
    std::thread::Builder::new().spawn(watch)?;
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register(signal, Arc::clone(&INTERRUPTED))?;
    }
    Ok(())
}
