const std = @import("std");

pub fn build(b: *std.Build) void {
    const target = b.standardTargetOptions(.{});
    const optimize = b.standardOptimizeOption(.{});

    // The shared library, since Zig's C++ runtime is not the one it was built with.
    const takeaway = b.addModule("takeaway", .{
        .root_source_file = b.path("src/root.zig"),
        .target = target,
        .optimize = optimize,
        .link_libc = true,
    });
    takeaway.linkSystemLibrary("takeaway", .{ .use_pkg_config = .force });

    const example = b.addExecutable(.{
        .name = "shortest_paths",
        .root_module = createClientModule(b, takeaway, "examples/shortest_paths.zig"),
    });
    b.step("example", "Run the shortest-paths example").dependOn(&b.addRunArtifact(example).step);

    const header = b.addTranslateC(.{
        .root_source_file = b.addWriteFiles().add("header.h", "#include <takeaway.h>\n"),
        .target = target,
        .optimize = optimize,
    });
    header.linkSystemLibrary("takeaway", .{ .use_pkg_config = .force });
    const tests = b.addTest(.{ .root_module = createClientModule(b, takeaway, "tests/all.zig") });
    tests.root_module.addImport("takeaway.h", header.createModule());
    const run_tests = b.addRunArtifact(tests);
    run_tests.has_side_effects = true; // the cache cannot tell that the library has changed
    b.step("test", "Run the tests").dependOn(&run_tests.step);

    const docs = b.addInstallDirectory(.{
        .source_dir = b.addObject(.{ .name = "takeaway", .root_module = takeaway }).getEmittedDocs(),
        .install_dir = .prefix,
        .install_subdir = "docs",
    });
    b.step("docs", "Write the API reference to zig-out/docs").dependOn(&docs.step);
}

fn createClientModule(b: *std.Build, takeaway: *std.Build.Module, source: []const u8) *std.Build.Module {
    return b.createModule(.{
        .root_source_file = b.path(source),
        .target = takeaway.resolved_target,
        .optimize = takeaway.optimize,
        .imports = &.{.{ .name = "takeaway", .module = takeaway }},
    });
}
