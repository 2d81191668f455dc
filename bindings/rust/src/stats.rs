//! The figures that a queue and an executor keep.

use std::time::Duration;

use crate::error::check;
use crate::{Error, sys};

/// The figures of a queue or of one worker. All but `queued` count from the queue's creation. A
/// busy worker's lag by one batch at most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Tasks waiting now.
    pub queued: u64,
    /// Tasks handed out.
    pub run: u64,
    /// Tasks dropped by a cutoff, cancellation or shutdown.
    pub dropped: u64,
    /// Batches drawn.
    pub refreshes: u64,
    /// Offers taken from other workers.
    pub steals: u64,
    /// Times that a worker reached behind a busy one.
    pub rescues: u64,
    /// Times that a worker went to sleep.
    pub sleeps: u64,
    /// Time spent asking for a task and finding none.
    pub idle: Duration,
    /// Looks at another worker's offer, taken or not.
    pub peeks: u64,
}

impl Stats {
    /// # Safety
    ///
    /// `queue` is alive.
    pub(crate) unsafe fn read(queue: *const sys::tq_queue_t, worker: u32) -> Result<Self, Error> {
        let mut raw = sys::tq_stats_t {
            struct_size: size_of::<sys::tq_stats_t>(),
            ..Default::default()
        };
        // SAFETY: promised by the caller.
        let status = unsafe { sys::tq_queue_stats(queue, worker, &mut raw) };
        check(status)?;
        Ok(Self {
            queued: raw.queued,
            run: raw.run,
            dropped: raw.dropped,
            refreshes: raw.refreshes,
            steals: raw.steals,
            rescues: raw.rescues,
            sleeps: raw.sleeps,
            idle: Duration::from_nanos(raw.idle_ns),
            peeks: raw.peeks,
        })
    }
}

/// The figures of an executor, exact while no job is changing state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExecutorStats {
    /// Jobs waiting for a thread now, woken ones included.
    pub queued: u64,
    /// Jobs being polled now.
    pub running: u64,
    /// Jobs waiting to be woken now.
    pub parked: u64,
    /// Jobs that have ended, with any result.
    pub ended: u64,
    /// Those of the ended that panicked.
    pub panicked: u64,
    /// Those of the ended that were cancelled or discarded.
    pub cancelled: u64,
    /// The sum of the waits from a spawn or a wake to its poll.
    pub time_queued: Duration,
}

impl ExecutorStats {
    /// # Safety
    ///
    /// `executor` is alive.
    pub(crate) unsafe fn read(executor: *const sys::tq_executor_t) -> Self {
        let mut raw = sys::tq_executor_stats_t {
            struct_size: size_of::<sys::tq_executor_stats_t>(),
            ..Default::default()
        };
        // SAFETY: promised by the caller. It fails only in a forked child, where all stay zero.
        unsafe { sys::tq_executor_stats(executor, &mut raw) };
        Self {
            queued: raw.queued,
            running: raw.running,
            parked: raw.parked,
            ended: raw.ended,
            panicked: raw.failed,
            cancelled: raw.cancelled,
            time_queued: Duration::from_nanos(raw.queued_ns),
        }
    }
}
