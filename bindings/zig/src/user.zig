//! A callback's context as the library's user pointer.

/// `context` is `{}` or a pointer to one item.
pub fn erase(context: anytype) ?*anyopaque {
    const Context = @TypeOf(context);
    if (Context == void) return null;
    if (@typeInfo(Context) != .pointer or @typeInfo(Context).pointer.size != .one)
        @compileError("a context must be {} or a single-item pointer, not " ++ @typeName(Context));
    return @ptrCast(@constCast(context));
}

pub inline fn restore(comptime Context: type, user: ?*anyopaque) Context {
    return if (Context == void) {} else @ptrCast(@alignCast(user));
}

pub const IndexCallback = ?*const fn (u32, ?*anyopaque) callconv(.c) void;

/// Wraps a callback that gets the index of a worker or thread.
pub fn indexCallback(comptime Context: type, comptime callback: ?fn (Context, u32) void) IndexCallback {
    const function = callback orelse return null;
    return struct {
        fn call(index: u32, user: ?*anyopaque) callconv(.c) void {
            function(restore(Context, user), index);
        }
    }.call;
}
