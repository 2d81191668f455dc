//! What can go wrong, and the translation of the library's statuses.

use std::ffi::CStr;
use std::fmt;

use crate::sys;

/// Why a call, a run or a job did not succeed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The queue or executor has shut down, or a one-shot queue has run dry.
    Closed,
    /// There was no room within the timeout.
    Full,
    /// The timeout passed.
    TimedOut,
    /// The run or job was cancelled.
    Cancelled,
    /// The run was ended by [`Queue::cancel_with`](crate::Queue::cancel_with), for this reason.
    CancelledWith(u16),
    /// A task, job, comparison or destructor panicked, with this message.
    Panicked(String),
    /// A bad argument, or a call that is not allowed in this state.
    Invalid(String),
    /// Memory ran out.
    NoMemory,
    /// The operating system refused a thread or a write.
    System(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Closed => f.write_str("shut down"),
            Self::Full => f.write_str("at capacity"),
            Self::TimedOut => f.write_str("timed out"),
            Self::Cancelled => f.write_str("cancelled"),
            Self::CancelledWith(reason) => write!(f, "cancelled with reason {reason}"),
            Self::Panicked(message) => write!(f, "panicked: {message}"),
            Self::Invalid(message) | Self::System(message) => f.write_str(message),
            Self::NoMemory => f.write_str("out of memory"),
        }
    }
}

impl std::error::Error for Error {}

/// A task that the queue did not accept, handed back with the cause.
#[derive(Clone, PartialEq, Eq)]
pub struct Refused<T> {
    /// The task, untouched.
    pub task: T,
    /// Usually [`Error::Closed`] or [`Error::Full`].
    pub error: Error,
}

impl<T> fmt::Debug for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Refused")
            .field("error", &self.error)
            .finish_non_exhaustive()
    }
}

impl<T> fmt::Display for Refused<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "task refused: {}", self.error)
    }
}

impl<T> std::error::Error for Refused<T> {}

impl<T> From<Refused<T>> for Error {
    fn from(refused: Refused<T>) -> Self {
        refused.error
    }
}

/// A caller's reasons for cancelling start here, clear of the library's statuses.
pub(crate) const FIRST_REASON: sys::tq_status_t = 1 << 16;

/// Translates the status of this thread's most recent call to the library.
#[inline]
pub(crate) fn check(status: sys::tq_status_t) -> Result<(), Error> {
    match status {
        sys::TQ_OK => Ok(()),
        _ => Err(translate_failure(status)),
    }
}

/// As [`check`], for a status other than `TQ_OK`.
#[cold]
pub(crate) fn translate_failure(status: sys::tq_status_t) -> Error {
    match status {
        sys::TQ_CLOSED => Error::Closed,
        sys::TQ_FULL => Error::Full,
        sys::TQ_PENDING | sys::TQ_TIMED_OUT => Error::TimedOut,
        sys::TQ_CANCELLED => Error::Cancelled,
        sys::TQ_INVALID => Error::Invalid(get_last_error()),
        sys::TQ_NO_MEMORY => Error::NoMemory,
        FIRST_REASON.. => Error::CancelledWith((status - FIRST_REASON) as u16),
        _ => Error::System(get_last_error()),
    }
}

fn get_last_error() -> String {
    // SAFETY: the message is never null, and is valid until this thread's next call.
    let message = unsafe { CStr::from_ptr(sys::tq_get_last_error()) };
    message.to_string_lossy().into_owned()
}
