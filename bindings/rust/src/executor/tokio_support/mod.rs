//! What the `tokio` feature adds. Tokio cannot send `tokio::spawn` to a foreign scheduler, so each
//! executor owns a runtime, and polls its jobs inside it.

mod blocking;
mod io_task;
mod runtime;
mod thread_attributes;

pub(crate) use blocking::{block_in_place, can_poll_inline};
pub use io_task::{IoTask, spawn_io};
pub(super) use runtime::Runtime;
