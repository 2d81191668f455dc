//! The crate as its users see it. One binary, so that it links once.

mod async_workers;
mod controls;
mod executor;
mod executor_waits;
mod orders;
mod ownership;
mod reentry;
mod servers;
mod support;
#[cfg(feature = "tokio")]
mod tokio_jobs;
mod workers;
