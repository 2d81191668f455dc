const std = @import("std");
const takeaway = @import("takeaway");

pub const worker_counts = [_]u32{ 1, 2, 4, 8, 64 };

/// Counts what became of tasks that are numbered from 0.
pub const Ledger = struct {
    counts: [size]std.atomic.Value(u8) = @splat(.init(0)),

    pub const size = (1 << 14) - 1;

    pub fn mark(self: *Ledger, task: u32) void {
        _ = self.counts[task].fetchAdd(1, .monotonic);
    }

    /// Treats the tasks as a binary tree with its root at 0.
    pub fn visit(self: *Ledger, worker: takeaway.Queue(u32).Worker, task: u32) !void {
        self.mark(task);
        if (task < size / 2) try worker.pushMany(&.{ 2 * task + 1, 2 * task + 2 });
    }

    pub fn visitSpan(self: *Ledger, worker: takeaway.Queue(u32).Worker, tasks: []u32) !void {
        for (tasks) |task| try self.visit(worker, task);
    }

    /// Expects that the first `tasks` were seen once and no other, and resets.
    pub fn expectEachOnce(self: *Ledger, tasks: usize) !void {
        for (&self.counts, 0..) |count, task| try std.testing.expectEqual(@intFromBool(task < tasks), count.raw);
        self.* = .{};
    }
};

pub const Flag = struct {
    event: std.Io.Event = .unset,

    pub fn set(self: *Flag) void {
        self.event.set(std.testing.io);
    }

    pub fn wait(self: *Flag) void {
        self.event.waitUncancelable(std.testing.io);
    }
};

/// Stops the timeline of a queue or executor, and checks what it writes.
pub fn expectTimeline(owner: anytype) !void {
    const gpa = std.testing.allocator;
    var directory = std.testing.tmpDir(.{});
    defer directory.cleanup();
    const path = try std.fs.path.joinZ(gpa, &.{ ".zig-cache/tmp", &directory.sub_path, "trace.json" });
    defer gpa.free(path);
    try owner.stopTimeline();
    try owner.writeTimeline(path, null);
    const text = try directory.dir.readFileAlloc(std.testing.io, "trace.json", gpa, .unlimited);
    defer gpa.free(text);
    const trace = try std.json.parseFromSlice(std.json.Value, gpa, text, .{});
    defer trace.deinit();
    try std.testing.expect(trace.value.object.get("traceEvents").?.array.items.len > 0);

    var diagnostics: takeaway.Diagnostics = .{};
    try std.testing.expectError(error.SystemResources, owner.writeTimeline(".zig-cache/tmp", &diagnostics));
    try std.testing.expect(diagnostics.message().len > 0);
}
