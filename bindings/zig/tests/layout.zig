//! Compares the package's declarations with those translated from takeaway.h.

const std = @import("std");
const ours = @import("takeaway").c;
const header = @import("takeaway.h");
const expectEqual = std.testing.expectEqual;

fn Unwrapped(comptime T: type) type {
    return if (@typeInfo(T) == .optional) @typeInfo(T).optional.child else T;
}

/// C cannot say whether a pointer may be null, so that alone may differ.
fn expectSameType(comptime Theirs: type, comptime Ours: type) !void {
    const theirs = @typeInfo(Unwrapped(Theirs));
    const info = @typeInfo(Unwrapped(Ours));
    const kind = comptime std.meta.activeTag(info);
    if (kind != theirs) return error.DifferentKinds;
    switch (info) {
        .pointer => |pointer| {
            try expectEqual(theirs.pointer.attrs.@"const", pointer.attrs.@"const");
            try expectSameType(theirs.pointer.child, pointer.child);
        },
        .@"fn" => |function| {
            if (theirs.@"fn".param_types.len != function.param_types.len) return error.DifferentParameters;
            inline for (theirs.@"fn".param_types, function.param_types) |a, b| try expectSameType(a.?, b.?);
            try expectSameType(theirs.@"fn".return_type.?, function.return_type.?);
        },
        .@"struct" => |container| {
            try expectEqual(@sizeOf(Theirs), @sizeOf(Ours));
            try expectEqual(@alignOf(Theirs), @alignOf(Ours));
            try expectEqual(theirs.@"struct".field_names.len, container.field_names.len);
            inline for (container.field_names) |name| {
                try expectEqual(@offsetOf(Theirs, name), @offsetOf(Ours, name));
                try expectSameType(@FieldType(Theirs, name), @FieldType(Ours, name));
            }
        },
        .int => |int| try expectEqual(theirs.int, int),
        .@"opaque" => {},
        else => try expectEqual(Theirs, Ours),
    }
}

test "every constant, struct and function matches the header" {
    inline for (@typeInfo(ours).@"struct".decl_names) |name| {
        errdefer std.debug.print("{s} differs from the header\n", .{name});
        const theirs = @field(header, name);
        const declared = @field(ours, name);
        switch (@TypeOf(declared)) {
            comptime_int => try expectEqual(theirs, declared),
            type => try expectSameType(theirs, declared),
            else => |Function| try expectSameType(@TypeOf(theirs), Function),
        }
    }
}
