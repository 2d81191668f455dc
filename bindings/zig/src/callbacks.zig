//! The C functions through which a queue calls Zig. Each is made for one Zig
//! function, which the compiler can therefore inline.

const c = @import("c.zig");
const user = @import("user.zig");

/// Points `config` at `callbacks`, a `Queue.Callbacks(Context)`.
pub fn install(comptime Queue: type, comptime Context: type, comptime callbacks: anytype, config: *c.tq_config_t) void {
    const T = Queue.Task;
    const bridge = struct {
        fn execute(handle: *c.tq_worker_t, task: *anyopaque, context: ?*anyopaque) callconv(.c) void {
            const worker: Queue.Worker = .{ .handle = handle };
            callbacks.execute.?(user.restore(Context, context), worker, taskAt(task).*) catch |err| fail(worker, err);
        }

        fn executeSpan(handle: *c.tq_worker_t, first: *anyopaque, count: usize, context: ?*anyopaque) callconv(.c) void {
            const worker: Queue.Worker = .{ .handle = handle };
            const tasks: [*]T = @ptrCast(@alignCast(first));
            callbacks.execute_span.?(user.restore(Context, context), worker, tasks[0..count]) catch |err| fail(worker, err);
        }

        fn compare(a: *const anyopaque, b: *const anyopaque, context: ?*anyopaque) callconv(.c) c_int {
            return switch (callbacks.compare.?(user.restore(Context, context), taskAt(a).*, taskAt(b).*)) {
                .lt => -1,
                .eq => 0,
                .gt => 1,
            };
        }

        fn drop(task: *anyopaque, context: ?*anyopaque) callconv(.c) void {
            callbacks.drop.?(user.restore(Context, context), taskAt(task).*);
        }

        inline fn taskAt(address: *const anyopaque) *const T {
            return @ptrCast(@alignCast(address));
        }

        noinline fn fail(worker: Queue.Worker, err: anyerror) void {
            @branchHint(.cold);
            worker.queue().cancel(err);
        }
    };
    if (callbacks.execute != null and callbacks.execute_span != null)
        @compileError("give execute or execute_span, not both");
    if (callbacks.execute != null) config.execute = bridge.execute;
    if (callbacks.execute_span != null) config.execute_batch = bridge.executeSpan;
    if (callbacks.compare != null) config.compare = bridge.compare;
    if (callbacks.drop != null) config.drop = bridge.drop;
    config.wake = user.indexCallback(Context, callbacks.wake);
    config.on_start = user.indexCallback(Context, callbacks.on_start);
    config.on_stop = user.indexCallback(Context, callbacks.on_stop);
}
