const c = @import("c.zig");
const status = @import("status.zig");
const Error = status.Error;

/// As TQ_HOT in the header: a call through an address that the loader fills in
/// skips the procedure linkage table's jump.
inline fn direct(comptime function: anytype) *const @TypeOf(function) {
    const slot = struct {
        var address: *const @TypeOf(function) = &function;
    };
    // Volatile, or the compiler would see through it.
    return @as(*volatile *const @TypeOf(function), &slot.address).*;
}

/// Takes tasks and pushes their children. One thread uses it at a time. Inside
/// `execute` it only pushes. Asking for a task says that the previous ones are
/// finished.
pub fn Worker(comptime Queue: type) type {
    return struct {
        handle: *c.tq_worker_t,

        const Self = @This();
        const T = Queue.Task;

        /// A worker for a thread of the caller's. `error.Invalid` if the index
        /// is out of range or in use.
        pub fn init(owner: Queue, worker_index: u32) Error!Self {
            var self: Self = undefined;
            try status.check(c.tq_worker_create(owner.handle, worker_index, &self.handle));
            return self;
        }

        /// Leaves its tasks to the others and frees its index.
        pub fn deinit(self: Self) void {
            c.tq_worker_destroy(self.handle);
        }

        pub fn index(self: Self) u32 {
            return c.tq_worker_index(self.handle);
        }

        pub fn queue(self: Self) Queue {
            return .{ .handle = c.tq_worker_queue(self.handle) };
        }

        /// Never waits. After an error the task is still the caller's.
        pub inline fn push(self: Self, task: T) Error!void {
            return status.check(direct(c.tq_worker_push)(self.handle, @ptrCast(&task)));
        }

        /// Pushes all of `tasks` or none.
        pub inline fn pushMany(self: Self, tasks: []const T) Error!void {
            return status.check(c.tq_worker_push_many(self.handle, @ptrCast(tasks.ptr), tasks.len));
        }

        /// Waits for a task. `null` once the queue has closed.
        pub inline fn next(self: Self) Error!?T {
            var task: T = undefined;
            const result = direct(c.tq_worker_next)(self.handle, @ptrCast(&task));
            if (result == c.TQ_CLOSED) return null;
            try status.check(result);
            return task;
        }

        /// Returns a span at the start of `buffer`, best first, and never waits
        /// to fill it. `null` once the queue has closed. With no task it returns
        /// `error.Timeout`, or for a timeout of 0 `error.Pending`, which arms
        /// the `wake` callback.
        pub fn take(self: Self, buffer: []T, timeout_ns: u64) Error!?[]T {
            var count: usize = undefined;
            const result = c.tq_worker_take(self.handle, @ptrCast(buffer.ptr), buffer.len, &count, timeout_ns);
            if (result == c.TQ_CLOSED) return null;
            try status.check(result);
            return buffer[0..count];
        }

        /// Finishes the previous tasks, and leaves its own to the others until
        /// it next asks for one.
        pub fn pause(self: Self) void {
            c.tq_worker_pause(self.handle);
        }

        /// Takes tasks and gives them to `execute` or `execute_span` until the
        /// queue closes. The queue's `waitIdle` returns a task's error.
        pub fn run(self: Self) Error!void {
            return status.check(c.tq_worker_run(self.handle));
        }
    };
}
