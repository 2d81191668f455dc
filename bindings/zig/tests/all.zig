test {
    _ = @import("executor.zig");
    _ = @import("layout.zig");
    _ = @import("order.zig");
    _ = @import("queue.zig");
}
