//! Decides which thread takes which task.
//!
//! Each function has a home thread, the same in every step, and another takes it only for want of
//! work. So memory is mostly freed by the thread that got it, which spares the allocator's locks.
//!
//! A task may wait for any of a lower rank. That cannot deadlock, because a thread passes over the
//! first task in the queue only while an earlier one runs, whose thread will then come back for it.

use std::collections::VecDeque;

use crate::{EntityRef, Function, GlobalId};

/// How many tasks of one thread are passed over at most.
const LOOKAHEAD: usize = 128;

/// Work on one function.
pub trait Task: Send {
    fn subject(&self) -> GlobalId;

    /// Tasks start in about this order, and those of one rank in their own.
    fn rank(&self) -> u32 {
        0
    }

    /// Whether it is likely to run without waiting for another.
    fn is_ready(&mut self) -> bool {
        true
    }
}

impl Task for GlobalId {
    fn subject(&self) -> GlobalId {
        *self
    }
}

impl<F: std::borrow::Borrow<Function> + Send> Task for F {
    fn subject(&self) -> GlobalId {
        self.borrow().id
    }

    /// A large function that came last would leave the other threads idle.
    fn rank(&self) -> u32 {
        const SMALL: usize = 512;
        (self.borrow().value_count() / SMALL).leading_zeros()
    }
}

/// A task with something that its job needs.
impl<Extra: Send, T: Task> Task for (Extra, T) {
    fn subject(&self) -> GlobalId {
        self.1.subject()
    }

    fn rank(&self) -> u32 {
        self.1.rank()
    }

    fn is_ready(&mut self) -> bool {
        self.1.is_ready()
    }
}

/// A task's place in the order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    rank: u32,
    index: usize,
}

#[derive(Clone, Default)]
struct Lane {
    waiting: VecDeque<Turn>,
    running: Option<Turn>,
}

pub(super) struct Queue<T, R, E> {
    tasks: Vec<Option<T>>,
    /// One for each thread.
    lanes: Vec<Lane>,
    results: Vec<Option<R>>,
    failure: Option<(Turn, E)>,
}

impl<T: Task, R, E> Queue<T, R, E> {
    pub fn new(tasks: impl Iterator<Item = T>, threads: usize) -> Self {
        let tasks: Vec<Option<T>> = tasks.map(Some).collect();
        let mut lanes = vec![Lane::default(); threads];
        for (index, task) in tasks.iter().flatten().enumerate() {
            let (home, rank) = (task.subject().index() % threads, task.rank());
            lanes[home].waiting.push_back(Turn { rank, index });
        }
        for lane in &mut lanes {
            lane.waiting.make_contiguous().sort();
        }
        Queue {
            results: tasks.iter().map(|_| None).collect(),
            tasks,
            lanes,
            failure: None,
        }
    }

    /// Takes the outcome of a thread's last task, and gives it the next.
    pub fn exchange(&mut self, thread: usize, outcome: Option<Result<R, E>>) -> Option<T> {
        match self.lanes[thread].running.take().zip(outcome) {
            Some((turn, Ok(result))) => self.results[turn.index] = Some(result),
            Some((turn, Err(error))) => self.fail(turn, error),
            None => {}
        }
        let (lane, position) = self.choose(thread)?;
        let turn = self.lanes[lane].waiting.remove(position)?;
        self.lanes[thread].running = Some(turn);
        self.tasks[turn.index].take()
    }

    pub fn into_results(self) -> Result<Vec<R>, E> {
        let results = self.results.into_iter();
        match self.failure {
            Some((_, error)) => Err(error),
            None => Ok(results.map(|x| x.expect("every task has run")).collect()),
        }
    }

    /// Earlier tasks still run, as the error of one of them would count instead.
    fn fail(&mut self, turn: Turn, error: E) {
        if self.failure.as_ref().is_none_or(|first| turn < first.0) {
            self.failure = Some((turn, error));
            for lane in &mut self.lanes {
                lane.waiting.retain(|&other| other < turn);
            }
        }
    }

    /// A lane and a position in it.
    fn choose(&mut self, thread: usize) -> Option<(usize, usize)> {
        let fronts = self.lanes.iter().enumerate();
        let (first, first_lane) = fronts
            .filter_map(|(index, lane)| Some((*lane.waiting.front()?, index)))
            .min()?;
        let mut running = self.lanes.iter().filter_map(|lane| lane.running);
        let may_pass_over = running.any(|turn| turn < first);
        let mut preferred = [thread, first_lane].into_iter().filter(|_| may_pass_over);
        let ready = preferred.find_map(|lane| Some((lane, self.first_ready(lane)?)));
        ready.or(Some((first_lane, 0)))
    }

    fn first_ready(&mut self, lane: usize) -> Option<usize> {
        let mut turns = self.lanes[lane].waiting.iter().take(LOOKAHEAD);
        turns.position(|turn| self.tasks[turn.index].as_mut().is_some_and(T::is_ready))
    }
}
