//! `tree`: a task of depth d > 0 pushes two of depth d - 1.

const takeaway = @import("takeaway");
const Request = @import("Request.zig");
const interfaces = @import("interfaces.zig");

const Body = struct {
    tasks: u64 align(128) = 0,

    pub const Queue = takeaway.Queue(u64);
    pub const max_children = 2;

    pub fn seed(queue: Queue, request: Request) !void {
        try queue.submit(request.getNumber("depth"));
    }

    pub inline fn run(self: *Body, depth: u64, sink: anytype) !void {
        self.tasks += 1;
        if (depth == 0) return;
        try sink.push(depth - 1);
        try sink.push(depth - 1);
    }
};

pub fn handleRequest(comptime interface: interfaces.Interface, request: Request) !void {
    var bodies: [Request.max_workers]Body = @splat(.{});
    const ns = try interfaces.measure(Body, interface, request, &bodies);
    var tasks: u64 = 0;
    for (bodies) |body| tasks += body.tasks;
    try request.reply.print("ns={d} tasks={d}\n", .{ ns, tasks });
}
