//! One line from the driver, and what is needed to answer it.

const std = @import("std");
const Request = @This();

pub const max_workers = 64;

io: std.Io,
gpa: std.mem.Allocator,
line: []const u8,
reply: *std.Io.Writer,

pub fn getText(self: Request, comptime name: []const u8) ?[]const u8 {
    _, const rest = std.mem.cut(u8, self.line, " " ++ name ++ "=") orelse return null;
    return std.mem.sliceTo(rest, ' ');
}

pub fn getNumber(self: Request, comptime name: []const u8) u32 {
    return std.fmt.parseInt(u32, self.getText(name) orelse "", 10) catch
        std.process.fatal(name ++ " must be a number: {s}", .{self.line});
}

pub fn getWorkerCount(self: Request) u32 {
    const count = self.getNumber("workers");
    if (count < 1 or count > max_workers) std.process.fatal("workers must be 1 to {d}", .{max_workers});
    return count;
}

pub fn now(self: Request) u64 {
    return @intCast(std.Io.Timestamp.now(self.io, .awake).toNanoseconds());
}
