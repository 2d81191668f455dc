//! A batched work-stealing queue with priorities, and a dedicated executor for heavy jobs.
//!
//! ```
//! use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
//!
//! struct Subtree(u32);
//!
//! impl libtakeaway::Task for Subtree {
//!     type Priority = ();
//!     fn priority(&self) {}
//! }
//!
//! let leaves = AtomicU32::new(0);
//! libtakeaway::run(Default::default(), [Subtree(10)], |context, Subtree(depth)| {
//!     match depth {
//!         0 => _ = leaves.fetch_add(1, Relaxed),
//!         _ => context.enqueue([Subtree(depth - 1), Subtree(depth - 1)]),
//!     }
//! })?;
//! assert_eq!(leaves.into_inner(), 1024);
//! # Ok::<(), libtakeaway::Error>(())
//! ```
//!
//! | to | use | tasks may borrow |
//! | --- | --- | --- |
//! | do one parallel job | [`run`], [`run_spans`]; [`run_with`] for state in each worker | yes |
//! | do many on the same threads | [`Queue::run`] | no, but the closure may |
//! | serve tasks until shutdown | [`Queue::start`], with [`Queue::submit`] or a [`Lane`] | no |
//! | work on your own threads, or in any async runtime | [`Worker`], [`SendWorker`] | yes |
//! | keep heavy futures off an event loop | [`DedicatedExecutor`] | no |
//!
//! [`TaskPriority`] selects the order. With the `tokio` feature, everything that a [`Job`] starts
//! through Tokio stays on its executor.

mod error;
mod executor;
mod ffi;
mod priority;
mod queue;
mod stats;
mod task;
mod teardown;
mod threads;
mod timeline;
mod unwind;
pub mod util;

use libtakeaway_sys as sys;

pub use error::{Error, Refused};
pub use executor::{DedicatedExecutor, ExecutorConfig, Job, cancel_requested, spawn};
#[cfg(feature = "tokio")]
pub use executor::{IoTask, spawn_io};
pub use priority::TaskPriority;
pub use queue::{
    Config, Context, Enqueuer, Lane, Queue, SendWorker, Span, Worker, run, run_spans,
    run_spans_with, run_with,
};
pub use stats::{ExecutorStats, Stats};
pub use task::{KeyField, Task};
pub use threads::Threads;
pub use timeline::Timeline;
