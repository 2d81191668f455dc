//! Brings the `done` callbacks of `Executor.spawnThen` to an event loop's
//! thread, through one descriptor.

const std = @import("std");
const c = @import("c.zig");
const status = @import("status.zig");
const Completions = @This();

handle: *c.tq_completions_t,

pub fn init() status.Error!Completions {
    var self: Completions = undefined;
    try status.check(c.tq_completions_create(&self.handle, null));
    return self;
}

/// Dispatches the rest and frees itself. Returns `error.Invalid`, and stays,
/// while a job still needs it or inside `dispatch`.
pub fn close(self: Completions) status.Error!void {
    return status.check(c.tq_completions_destroy(self.handle));
}

/// Readable while a callback is waiting. Only poll it: `dispatch` clears it.
pub fn fd(self: Completions) std.posix.fd_t {
    return c.tq_completions_fd(self.handle);
}

/// Calls up to `max` callbacks, oldest first, and returns how many.
pub fn dispatch(self: Completions, max: usize) usize {
    return c.tq_completions_dispatch(self.handle, max);
}
