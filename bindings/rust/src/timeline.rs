//! A recording of what each worker did.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use crate::error::check;
use crate::{Error, ffi, sys};

/// Records each worker's latest batches, steals, rescues and sleeps, for Perfetto. From
/// [`Queue::timeline`](crate::Queue::timeline) or
/// [`DedicatedExecutor::timeline`](crate::DedicatedExecutor::timeline).
#[derive(Clone, Copy)]
pub struct Timeline<'a>(pub(crate) &'a dyn Recorded);

/// What has a timeline.
pub(crate) trait Recorded: Sync {
    /// A handle that lives as long as `self`.
    fn handle(&self) -> Handle;
}

pub(crate) enum Handle {
    Queue(*mut sys::tq_queue_t),
    Executor(*mut sys::tq_executor_t),
}

impl Timeline<'_> {
    /// Forgets any earlier recording and starts one that keeps `events` for each worker, at 24
    /// bytes each. 0 means 65,536.
    pub fn start(self, events: usize) -> Result<(), Error> {
        // SAFETY: the handle is borrowed.
        let status = unsafe {
            match self.0.handle() {
                Handle::Queue(raw) => sys::tq_queue_timeline_start(raw, events),
                Handle::Executor(raw) => sys::tq_executor_timeline_start(raw, events),
            }
        };
        check(status)
    }

    /// Stops recording, and keeps what was recorded.
    pub fn stop(self) {
        // SAFETY: the handle is borrowed.
        unsafe {
            match self.0.handle() {
                Handle::Queue(raw) => sys::tq_queue_timeline_stop(raw),
                Handle::Executor(raw) => sys::tq_executor_timeline_stop(raw),
            }
        };
    }

    /// Saves the recording as Chrome trace JSON, before or after [`stop`](Self::stop).
    pub fn write(self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = ffi::c_string("the path", path.as_ref().as_os_str().as_bytes())?;
        let path = path.as_ptr();
        // SAFETY: the handle is borrowed, and the path outlives the call.
        check(unsafe {
            match self.0.handle() {
                Handle::Queue(raw) => sys::tq_queue_timeline_write(raw, path, ptr::null_mut()),
                Handle::Executor(raw) => {
                    sys::tq_executor_timeline_write(raw, path, ptr::null_mut())
                }
            }
        })
    }
}

impl std::fmt::Debug for Timeline<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Timeline").finish_non_exhaustive()
    }
}
