//! Finds the distance from one corner of a generated road grid to every
//! crossing, and checks the answer.

const std = @import("std");
const takeaway = @import("takeaway");

const side = 500;
const crossings = side * side;

const Road = struct { to: u32, length: u32 };

/// The roads out of a crossing. Each has the same length in both directions.
fn listRoads(crossing: u32, buffer: *[4]Road) []Road {
    const x = crossing % side;
    const exists = [_]bool{ x > 0, x < side - 1, crossing >= side, crossing < crossings - side };
    const ends = [_]u32{ crossing -% 1, crossing + 1, crossing -% side, crossing + side };
    var roads: std.ArrayList(Road) = .initBuffer(buffer);
    for (exists, ends) |road_exists, to| {
        if (!road_exists) continue;
        const name = @as(u64, @min(crossing, to)) << 32 | @max(crossing, to);
        roads.appendAssumeCapacity(.{ .to = to, .length = @intCast(1 + std.hash.int(name) % 1000) });
    }
    return roads.items;
}

/// Says that a crossing can be reached at a distance.
const Visit = struct { distance: u32, crossing: u32 };
const Queue = takeaway.QueueWith(Visit, .{ .order = .{ .lowest_first = "distance" } });
const Distances = [crossings]std.atomic.Value(u32);

fn visit(distances: *Distances, worker: Queue.Worker, here: Visit) !void {
    if (here.distance > distances[here.crossing].load(.monotonic)) return;
    var buffer: [4]Road = undefined;
    for (listRoads(here.crossing, &buffer)) |road| {
        const distance = here.distance + road.length;
        if (distance < distances[road.to].fetchMin(distance, .monotonic))
            try worker.push(.{ .distance = distance, .crossing = road.to });
    }
}

fn search(distances: *Distances) !void {
    @memset(distances, .init(std.math.maxInt(u32)));
    distances[0] = .init(0);
    const queue = try Queue.init(distances, .{ .execute = visit }, .{});
    defer queue.deinit();
    try queue.submit(.{ .distance = 0, .crossing = 0 });
    try queue.run();
}

/// With positive lengths, distances are shortest just when each equals the best
/// that the crossing's neighbours offer.
fn verify(distances: *const Distances) !void {
    for (distances[1..], 1..) |distance, crossing| {
        var best: u32 = std.math.maxInt(u32);
        var buffer: [4]Road = undefined;
        for (listRoads(@intCast(crossing), &buffer)) |road| best = @min(best, distances[road.to].raw +| road.length);
        if (distance.raw != best or best == std.math.maxInt(u32)) return error.WrongDistance;
    }
}

pub fn main(init: std.process.Init) !void {
    const distances = try init.gpa.create(Distances);
    defer init.gpa.destroy(distances);
    const start = std.Io.Timestamp.now(init.io, .awake);
    try search(distances);
    const elapsed = start.untilNow(init.io, .awake);
    try verify(distances);

    var stdout = std.Io.File.stdout().writerStreaming(init.io, &.{});
    try stdout.interface.print("{d} crossings in {f}, all verified; the far corner is at {d}\n", .{
        crossings, elapsed, distances[crossings - 1].raw,
    });
}
