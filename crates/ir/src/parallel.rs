//! Runs independent jobs on scoped threads, leaving no pool behind in a host program.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

/// Enough for the deepest nesting that the readers accept.
const STACK_SIZE: usize = 16 << 20;

/// Applies `job` to each item on up to `threads` threads, each with a `scratch` of its own.
///
/// Results keep the order of the items. Items start in order, so the error returned is that of the
/// first item that fails, however many threads there are.
pub fn try_map<T: Send, S, R: Send, E: Send>(
    threads: usize,
    items: impl ExactSizeIterator<Item = T> + Send,
    scratch: impl Fn() -> S + Sync,
    job: impl Fn(&mut S, T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let threads = threads.min(items.len());
    if threads <= 1 {
        let mut scratch = scratch();
        let mut results = Vec::with_capacity(items.len());
        for item in items {
            results.push(job(&mut scratch, item)?);
        }
        return Ok(results);
    }
    let queue = Mutex::new(items.enumerate());
    let failed = AtomicBool::new(false);
    let take = || queue.lock().ok()?.next();
    let work = || {
        let mut scratch = scratch();
        let mut results = Vec::new();
        while !failed.load(Ordering::Relaxed)
            && let Some((index, item)) = take()
        {
            let result = job(&mut scratch, item);
            failed.fetch_or(result.is_err(), Ordering::Relaxed);
            results.push((index, result));
        }
        results
    };
    let mut results = std::thread::scope(|scope| {
        let spawn = |_| {
            std::thread::Builder::new()
                .stack_size(STACK_SIZE)
                .spawn_scoped(scope, work)
        };
        // A thread that the system refuses only leaves more work to the others.
        let helpers: Vec<_> = (1..threads).map_while(|index| spawn(index).ok()).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    });
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// [`try_map`] for a job that cannot fail and needs no scratch.
pub fn map<T: Send, R: Send>(
    threads: usize,
    items: impl ExactSizeIterator<Item = T> + Send,
    job: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    let Ok(results) = try_map::<_, _, _, std::convert::Infallible>(
        threads,
        items,
        || (),
        |(), item| Ok(job(item)),
    );
    results
}
