//! `hold`: each task below the horizon pushes one with a later key.

const std = @import("std");
const takeaway = @import("takeaway");
const Request = @import("Request.zig");
const interfaces = @import("interfaces.zig");

const Task = struct { key: u32, id: u32 };

/// Twenty well-mixed bits.
fn mix(key: u32, id: u32) u32 {
    const x = (@as(u64, id) << 32 | key) *% 0x9E3779B97F4A7C15;
    return @intCast((x ^ x >> 32) *% 0xD6E8FEB86659FD93 >> 44);
}

const Log = struct {
    request: Request,
    records: std.ArrayList(Record) = .empty,

    const Record = extern struct { ns: u64, key: u32, child_key: u32 };
    const no_child = std.math.maxInt(u32);
    /// Untouched pages cost nothing, and growing would stall the worker.
    const expected_records = 1 << 23;
};

fn Body(comptime logged: bool) type {
    return struct {
        horizon: u32 align(128),
        tasks: u64 = 0,
        sum: u64 = 0,
        log: if (logged) Log else void,

        pub const Queue = takeaway.QueueWith(Task, .{ .order = .{ .lowest_first = "key" } });
        pub const max_children = 1;

        pub fn seed(queue: Queue, request: Request) !void {
            const backlog = request.getNumber("backlog");
            var buffer: [1024]Task = undefined;
            var id: u32 = 0;
            while (id < backlog) {
                const part = buffer[0..@min(buffer.len, backlog - id)];
                for (part) |*task| {
                    task.* = .{ .key = mix(0, id), .id = id };
                    id += 1;
                }
                try queue.submitMany(part, takeaway.forever);
            }
        }

        pub inline fn run(self: *@This(), task: Task, sink: anytype) !void {
            self.tasks += 1;
            self.sum += task.key;
            const pushes = task.key < self.horizon;
            const child_key = if (pushes) task.key + 1 + mix(task.key, task.id) else Log.no_child;
            if (logged) try self.log.records.append(self.log.request.gpa, .{
                .ns = self.log.request.now(),
                .key = task.key,
                .child_key = child_key,
            });
            if (pushes) try sink.push(.{ .key = child_key, .id = task.id });
        }
    };
}

pub fn handleRequest(comptime interface: interfaces.Interface, request: Request) !void {
    const horizon = request.getNumber("horizon");
    const path = request.getText("log") orelse {
        var bodies: [Request.max_workers]Body(false) = @splat(.{ .horizon = horizon, .log = {} });
        return measure(Body(false), interface, request, &bodies);
    };
    var bodies: [Request.max_workers]Body(true) = @splat(.{ .horizon = horizon, .log = .{ .request = request } });
    defer for (&bodies) |*body| body.log.records.deinit(request.gpa);
    for (bodies[0..request.getWorkerCount()]) |*body| try body.log.records.ensureTotalCapacity(request.gpa, Log.expected_records);
    try measure(Body(true), interface, request, &bodies);

    const file = try std.Io.Dir.cwd().createFile(request.io, path, .{});
    defer file.close(request.io);
    for (&bodies) |*body| try file.writeStreamingAll(request.io, std.mem.sliceAsBytes(body.log.records.items));
}

fn measure(comptime B: type, comptime interface: interfaces.Interface, request: Request, bodies: *[Request.max_workers]B) !void {
    const ns = try interfaces.measure(B, interface, request, bodies);
    var tasks: u64 = 0;
    var sum: u64 = 0;
    for (bodies) |*body| {
        tasks += body.tasks;
        sum += body.sum;
    }
    try request.reply.print("ns={d} tasks={d} sum={d}\n", .{ ns, tasks, sum });
}
