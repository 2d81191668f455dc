//! The dedicated executor's handle.

mod config;
mod job;
mod joiner;
mod outcome;
mod running;
mod shared;
#[cfg_attr(not(feature = "tokio"), path = "no_tokio.rs")]
mod tokio_support;
mod waker;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use config::ExecutorConfig;
pub use job::Job;
pub use running::cancel_requested;
pub(crate) use tokio_support::block_in_place;
#[cfg(feature = "tokio")]
pub use tokio_support::{IoTask, spawn_io};

use crate::{Error, ExecutorStats, Threads, Timeline, sys};
use running::spawn_on;
use shared::{Owner, Shared};
use tokio_support::{Runtime, can_poll_inline};

/// Named threads at a lower OS priority, for futures so heavy that they would stall an event loop.
///
/// ```
/// use libtakeaway::{DedicatedExecutor, util::block_on};
///
/// let executor = DedicatedExecutor::new("query", 2);
/// let job = executor.spawn(async {
///     let half = libtakeaway::spawn(async { (1..=50).sum::<u32>() });
///     (51..=100).sum::<u32>() + half.await.unwrap()
/// });
/// assert_eq!(block_on(job), Ok(5050));
/// ```
///
/// Clones share the threads. Dropping the last one cancels every job, and waits for those that are
/// in the middle of a poll. If a job drops it, another thread finishes the teardown.
///
/// # Tokio
///
/// With the `tokio` feature the executor owns a Tokio runtime, with one worker for each of its
/// threads. Those are named `NAME-tokio`, have the executor's priority, and call no hooks.
///
/// - Whatever a job starts runs there: `tokio::spawn`, a `JoinSet`, `spawn_blocking`, `tokio::fs`,
///   timers and sockets. `spawn_io` sends a future to the I/O runtime instead.
/// - The runtime shuts down after the last job has ended. That cancels its tasks, and the executor
///   has ended once their current polls and the started `spawn_blocking` calls have returned.
/// - A job has Tokio's cooperative budget, so it yields, and can be cancelled, even if its channels
///   and streams are always ready.
/// - A job is an async context: Tokio's `blocking_*` calls and `block_on` need
///   [`block_in_place`](crate::util::block_in_place).
#[derive(Clone)]
pub struct DedicatedExecutor(Arc<Owner>);

impl DedicatedExecutor {
    /// Starts threads named `NAME-INDEX`, at nice +10. 0 threads means one for each CPU that the
    /// process may use.
    ///
    /// # Panics
    ///
    /// Where [`ExecutorConfig::build`] fails.
    #[track_caller]
    pub fn new(name: &str, threads: usize) -> Self {
        let named = Threads::new().with_name(name);
        match ExecutorConfig::new(threads).with_threads(named).build() {
            Ok(executor) => executor,
            Err(error) => panic!("cannot create the executor: {error}"),
        }
    }

    /// Runs a future on the executor, at priority 0. Never waits: a refusal is the job's result.
    #[inline]
    pub fn spawn<F>(&self, future: F) -> Job<F::Output>
    where
        F: Future<Output: Send + 'static> + Send + 'static,
    {
        self.spawn_with_priority(0, future)
    }

    /// As [`spawn`](Self::spawn). The greatest priority runs first, and among equals the oldest.
    #[inline]
    pub fn spawn_with_priority<F>(&self, priority: i64, future: F) -> Job<F::Output>
    where
        F: Future<Output: Send + 'static> + Send + 'static,
    {
        spawn_on(self.0.shared(), priority, future)
    }

    /// How many threads the executor has, without spare threads.
    pub fn num_threads(&self) -> usize {
        self.0.shared().get_thread_count()
    }

    /// Cancels every job and refuses new ones. Does not wait.
    pub fn shutdown(&self) {
        // SAFETY: the executor is alive.
        unsafe { sys::tq_executor_shutdown(self.raw(), sys::TQ_DISCARD) };
    }

    /// Refuses jobs from outside, and ends once the rest and their children have finished. Does not
    /// wait. Tokio tasks that are left after the last job are cancelled.
    pub fn drain(&self) {
        // SAFETY: the executor is alive.
        unsafe { sys::tq_executor_shutdown(self.raw(), sys::TQ_DRAIN) };
    }

    /// Blocks until the executor has ended, after [`shutdown`](Self::shutdown) or
    /// [`drain`](Self::drain). [`Duration::MAX`] has no limit.
    pub fn join(&self, timeout: Duration) -> Result<(), Error> {
        self.0.shared().join(timeout)
    }

    /// As [`join`](Self::join), but it does not block, and works in any async runtime.
    pub async fn join_async(&self) -> Result<(), Error> {
        let executor = self.0.shared();
        match executor.join(Duration::ZERO) {
            Err(Error::TimedOut) => executor.joiner.start(executor, |_| ())?,
            result => return result,
        }
        executor.joiner.await_end().await;
        Ok(())
    }

    /// The executor's figures.
    pub fn stats(&self) -> ExecutorStats {
        // SAFETY: the executor is alive.
        unsafe { ExecutorStats::read(self.raw()) }
    }

    /// The executor's timeline, which is off until started.
    pub fn timeline(&self) -> Timeline<'_> {
        Timeline(self.0.shared())
    }

    fn start(config: ExecutorConfig) -> Result<Self, Error> {
        Owner::create(config).map(|owner| Self(Arc::new(owner)))
    }

    fn raw(&self) -> *mut sys::tq_executor_t {
        self.0.shared().raw()
    }
}

impl fmt::Debug for DedicatedExecutor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DedicatedExecutor")
            .field("threads", &self.num_threads())
            .finish_non_exhaustive()
    }
}

/// From inside a job, spawns another on the same executor, at priority 0. It also works in a Tokio
/// task that a job started, where it counts as a spawn from outside.
///
/// # Panics
///
/// Anywhere else.
#[track_caller]
pub fn spawn<F>(future: F) -> Job<F::Output>
where
    F: Future<Output: Send + 'static> + Send + 'static,
{
    Shared::with_current(|executor| executor.map(|executor| spawn_on(executor, 0, future)))
        .expect("libtakeaway::spawn was called outside a job")
}
