//! Must not compile: rejected.txt lists the message that each use has to give.

const takeaway = @import("takeaway");

const Task = struct { small: u16, kind: u8 };
const Packed = packed struct { key: u32 };
const Wide = struct { byte: u8 align(64) };
const Plain = takeaway.Queue(u32);

comptime {
    _ = takeaway.Queue(void);
}
comptime {
    _ = takeaway.Queue([257]u8);
}
comptime {
    _ = takeaway.Queue(Wide);
}
comptime {
    _ = takeaway.QueueWith(Task, .{ .order = .{ .lowest_first = "missing" } });
}
comptime {
    _ = takeaway.QueueWith(Task, .{ .order = .{ .lowest_first = "small" } });
}
comptime {
    _ = takeaway.QueueWith(Packed, .{ .order = .{ .greatest_first = "key" } });
}
comptime {
    _ = takeaway.QueueWith(Task, .{ .group = "kind" });
}

export fn cutoffWithoutKey(queue: *takeaway.c.tq_queue_t) void {
    Plain.setCutoff(.{ .handle = queue }, {}) catch {};
}

export fn sortedWithoutCompare() void {
    _ = takeaway.QueueWith(u32, .{ .order = .sorted }).init({}, .{}, .{}) catch {};
}

export fn contextByValue() void {
    _ = Plain.init(@as(u8, 0), .{}, .{}) catch {};
}
