const std = @import("std");
const c = @import("c.zig");
const lifecycle = @import("lifecycle.zig");
const status = @import("status.zig");
const Executor = @import("Executor.zig");

/// A running job's view of itself.
pub const Context = struct {
    handle: *c.tq_job_t,

    /// Returns `error.Canceled` if the job has been asked to stop.
    pub fn checkCancel(self: Context) error{Canceled}!void {
        if (c.tq_job_cancel_requested(self.handle) != 0) return error.Canceled;
    }

    /// The executor on which to spawn children.
    pub fn executor(self: Context) Executor {
        return .{ .handle = c.tq_job_executor(self.handle) };
    }

    /// For a job that is about to return `error.Pending`.
    pub fn waker(self: Context) Waker {
        c.tq_job_retain(self.handle);
        return .{ .handle = self.handle };
    }
};

/// Runs a parked job again, from any thread. It outlives the executor.
pub const Waker = struct {
    handle: *c.tq_job_t,

    /// Wakes coalesce, and one during a run causes one more run.
    pub fn wake(self: Waker) void {
        c.tq_job_wake(self.handle);
    }

    pub fn deinit(self: Waker) void {
        c.tq_job_release(self.handle);
    }
};

/// What `function` returns when it succeeds.
pub fn ResultOf(comptime function: anytype) type {
    const Returned = @typeInfo(@TypeOf(function)).@"fn".return_type.?;
    return switch (@typeInfo(Returned)) {
        .error_union => |info| info.payload,
        else => Returned,
    };
}

/// The handle of a job with a result of type `R`. It outlives the executor.
pub fn Job(comptime R: type) type {
    return struct {
        handle: *c.tq_job_t,
        shared: *Shared(R),

        const Self = @This();

        /// Returns the job's result or error; `error.Canceled` if it was
        /// canceled while queued or parked. Inside another job of the same
        /// executor it runs this one itself or lends its worker to a spare
        /// thread, so nested waits finish even on one thread. A wait that closes
        /// a cycle is `error.Invalid`.
        pub fn wait(self: Self) anyerror!R {
            return (try self.waitFor(lifecycle.forever)).?;
        }

        /// As `wait`, but `null` if the job has not ended within the timeout.
        pub fn waitFor(self: Self, timeout_ns: u64) anyerror!?R {
            return switch (c.tq_job_wait(self.handle, timeout_ns)) {
                c.TQ_TIMED_OUT => null,
                c.TQ_INVALID => error.Invalid,
                else => try self.shared.outcome,
            };
        }

        /// A queued or parked job ends without running, ahead of other work. A
        /// running one can ask with `checkCancel`, and keeps its result.
        pub fn cancel(self: Self) void {
            c.tq_job_cancel(self.handle);
        }

        /// Gives up the handle. The job goes on.
        pub fn deinit(self: Self) void {
            c.tq_job_release(self.handle);
            self.shared.release();
        }
    };
}

/// What the job and its handle both hold.
fn Shared(comptime R: type) type {
    return struct {
        /// A job that never runs to its end leaves this as it is.
        outcome: anyerror!R = error.Canceled,
        holders: std.atomic.Value(u8) = .init(2),
        free: *const fn (*@This()) void,

        fn release(self: *@This()) void {
            // Pairs with itself: the other holder's last use precedes the free.
            if (self.holders.fetchSub(1, .acq_rel) == 1) self.free(self);
        }
    };
}

/// A job's function with its arguments. `done` may be `null`.
pub fn Closure(comptime function: anytype, comptime Args: type, comptime done: anytype) type {
    return struct {
        shared: Shared(R) = .{ .free = free },
        gpa: std.mem.Allocator,
        args: Args,

        const Self = @This();
        const R = ResultOf(function);

        pub fn spawn(executor: Executor, gpa: std.mem.Allocator, args: Args, options: Executor.SpawnOptions) status.Error!Job(R) {
            const self = try gpa.create(Self);
            errdefer gpa.destroy(self);
            self.* = .{ .gpa = gpa, .args = args };
            var job: Job(R) = .{ .handle = undefined, .shared = &self.shared };
            try status.check(c.tq_executor_spawn(executor.handle, &.{
                .run = run,
                .done = finish,
                .user = self,
                .completions = if (options.completions) |completions| completions.handle else null,
                .priority = options.priority,
            }, &job.handle));
            return job;
        }

        fn run(handle: *c.tq_job_t, user: ?*anyopaque) callconv(.c) c.tq_status_t {
            const self: *Self = @ptrCast(@alignCast(user));
            const outcome: anyerror!R = call(.{ .handle = handle }, self.args);
            const result: c.tq_status_t = if (outcome) |_| c.TQ_OK else |err| switch (err) {
                error.Pending => return c.TQ_PENDING,
                error.Canceled => c.TQ_CANCELLED,
                else => c.TQ_FAILED,
            };
            self.shared.outcome = outcome;
            return result;
        }

        fn call(context: Context, args: Args) anyerror!R {
            return @call(.auto, function, .{context} ++ args);
        }

        fn finish(_: c.tq_status_t, user: ?*anyopaque) callconv(.c) void {
            const self: *Self = @ptrCast(@alignCast(user));
            if (@TypeOf(done) != @TypeOf(null)) @call(.auto, done, .{self.shared.outcome} ++ self.args);
            self.shared.release();
        }

        fn free(shared: *Shared(R)) void {
            const self: *Self = @alignCast(@fieldParentPtr("shared", shared));
            self.gpa.destroy(self);
        }
    };
}
