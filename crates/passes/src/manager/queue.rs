//! Hands the functions of a stage to threads.
//!
//! In a bottom-up stage, a function may wait for any that the call graph orders before it. To keep
//! threads busy, those whose callees are still running are passed over. That cannot deadlock: the
//! first unfinished function waits for none, and the thread that finishes the last before it takes
//! it next, unless another has.

use std::collections::VecDeque;

use rcc_ir::Function;

use super::CallGraph;

/// How many functions are passed over at most.
const LOOKAHEAD: usize = 256;

struct Job<'a> {
    index: usize,
    function: Function,
    /// The earlier callees that have not been seen to be finished.
    awaited: &'a [u32],
}

/// Yields each function with its index in the program.
pub struct Queue<'a, F> {
    jobs: VecDeque<Box<Job<'a>>>,
    is_finished: F,
}

impl<'a, F: Fn(usize) -> bool> Queue<'a, F> {
    pub fn new(functions: Vec<Function>, graph: Option<&'a CallGraph>, is_finished: F) -> Self {
        let job = |(index, function)| {
            let awaited = graph.map_or(&[][..], |graph| graph.earlier_callees(index));
            Box::new(Job {
                index,
                function,
                awaited,
            })
        };
        let mut jobs: Vec<Box<Job>> = functions.into_iter().enumerate().map(job).collect();
        if let Some(graph) = graph {
            jobs.sort_by_key(|job| graph.rank(job.index));
        }
        Queue {
            jobs: jobs.into(),
            is_finished,
        }
    }
}

impl<F: Fn(usize) -> bool> Iterator for Queue<'_, F> {
    type Item = (usize, Function);

    fn next(&mut self) -> Option<Self::Item> {
        let ready = self.jobs.iter_mut().take(LOOKAHEAD).position(|job| {
            while let [callee, rest @ ..] = job.awaited
                && (self.is_finished)(*callee as usize)
            {
                job.awaited = rest;
            }
            job.awaited.is_empty()
        });
        let job = self.jobs.remove(ready.unwrap_or(0))?;
        Some((job.index, job.function))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.jobs.len(), Some(self.jobs.len()))
    }
}

impl<F: Fn(usize) -> bool> ExactSizeIterator for Queue<'_, F> {}
