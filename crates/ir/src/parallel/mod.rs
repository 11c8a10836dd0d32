//! The threads of one compilation, which end with it.

mod queue;

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::JoinHandle;

use rayon_core::{ThreadBuilder, ThreadPool, ThreadPoolBuilder};

use queue::Queue;
pub use queue::Task;

/// Enough for the deepest nesting that the readers accept.
const STACK_SIZE: usize = 16 << 20;

/// The caller's thread and its helpers. The default has no helpers.
///
/// Helpers last from one step to the next, as a new thread may wait for milliseconds behind the one
/// that started it, even beside an idle core.
#[derive(Clone, Debug, Default)]
pub struct Threads(Option<Arc<Helpers>>);

#[derive(Debug)]
struct Helpers {
    pool: ThreadPool,
    /// Dropped after the pool, which tells its threads to end.
    _joined: Vec<Joined>,
}

/// A thread that is waited for when this is dropped.
#[derive(Debug)]
struct Joined(Option<JoinHandle<()>>);

impl Drop for Joined {
    fn drop(&mut self) {
        self.0.take().map(JoinHandle::join);
    }
}

impl Threads {
    pub const ONE: &Threads = &Threads(None);

    /// `count` includes the caller, who works alone if the system refuses a thread.
    pub fn new(count: usize) -> Self {
        let mut joined = Vec::new();
        let spawn = |thread: ThreadBuilder| {
            let builder = std::thread::Builder::new().stack_size(STACK_SIZE);
            joined.push(Joined(Some(builder.spawn(|| thread.run())?)));
            Ok(())
        };
        let start = |helpers: usize| {
            let builder = ThreadPoolBuilder::new().num_threads(helpers);
            builder.spawn_handler(spawn).build().ok()
        };
        let pool = (count > 1).then(|| count - 1).and_then(start);
        Threads(pool.map(|pool| {
            Arc::new(Helpers {
                pool,
                _joined: joined,
            })
        }))
    }

    /// Applies `job` to each task. Each thread has a `scratch` of its own.
    ///
    /// Results keep the order of the tasks. The error is that of the first task that fails in the
    /// order of their [ranks](Task::rank), however many threads there are.
    pub fn try_map<T: Task, S, R: Send, E: Send>(
        &self,
        tasks: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        scratch: impl Fn() -> S + Sync,
        job: impl Fn(&mut S, T) -> Result<R, E> + Sync,
    ) -> Result<Vec<R>, E> {
        let tasks = tasks.into_iter();
        if tasks.len() <= 1 {
            return tasks.map(|task| job(&mut scratch(), task)).collect();
        }
        let queue = Mutex::new(Queue::new(tasks, self.count()));
        self.run_on_each(&|thread| {
            let (mut own, mut outcome) = (None, None);
            let exchange = |outcome| queue.lock().ok()?.exchange(thread, outcome);
            while let Some(task) = exchange(outcome) {
                outcome = Some(job(own.get_or_insert_with(&scratch), task));
            }
        });
        let queue = queue.into_inner().unwrap_or_else(PoisonError::into_inner);
        queue.into_results()
    }

    /// [`Self::try_map`] for a job that cannot fail and needs no scratch.
    pub fn map<T: Task, R: Send>(
        &self,
        tasks: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>,
        job: impl Fn(T) -> R + Sync,
    ) -> Vec<R> {
        let job = |(): &mut (), task| Ok::<_, Infallible>(job(task));
        let Ok(results) = self.try_map(tasks, || (), job);
        results
    }

    fn count(&self) -> usize {
        let helpers = self.0.as_ref();
        1 + helpers.map_or(0, |helpers| helpers.pool.current_num_threads())
    }

    /// `work` gets the number of its thread, and the caller's is 0.
    fn run_on_each(&self, work: &(dyn Fn(usize) + Sync)) {
        let Some(helpers) = &self.0 else {
            return work(0);
        };
        helpers.pool.in_place_scope(|scope| {
            scope.spawn_broadcast(|_, helper| work(1 + helper.index()));
            work(0);
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::OnceLock;

    use super::*;
    use crate::{EntityRef, GlobalId};

    /// Starts in the reverse of its order, and says that it is ready at arbitrary times.
    struct Backwards(usize);

    impl Task for Backwards {
        fn subject(&self) -> GlobalId {
            GlobalId::new(self.0 * self.0 / 7)
        }

        fn rank(&self) -> u32 {
            u32::MAX - self.0 as u32
        }

        fn is_ready(&mut self) -> bool {
            self.0.is_multiple_of(3)
        }
    }

    #[test]
    fn a_task_may_wait_for_any_of_a_lower_rank() {
        const COUNT: usize = 500;
        for threads in [1, 2, 5].map(Threads::new) {
            let depths: Vec<OnceLock<usize>> = vec![OnceLock::new(); COUNT];
            let found = threads.map((0..COUNT).map(Backwards), |Backwards(index)| {
                let above = depths.get(index + 1).map_or(0, |depth| *depth.wait());
                *depths[index].get_or_init(|| above + 1)
            });
            assert!(found.into_iter().eq((1..=COUNT).rev()));
        }
    }

    #[test]
    fn the_error_is_the_first_by_rank() {
        for threads in [1, 2, 5].map(Threads::new) {
            let job = |(): &mut (), Backwards(index)| if index < 400 { Err(index) } else { Ok(()) };
            let outcome = threads.try_map((0..500).map(Backwards), || (), job);
            assert_eq!(outcome, Err(399));
        }
    }
}
