//! Statuses as Zig errors, and back.

const std = @import("std");
const c = @import("c.zig");

/// The library's errors. A call that returns one took no task.
pub const Error = error{
    /// Shut down, or a one-shot queue has run dry.
    Closed,
    /// No free capacity within the timeout.
    Full,
    Timeout,
    /// No task yet, or from a job: park until woken.
    Pending,
    Canceled,
    /// A callback in another language failed.
    Failed,
    /// A bad argument, or a call that is not allowed here. `getLastError` has
    /// the cause.
    Invalid,
    OutOfMemory,
    /// The OS failed to create a thread or a descriptor, or to write.
    SystemResources,
};

/// Explains the calling thread's most recent `error.Invalid` or `error.Failed`.
/// Valid until that thread's next call into the library, a `deinit` included.
pub fn getLastError() [:0]const u8 {
    return std.mem.span(c.tq_get_last_error());
}

/// Receives the cause of an error, such as the invalid option.
pub const Diagnostics = struct {
    raw: c.tq_error_t = .{},

    /// Empty after a success.
    pub fn message(diagnostics: *const Diagnostics) []const u8 {
        return std.mem.sliceTo(&diagnostics.raw.message, 0);
    }
};

pub fn outParameter(diagnostics: ?*Diagnostics) ?*c.tq_error_t {
    return if (diagnostics) |given| &given.raw else null;
}

pub inline fn check(status: c.tq_status_t) Error!void {
    if (status != c.TQ_OK) {
        @branchHint(.unlikely);
        return toError(status);
    }
}

/// Inlined, its jump table would also be taken by every success.
noinline fn toError(status: c.tq_status_t) Error {
    return switch (status) {
        c.TQ_PENDING => error.Pending,
        c.TQ_CLOSED => error.Closed,
        c.TQ_FULL => error.Full,
        c.TQ_TIMED_OUT => error.Timeout,
        c.TQ_CANCELLED => error.Canceled,
        c.TQ_INVALID => error.Invalid,
        c.TQ_NO_MEMORY => error.OutOfMemory,
        c.TQ_SYSTEM => error.SystemResources,
        else => error.Failed,
    };
}

const ErrorNumber = @Int(.unsigned, @bitSizeOf(anyerror));

/// A task's error travels as the reason for a cancellation, in the negative
/// numbers, which the library never uses.
pub fn getReason(err: anyerror) c.tq_status_t {
    return -@as(c.tq_status_t, @intFromError(err));
}

/// `check` for the calls that report a cancellation's reason.
pub fn checkReport(status: c.tq_status_t) anyerror!void {
    if (status < 0) return @errorFromInt(@as(ErrorNumber, @intCast(-status)));
    return check(status);
}
