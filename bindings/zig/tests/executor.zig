const std = @import("std");
const takeaway = @import("takeaway");
const support = @import("support.zig");
const Executor = takeaway.Executor;
const Flag = support.Flag;
const JobContext = takeaway.JobContext;
const forever = takeaway.forever;
const testing = std.testing;
const gpa = testing.allocator;

fn square(_: JobContext, n: u64) u64 {
    return n * n;
}

fn fail(_: JobContext) error{Broken}!void {
    return error.Broken;
}

fn spinUntilCanceled(job: JobContext, started: *Flag) !void {
    started.set();
    while (true) : (try std.Thread.yield()) try job.checkCancel();
}

/// Returns a job that holds a thread until it is canceled.
fn occupy(executor: Executor, started: *Flag) !takeaway.Job(void) {
    const job = try executor.spawn(gpa, spinUntilCanceled, .{started}, .{});
    started.wait();
    return job;
}

test "a job returns its result" {
    const executor = try takeaway.Executor.init(.{ .name = "heavy", .threads = 2 });
    defer executor.deinit();

    const job = try executor.spawn(gpa, square, .{12}, .{ .priority = 1 });
    defer job.deinit();
    try testing.expectEqual(144, try job.wait());
}

test "errors stay with their jobs, whose handles outlive the executor" {
    const executor = try Executor.init(.{ .threads = 1 });
    try testing.expectEqual(1, executor.threads());
    try executor.startTimeline(0);
    var failures: [5]takeaway.Job(void) = undefined;
    for (&failures) |*job| job.* = try executor.spawn(gpa, fail, .{}, .{});
    const last = try executor.spawn(gpa, square, .{3}, .{});
    defer last.deinit();
    try executor.shutdown(.drain);
    try testing.expectError(error.Closed, executor.spawn(gpa, fail, .{}, .{}));
    try executor.join(forever);
    const stats = try executor.stats();
    try testing.expectEqual(.{ 6, 5 }, .{ stats.ended, stats.failed });
    try support.expectTimeline(executor);
    executor.deinit();

    for (failures) |job| {
        defer job.deinit();
        try testing.expectError(error.Broken, job.wait());
    }
    try testing.expectEqual(9, try last.wait());
}

test "detached jobs run by priority, then age" {
    const recording = struct {
        fn append(_: JobContext, order: *std.ArrayList(u8), id: u8) void {
            order.appendAssumeCapacity(id);
        }
    };
    const executor = try Executor.init(.{ .threads = 1 });
    defer executor.deinit();
    var started: Flag = .{};
    const blocker = try occupy(executor, &started);
    defer blocker.deinit();
    var buffer: [5]u8 = undefined;
    var order: std.ArrayList(u8) = .initBuffer(&buffer);
    for ("dbeca", [_]i64{ 0, 5, -1, 5, 9 }) |id, priority| {
        (try executor.spawn(gpa, recording.append, .{ &order, id }, .{ .priority = priority })).deinit();
    }
    blocker.cancel();
    try executor.shutdown(.drain);
    try executor.join(forever);
    try testing.expectEqualStrings("abcde", order.items);
}

test "queued and running jobs can be canceled, and capacity rejects more" {
    const executor = try Executor.init(.{ .threads = 1, .capacity = 1 });
    defer executor.deinit();
    var started: Flag = .{};
    const running = try occupy(executor, &started);
    defer running.deinit();
    const queued = try executor.spawn(gpa, square, .{2}, .{});
    defer queued.deinit();
    try testing.expectError(error.Full, executor.spawn(gpa, square, .{2}, .{}));
    try testing.expectEqual(null, try queued.waitFor(1));

    queued.cancel();
    running.cancel();
    try testing.expectError(error.Canceled, queued.wait());
    try testing.expectError(error.Canceled, running.wait());
}

test "a failed allocation spawns nothing" {
    const executor = try Executor.init(.{ .threads = 1 });
    defer executor.deinit();
    try testing.expectError(error.OutOfMemory, executor.spawn(testing.failing_allocator, fail, .{}, .{}));
}

fn fibonacci(job: JobContext, n: u32) anyerror!u32 {
    if (n < 2) return n;
    const child = try job.executor().spawn(gpa, fibonacci, .{n - 1}, .{});
    defer child.deinit();
    return try fibonacci(job, n - 2) + try child.wait();
}

test "nested waits finish on one thread" {
    const executor = try Executor.init(.{ .threads = 1 });
    defer executor.deinit();
    const job = try executor.spawn(gpa, fibonacci, .{12}, .{});
    defer job.deinit();
    try testing.expectEqual(144, try job.wait());
}

test "a timed wait inside a job ends while its child runs" {
    const parent = struct {
        fn run(job: JobContext, started: *Flag) !?void {
            const child = try job.executor().spawn(gpa, spinUntilCanceled, .{started}, .{});
            defer child.deinit();
            defer child.cancel();
            return child.waitFor(5 * std.time.ns_per_ms);
        }
    };
    var started: Flag = .{};
    const executor = try Executor.init(.{ .threads = 1, .max_threads = 2 });
    defer executor.deinit();
    const job = try executor.spawn(gpa, parent.run, .{&started}, .{});
    defer job.deinit();
    try testing.expectEqual(null, try job.wait());
}

test "getLastError names an invalid max_threads" {
    for ([_]usize{ 1, 65537 }) |max_threads| {
        try testing.expectError(error.Invalid, Executor.init(.{ .threads = 2, .max_threads = max_threads }));
        try testing.expect(std.mem.find(u8, takeaway.getLastError(), "max_threads") != null);
    }
}

const Parking = struct {
    waker: ?takeaway.Waker = null,
    parked: Flag = .{},

    fn parkOnce(job: JobContext, self: *Parking) !u8 {
        if (self.waker != null) return 7;
        self.waker = job.waker();
        self.parked.set();
        return error.Pending;
    }
};

test "a parked job runs again when woken, or ends when canceled" {
    const executor = try Executor.init(.{ .threads = 1 });
    defer executor.deinit();
    for ([_]bool{ true, false }) |wake| {
        var parking: Parking = .{};
        const job = try executor.spawn(gpa, Parking.parkOnce, .{&parking}, .{});
        defer job.deinit();
        parking.parked.wait();
        defer parking.waker.?.deinit();
        if (wake) parking.waker.?.wake() else job.cancel();
        if (wake) try testing.expectEqual(7, try job.wait()) else try testing.expectError(error.Canceled, job.wait());
    }
}

test "done runs on the thread that dispatches, for canceled jobs too" {
    const Loop = struct {
        thread: std.Thread.Id,
        sum: u32 = 0,
        canceled: u32 = 0,

        fn work(_: JobContext, _: *@This(), n: u32) !u32 {
            return if (n == 0) error.Pending else n;
        }

        fn done(outcome: anyerror!u32, self: *@This(), _: u32) void {
            if (std.Thread.getCurrentId() != self.thread) return;
            if (outcome) |n| self.sum += n else |err| self.canceled += @intFromBool(err == error.Canceled);
        }
    };
    var loop: Loop = .{ .thread = std.Thread.getCurrentId() };
    const completions = try takeaway.Completions.init();
    const executor = try Executor.init(.{ .threads = 2 });
    for (0..101) |n| {
        const args = .{ &loop, @as(u32, @intCast(n)) };
        (try executor.spawnThen(gpa, Loop.work, Loop.done, args, .{ .completions = completions })).deinit();
    }
    var dispatched: usize = 0;
    while (dispatched < 100) : (dispatched += completions.dispatch(16)) {
        var readable = [_]std.posix.pollfd{.{ .fd = completions.fd(), .events = std.posix.POLL.IN, .revents = 0 }};
        _ = try std.posix.poll(&readable, -1);
    }
    try testing.expectError(error.Invalid, completions.close());
    executor.deinit();
    try completions.close();
    try testing.expectEqual(.{ 5050, 1 }, .{ loop.sum, loop.canceled });
}

fn countThreads() !usize {
    var directory = try std.Io.Dir.openDirAbsolute(testing.io, "/proc/self/task", .{ .iterate = true });
    defer directory.close(testing.io);
    var entries = directory.iterate();
    var count: usize = 0;
    while (try entries.next(testing.io)) |_| count += 1;
    return count;
}

// Ends only if the executor's threads and the one that joins them all exit.
test "a job may deinit its executor" {
    const closing = struct {
        fn run(job: JobContext) u8 {
            job.executor().deinit();
            return 1;
        }
    };
    const threads_before = try countThreads();
    for (0..20) |_| {
        var stopped: support.Ledger = .{};
        const executor = try Executor.initWithHooks(&stopped, .{ .on_stop = support.Ledger.mark }, .{ .threads = 2 });
        const job = try executor.spawn(gpa, closing.run, .{}, .{});
        defer job.deinit();
        try testing.expectEqual(1, try job.wait());
        for (stopped.counts[0..2]) |*count| while (count.load(.monotonic) == 0) try std.Thread.yield();
    }
    while (try countThreads() > threads_before) try std.Thread.yield();
}

fn niceness(_: ?JobContext) i64 {
    return 20 - @as(i64, @intCast(std.os.linux.syscall2(.getpriority, 0, 0)));
}

test "nice is added to the creator's, and a bad one is named" {
    for ([_]u32{ 0, 3 }) |nice| {
        const executor = try Executor.init(.{ .threads = 1, .nice = nice });
        defer executor.deinit();
        const job = try executor.spawn(gpa, niceness, .{}, .{});
        defer job.deinit();
        try testing.expectEqual(@min(niceness(null) + nice, 19), try job.wait());
    }
    var diagnostics: takeaway.Diagnostics = .{};
    try testing.expectError(error.Invalid, Executor.init(.{ .nice = 100, .diagnostics = &diagnostics }));
    try testing.expect(std.mem.find(u8, diagnostics.message(), "nice") != null);
}
