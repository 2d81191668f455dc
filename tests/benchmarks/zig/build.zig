const std = @import("std");

pub fn build(b: *std.Build) void {
    const target = b.standardTargetOptions(.{});
    const optimize = b.standardOptimizeOption(.{});
    const takeaway = b.dependency("takeaway", .{ .target = target, .optimize = optimize });
    const program = b.createModule(.{
        .root_source_file = b.path("main.zig"),
        .target = target,
        .optimize = optimize,
        .imports = &.{.{ .name = "takeaway", .module = takeaway.module("takeaway") }},
    });
    b.installArtifact(b.addExecutable(.{ .name = "bench-zig", .root_module = program }));
}
