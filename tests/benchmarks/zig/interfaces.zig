//! Runs bodies through the queue, per task or by spans. A body is one worker's
//! task code and counters: `body.run(task, sink)` gives children to `sink.push`.

const Request = @import("Request.zig");

pub const Interface = enum { task, spans };

/// Creates a queue, seeds it and runs it. Returns the time that all this took.
pub fn measure(
    comptime Body: type,
    comptime interface: Interface,
    request: Request,
    bodies: *[Request.max_workers]Body,
) !u64 {
    const Queue = Body.Queue;
    const callbacks = struct {
        /// Cheaper than asking for the worker's index in every task.
        threadlocal var body: *Body = undefined;

        fn bindBody(all: *[Request.max_workers]Body, index: u32) void {
            body = &all[index];
        }

        fn execute(_: *[Request.max_workers]Body, worker: Queue.Worker, task: Queue.Task) !void {
            return body.run(task, worker);
        }

        fn executeSpan(_: *[Request.max_workers]Body, worker: Queue.Worker, tasks: []Queue.Task) !void {
            // A span holds 16 KiB at most.
            var buffer: [Body.max_children * (16 << 10) / @sizeOf(Queue.Task)]Queue.Task = undefined;
            var children: Gatherer(Queue.Task) = .{ .end = &buffer };
            var local = body.*;
            defer body.* = local;
            for (tasks) |task| try local.run(task, &children);
            try worker.pushMany(buffer[0 .. children.end - &buffer]);
        }
    };
    callbacks.bindBody(bodies, 0);
    const start = request.now();
    const queue = try Queue.init(bodies, .{
        .execute = if (interface == .task) callbacks.execute else null,
        .execute_span = if (interface == .spans) callbacks.executeSpan else null,
        .on_start = callbacks.bindBody,
    }, .{ .workers = request.getWorkerCount() });
    defer queue.deinit();
    try Body.seed(queue, request);
    try queue.run();
    return request.now() - start;
}

fn Gatherer(comptime Task: type) type {
    return struct {
        end: [*]Task,

        pub fn push(self: *@This(), task: Task) !void {
            self.end[0] = task;
            self.end += 1;
        }
    };
}
