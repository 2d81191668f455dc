const std = @import("std");
const takeaway = @import("takeaway");
const support = @import("support.zig");
const Ledger = support.Ledger;
const Queue = takeaway.Queue(u32);
const forever = takeaway.forever;
const testing = std.testing;

test "each task runs once, singly and by spans, run after run" {
    inline for ([_]Queue.Callbacks(*Ledger){ .{ .execute = Ledger.visit }, .{ .execute_span = Ledger.visitSpan } }) |callbacks| {
        for (support.worker_counts) |workers| {
            var ledger: Ledger = .{};
            const queue = try Queue.init(&ledger, callbacks, .{ .workers = workers });
            defer queue.deinit();
            try testing.expectEqual(workers, queue.workers());
            for (0..3) |_| {
                try queue.submit(0);
                try queue.run();
                try ledger.expectEachOnce(Ledger.size);
            }
        }
    }
}

test "a task's error ends the run, leaks nothing and leaves the queue usable" {
    const Owning = takeaway.Queue(*u32);
    const endless = struct {
        fn execute(_: void, worker: Owning.Worker, depth: *u32) !void {
            defer drop({}, depth);
            if (depth.* == 10) return error.TooDeep;
            for (0..2) |_| try worker.push(try boxed(depth.* + 1));
        }

        fn drop(_: void, depth: *u32) void {
            testing.allocator.destroy(depth);
        }

        fn boxed(depth: u32) !*u32 {
            const box = try testing.allocator.create(u32);
            box.* = depth;
            return box;
        }
    };
    for (support.worker_counts) |workers| {
        const queue = try Owning.init({}, .{ .execute = endless.execute, .drop = endless.drop }, .{ .workers = workers });
        defer queue.deinit();
        try queue.submit(try endless.boxed(0));
        try testing.expectError(error.TooDeep, queue.run());
        try queue.run();

        try queue.submit(try endless.boxed(0));
        queue.cancel(error.First);
        queue.cancel(error.Second);
        try testing.expectError(error.First, queue.run());
        try queue.submit(try endless.boxed(0));
    }
}

test "a span's error is reported by a started queue" {
    const failing = struct {
        fn executeSpan(_: void, _: Queue.Worker, _: []u32) !void {
            return error.BadSpan;
        }
    };
    const queue = try Queue.init({}, .{ .execute_span = failing.executeSpan }, .{ .workers = 2 });
    defer queue.deinit();
    try queue.start();
    try queue.submit(0);
    try testing.expectError(error.BadSpan, queue.waitIdle(forever));
    try queue.waitIdle(forever);
}

test "a child runs while its parent blocks" {
    const family = struct {
        fn execute(child_ran: *support.Flag, worker: takeaway.Queue(bool).Worker, parent: bool) !void {
            if (!parent) return child_ran.set();
            try worker.push(false);
            child_ran.wait();
        }
    };
    var child_ran: support.Flag = .{};
    const queue = try takeaway.Queue(bool).init(&child_ran, .{ .execute = family.execute }, .{ .workers = 2 });
    defer queue.deinit();
    try queue.submit(true);
    try queue.run();
}

test "tasks of the largest size and alignment arrive intact" {
    const Large = struct { bytes: [256]u8 align(16) };
    const summing = struct {
        fn execute(sum: *usize, _: takeaway.Queue(Large).Worker, task: Large) !void {
            for (task.bytes) |byte| sum.* += byte;
        }
    };
    var sum: usize = 0;
    const queue = try takeaway.Queue(Large).init(&sum, .{ .execute = summing.execute }, .{ .workers = 1 });
    defer queue.deinit();
    for (0..200) |n| try queue.submit(.{ .bytes = @splat(@intCast(n)) });
    try queue.submitMany(&.{}, 0);
    try queue.run();
    try testing.expectEqual(256 * 199 * 100, sum);
}

fn workOnOwnThread(ledger: *Ledger, worker: Queue.Worker) !void {
    defer worker.deinit();
    var buffer: [64]u32 = undefined;
    switch (worker.index() % 3) {
        0 => while (try worker.next()) |task| try ledger.visit(worker, task),
        1 => while (try worker.take(&buffer, forever)) |span| try ledger.visitSpan(worker, span),
        else => try worker.run(),
    }
}

test "own threads run each task once, and an enqueuer holds the queue open" {
    for (support.worker_counts) |workers| {
        var ledger: Ledger = .{};
        const queue = try Queue.init(&ledger, .{ .execute = Ledger.visit }, .{ .workers = workers, .one_shot = true });
        defer queue.deinit();
        const enqueuer = try Queue.Enqueuer.init(queue, null);
        var threads: [64]std.Thread = undefined;
        for (threads[0..workers], 0..) |*thread, index| {
            thread.* = try .spawn(.{}, workOnOwnThread, .{ &ledger, try Queue.Worker.init(queue, @intCast(index)) });
        }
        try queue.waitIdle(forever);
        try enqueuer.push(0);
        enqueuer.deinit();
        for (threads[0..workers]) |thread| thread.join();
        try ledger.expectEachOnce(Ledger.size);
    }
}

test "a polled worker is woken, and a paused one is not running" {
    var wakes: Ledger = .{};
    const queue = try Queue.init(&wakes, .{ .wake = Ledger.mark }, .{ .workers = 1 });
    defer queue.deinit();
    const worker = try Queue.Worker.init(queue, 0);
    try testing.expectError(error.Invalid, Queue.Worker.init(queue, 0));
    try testing.expect(std.mem.find(u8, takeaway.getLastError(), "index") != null);
    var buffer: [4]u32 = undefined;
    try testing.expectError(error.Timeout, worker.take(&buffer, 1));
    try testing.expectError(error.Pending, worker.take(&buffer, 0));
    wakes = .{};
    try queue.submit(7);
    try testing.expect(wakes.counts[0].raw > 0);
    try testing.expectEqualSlices(u32, &.{7}, (try worker.take(&buffer, 0)).?);
    try testing.expectError(error.Timeout, queue.waitIdle(0));
    worker.pause();
    try queue.waitIdle(0);
}

test "a server drains, and rejects tasks when full or shut down" {
    var ledger: Ledger = .{};
    const queue = try Queue.init(&ledger, .{ .execute = Ledger.visit }, .{ .workers = 4, .capacity = 1 });
    defer queue.deinit();
    try queue.submit(0);
    try testing.expectError(error.Full, queue.submitMany(&.{0}, 0));
    try queue.startTimeline(0);
    try queue.start();
    try queue.shutdown(.drain);
    try testing.expectError(error.Closed, queue.submit(0));
    try queue.join(forever);
    try ledger.expectEachOnce(Ledger.size);
    try support.expectTimeline(queue);
}

test "hooks run on each library thread" {
    inline for (.{ "on_start", "on_stop" }) |hook| {
        comptime var callbacks: Queue.Callbacks(*Ledger) = .{ .execute = Ledger.visit };
        @field(callbacks, hook) = Ledger.mark;
        var threads: Ledger = .{};
        const queue = try Queue.init(&threads, callbacks, .{ .workers = 3 });
        try queue.start();
        queue.deinit();
        try threads.expectEachOnce(3);
    }
}

test "a bad option is named" {
    var diagnostics: takeaway.Diagnostics = .{};
    try testing.expectError(error.Invalid, Queue.init({}, .{}, .{ .workers = 5000, .diagnostics = &diagnostics }));
    try testing.expect(std.mem.find(u8, diagnostics.message(), "workers") != null);
}
