//! What a queue reads from its tasks, worked out at compile time.

const std = @import("std");
const c = @import("c.zig");

/// Which task runs first. A key is the name of a field that is a 32- or 64-bit
/// integer or float. NaN runs last, and ties run in any order.
pub const Order = union(enum) {
    /// A recursive job needs memory for its depth only.
    newest_first,
    oldest_first,
    lowest_first: []const u8,
    greatest_first: []const u8,
    /// By the `compare` callback, least first as in a sorted list.
    sorted,
};

/// The part of a queue's configuration that belongs to its type.
pub const Schedule = struct {
    order: Order = .newest_first,
    /// The name of a 32-bit integer or enum field. Each span then holds tasks
    /// of one group. Tasks regroup only within a batch, so no group starves.
    group: ?[]const u8 = null,
};

/// The key's type, or `void`.
pub fn Key(comptime T: type, comptime order: Order) type {
    return switch (order) {
        .lowest_first, .greatest_first => |name| Field(T, name),
        else => void,
    };
}

/// The fields of the C configuration that follow from the task type. Rejects a
/// type that the library cannot hold.
pub fn layout(comptime T: type, comptime schedule: Schedule) c.tq_config_t {
    if (@sizeOf(T) == 0 or @sizeOf(T) > c.TQ_MAX_TASK_SIZE)
        reject("a task must have 1 to {d} bytes, but {s} has {d}", .{ c.TQ_MAX_TASK_SIZE, @typeName(T), @sizeOf(T) });
    if (@alignOf(T) > 16)
        reject("a task may be aligned to 16 bytes at most, but {s} needs {d}", .{ @typeName(T), @alignOf(T) });

    var config: c.tq_config_t = .{ .task_size = @sizeOf(T) };
    config.flags = switch (schedule.order) {
        .newest_first, .greatest_first => 0,
        .oldest_first => c.TQ_FIFO,
        .lowest_first, .sorted => c.TQ_LOWEST_FIRST,
    };
    switch (schedule.order) {
        .lowest_first, .greatest_first => |name| {
            config.key_type = keyType(Field(T, name));
            config.key_offset = @offsetOf(T, name);
        },
        else => {},
    }
    if (schedule.group) |name| {
        checkGroup(Field(T, name));
        config.flags |= c.TQ_GROUPED;
        config.group_offset = @offsetOf(T, name);
    }
    return config;
}

fn Field(comptime T: type, comptime name: []const u8) type {
    const info = @typeInfo(T);
    if (info != .@"struct" or info.@"struct".layout == .@"packed")
        reject("a task with a key or group must be a struct that is not packed, but {s} is not", .{@typeName(T)});
    if (!@hasField(T, name)) reject("{s} has no field named '{s}'", .{ @typeName(T), name });
    return @FieldType(T, name);
}

fn keyType(comptime K: type) u32 {
    return switch (K) {
        u32 => c.TQ_KEY_U32,
        u64 => c.TQ_KEY_U64,
        i32 => c.TQ_KEY_I32,
        i64 => c.TQ_KEY_I64,
        f32 => c.TQ_KEY_F32,
        f64 => c.TQ_KEY_F64,
        usize => keyType(@Int(.unsigned, @bitSizeOf(usize))),
        isize => keyType(@Int(.signed, @bitSizeOf(isize))),
        else => reject("a key must be a 32- or 64-bit integer or float, not {s}", .{@typeName(K)}),
    };
}

fn checkGroup(comptime Group: type) void {
    const info = @typeInfo(Group);
    if ((info != .int and info != .@"enum") or @bitSizeOf(Group) != 32)
        reject("a group must be a 32-bit integer or enum, not {s}", .{@typeName(Group)});
}

fn reject(comptime format: []const u8, comptime args: anytype) noreturn {
    @compileError(std.fmt.comptimePrint(format, args));
}
