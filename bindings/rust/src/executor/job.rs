//! The handle that brings a job's result back.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use super::outcome::Receiver;
use super::{block_in_place, can_poll_inline};
use crate::error::translate_failure;
use crate::{Error, ffi, sys};

/// About a century. The library takes a timeout that overflows its clock as `TQ_FOREVER`.
const MAX_FINITE_TIMEOUT: Duration = Duration::from_hours(100 * 365 * 24);

/// A spawned future's result, itself a future. It may outlive its executor. Dropping it cancels
/// the job, unless it is [detached](Self::detach).
///
/// | result | when |
/// | --- | --- |
/// | [`Error::Panicked`] | the job panicked |
/// | [`Error::Closed`] | the executor shut down before the job finished, or before its spawn |
/// | [`Error::Full`] | it was spawned from outside, and the executor was at capacity |
/// | [`Error::Cancelled`] | [`cancel`](Self::cancel) stopped it |
///
/// The job's future has been dropped by the time its result arrives.
#[must_use = "dropping a job cancels it: await it, or call `detach`"]
pub struct Job<R> {
    /// `None` once the result has been taken.
    receiver: Option<Receiver<R>>,
}

// SAFETY: the handle is thread-safe, and moves only the output between threads.
unsafe impl<R: Send> Send for Job<R> {}
// SAFETY: nothing that takes `&self` touches the output.
unsafe impl<R: Send> Sync for Job<R> {}

impl<R> Unpin for Job<R> {}

impl<R> Job<R> {
    /// Lets the job run on, and drops its result.
    pub fn detach(mut self) {
        self.receiver = None;
    }

    /// Cancels the job and keeps the handle, to learn when it has stopped. A job that finishes
    /// first keeps its result.
    #[inline]
    pub fn cancel(&mut self) {
        if let Some(receiver) = &mut self.receiver {
            receiver.cancel_job();
        }
    }

    /// Whether the result is ready.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.receiver.as_ref().is_none_or(Receiver::has_ended)
    }

    /// Blocks until the result is ready. Inside another job of the same executor it runs this job
    /// inline when it can, and otherwise a spare thread replaces the blocked one, so nested waits
    /// finish on one thread. A wait that closes a cycle is [`Error::Invalid`].
    ///
    /// A job that drives a current-thread Tokio runtime cannot run another job inline. A wait there
    /// needs a spare thread, without which the awaited job fails with [`Error::Panicked`].
    #[inline]
    pub fn wait(mut self) -> Result<R, Error> {
        self.wait_timeout(Duration::MAX)
    }

    /// As [`wait`](Self::wait). After [`Error::TimedOut`] the job carries on. Inside a job it uses
    /// a spare thread; at [`max_threads`](crate::ExecutorConfig::with_max_threads) it may run this
    /// job inline, and exceed `timeout`.
    #[inline]
    pub fn wait_timeout(&mut self, timeout: Duration) -> Result<R, Error> {
        if let Some(raw_job) = self.receiver.as_mut().and_then(Receiver::claim_raw_job) {
            // Only a wait without a deadline prefers to run the job on this thread.
            let max_timeout = if can_poll_inline() {
                Duration::MAX
            } else {
                MAX_FINITE_TIMEOUT
            };
            let timeout = ffi::nanoseconds(timeout.min(max_timeout));
            // SAFETY: the receiver holds a reference.
            block_in_place(|| match unsafe { sys::tq_job_wait(raw_job, timeout) } {
                // The library has called `done`.
                sys::TQ_OK | sys::TQ_FAILED | sys::TQ_CANCELLED => Ok(()),
                status => Err(translate_failure(status)),
            })?;
        }
        self.take_result()
    }

    #[inline]
    pub(super) fn new(receiver: Receiver<R>) -> Self {
        Self {
            receiver: Some(receiver),
        }
    }

    #[inline]
    fn take_result(&mut self) -> Result<R, Error> {
        match self.receiver.take() {
            Some(receiver) => receiver.take_result(),
            None => Err(Error::Invalid("the job's result has been taken".to_owned())),
        }
    }
}

impl<R> Future for Job<R> {
    type Output = Result<R, Error>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        if let Some(receiver) = &mut self.receiver
            && receiver.register_waker(context.waker())
        {
            return Poll::Pending;
        }
        Poll::Ready(self.take_result())
    }
}

impl<R> Drop for Job<R> {
    #[inline]
    fn drop(&mut self) {
        self.cancel();
    }
}

impl<R> fmt::Debug for Job<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Job")
            .field("finished", &self.is_finished())
            .finish_non_exhaustive()
    }
}
