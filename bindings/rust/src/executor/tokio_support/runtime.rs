//! The Tokio runtime of an executor, and its link to the I/O runtime.

use std::future::poll_fn;
use std::sync::{OnceLock, mpsc};
use std::task::Poll;

use tokio::runtime::{Builder, Handle};

use super::thread_attributes::ThreadAttributes;
use crate::executor::shared::Shared;
use crate::{Error, unwind};

/// Tokio's default. A smaller `stack_size` suits the jobs, but perhaps not their dependencies' tasks.
const MIN_STACK_BYTES: usize = 2 << 20;

pub(in crate::executor) struct Runtime {
    /// Set by `start`, before any job is spawned. The joiner thread owns the runtime itself.
    handle: OnceLock<Handle>,
    io_handle: OnceLock<Handle>,
    /// Those of the first executor thread to start.
    thread_attributes: OnceLock<ThreadAttributes>,
}

impl Runtime {
    pub(in crate::executor) fn new() -> Self {
        Self {
            handle: OnceLock::new(),
            io_handle: find_io_runtime().map_or_else(OnceLock::new, OnceLock::from),
            thread_attributes: OnceLock::new(),
        }
    }

    /// Builds the runtime on the joiner thread, which drops it when the executor has ended. Tokio
    /// forbids that drop in async code, and a failed build makes one too.
    pub(in crate::executor) fn start(executor: &Shared) -> Result<(), Error> {
        let (result_sender, result_receiver) = mpsc::channel();
        executor.joiner.start(executor, move |executor| {
            let runtime = unwind::catch(|| build_runtime(executor)).flatten();
            let handle = runtime.as_ref().map(|runtime| runtime.handle().clone());
            _ = result_sender.send(handle.map_err(Error::clone));
            executor.runtime.thread_attributes.wait().apply();
            runtime
        })?;
        let handle = result_receiver.recv().expect("the joiner sends a result")?;
        executor.runtime.handle.get_or_init(|| handle);
        Ok(())
    }

    /// Called on each executor thread, before a hook can change the thread.
    pub(in crate::executor) fn record_thread_attributes(&self) {
        self.thread_attributes
            .get_or_init(ThreadAttributes::capture);
    }

    /// Called by each spawn. An executor created outside a runtime adopts its spawner's.
    #[inline]
    pub(in crate::executor) fn adopt_io_runtime(&self) {
        if self.io_handle.get().is_none()
            && let Some(handle) = find_io_runtime()
        {
            self.io_handle.get_or_init(|| handle);
        }
    }

    /// Makes one poll of a job. `block_on` is what gives it a cooperative budget.
    #[inline]
    pub(in crate::executor) fn run_poll<R>(mut poll_job: impl FnMut() -> R) -> R {
        Shared::with_current(|executor| {
            let handle = get_handle(executor).expect("a job runs on its executor's thread");
            handle.block_on(poll_fn(|_| Poll::Ready(poll_job())))
        })
    }

    /// Calls `body`, a job's destructor, where it can spawn tasks.
    pub(in crate::executor) fn run_in_context<R>(body: impl FnOnce() -> R) -> R {
        Shared::with_current(|executor| {
            let _guard = get_handle(executor).map(Handle::enter);
            body()
        })
    }
}

#[inline]
fn get_handle(executor: Option<&Shared>) -> Option<&Handle> {
    executor?.runtime.handle.get()
}

/// The I/O runtime of the executor that owns this thread, or else the current runtime.
pub(super) fn find_io_runtime() -> Option<Handle> {
    Shared::with_current(|executor| match executor {
        Some(executor) => executor.runtime.io_handle.get().cloned(),
        None => Handle::try_current().ok(),
    })
}

fn build_runtime(executor: &'static Shared) -> Result<tokio::runtime::Runtime, Error> {
    Builder::new_multi_thread()
        .enable_all()
        .worker_threads(executor.get_thread_count())
        .thread_name(executor.format_thread_name("tokio"))
        .thread_stack_size(executor.threads.stack_size.max(MIN_STACK_BYTES))
        .on_thread_start(|| {
            // Inheritance is not enough: any thread that has the handle can start a blocking thread.
            executor.runtime.thread_attributes.wait().apply();
            executor.set_current();
        })
        .build()
        .map_err(|error| Error::System(format!("cannot start the Tokio runtime: {error}")))
}
