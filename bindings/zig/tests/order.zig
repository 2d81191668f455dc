const std = @import("std");
const takeaway = @import("takeaway");
const Ledger = @import("support.zig").Ledger;
const testing = std.testing;

/// Runs `tasks` on one worker, and expects their ids in the given order.
fn expectOrder(comptime order: takeaway.Order, tasks: anytype, ids: []const u8) !void {
    const Task = std.meta.Elem(@TypeOf(tasks));
    const Queue = takeaway.QueueWith(Task, .{ .order = order });
    const callbacks = struct {
        fn compare(_: void, a: Task, b: Task) std.math.Order {
            return std.math.order(a.key, b.key);
        }
    };
    const queue = try Queue.init({}, .{ .compare = if (order == .sorted) callbacks.compare else null }, .{ .workers = 1, .one_shot = true });
    defer queue.deinit();
    const worker = try Queue.Worker.init(queue, 0);
    for (tasks) |task| try worker.push(task);
    for (ids) |id| try testing.expectEqual(id, (try worker.next()).?.id);
    try testing.expectEqual(null, try worker.next());
}

test "every key type sorts in every order, wherever the key lies" {
    inline for (.{ u32, u64, usize, i32, i64, isize, f32, f64 }) |Key| {
        const Task = extern struct { id: u8, key: Key };
        const float = @typeInfo(Key) == .float;
        const tasks: []const Task = &.{
            .{ .id = 'b', .key = 1 },
            .{ .id = 'd', .key = if (float) std.math.inf(Key) else std.math.maxInt(Key) },
            .{ .id = 'a', .key = if (float) -0.5 else std.math.minInt(Key) },
            .{ .id = 'c', .key = 2 },
        };
        try expectOrder(.{ .lowest_first = "key" }, tasks, "abcd");
        try expectOrder(.{ .greatest_first = "key" }, tasks, "dcba");
        try expectOrder(.sorted, tasks, "abcd");
        try expectOrder(.oldest_first, tasks, "bdac");
        try expectOrder(.newest_first, tasks, "cadb");
    }
}

const Kind = enum(u32) { parse, check, emit };
const Numbered = struct { kind: Kind, number: u32 };
const Grouped = takeaway.QueueWith(Numbered, .{ .order = .{ .lowest_first = "number" }, .group = "kind" });

const Tally = struct {
    ran: Ledger = .{},
    dropped: Ledger = .{},

    fn run(self: *Tally, _: Grouped.Worker, span: []Numbered) !void {
        for (span) |task| {
            if (task.kind != span[0].kind) return error.MixedSpan;
            self.ran.mark(task.number);
        }
    }

    fn drop(self: *Tally, task: Numbered) void {
        self.dropped.mark(Ledger.size - 1 - task.number);
    }

    fn createSeededQueue(self: *Tally) !Grouped {
        const queue = try Grouped.init(self, .{ .execute_span = run, .drop = drop }, .{ .workers = 2 });
        for (0..Ledger.size) |n| try queue.submit(.{ .kind = @fromBackingInt(@intCast(n % 3)), .number = @intCast(n) });
        return queue;
    }
};

test "each span holds one group" {
    var tally: Tally = .{};
    const queue = try tally.createSeededQueue();
    defer queue.deinit();
    try queue.run();
    try tally.ran.expectEachOnce(Ledger.size);
}

test "a cutoff drops tasks no better than the bound, and statistics add up" {
    var tally: Tally = .{};
    const queue = try tally.createSeededQueue();
    defer queue.deinit();
    try testing.expectEqual(Ledger.size, (try queue.stats(null)).queued);
    try queue.setCutoff(100);
    try queue.setCutoff(500);
    try queue.run();
    try tally.ran.expectEachOnce(100);
    try tally.dropped.expectEachOnce(Ledger.size - 100);

    try testing.expectEqual(Ledger.size - 100, (try queue.stats(null)).dropped);
    try testing.expectEqual(100, (try queue.stats(0)).run + (try queue.stats(1)).run);
    try testing.expectError(error.Invalid, queue.stats(2));
}
