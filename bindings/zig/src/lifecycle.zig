//! What queues and executors share about waiting and ending.

const c = @import("c.zig");

/// A timeout with no limit.
pub const forever: u64 = c.TQ_FOREVER;

/// What becomes of the work that is left at a shutdown.
pub const ShutdownMode = enum(u32) {
    /// Reject new work from outside, and run the rest with its descendants.
    drain = c.TQ_DRAIN,
    /// Reject all new work and drop the rest. Overrides `drain`.
    discard = c.TQ_DISCARD,
};
