//! The state behind a queue, which its callbacks reach through `user`.

use std::any::Any;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::reentry::{self, Callback};
use super::wakeup::Wakeup;
use crate::teardown::Teardown;
use crate::timeline::{Handle, Recorded};
use crate::{Config, Error, sys, unwind};

pub(super) struct Shared {
    /// Set once, before any other thread knows of the queue.
    pub(super) raw: AtomicPtr<sys::tq_queue_t>,
    pub(super) config: Config,
    /// The closure that executes tasks, during a run or after a start. The library orders this
    /// write before its calls to execute, and those before the run's end.
    pub(super) handler: AtomicPtr<()>,
    /// Owns the closure of a started queue.
    pub(super) server: OnceLock<Arc<dyn Any + Send + Sync>>,
    pub(super) wakeups: OnceLock<Box<[Wakeup]>>,
    /// Workers not yet dropped. Their borrows of the queue order this before its teardown.
    pub(super) workers: AtomicUsize,
    /// The first panic that has not been reported.
    panic: Mutex<Option<Error>>,
}

impl Shared {
    pub(super) fn new(config: Config) -> Self {
        Self {
            raw: AtomicPtr::default(),
            config,
            handler: AtomicPtr::default(),
            server: OnceLock::new(),
            wakeups: OnceLock::new(),
            workers: AtomicUsize::new(0),
            panic: Mutex::new(None),
        }
    }

    /// The library's queue. Panics inside a callback that must not use it.
    #[inline]
    #[track_caller]
    pub(super) fn raw(&self) -> *mut sys::tq_queue_t {
        if reentry::inside(self) == Some(Callback::CompareOrWake) {
            reentry::refuse();
        }
        self.raw.load(Ordering::Relaxed)
    }

    pub(super) fn wakeup(&self, worker: usize) -> &Wakeup {
        let workers = 0..self.config.num_workers().get();
        let create = || workers.map(|_| Wakeup::default()).collect();
        &self.wakeups.get_or_init(create)[worker]
    }

    /// Runs the user's code, and keeps its panic for the next report.
    #[inline]
    pub(super) fn catch<R>(&self, body: impl FnOnce() -> R) -> Option<R> {
        unwind::catch(body).map_err(|panic| self.record(panic)).ok()
    }

    #[cold]
    fn record(&self, panic: Error) {
        let mut first = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
        first.get_or_insert(panic);
    }

    /// Adds any panic to the library's report on a run or a wait.
    pub(super) fn report(&self, result: Result<(), Error>) -> Result<(), Error> {
        if let Err(Error::TimedOut | Error::Invalid(_)) = result {
            return result;
        }
        let mut first = self.panic.lock().unwrap_or_else(PoisonError::into_inner);
        first.take().map_or(result, Err)
    }
}

impl Recorded for Shared {
    fn handle(&self) -> Handle {
        Handle::Queue(self.raw())
    }
}

// A queue can be dropped inside its own callback only on a library thread, since every call that
// leads to a callback borrows it. So the tasks that go to a reaper are `Send` and borrow nothing.
impl Teardown for Shared {
    unsafe fn destroy(&self) -> bool {
        if reentry::inside(self).is_some() {
            return false;
        }
        let raw = self.raw();
        // SAFETY: the handle is alive. Running tasks may still use it, so the join comes first.
        unsafe {
            if self.server.get().is_some() {
                sys::tq_queue_shutdown(raw, sys::TQ_DISCARD);
                sys::tq_queue_join(raw, sys::TQ_FOREVER);
            }
            sys::tq_queue_destroy(raw) != sys::TQ_INVALID
        }
    }
}
