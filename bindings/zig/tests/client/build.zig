//! A user's project, which `check test` completes outside the checkout.

const std = @import("std");

pub fn build(b: *std.Build) void {
    const program = b.createModule(.{ .root_source_file = b.path("main.zig"), .target = b.graph.host });
    program.addImport("takeaway", b.dependency("takeaway", .{}).module("takeaway"));
    b.installArtifact(b.addExecutable(.{ .name = "client", .root_module = program }));
}
