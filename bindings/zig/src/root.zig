//! Bindings for libtakeaway: a batched work-stealing `Queue` with priorities,
//! and a dedicated `Executor` for heavy jobs.
//!
//! Queues, workers and executors are handles. Copy them freely, and call
//! `deinit` on one copy. Timeouts are in nanoseconds.

pub const Queue = @import("queue.zig").Queue;
pub const QueueWith = @import("queue.zig").QueueWith;
pub const QueueOptions = @import("queue.zig").Options;
pub const Stats = @import("queue.zig").Stats;
pub const Schedule = @import("schedule.zig").Schedule;
pub const Order = @import("schedule.zig").Order;

pub const Executor = @import("Executor.zig");
pub const Job = @import("job.zig").Job;
pub const JobContext = @import("job.zig").Context;
pub const Waker = @import("job.zig").Waker;
pub const Completions = @import("Completions.zig");

pub const Error = @import("status.zig").Error;
pub const Diagnostics = @import("status.zig").Diagnostics;
pub const getLastError = @import("status.zig").getLastError;
pub const ShutdownMode = @import("lifecycle.zig").ShutdownMode;
pub const forever = @import("lifecycle.zig").forever;

/// The C interface, as far as this package uses it.
pub const c = @import("c.zig");
