//! The settings of an executor.

use crate::{DedicatedExecutor, Error, Threads};

/// The settings of a [`DedicatedExecutor`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct ExecutorConfig {
    pub(super) num_threads: usize,
    pub(super) max_threads: usize,
    pub(super) capacity: usize,
    pub(super) nice: u32,
    pub(super) threads: Threads,
}

impl ExecutorConfig {
    /// The defaults, for up to 4,096 threads. 0 means one for each CPU that the process may use.
    pub const fn new(num_threads: usize) -> Self {
        Self {
            num_threads,
            max_threads: 0,
            capacity: 0,
            nice: 10,
            threads: Threads::new(),
        }
    }

    /// Bounds the threads plus the spare threads that replace those blocked in
    /// [`Job::wait`](crate::Job::wait), from `num_threads` to 65,536. The default, 0, is
    /// `num_threads` + 256. Tokio's threads do not count.
    pub const fn with_max_threads(mut self, max_threads: usize) -> Self {
        self.max_threads = max_threads;
        self
    }

    /// Bounds the jobs that have not started: one more from outside ends as [`Error::Full`], but a
    /// job's children are accepted. The default, 0, is no bound.
    pub const fn with_capacity(mut self, capacity: usize) -> Self {
        self.capacity = capacity;
        self
    }

    /// Sets how much is added to the creator's nice value, from 0 to 19. The default is 10.
    pub const fn with_nice(mut self, nice: u32) -> Self {
        self.nice = nice;
        self
    }

    /// Sets the threads' name, stack size and hooks.
    pub fn with_threads(mut self, threads: Threads) -> Self {
        self.threads = threads;
        self
    }

    /// Starts the executor. [`Error::Invalid`] names a setting that is out of range.
    pub fn build(self) -> Result<DedicatedExecutor, Error> {
        DedicatedExecutor::start(self)
    }
}
