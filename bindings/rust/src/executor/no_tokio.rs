//! Replaces `tokio_support` without the `tokio` feature.

use super::shared::Shared;
use crate::Error;

pub(super) struct Runtime;

impl Runtime {
    pub(super) fn new() -> Self {
        Self
    }

    pub(super) fn start(_: &Shared) -> Result<(), Error> {
        Ok(())
    }

    pub(super) fn record_thread_attributes(&self) {}

    #[inline]
    pub(super) fn adopt_io_runtime(&self) {}

    #[inline]
    pub(super) fn run_poll<R>(mut poll_job: impl FnMut() -> R) -> R {
        poll_job()
    }

    pub(super) fn run_in_context<R>(body: impl FnOnce() -> R) -> R {
        body()
    }
}

pub(crate) fn block_in_place<R>(body: impl FnOnce() -> R) -> R {
    body()
}

pub(crate) fn can_poll_inline() -> bool {
    true
}
