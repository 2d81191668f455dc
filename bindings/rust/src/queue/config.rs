//! The settings of a queue.

use std::num::NonZeroUsize;

use crate::{Queue, Task, Threads, sys};

/// The settings of a [`Queue`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Config {
    num_workers: NonZeroUsize,
    pub(super) batch_size: Option<NonZeroUsize>,
    oneshot: bool,
    pub(super) fifo: bool,
    pub(super) spans: bool,
    pub(super) capacity: usize,
    pub(super) threads: Threads,
}

impl Config {
    /// The defaults, for 1 to 4,096 workers.
    pub const fn new(num_workers: NonZeroUsize) -> Self {
        Self {
            num_workers,
            batch_size: None,
            oneshot: false,
            fifo: false,
            spans: false,
            capacity: 0,
            threads: Threads::new(),
        }
    }

    /// Fixes the most tasks in a batch, up to 65,536. By default it adapts to how long tasks take,
    /// which is usually faster.
    pub const fn with_batch_size(mut self, batch_size: NonZeroUsize) -> Self {
        self.batch_size = Some(batch_size);
        self
    }

    /// Makes the queue close by itself once every worker has been created and is waiting, paused or
    /// dropped, no task is left and no [`Lane`](crate::Lane) lives.
    pub const fn with_oneshot(mut self, oneshot: bool) -> Self {
        self.oneshot = oneshot;
        self
    }

    /// Runs the oldest task first, instead of the newest. Only for tasks whose priority is `()`.
    pub const fn with_fifo(mut self, fifo: bool) -> Self {
        self.fifo = fifo;
        self
    }

    /// Makes library threads hand out spans: the queue is then driven by [`Queue::run_spans`] or
    /// [`Queue::start_spans`]. A [`Worker`](crate::Worker) takes spans without this.
    pub const fn with_spans(mut self, spans: bool) -> Self {
        self.spans = spans;
        self
    }

    /// Makes a submit wait while about this many tasks are queued. A worker's pushes count, but
    /// never wait. The default, 0, is no bound.
    pub const fn with_capacity(mut self, capacity: usize) -> Self {
        self.capacity = capacity;
        self
    }

    /// Sets up the threads of [`Queue::run`] and [`Queue::start`].
    pub fn with_threads(mut self, threads: Threads) -> Self {
        self.threads = threads;
        self
    }

    /// How many workers the queue has.
    pub const fn num_workers(&self) -> NonZeroUsize {
        self.num_workers
    }

    /// The most tasks in a batch: the library's limit, unless a size was fixed.
    pub const fn batch_size(&self) -> NonZeroUsize {
        match self.batch_size {
            Some(size) => size,
            None => const { NonZeroUsize::new(sys::TQ_MAX_BATCH_SIZE).unwrap() },
        }
    }

    /// Whether the queue closes by itself.
    pub const fn oneshot(&self) -> bool {
        self.oneshot
    }

    /// The same as [`Queue::new`].
    #[track_caller]
    pub fn build<T: Task>(self) -> Queue<T> {
        Queue::new(self)
    }
}

impl Default for Config {
    /// One worker for each CPU that affinity and the cgroup quota allow.
    fn default() -> Self {
        Self::new(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))
    }
}
