//! The state behind an executor, and its threads' link to it.

use std::cell::Cell;
use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::time::{Duration, Instant};

use super::Runtime;
use super::joiner::Joiner;
use crate::error::check;
use crate::teardown::{Teardown, tear_down};
use crate::timeline::{Handle, Recorded};
use crate::{Error, ExecutorConfig, Threads, ffi, sys, unwind};

thread_local! {
    /// The executor that owns this thread: a library thread between its hooks, a thread of the
    /// Tokio runtime, or the joiner. The teardown joins all of them before it frees the executor.
    static CURRENT: Cell<Option<&'static Shared>> = const { Cell::new(None) };
}

pub(super) struct Shared {
    /// Set once, before any job is spawned.
    raw: AtomicPtr<sys::tq_executor_t>,
    pub(super) threads: Threads,
    pub(super) runtime: Runtime,
    pub(super) joiner: Joiner,
}

impl Shared {
    #[inline]
    pub(super) fn raw(&self) -> *mut sys::tq_executor_t {
        self.raw.load(Ordering::Relaxed)
    }

    /// Calls `body` with the executor that this thread belongs to.
    #[inline]
    pub(super) fn with_current<R>(body: impl FnOnce(Option<&Self>) -> R) -> R {
        body(CURRENT.get())
    }

    pub(super) fn set_current(&'static self) {
        CURRENT.set(Some(self));
    }

    pub(super) fn get_thread_count(&self) -> usize {
        // SAFETY: the executor is alive.
        unsafe { sys::tq_executor_threads(self.raw()) as usize }
    }

    /// The name of a thread that this crate starts.
    pub(super) fn format_thread_name(&self, role: &str) -> String {
        let name = self.threads.name.as_deref().unwrap_or("executor");
        format!("{name}-{role}")
    }

    /// Waits for the library's threads, and then for the Tokio runtime.
    pub(super) fn join(&self, timeout: Duration) -> Result<(), Error> {
        // The library knows its own threads, but not Tokio's.
        if CURRENT.get().is_some_and(|current| ptr::eq(current, self)) {
            let message = "an executor cannot be joined from its own job or Tokio task";
            return Err(Error::Invalid(message.to_owned()));
        }
        let start = Instant::now();
        // SAFETY: the executor is alive.
        let status = unsafe { sys::tq_executor_join(self.raw(), ffi::nanoseconds(timeout)) };
        check(status)?;
        self.joiner
            .wait_for_end(timeout.saturating_sub(start.elapsed()))
    }
}

impl Recorded for Shared {
    fn handle(&self) -> Handle {
        Handle::Executor(self.raw())
    }
}

impl Teardown for Shared {
    unsafe fn destroy(&self) -> bool {
        // SAFETY: the handle is alive.
        unsafe { sys::tq_executor_shutdown(self.raw(), sys::TQ_DISCARD) };
        // Running jobs and Tokio tasks may still spawn on the handle, so the join comes first.
        if let Err(Error::Invalid(_)) = self.join(Duration::MAX) {
            return false;
        }
        self.joiner.join_thread();
        // SAFETY: nothing uses the handle any more.
        unsafe { sys::tq_executor_destroy(self.raw()) != sys::TQ_INVALID }
    }
}

/// Owns an executor and its state.
pub(super) struct Owner(NonNull<Shared>);

// SAFETY: the library's executor is thread-safe, and so is `Shared`.
unsafe impl Send for Owner {}
// SAFETY: as for `Send`.
unsafe impl Sync for Owner {}

impl Owner {
    pub(super) fn create(config: ExecutorConfig) -> Result<Self, Error> {
        let name = config.threads.c_name()?;
        let mut raw_config = sys::tq_executor_config_t {
            struct_size: size_of::<sys::tq_executor_config_t>(),
            capacity: config.capacity,
            threads: ffi::narrow(config.num_threads),
            flags: config.threads.flags() | ffi::flag(config.nice == 0, sys::TQ_KEEP_NICE),
            nice: config.nice,
            name: name.as_deref().map_or(ptr::null(), |name| name.as_ptr()),
            stack_size: config.threads.stack_size,
            on_start: Some(on_start),
            on_stop: Some(on_stop),
            max_threads: config.max_threads,
            ..Default::default()
        };
        let shared = Box::into_non_null(Box::new(Shared {
            raw: AtomicPtr::default(),
            threads: config.threads,
            runtime: Runtime::new(),
            joiner: Joiner::default(),
        }));
        raw_config.user = shared.as_ptr().cast();
        let mut raw = ptr::null_mut();
        // SAFETY: `shared` outlives the executor. A failed creation leaves no thread.
        unsafe {
            let status = sys::tq_executor_create(&raw_config, &mut raw, ptr::null_mut());
            check(status).inspect_err(|_| drop(Box::from_non_null(shared)))?;
            shared.as_ref().raw.store(raw, Ordering::Relaxed);
        }
        let owner = Self(shared);
        Runtime::start(owner.shared())?;
        Ok(owner)
    }

    #[inline]
    pub(super) fn shared(&self) -> &Shared {
        // SAFETY: it is freed only by the teardown.
        unsafe { self.0.as_ref() }
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: this is the owner.
        unsafe { tear_down(self.0.as_ptr()) };
    }
}

unsafe extern "C" fn on_start(index: u32, user: *mut c_void) {
    // SAFETY: `user` is from `create`, and `on_stop` ends every use of it.
    let shared: &'static Shared = unsafe { &*user.cast() };
    shared.runtime.record_thread_attributes();
    _ = unwind::catch(|| shared.threads.on_start.call(index));
    shared.set_current();
}

unsafe extern "C" fn on_stop(index: u32, user: *mut c_void) {
    // SAFETY: `user` is from `create`.
    let shared: &Shared = unsafe { &*user.cast() };
    CURRENT.set(None);
    _ = unwind::catch(|| shared.threads.on_stop.call(index));
}
