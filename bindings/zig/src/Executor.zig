//! Runs heavy jobs on named threads of its own at a low OS priority, so that
//! the rest of the program keeps answering. Any thread may call its functions.

const std = @import("std");
const c = @import("c.zig");
const job = @import("job.zig");
const lifecycle = @import("lifecycle.zig");
const status = @import("status.zig");
const user = @import("user.zig");
const Completions = @import("Completions.zig");
const Error = status.Error;
const Executor = @This();

handle: *c.tq_executor_t,

/// Exact while no job is changing state.
pub const Stats = c.tq_executor_stats_t;

pub const Options = struct {
    /// 0: the CPUs that affinity and the cgroup quota allow.
    threads: u32 = 0,
    /// Bounds `threads` plus the spare threads, which replace those whose jobs
    /// are waiting. From `threads` to 65,536. 0: `threads` + 256.
    max_threads: usize = 0,
    /// Bounds the jobs not yet started; past it a spawn is `error.Full`,
    /// unless one of the executor's jobs makes it. 0: no bound.
    capacity: usize = 0,
    /// Added to the creator's nice value, up to 19.
    nice: u32 = 10,
    /// Threads are "NAME-INDEX", cut to fit 15 bytes.
    name: [:0]const u8 = "executor",
    /// 0: the system's default.
    stack_size: usize = 0,
    /// Threads keep the creator's signal mask, instead of blocking
    /// asynchronous signals.
    keep_signals: bool = false,
    diagnostics: ?*status.Diagnostics = null,
};

/// Each runs on every thread and gets its index. A spare thread gets the index
/// of the thread that it replaces.
pub fn Hooks(comptime Context: type) type {
    return struct {
        /// Before the thread's first job.
        on_start: ?fn (Context, u32) void = null,
        /// After the thread's last job.
        on_stop: ?fn (Context, u32) void = null,
    };
}

pub const SpawnOptions = struct {
    /// The greatest runs first, and the oldest among equals.
    priority: i64 = 0,
    /// Where `done` runs, instead of on the executor's thread.
    completions: ?Completions = null,
};

pub fn init(options: Options) Error!Executor {
    return initWithHooks({}, .{}, options);
}

/// `context` is `{}` or a pointer that outlives the executor's threads.
pub fn initWithHooks(context: anytype, comptime hooks: Hooks(@TypeOf(context)), options: Options) Error!Executor {
    var config: c.tq_executor_config_t = .{
        .capacity = options.capacity,
        .threads = options.threads,
        .max_threads = options.max_threads,
        .nice = options.nice,
        .user = user.erase(context),
        .name = options.name,
        .stack_size = options.stack_size,
        .on_start = user.indexCallback(@TypeOf(context), hooks.on_start),
        .on_stop = user.indexCallback(@TypeOf(context), hooks.on_stop),
    };
    if (options.nice == 0) config.flags |= c.TQ_KEEP_NICE;
    if (options.keep_signals) config.flags |= c.TQ_KEEP_SIGNALS;

    var self: Executor = undefined;
    try status.check(c.tq_executor_create(&config, &self.handle, status.outParameter(options.diagnostics)));
    return self;
}

/// Cancels every job, waits for the running ones and frees the executor. From
/// one of its own jobs it does not wait, and the threads end after that job.
pub fn deinit(self: Executor) void {
    if (c.tq_executor_destroy(self.handle) == c.TQ_OK) return;
    // A thread cannot join itself, so another does. If that thread cannot start,
    // the jobs still end and only the executor's memory stays.
    self.shutdown(.discard) catch return;
    const reaper = std.Thread.spawn(.{}, joinAndDestroy, .{self}) catch return;
    reaper.detach();
}

/// Joining first keeps the destruction from overlapping a job's calls.
fn joinAndDestroy(self: Executor) void {
    _ = c.tq_executor_join(self.handle, lifecycle.forever);
    _ = c.tq_executor_destroy(self.handle);
}

pub fn threads(self: Executor) u32 {
    return c.tq_executor_threads(self.handle);
}

/// Queues `function(JobContext, args...)` and never waits. If it returns
/// `error.Pending`, the job parks until its `Waker` runs it again.
///
/// `gpa` must be thread-safe. It holds the arguments and the result until the
/// job has ended and its handle has had `deinit`.
pub fn spawn(
    self: Executor,
    gpa: std.mem.Allocator,
    comptime function: anytype,
    args: anytype,
    options: SpawnOptions,
) Error!job.Job(job.ResultOf(function)) {
    return self.spawnThen(gpa, function, null, args, options);
}

/// As `spawn`, and calls `done(anyerror!R, args...)` exactly once when the job
/// ends, even if it never ran, so it can free what the arguments own.
pub fn spawnThen(
    self: Executor,
    gpa: std.mem.Allocator,
    comptime function: anytype,
    comptime done: anytype,
    args: anytype,
    options: SpawnOptions,
) Error!job.Job(job.ResultOf(function)) {
    return job.Closure(function, @TypeOf(args), done).spawn(self, gpa, args, options);
}

/// Rejects further spawns, except for jobs' children during `drain`. It does
/// not wait, so a job may call it.
pub fn shutdown(self: Executor, mode: lifecycle.ShutdownMode) Error!void {
    return status.check(c.tq_executor_shutdown(self.handle, @backingInt(mode)));
}

/// Waits until the executor has been shut down and its last job and hook have
/// ended. From one of its own jobs it is `error.Invalid`.
pub fn join(self: Executor, timeout_ns: u64) Error!void {
    return status.check(c.tq_executor_join(self.handle, timeout_ns));
}

pub fn stats(self: Executor) Error!Stats {
    var result: Stats = .{};
    try status.check(c.tq_executor_stats(self.handle, &result));
    return result;
}

/// As for a queue.
pub fn startTimeline(self: Executor, events: usize) Error!void {
    return status.check(c.tq_executor_timeline_start(self.handle, events));
}

pub fn stopTimeline(self: Executor) Error!void {
    return status.check(c.tq_executor_timeline_stop(self.handle));
}

/// As for a queue.
pub fn writeTimeline(self: Executor, path: [:0]const u8, diagnostics: ?*status.Diagnostics) Error!void {
    return status.check(c.tq_executor_timeline_write(self.handle, path, status.outParameter(diagnostics)));
}
