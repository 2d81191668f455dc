//! The queue's handle: its creation, its controls and its end.

mod config;
mod context;
mod create;
mod enqueuer;
mod execute;
mod reentry;
mod shared;
mod slot;
mod span;
mod submit;
mod wakeup;
mod worker;
mod worker_state;

use std::fmt;
use std::marker::PhantomData;
use std::ptr::NonNull;
use std::sync::atomic::Ordering;
use std::time::Duration;

pub use config::Config;
pub use context::Context;
pub use enqueuer::Enqueuer;
pub use execute::{run, run_spans};
pub use span::Span;
pub use submit::Lane;
pub use worker::{SendWorker, Worker};
pub use worker_state::{run_spans_with, run_with};

use crate::error::{FIRST_REASON, check};
use crate::teardown::tear_down;
use crate::{Error, Stats, Task, Timeline, ffi, sys};
use execute::Execute;
use shared::Shared;
use slot::{Room, Slot};

/// A work-stealing queue of tasks. Every task that it accepts is handed out once, or dropped once.
///
/// A queue is driven in one of three ways, which cannot be mixed: [`run`](Self::run),
/// [`start`](Self::start), or [`Worker`]s. Dropping it drops the tasks that are left and waits for
/// running ones. A started queue may be dropped by its own task: another thread then finishes the
/// teardown.
///
/// It is shared between threads only if its tasks can move between them:
///
/// ```compile_fail,E0277
/// struct Local(std::rc::Rc<()>);
/// # impl libtakeaway::Task for Local { type Priority = (); fn priority(&self) {} }
/// let queue = libtakeaway::Config::default().build::<Local>();
/// std::thread::scope(|scope| _ = scope.spawn(|| queue.shutdown()));
/// ```
pub struct Queue<T: Task> {
    shared: NonNull<Shared>,
    /// Invariant, since tasks go both in and out.
    tasks: PhantomData<*mut T>,
}

// SAFETY: the library's queue is thread-safe. Tasks move between threads and are never shared.
unsafe impl<T: Task + Send> Send for Queue<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Task + Send> Sync for Queue<T> {}

impl<T: Task> std::panic::UnwindSafe for Queue<T> {}
impl<T: Task> std::panic::RefUnwindSafe for Queue<T> {}

impl<T: Task> Queue<T> {
    /// Creates a queue.
    ///
    /// # Panics
    ///
    /// Where [`try_new`](Self::try_new) fails.
    #[track_caller]
    pub fn new(config: Config) -> Self {
        match Self::try_new(config) {
            Ok(queue) => queue,
            Err(error) => panic!("cannot create the queue: {error}"),
        }
    }

    /// Creates a queue. [`Error::Invalid`] names a setting that is out of range or contradicts
    /// another.
    pub fn try_new(config: Config) -> Result<Self, Error> {
        let execute = Execute::of_any_closure::<T>(config.spans);
        create::create::<T>(config, execute).map(Self::from_shared)
    }

    /// The settings that the queue was created with.
    pub const fn config(&self) -> &Config {
        &self.shared().config
    }

    /// Closes the queue at once: it refuses new tasks and drops the queued ones, and workers get
    /// `None`. Does not wait.
    pub fn shutdown(&self) {
        // SAFETY: the queue is alive.
        unsafe { sys::tq_queue_shutdown(self.raw(), sys::TQ_DISCARD) };
    }

    /// Refuses submits, and closes the queue once the queued tasks and their descendants have run.
    /// Does not wait.
    pub fn drain(&self) {
        // SAFETY: the queue is alive.
        unsafe { sys::tq_queue_shutdown(self.raw(), sys::TQ_DRAIN) };
    }

    /// Whether submits are refused: after [`shutdown`](Self::shutdown) or [`drain`](Self::drain),
    /// or once a one-shot queue has run dry.
    pub fn has_shut_down(&self) -> bool {
        let none = NonNull::<u8>::dangling().as_ptr().cast();
        // SAFETY: the queue is alive, and no task is read.
        unsafe { sys::tq_queue_submit(self.raw(), none, 0, 0) == sys::TQ_CLOSED }
    }

    /// Ends the current run: every task, queued or pushed later, is dropped until
    /// [`run`](Self::run) or [`wait_idle`](Self::wait_idle) reports [`Error::Cancelled`]. The queue
    /// stays open.
    pub fn cancel(&self) {
        // SAFETY: the queue is alive.
        unsafe { sys::tq_queue_cancel(self.raw(), sys::TQ_CANCELLED) };
    }

    /// As [`cancel`](Self::cancel), but reported as [`Error::CancelledWith`]. The first reason
    /// wins.
    pub fn cancel_with(&self, reason: u16) {
        // SAFETY: the queue is alive.
        unsafe { sys::tq_queue_cancel(self.raw(), FIRST_REASON + i32::from(reason)) };
    }

    /// Drops every task that is no better than `bound`, until [`run`](Self::run) or
    /// [`wait_idle`](Self::wait_idle) next reports. The bound only ever tightens. This is how A* or
    /// branch and bound stops early. [`Error::Invalid`] unless the priority is a numeric key.
    pub fn set_cutoff(&self, bound: T::Priority) -> Result<(), Error> {
        let mut key: Room = Room::new();
        // SAFETY: a key fits in a slot, and the queue is alive.
        let status = unsafe {
            Slot::<T>::write_key(key.start(), bound);
            sys::tq_queue_set_cutoff(self.raw(), key.start())
        };
        check(status)
    }

    /// Waits until no task is queued or running, and reports as [`run`](Self::run) does.
    /// [`Duration::MAX`] has no limit. [`Error::Closed`] once the queue's close has been reported.
    pub fn wait_idle(&self, timeout: Duration) -> Result<(), Error> {
        // SAFETY: the queue is alive.
        let status = unsafe { sys::tq_queue_wait_idle(self.raw(), ffi::nanoseconds(timeout)) };
        self.shared().report(check(status))
    }

    /// Waits until the queue has closed and nothing runs on it any more. Returns a panic that has
    /// not been reported yet. [`Duration::MAX`] has no limit.
    pub fn join(&self, timeout: Duration) -> Result<(), Error> {
        // SAFETY: the queue is alive.
        let status = unsafe { sys::tq_queue_join(self.raw(), ffi::nanoseconds(timeout)) };
        self.shared().report(check(status))
    }

    /// The figures of all workers together.
    pub fn stats(&self) -> Stats {
        // SAFETY: the queue is alive. The call fails only in a forked child.
        unsafe { Stats::read(self.raw(), sys::TQ_ALL_WORKERS) }.unwrap_or_default()
    }

    /// The figures of one worker.
    pub fn worker_stats(&self, id: usize) -> Result<Stats, Error> {
        // SAFETY: the queue is alive.
        unsafe { Stats::read(self.raw(), ffi::narrow(id)) }
    }

    /// The queue's timeline, which is off until started.
    pub fn timeline(&self) -> Timeline<'_> {
        Timeline(self.shared())
    }

    #[inline]
    fn from_shared(shared: NonNull<Shared>) -> Self {
        Self {
            shared,
            tasks: PhantomData,
        }
    }

    #[inline]
    const fn shared(&self) -> &Shared {
        // SAFETY: it is freed only by the teardown.
        unsafe { self.shared.as_ref() }
    }

    #[inline]
    #[track_caller]
    fn raw(&self) -> *mut sys::tq_queue_t {
        self.shared().raw()
    }
}

impl<T: Task> Drop for Queue<T> {
    fn drop(&mut self) {
        if self.shared().workers.load(Ordering::Relaxed) == 0 {
            // SAFETY: this is the owner, and every borrow has ended.
            unsafe { tear_down(self.shared.as_ptr()) };
        } else if reentry::inside(self.shared()).is_none() {
            // A forgotten worker's `Enqueuer` can outlive the borrow, so the queue has to stay.
            self.shutdown();
        }
    }
}

impl<T: Task> fmt::Debug for Queue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue")
            .field("config", self.config())
            .finish_non_exhaustive()
    }
}
