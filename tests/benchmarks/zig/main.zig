//! The benchmark's benchmark program for the Zig binding. It answers one request a
//! line: WORKLOAD VARIANT name=value ...

const std = @import("std");
const Request = @import("Request.zig");
const hold = @import("hold.zig");
const tree = @import("tree.zig");

fn handleRequest(request: Request) !void {
    inline for (.{ "tree", "hold" }, .{ tree, hold }) |name, workload| {
        inline for (.{ .task, .spans }) |interface| {
            if (std.mem.startsWith(u8, request.line, name ++ " " ++ @tagName(interface) ++ " "))
                return workload.handleRequest(interface, request);
        }
    }
    std.process.fatal("unknown workload or variant: {s}", .{request.line});
}

pub fn main(init: std.process.Init) !void {
    var input: [8192]u8 = undefined;
    var output: [256]u8 = undefined;
    var stdin = std.Io.File.stdin().readerStreaming(init.io, &input);
    var stdout = std.Io.File.stdout().writerStreaming(init.io, &output);
    while (try stdin.interface.takeDelimiter('\n')) |line| {
        try handleRequest(.{ .io = init.io, .gpa = init.gpa, .line = line, .reply = &stdout.interface });
        try stdout.interface.flush();
    }
}
