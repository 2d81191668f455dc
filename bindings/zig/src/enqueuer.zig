const c = @import("c.zig");
const lifecycle = @import("lifecycle.zig");
const status = @import("status.zig");
const Error = status.Error;

/// An outside producer's own fast lane, for one thread at a time. While one
/// lives, a one-shot queue stays open.
pub fn Enqueuer(comptime Queue: type) type {
    return struct {
        handle: *c.tq_enqueuer_t,

        const Self = @This();

        /// The worker is a preference only; `null` means any.
        pub fn init(queue: Queue, worker: ?u32) Error!Self {
            var self: Self = undefined;
            try status.check(c.tq_enqueuer_create(queue.handle, worker orelse c.TQ_ANY_WORKER, &self.handle));
            return self;
        }

        /// Its tasks stay queued.
        pub fn deinit(self: Self) void {
            c.tq_enqueuer_destroy(self.handle);
        }

        /// As the queue's `submit`.
        pub fn push(self: Self, task: Queue.Task) Error!void {
            return self.pushMany(&.{task}, lifecycle.forever);
        }

        /// As the queue's `submitMany`.
        pub fn pushMany(self: Self, tasks: []const Queue.Task, timeout_ns: u64) Error!void {
            return status.check(c.tq_enqueuer_push(self.handle, @ptrCast(tasks.ptr), tasks.len, timeout_ns));
        }
    };
}
