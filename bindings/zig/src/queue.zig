const std = @import("std");
const c = @import("c.zig");
const lifecycle = @import("lifecycle.zig");
const schedule = @import("schedule.zig");
const status = @import("status.zig");
const user = @import("user.zig");
const Error = status.Error;

/// Counts from a queue's creation. A busy worker's figures lag by one batch at
/// most, and are exact once it is waiting or paused.
pub const Stats = c.tq_stats_t;

/// The part of a queue's configuration that is chosen at run time.
pub const Options = struct {
    /// Up to 4,096. 0: the CPUs that affinity and the cgroup quota allow.
    workers: u32 = 0,
    /// Submits wait while about this many tasks are queued; pushes never do.
    /// 0: no bound.
    capacity: usize = 0,
    /// The most tasks in a batch. 0: adapts to how long tasks take.
    batch_size: u32 = 0,
    /// Close once every worker has been created and has nothing to do, and no
    /// enqueuer lives.
    one_shot: bool = false,
    /// Library threads are "NAME-INDEX", cut to fit 15 bytes.
    name: [:0]const u8 = "takeaway",
    /// Of library threads. 0: the system's default.
    stack_size: usize = 0,
    /// Library threads keep the creator's signal mask, instead of blocking
    /// asynchronous signals.
    keep_signals: bool = false,
    diagnostics: ?*status.Diagnostics = null,
};

/// A queue of `T` that runs each worker's newest task first.
pub fn Queue(comptime T: type) type {
    return QueueWith(T, .{});
}

/// A work-stealing queue of `T`, which is copied in and out and has 1 to 256
/// bytes. Every accepted task is handed out once or given to `drop` once.
///
/// Drive it in one way only: `run`, `start`, or workers from `Worker.init`.
/// Any thread may call its functions.
pub fn QueueWith(comptime T: type, comptime task_schedule: schedule.Schedule) type {
    const layout = comptime schedule.layout(T, task_schedule);
    return struct {
        handle: *c.tq_queue_t,

        const Self = @This();
        pub const Task = T;
        /// The key's type, or `void`.
        pub const Key = schedule.Key(T, task_schedule.order);
        pub const Worker = @import("worker.zig").Worker(Self);
        pub const Enqueuer = @import("enqueuer.zig").Enqueuer(Self);

        /// Each gets the context that was given to `init`, and may run on
        /// several threads at once.
        pub fn Callbacks(comptime Context: type) type {
            return struct {
                /// Runs a task. An error cancels the run, which returns it.
                execute: ?fn (Context, Worker, T) anyerror!void = null,
                /// Instead of `execute`: runs a span of tasks, best first.
                /// No other worker can reach them, so they must not wait for
                /// one another, and after an error they do not go to `drop`.
                execute_span: ?fn (Context, Worker, []T) anyerror!void = null,
                /// For `Order.sorted`. It must not use the queue.
                compare: ?fn (Context, T, T) std.math.Order = null,
                /// Gets an accepted task that will never run.
                drop: ?fn (Context, T) void = null,
                /// The worker with this index got `error.Pending` and should ask
                /// again. It may be spurious, and must not use the queue.
                wake: ?fn (Context, u32) void = null,
                /// On each library thread, before its first task.
                on_start: ?fn (Context, u32) void = null,
                /// On each library thread, after its last task.
                on_stop: ?fn (Context, u32) void = null,
            };
        }

        /// `context` is `{}` or a pointer that outlives the queue.
        pub fn init(context: anytype, comptime callbacks: Callbacks(@TypeOf(context)), options: Options) Error!Self {
            if ((task_schedule.order == .sorted) != (callbacks.compare != null))
                @compileError("the order .sorted and the compare callback need each other");
            var config = layout;
            @import("callbacks.zig").install(Self, @TypeOf(context), callbacks, &config);
            config.user = user.erase(context);
            config.workers = options.workers;
            config.capacity = options.capacity;
            config.batch_size = options.batch_size;
            config.name = options.name;
            config.stack_size = options.stack_size;
            if (options.one_shot) config.flags |= c.TQ_ONESHOT;
            if (options.keep_signals) config.flags |= c.TQ_KEEP_SIGNALS;

            var self: Self = undefined;
            try status.check(c.tq_queue_create(&config, &self.handle, status.outParameter(options.diagnostics)));
            return self;
        }

        /// Drops the queued tasks, waits for the running ones, and frees the
        /// queue with its workers and enqueuers. It must overlap no other call,
        /// so a callback uses `shutdown` instead.
        pub fn deinit(self: Self) void {
            // In a forked child, the parent's queue has no workers to wait for.
            if (self.workers() == 0) return;
            if (c.tq_queue_destroy(self.handle) != c.TQ_OK)
                std.debug.panic("Queue.deinit failed: {s}", .{status.getLastError()});
        }

        pub fn workers(self: Self) u32 {
            return c.tq_queue_workers(self.handle);
        }

        /// Queues a task, waiting for capacity. From the queue's own callbacks it
        /// returns `error.Full` instead of waiting.
        pub fn submit(self: Self, task: T) Error!void {
            return self.submitMany(&.{task}, lifecycle.forever);
        }

        /// Queues all of `tasks` or none. `error.Full` if there is no capacity
        /// within the timeout.
        pub fn submitMany(self: Self, tasks: []const T, timeout_ns: u64) Error!void {
            return status.check(c.tq_queue_submit(self.handle, @ptrCast(tasks.ptr), tasks.len, timeout_ns));
        }

        /// Runs tasks, with the caller as worker 0, until none is queued or
        /// running. Returns the first error from a task or from `cancel`, or an
        /// `Error`. Submit more and run again: the threads are kept.
        pub fn run(self: Self) anyerror!void {
            return status.checkReport(c.tq_queue_run(self.handle));
        }

        /// Puts every worker on a library thread, and returns at once.
        pub fn start(self: Self) Error!void {
            return status.check(c.tq_queue_start(self.handle));
        }

        /// Waits until no task is queued or running, and reports as `run` does.
        pub fn waitIdle(self: Self, timeout_ns: u64) anyerror!void {
            return status.checkReport(c.tq_queue_wait_idle(self.handle, timeout_ns));
        }

        /// Sends every task, queued or pushed later, to `drop`, until `run` or
        /// `waitIdle` has returned `reason`. The first reason wins, and the
        /// queue stays open.
        pub fn cancel(self: Self, reason: anyerror) void {
            // Only a queue with nothing left to cancel returns an error.
            _ = c.tq_queue_cancel(self.handle, status.getReason(reason));
        }

        /// Sends every task that is no better than `bound` to `drop`, until
        /// `run` or `waitIdle` returns. It only ever tightens: the bound of A*
        /// or of branch and bound.
        pub fn setCutoff(self: Self, bound: Key) Error!void {
            if (Key == void) @compileError("a cutoff needs the order .lowest_first or .greatest_first");
            return status.check(c.tq_queue_set_cutoff(self.handle, &bound));
        }

        /// Rejects further submits, and stops the workers once no task is
        /// left. It does not wait, so a callback may call it.
        pub fn shutdown(self: Self, mode: lifecycle.ShutdownMode) Error!void {
            return status.check(c.tq_queue_shutdown(self.handle, @backingInt(mode)));
        }

        /// Waits until the queue has closed and no callback is left to run.
        /// Call `waitIdle` for a task's error.
        pub fn join(self: Self, timeout_ns: u64) Error!void {
            return status.check(c.tq_queue_join(self.handle, timeout_ns));
        }

        /// One worker's figures, or for `null` the totals.
        pub fn stats(self: Self, worker: ?u32) Error!Stats {
            var result: Stats = .{};
            try status.check(c.tq_queue_stats(self.handle, worker orelse c.TQ_ALL_WORKERS, &result));
            return result;
        }

        /// Forgets any earlier recording, and keeps each worker's latest
        /// batches, steals, rescues and sleeps: `events` of them (0: 65,536).
        pub fn startTimeline(self: Self, events: usize) Error!void {
            return status.check(c.tq_queue_timeline_start(self.handle, events));
        }

        pub fn stopTimeline(self: Self) Error!void {
            return status.check(c.tq_queue_timeline_stop(self.handle));
        }

        /// Saves the recording as Chrome trace JSON, which Perfetto opens.
        pub fn writeTimeline(self: Self, path: [:0]const u8, diagnostics: ?*status.Diagnostics) Error!void {
            return status.check(c.tq_queue_timeline_write(self.handle, path, status.outParameter(diagnostics)));
        }
    };
}
